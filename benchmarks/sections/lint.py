"""`lint` on a current catalog, against the first index of the same store."""

from functools import partial

from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.layouts import LAYOUTS
from benchmarks.growth import check_growth
from benchmarks.report import Report, duration, megabytes, ratio
from benchmarks.timing import Cost, interleave
from benchmarks.tools import Memfold, has_command


def measure(bench: Bench) -> Report:
    if not has_command("lint"):
        return Report(skipped=["`lint`, which this version does not have"])
    report, seconds = Report(), {}
    for layout in LAYOUTS:
        for size in bench.sizes if layout == "plain" else bench.moderate_sizes:
            memfold = bench.memfold(size, layout)
            memfold.recall("project")  # catch up with what earlier sections put back
            cost = interleave({"lint": partial(_lint, memfold)}, 3 if size <= TARGET_SIZE else 1, warm_up=0)["lint"]
            first_index = bench.first_indexes[memfold].seconds
            report.rows.append(
                {
                    "layout": layout,
                    "notes": f"{size:,}",
                    "`lint`": duration(cost.seconds),
                    "first index": duration(first_index),
                    "ratio": ratio(cost.seconds / first_index),
                    "memory": megabytes(cost.megabytes),
                }
            )
            if layout == "plain":
                seconds[size] = cost.seconds
            if size == TARGET_SIZE:
                label = f"`lint` in {layout}"
                report.check(f"{label} against a first index, {size:,} notes", cost.seconds / first_index, "×", 1)
                report.check(f"{label}, peak memory, {size:,} notes", cost.megabytes, "MB", 500)
    check_growth(report, {"`lint`": seconds})
    return report


def _lint(memfold: Memfold, _: int) -> Cost:
    """Status 1 means that it found errors."""
    return memfold.run("lint", "--json", expect='"diagnostics"', statuses=(0, 1), workers=True)
