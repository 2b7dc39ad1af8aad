"""Write the summary page, the full results and the plot from the sections' reports."""

from collections.abc import Mapping
from pathlib import Path
from string import Template

from benchmarks import tables
from benchmarks.page.headlines import headlines
from benchmarks.page.plot import draw
from benchmarks.report import Check, Report

# Each page in docs/, and its template in this folder.
TEMPLATES = {"benchmarks.md": "summary.md", "benchmark-results.md": "template.md"}
_PLOT = "benchmarks.svg"


def publish(reports: Mapping[str, Report], folder: Path) -> list[str]:
    """Write the files into `folder`, and return their names."""
    folder.mkdir(parents=True, exist_ok=True)
    draw(reports, folder / _PLOT)
    for name, text in pages(reports).items():
        (folder / name).write_text(text, encoding="utf-8")
    return [*TEMPLATES, _PLOT]


def pages(reports: Mapping[str, Report]) -> dict[str, str]:
    checks = [check for report in reports.values() for check in report.checks]
    conditions = _conditions(reports)
    parts = {name: tables.figures(report) for name, report in reports.items()}
    parts["targets"], parts["misses"] = tables.verdicts(checks), _misses(checks)
    parts["headlines"] = tables.figures(headlines(reports))
    parts["conditions"] = tables.figures(Report([{"condition": k, "value": v} for k, v in conditions.items()]))
    shown = [name for name in ("memfold", "date", "hardware") if name in conditions]
    parts["measured"] = "\n".join(f"- **{name}:** {conditions[name]}" for name in shown)
    return {page: _fill(template, parts) for page, template in TEMPLATES.items()}


def _fill(name: str, parts: Mapping[str, str]) -> str:
    template = Template(Path(__file__).with_name(name).read_text(encoding="utf-8"))
    return template.substitute({key: parts.get(key) or "Not measured." for key in template.get_identifiers()})


def _misses(checks: list[Check]) -> str:
    rows = [dict(zip(("measure", "result", "target"), each.cells(), strict=False)) for each in checks if not each.met]
    return f"memfold misses {len(rows)} of its {len(checks)} targets.\n\n{tables.figures(Report(rows))}".strip()


def _conditions(reports: Mapping[str, Report]) -> dict[str, str]:
    """Sections may have been run separately, so give every value where they differ."""
    values: dict[str, dict[str, None]] = {}
    for report in reports.values():
        for name, value in report.conditions.items():
            values.setdefault(name, {})[value] = None
    return {name: "; ".join(seen) for name, seen in values.items()}
