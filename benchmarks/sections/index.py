"""The first index of a store, against qmd's and against one search by ripgrep."""

from functools import partial

from benchmarks.bench import LARGE_SIZE, TARGET_SIZE, Bench
from benchmarks.corpus.queries import queries
from benchmarks.growth import check_growth
from benchmarks.report import Report, duration, megabytes, ratio
from benchmarks.timing import Cost, Trial, interleave
from benchmarks.tools import Memfold, Qmd, Ripgrep

_MEGABYTES = {TARGET_SIZE: 400, LARGE_SIZE: 1000}
_SEARCHES = 9


def measure(bench: Bench) -> Report:
    peers = {"ripgrep": bench.ripgrep_program, "qmd": bench.qmd_program}
    report = Report(skipped=[f"{name}, which was not found" for name, program in peers.items() if not program])
    seconds = {}
    for size in bench.sizes:
        memfold, qmd = bench.memfold(size, indexed=False), bench.qmd(size, indexed=False)
        _read_through(bench, size)
        rounds = 3 if size < TARGET_SIZE else 2 if size == TARGET_SIZE else 1
        costs = interleave({tool: partial(_build, tool) for tool in (memfold, qmd) if tool}, rounds, warm_up=0)
        bench.first_indexes |= costs
        ours = costs[memfold]
        seconds[size] = ours.seconds
        row = {"notes": f"{size:,}", "time": duration(ours.seconds), "CPU time": duration(ours.cpu_seconds)}
        row |= {"cores used": f"{ours.cpu_seconds / ours.seconds:.1f}", "memory": megabytes(ours.megabytes)}
        if bench.ripgrep:
            searches = ours.seconds / _search_seconds(bench.ripgrep, bench, size)
            row["against `rg -il`"] = ratio(searches)
            if size == TARGET_SIZE:
                report.check(f"first index against `rg -il`, {size:,} notes", searches, "×", 90)
        if qmd:
            theirs = costs[qmd]
            share = ours.cpu_seconds / theirs.cpu_seconds
            row |= {"qmd time": duration(theirs.seconds), "qmd CPU time": duration(theirs.cpu_seconds)}
            row |= {"qmd memory": megabytes(theirs.megabytes), "CPU against qmd": ratio(share)}
            if size == TARGET_SIZE:
                report.check(f"first index, CPU time against qmd's, {size:,} notes", share, "×", 0.3)
        if size in _MEGABYTES:
            report.check(f"first index, peak memory, {size:,} notes", ours.megabytes, "MB", _MEGABYTES[size])
        report.rows.append(row)
    check_growth(report, {"first index": seconds})
    return report


def _build(tool: Memfold | Qmd, _: int) -> Cost:
    return tool.first_index()


def _search_seconds(ripgrep: Ripgrep, bench: Bench, size: int) -> float:
    asked = queries(size, _SEARCHES + 1)
    trials: dict[str, Trial] = {"ripgrep": lambda round: ripgrep.search(asked[round].word, bench.store(size))}
    return interleave(trials, _SEARCHES)["ripgrep"].seconds


def _read_through(bench: Bench, size: int) -> None:
    """Warm the disk cache, which costs less than a round of indexing would."""
    for file in bench.store(size).rglob("*.md"):
        file.read_bytes()
