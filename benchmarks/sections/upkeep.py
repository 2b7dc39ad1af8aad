"""The duplicate check, by what it finds and what it costs, and `review` against a first index."""

import shutil
from collections import Counter, defaultdict
from functools import partial
from random import Random
from statistics import median
from typing import Any
from unittest import mock

from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.loans import borrowed
from benchmarks.corpus.notes import sentence, subject
from benchmarks.library import opened
from benchmarks.quality import pairs
from benchmarks.report import Report, duration, megabytes, ratio
from benchmarks.timing import Cost, call, interleave
from benchmarks.tools import Memfold
from memfold.search.repeats.similar import SimilarFact, similar_facts

_WRITES = 21


def measure(bench: Bench) -> Report:
    report = Report()
    _check_pairs(bench, report)
    seconds = {}
    for size in bench.moderate_sizes:
        memfold = bench.memfold(size)
        memfold.recall("project")  # catch up with what earlier sections put back
        review = interleave({"review": partial(_review, memfold)}, 3, warm_up=0)["review"]
        first_index, seconds[size] = bench.first_indexes[memfold].seconds, review.seconds
        write, check = _write_and_check(bench, size)
        row = {"notes": f"{size:,}", "write, check aside": duration(write), "duplicate check": duration(check)}
        row |= {"`review`": duration(review.seconds), "first index": duration(first_index)}
        report.rows.append(row | {"ratio": ratio(review.seconds / first_index), "memory": megabytes(review.megabytes)})
        report.check(f"duplicate check against a warm write, {size:,} notes", check / write, "×", 0.25)
        if size == TARGET_SIZE:
            report.check(f"`review` against a first index, {size:,} notes", review.seconds / first_index, "×", 3)
            report.check(f"`review`, peak memory, {size:,} notes", review.megabytes, "MB", 600)
    if {1000, TARGET_SIZE} <= seconds.keys():
        report.check(f"`review`: {TARGET_SIZE:,} against 1,000 notes", seconds[TARGET_SIZE] / seconds[1000], "×", 12)
    return report


def _check_pairs(bench: Bench, report: Report) -> None:
    parts, store = pairs.parts(), bench.fresh_home("pairs-store")
    cases = [(name, case) for name, part in parts.items() for case in part]
    flags: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    store.mkdir(parents=True)
    with opened(store, bench.fresh_home("pairs"), layout="plain") as memory:
        for name, case in cases:
            pairs.stock(store, [case])
            flags[name, "alone"] += pairs.flagged(memory, case, 0)
        pairs.stock(store, [case for _, case in cases])
        for place, (name, case) in enumerate(cases):
            flags[name, "among all the facts"] += pairs.flagged(memory, case, place)
        given = pairs.advice_given(memory, store)
    for what, kind, verdicts in (
        ("facts that both hold, not flagged", "both-hold", ["neither"]),
        ("reversed facts, not called repeats", "reversed", ["neither", "update"]),
        ("changed values, called updates", "changed", ["update"]),
    ):
        report.check(what, 100 * sum(given[kind][each] for each in verdicts) / given[kind].total(), "%", 90)
    for (name, where), flagged in flags.items():
        found = (flagged["repeat"] + flagged["update"]) / (2 * len(parts[name]))
        passed = 1 - flagged["unrelated"] / len(parts[name])
        report.check(f"repeats and updates found, {name} pairs, {where}", 100 * found, "%", 85)
        report.check(f"unrelated facts not flagged, {name} pairs, {where}", 100 * passed, "%", 90)


def _review(memfold: Memfold, _: int) -> Cost:
    return memfold.run("review", "--json", expect='"diagnostics"', statuses=(0, 1), workers=True)


def _write_and_check(bench: Bench, size: int) -> tuple[float, float]:
    """The median seconds of `remember` without its duplicate check, and of that check, timed where it is called."""
    checks: list[float] = []
    writes: list[float] = []

    def timed(*arguments: Any) -> list[SimilarFact]:
        found: list[SimilarFact] = []
        checks.append(call(lambda: found.extend(similar_facts(*arguments))).seconds)
        return found

    store, home = bench.store(size), bench.fresh_home("upkeep")
    shutil.copytree(bench.memfold(size).home, home)
    with borrowed(store), opened(store, home) as memory, mock.patch("memfold.notes.checks.similar_facts", timed):
        for round in range(_WRITES + 1):
            random, fact = Random(round), subject(round, seed=1)
            text = " ".join(sentence(random) for _ in range(3))
            whole = call(partial(memory.remember, text, title=f"{fact.title} {round}", type=fact.type))
            writes.append(whole.seconds - checks[-1])
    return median(writes[1:]), median(checks[1:])
