"""What a hook costs beside a cold recall, and whether the prompt hook speaks when it should."""

import json
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from statistics import fmean

from benchmarks.bench import Bench
from benchmarks.corpus.queries import queries
from benchmarks.library import opened
from benchmarks.quality import long_notes, prompts
from benchmarks.report import Report, duration, ratio
from benchmarks.timing import BenchmarkError, Cost, Trial, call, interleave
from benchmarks.tools import Memfold, memfold_script
from memfold.agents.hooks.prompt import chosen_notes
from memfold.store.session import Session

_ROUNDS = 15
_RECALL = "cold `recall`"
_SMALL = 20
_WORDS, _MODEL, _FACTS = "words only", "with the model", "one-fact notes"
_DIRECT, _REWORDED, _ROUTINE = "right note, direct", "right note, reworded", "silent, routine"
# The column for each kind of prompt.
_COLUMNS = {
    "related": _DIRECT,
    "direct": _DIRECT,
    "reworded": _REWORDED,
    "everyday": _ROUTINE,
    "routine": _ROUTINE,
    "near": "silent, near misses",
}
_TARGETS = {
    **{(name, _WORDS): {_DIRECT: 90, _ROUTINE: 97} for name in long_notes.FILES},
    **{(name, _MODEL): {_DIRECT: 90, _REWORDED: 40, _ROUTINE: 95} for name in long_notes.FILES},
    ("shared vaults", _WORDS): {_DIRECT: 90},
    ("shared vaults", _MODEL): {_DIRECT: 90},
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
    work = bench.work / "prompted"
    stores = [
        *prompts.trials(bench.data and bench.data / "vaults", work),
        *(long_notes.trial(name, work) for name in long_notes.FILES),
    ]
    for method in (_WORDS, _MODEL):
        marks: dict[tuple[str, str], list[bool]] = defaultdict(list)
        for trial in stores:
            name = "shared vaults" if trial.is_shared else trial.name if trial.name in long_notes.FILES else _FACTS
            for prompt, is_right in _judged(bench, trial, with_model=method == _MODEL):
                marks[name, _COLUMNS[prompt.kind]].append(is_right)
        for name in dict.fromkeys(name for name, _ in marks):
            found = {column: marks[name, column] for column in _COLUMNS.values() if (name, column) in marks}
            cells = {column: f"{fmean(each):.1%} of {len(each)}" for column, each in found.items()}
            report.rows.append({"stores": name, "method": method} | cells)
            for column, target in _TARGETS.get((name, method), {}).items():
                report.check(f"prompt hook, {column}, {name}, {method}", 100 * fmean(found[column]), "%", target)
    return report


def _judged(bench: Bench, trial: prompts.Trial, *, with_model: bool) -> Iterator[tuple[prompts.Prompt, bool]]:
    """Put each prompt to the hook's own selection. A process for each would load the model a thousand times."""
    with opened(trial.root, bench.fresh_home("prompted"), model=with_model) as memory:
        memory.recall("anything", semantic=with_model)
        with closing(Session(trial.root, registers=False)) as session, session.turn():
            for prompt in trial.prompts:
                offered = {hit.row.id for hit in chosen_notes(prompt.text, session.stores, session.stores.members)[0]}
                yield prompt, bool(offered & prompt.answers) if prompt.answers else not offered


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
