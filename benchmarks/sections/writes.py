"""`remember` and `edit` in a long-running process, as the store grows."""

import shutil
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from random import Random

import memfold
from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.layouts import LAYOUTS, note_file
from benchmarks.corpus.loans import borrowed
from benchmarks.corpus.notes import sentence, subject
from benchmarks.library import accepts, opened
from benchmarks.report import Report, duration, ratio
from benchmarks.timing import Cost, Trial, call, interleave

_ROUNDS = 11
_VERBS = ("remember", "edit")


def measure(bench: Bench) -> Report:
    sizes = bench.moderate_sizes
    if len(sizes) < 2:
        return Report(skipped=[f"writes, which need two sizes up to {TARGET_SIZE:,}"])
    small, large = sizes[0], sizes[-1]
    report, modes = Report(), {"swept": {}, "watched": {"watch": True}}
    if not accepts(memfold.open, "watch"):
        del modes["watched"]
        report.skipped.append("writes without the sweep, since this version of `memfold.open` has no watcher")
    for layout in LAYOUTS:
        costs = _costs(bench, layout, (small, large), modes)
        for verb in _VERBS:
            row = {"layout": layout, "operation": f"`{verb}`"}
            for mode in modes:
                growth = costs[mode][verb, large].seconds / costs[mode][verb, small].seconds
                row |= {f"{mode}, {size:,}": duration(costs[mode][verb, size].seconds) for size in (small, large)}
                row[f"{mode}, ratio"] = ratio(growth)
                if mode == "watched" and large == TARGET_SIZE:
                    report.check(f"warm `{verb}` in {layout}: {large:,} against {small:,} notes", growth, "×", 2)
            report.rows.append(row)
    return report


def _costs(
    bench: Bench, layout: str, sizes: tuple[int, int], modes: dict[str, dict[str, bool]]
) -> dict[str, dict[tuple[str, int], Cost]]:
    """By mode, then by verb and size. Both stores are open at once, so they share a home."""
    home, costs = bench.fresh_home("writes"), {}
    for size in sizes:
        shutil.copytree(bench.memfold(size, layout).home, home, dirs_exist_ok=True)
    for mode, options in modes.items():
        with ExitStack() as stack:
            trials: dict[tuple[str, int], Trial] = {}
            for size in sizes:
                store = bench.store(size, layout)
                notes = [note_file(store, layout, round * size // (_ROUNDS + 1)) for round in range(_ROUNDS + 1)]
                stack.enter_context(borrowed(store, notes))
                memory = stack.enter_context(opened(store, home, **options))
                trials["remember", size] = partial(_remember, memory)
                trials["edit", size] = partial(_edit, memory, notes)
            costs[mode] = interleave(trials, _ROUNDS)
    return costs


def _remember(memory: memfold.Memory, round: int) -> Cost:
    random, fact = Random(round), subject(round, seed=1)
    text = " ".join(sentence(random) for _ in range(3))
    return call(lambda: memory.remember(text, title=f"{fact.title} {round}", type=fact.type))


def _edit(memory: memfold.Memory, notes: list[Path], round: int) -> Cost:
    text = sentence(Random(round))
    return call(lambda: memory.edit(str(notes[round]), append=text))
