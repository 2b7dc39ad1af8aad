"""The dozen figures that the summary page picks from the full results."""

from collections.abc import Mapping
from typing import NamedTuple

from benchmarks.report import ABSENT, Report


class Cell(NamedTuple):
    """One figure in a section's table. `row` holds enough of its row's values to tell it from the others."""

    section: str
    row: tuple[str, ...]
    column: str

    def read(self, reports: Mapping[str, Report]) -> str:
        rows = reports[self.section].rows if self.section in reports else []
        return next((row.get(self.column, ABSENT) for row in rows if set(self.row) <= set(row.values())), ABSENT)


class Headline(NamedTuple):
    measure: str
    memfold: Cell
    others: Mapping[str, Cell] = {}


def _ranking(measure: str, task: str, column: str, section: str = "quality", method: str = "memfold") -> Headline:
    baseline = Cell("quality", ("BM25 baseline", task), column)
    return Headline(measure, Cell(section, (method, task), column), {"BM25": baseline})


def _compared(measure: str, section: str, row: str, column: str, others: Mapping[str, str]) -> Headline:
    """`others` has the column of the same row for each other tool."""
    cells = {name: Cell(section, (row,), each) for name, each in others.items()}
    return Headline(measure, Cell(section, (row,), column), cells)


_HELD_OUT = "long notes, held out"
_HEADLINES = (
    _ranking("LoCoMo conversations, R@5 (%)", "LoCoMo conversations", "R@5"),
    _ranking("the same with the model", "LoCoMo conversations", "R@5", "semantic", "`--semantic`"),
    _ranking("LoCoMo facts, R@10 (%)", "LoCoMo facts", "R@10"),
    _ranking("CMRC, R@1 (%)", "CMRC", "R@1"),
    Headline(
        "held-out reworded questions, with the model, R@3 (%)",
        Cell("labelled", (_HELD_OUT, "reworded", "with the model"), "R@3"),
        {"BM25": Cell("labelled", (_HELD_OUT, "reworded", "BM25 baseline"), "R@3")},
    ),
    _compared("first index of 10,000 notes", "index", "10,000", "time", {"qmd": "qmd time"}),
    _compared(
        "cold `recall`, 10,000 notes", "cold", "10,000", "cold `recall`", {"ripgrep": "`rg -il`", "qmd": "`qmd search`"}
    ),
    _compared("cold `recall`, 100,000 notes", "cold", "100,000", "cold `recall`", {"ripgrep": "`rg -il`"}),
    _compared(
        "warm `recall` with a watcher, 10,000 notes", "warm", "10,000", "with the watcher", {"ripgrep": "`rg -il`"}
    ),
    _compared("`recall` over MCP, 10,000 notes", "agents", "warm `recall`, 10,000 notes", "memfold", {"qmd": "qmd"}),
    _compared(
        "`remember` over MCP, 1,000 notes",
        "agents",
        "warm `remember`, 1,000 notes",
        "memfold",
        {"basic-memory": "basic-memory"},
    ),
    Headline(
        "LoCoMo evidence, whole, in 4,000 characters (%)", Cell("passages", ("words only",), "LoCoMo evidence turns")
    ),
    Headline(
        "held-out direct prompts that get their note", Cell("prompts", (_HELD_OUT, "words only"), "right note, direct")
    ),
    Headline("held-out routine prompts that get none", Cell("prompts", (_HELD_OUT, "words only"), "silent, routine")),
    Headline("secrets refused", Cell("secrets", ("secrets: all",), "refused")),
    Headline("lasting statements noticed", Cell("statements", ("lasting: all",), "share")),
    Headline("ordinary prompts flagged as lasting", Cell("statements", ("ordinary: all",), "share")),
)


def headlines(reports: Mapping[str, Report]) -> Report:
    table = Report()
    for measure, cell, others in _HEADLINES:
        if (figure := cell.read(reports)) == ABSENT:
            table.skipped.append(measure)
            continue
        compared = [f"{name} {value}" for name, each in others.items() if (value := each.read(reports)) != ABSENT]
        table.rows.append({"measure": measure, "memfold": figure, "compared with": ", ".join(compared) or ABSENT})
    return table
