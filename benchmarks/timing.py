"""What a command or a call costs, and how repeats are taken."""

import gc
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple, TypeVar

Name = TypeVar("Name")
_LAUNCHER = Path(__file__).with_name("launcher.py")


class BenchmarkError(Exception):
    """A measured command failed, or did not do the work. Its time would mean nothing."""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float = 0
    megabytes: float = 0


# Takes the round's number, so that every tool is asked the same thing in a round.
Trial = Callable[[int], Cost]


def run(
    command: Sequence[str | Path],
    environment: Mapping[str, str],
    *,
    expect: str = "",
    statuses: Collection[int] = (0,),
    workers: bool = False,
    folder: Path | None = None,
    sent: str = "",
) -> Cost:
    """Time a new process, whose output must hold `expect`. With `workers`, its children's memory is added in.

    It runs in `folder`, or else in an empty one, and reads `sent` from its standard input.
    """
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "output")
        launch = [sys.executable, "-I", "-S", str(_LAUNCHER), str(output), "yes" if workers else "no"]
        words = [str(word) for word in command]
        done = subprocess.run(
            [*launch, *words], env=environment, cwd=folder or scratch, input=sent, capture_output=True, text=True
        )
        status, *cost = json.loads(done.stdout or "[null]")
        if status not in statuses:
            raise BenchmarkError(f"`{' '.join(words)}` exited with {status}:\n{done.stderr[-2000:]}")
        if expect.encode() not in output.read_bytes():
            raise BenchmarkError(f"`{' '.join(words)}` did not print `{expect}`.")
    return Cost(*cost)


def call(function: Callable[[], object]) -> Cost:
    """Time a call in this process."""
    start = time.perf_counter()
    function()
    return Cost(time.perf_counter() - start)


def interleave(trials: Mapping[Name, Trial], rounds: int, *, warm_up: int = 1) -> dict[Name, Cost]:
    """The median times and the highest memory of each trial. They take turns, so a busy spell slows all alike."""
    gc.collect()
    gc.freeze()  # a timed call must not pay for collecting the benchmark's own objects
    names = list(trials)
    costs: dict[Name, list[Cost]] = {name: [] for name in names}
    for round in range(warm_up + rounds):
        first = round % len(names)
        for name in names[first:] + names[:first]:
            costs[name].append(trials[name](round))
    return {name: _typical(taken[warm_up:]) for name, taken in costs.items()}


def _typical(costs: list[Cost]) -> Cost:
    seconds, cpu_seconds, megabytes = zip(*costs, strict=True)
    return Cost(median(seconds), median(cpu_seconds), max(megabytes))
