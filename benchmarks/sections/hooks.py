"""What a hook costs beside a cold recall, and whether the prompt hook speaks when it should."""

import json
import subprocess
from collections import defaultdict
from itertools import count
from statistics import fmean

from benchmarks.bench import Bench
from benchmarks.corpus.queries import queries
from benchmarks.quality.prompts import HALVES, trials
from benchmarks.report import Report, duration, ratio
from benchmarks.timing import BenchmarkError, Cost, Trial, call, interleave
from benchmarks.tools import Memfold, memfold_script

_ROUNDS = 15
_RECALL = "cold `recall`"
_SMALL = 20
_COLUMNS = {
    "right note offered": ("related",),
    "silent, all unrelated": ("everyday", "near"),
    "silent, near misses alone": ("near",),
}


def measure(bench: Bench) -> Report:
    report = Report()
    for size in [_SMALL, *bench.moderate_sizes[-1:]]:
        costs = _costs(bench.memfold(size), size)
        recall = costs.pop(_RECALL).seconds
        ratios = {name: cost.seconds / recall for name, cost in costs.items()}
        report.rows.append(
            {"notes": f"{size:,}", _RECALL: duration(recall)} | {name: ratio(value) for name, value in ratios.items()}
        )
        for name, value in ratios.items():
            report.check(f"hook, {name}, against a {_RECALL}, {size:,} notes", value, "×", 1.2)
    return report


def measure_relevance(bench: Bench) -> Report:
    report = Report(skipped=[] if bench.data else ["the shared vaults, which were not found"])
    marks: dict[tuple[bool, str], dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials(bench.data and bench.data / "vaults", bench.work / "prompted"):
        tool = Memfold(bench.fresh_home("prompted"), trial.root)
        tool.run("list")
        for number, prompt in enumerate(trial.prompts):
            reply = _hook(tool, "prompt", session_id=str(number), prompt=prompt.text)
            is_right = any(f"\\n- {id} (" in reply for id in prompt.answers) if prompt.answers else not reply
            marks[trial.is_shared, prompt.half][prompt.kind].append(is_right)
    for (is_shared, half), by_kind in marks.items():
        stores = "shared vaults" if is_shared else "one-fact notes"
        columns = {name: [mark for kind in kinds for mark in by_kind[kind]] for name, kinds in _COLUMNS.items()}
        cells = {name: f"{fmean(each):.1%} ({sum(each)} of {len(each)})" for name, each in columns.items()}
        report.rows.append({"stores": stores, "half": half} | cells)
        if half == HALVES[1]:
            for (name, each), target in zip(columns.items(), (70, 90), strict=False):
                report.check(f"prompt hook, {name}, {stores}, {half}", 100 * fmean(each), "%", target)
    return report


def _costs(tool: Memfold, size: int) -> dict[str, Cost]:
    """A hook reads standard input, so all of these are started from here, and timed alike."""
    asked = [query.question for query in queries(size, _ROUNDS + 1)]
    conversations = map(str, count())

    def timed(hook: str, expect: str = "", **sent: str) -> Cost:
        return call(lambda: _require(expect, _hook(tool, hook, session_id=next(conversations), **sent)))

    def first_start(round: int) -> Cost:
        for kept in tool.home.glob("cache/catalogs/*/startup-*"):
            kept.unlink()
        return timed("session-start", "Recently changed")

    trials: dict[str, Trial] = {
        _RECALL: lambda round: call(lambda: _require('"hits"', _run(tool, ["recall", asked[round], "--json"]))),
        "a prompt": lambda round: timed("prompt", prompt=asked[round]),
        "a start": lambda round: timed("session-start", "Recently changed"),
        "the first start after a change": first_start,
        "a checkpoint": lambda round: timed("checkpoint", hook_event_name="SessionEnd"),
    }
    return interleave(trials, _ROUNDS)


def _hook(tool: Memfold, hook: str, **sent: str) -> str:
    return _run(tool, ["hook", hook], json.dumps(sent))


def _run(tool: Memfold, words: list[str], sent: str = "") -> str:
    command = [str(memfold_script()), *words, "--store", str(tool.store)]
    environment = {"HOME": str(tool.home), "MEMFOLD_HOME": str(tool.home)}
    done = subprocess.run(command, input=sent, env=environment, cwd=tool.home, capture_output=True, encoding="utf-8")
    if done.returncode or done.stderr:  # a hook that fails exits 0 all the same
        raise BenchmarkError(f"`{' '.join(command)}` failed:\n{done.stderr[-2000:]}")
    return done.stdout


def _require(expected: str, output: str) -> None:
    if expected not in output:
        raise BenchmarkError(f"memfold did not print `{expected}`.")
