"""One figure: the time of a search as the store grows, and ranking quality."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from benchmarks.report import Report

Series = dict[str, dict[str, float]]

# memfold is blue and what it is compared with is not.
_COLOURS = {
    "cold recall": "#1f5fa8",
    "warm recall": "#5aa2e0",
    "rg -il": "#777777",
    "qmd search": "#c9803a",
    "BM25 baseline": "#aaaaaa",
    "memfold": "#5aa2e0",
    "--semantic": "#1f5fa8",
    "--semantic --rerank": "#10305a",
}


def draw(reports: Mapping[str, Report], file: Path) -> None:
    def series(*sections: str) -> Series:
        found = {key: points for name in sections if name in reports for key, points in reports[name].series.items()}
        return {key: found[key] for key in _COLOURS if key in found}

    panels = [(_speed, series("cold", "warm")), (_quality, series("quality", "semantic", "rerank"))]
    panels = [(paint, points) for paint, points in panels if points]
    # A fixed salt and no date, so that the same figures give the same file.
    with matplotlib.rc_context({"font.size": 9, "svg.hashsalt": "memfold", "axes.titlelocation": "left"}):
        figure = Figure(figsize=(10, 3.8), layout="constrained")
        for place, (paint, points) in enumerate(panels, 1):
            axes = figure.add_subplot(1, len(panels), place)
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(axis="y", color="#e8e8e8")
            axes.set_axisbelow(True)
            paint(axes, points)
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=4, frameon=False, columnspacing=1)
        figure.savefig(file, metadata={"Date": None} if file.suffix == ".svg" else None)


def _speed(axes: Axes, series: Series) -> None:
    for name, points in series.items():
        milliseconds = [seconds * 1000 for seconds in points.values()]
        axes.loglog([int(size) for size in points], milliseconds, "o-", markersize=4, color=_COLOURS[name], label=name)
    sizes = sorted({int(size) for points in series.values() for size in points})
    axes.set_xticks(sizes, [f"{size:,} notes" for size in sizes])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g} ms"))
    axes.margins(x=0.08, y=0.15)
    axes.set_title("Median time of one search (lower is better)")


def _quality(axes: Axes, series: Series) -> None:
    width = 0.88 / len(series)
    for place, (name, points) in enumerate(series.items()):
        centres = [group + (place - (len(series) - 1) / 2) * width for group in range(len(points))]
        bars = axes.bar(centres, list(points.values()), width, color=_COLOURS[name], label=name)
        axes.bar_label(bars, fmt="%.1f", fontsize=7, padding=2)
    labels = [label.replace(" ", "\n") for label in next(iter(series.values()))]
    axes.set_xticks(range(len(labels)), labels)
    axes.set_ylim(0, 105)
    axes.set_title("Evidence found, % (higher is better)")
