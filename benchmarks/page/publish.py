"""Fill the page's template from the sections' reports."""

from collections.abc import Mapping
from pathlib import Path
from string import Template

from benchmarks import tables
from benchmarks.page.plot import draw
from benchmarks.report import Report


def publish(reports: Mapping[str, Report], folder: Path) -> None:
    template = Template(Path(__file__).with_name("template.md").read_text(encoding="utf-8"))
    parts = dict.fromkeys(template.get_identifiers(), "Not measured.")
    parts |= {name: tables.figures(report) for name, report in reports.items()}
    parts["targets"] = tables.verdicts(check for report in reports.values() for check in report.checks)
    parts["conditions"] = _conditions(reports)
    folder.mkdir(parents=True, exist_ok=True)
    draw(reports, folder / "benchmarks.svg")
    (folder / "benchmarks.md").write_text(template.substitute(parts), encoding="utf-8")


def _conditions(reports: Mapping[str, Report]) -> str:
    """Sections may have been run apart, so every value is given where they differ."""
    values: dict[str, dict[str, None]] = {}
    for report in reports.values():
        for name, value in report.conditions.items():
            values.setdefault(name, {})[value] = None
    return tables.figures(Report([{"condition": name, "value": "; ".join(seen)} for name, seen in values.items()]))
