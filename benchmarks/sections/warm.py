"""Queries in a long-running process, with the file watcher and without it."""

from functools import partial
from statistics import median, quantiles

from benchmarks.bench import LARGE_SIZE, TARGET_SIZE, Bench
from benchmarks.corpus.queries import queries
from benchmarks.library import opened
from benchmarks.report import Report, duration, ratio
from benchmarks.timing import BenchmarkError, Cost, Trial, call, interleave

_TARGETS = {TARGET_SIZE: 0.07, LARGE_SIZE: 1 / 30}
_ROUNDS = 7
_QUERIES_A_ROUND = 20


def measure(bench: Bench) -> Report:
    report = Report(skipped=[] if bench.ripgrep else ["ripgrep, which was not found"])
    for size in bench.sizes:
        swept, _ = _seconds(bench, size, 1)
        watched, grep = _seconds(bench, size, _QUERIES_A_ROUND, watch=True)
        typical = median(watched)
        row = {"notes": f"{size:,}", "no watcher": duration(median(swept)), "with the watcher": duration(typical)}
        row["95th percentile"] = duration(quantiles(watched, n=20)[-1])
        report.plot("warm recall", size, typical)
        if grep:
            row |= {"against `rg -il`": ratio(typical / grep), "`rg -il`": duration(grep)}
            if size in _TARGETS:
                report.check(f"warm `recall` against `rg -il`, {size:,} notes", typical / grep, "×", _TARGETS[size])
        report.rows.append(row)
    return report


def _seconds(bench: Bench, size: int, batch: int, **options: bool) -> tuple[list[float], float | None]:
    """The time of every query, none of which is asked twice, and ripgrep's median between the batches."""
    store, ripgrep, asked = bench.store(size), bench.ripgrep, queries(size, (_ROUNDS + 1) * batch)
    seconds: list[float] = []
    with opened(store, bench.memfold(size).home, **options) as memory:

        def recall(question: str) -> None:
            if not memory.recall(question).hits:
                raise BenchmarkError(f"recall found nothing for `{question}`.")

        def ask_batch(round: int) -> Cost:
            chosen = asked[round * batch : (round + 1) * batch]
            seconds.extend(call(partial(recall, query.question)).seconds for query in chosen)
            return Cost(median(seconds[-batch:]))

        trials: dict[str, Trial] = {"memfold": ask_batch}
        if ripgrep:
            trials["ripgrep"] = lambda round: ripgrep.search(asked[round * batch].word, store)
        costs = interleave(trials, _ROUNDS)
    return seconds[batch:], costs["ripgrep"].seconds if ripgrep else None
