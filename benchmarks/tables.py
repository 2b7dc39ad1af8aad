"""Reports as Markdown tables, padded so that they read well on a terminal too."""

from collections.abc import Iterable, Sequence

from benchmarks.report import ABSENT, Check, Report


def figures(report: Report) -> str:
    columns = list(dict.fromkeys(column for row in report.rows for column in row))
    table = _table(columns, [[row.get(column, ABSENT) for column in columns] for row in report.rows])
    return "\n\n".join(filter(None, [table, *(f"Not measured: {reason}." for reason in report.skipped)]))


def verdicts(checks: Iterable[Check]) -> str:
    return _table(["measure", "result", "target", "verdict"], [check.cells() for check in checks])


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    if not rows:
        return ""
    cells = list(zip(columns, *rows, strict=True))
    widths = [max(3, *map(len, column)) for column in cells]
    numeric = [all(cell[0].isdigit() or cell[0] in f"{ABSENT}≤≥" for cell in column[1:]) for column in cells]
    rule = ["-" * (width - 1) + (":" if right else "-") for width, right in zip(widths, numeric, strict=True)]

    def line(row: Sequence[str]) -> str:
        shapes = zip(row, widths, numeric, strict=True)
        return f"| {' | '.join(cell.rjust(width) if right else cell.ljust(width) for cell, width, right in shapes)} |"

    return "\n".join(map(line, [columns, rule, *rows]))
