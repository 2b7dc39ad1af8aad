"""`recall --all` over many small stores, against one store that holds the same notes."""

from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.queries import queries
from benchmarks.library import opened
from benchmarks.report import Report, duration, megabytes, ratio
from benchmarks.timing import Cost, interleave
from benchmarks.tools import Memfold

_STORES = 200
_ROUNDS = 11


def measure(bench: Bench) -> Report:
    sizes = [size for size in bench.moderate_sizes if size % _STORES == 0]
    if not sizes:
        return Report(skipped=[f"`--all`, which needs a size up to {TARGET_SIZE:,} that {_STORES} divides"])
    report = Report()
    for size in sizes:
        many, one = _costs(bench, size)
        slowdown = many.seconds / one.seconds
        report.rows.append(
            {
                "notes": f"{size:,}",
                f"{_STORES} stores": duration(many.seconds),
                "one store": duration(one.seconds),
                "ratio": ratio(slowdown),
                "memory": megabytes(many.megabytes),
            }
        )
        if size == TARGET_SIZE:
            report.check(f"`recall --all` over {_STORES} stores against one, {size:,} notes", slowdown, "×", 1.5)
    return report


def _costs(bench: Bench, size: int) -> tuple[Cost, Cost]:
    each = size // _STORES
    stores = [bench.store(each, first=first) for first in range(0, size, each)]
    many, one = Memfold(bench.fresh_home("all"), None), bench.memfold(size)
    with opened(stores[0], many.home) as memory:
        for store in stores:
            memory.stores(add=store)
    asked = queries(size, _ROUNDS + 1)
    costs = interleave(
        {
            many: lambda round: many.recall(asked[round].question, "--all"),
            one: lambda round: one.recall(asked[round].question),
        },
        _ROUNDS,
    )
    return costs[many], costs[one]
