"""The `sql` command, and printing its result as a table or as CSV."""

import io
import json
import re
from collections.abc import Sequence
from csv import writer as csv_writer
from dataclasses import dataclass
from typing import Annotated, Any
from unicodedata import combining, east_asian_width

from memfold.errors import MemfoldError, UsageError, needing_extra
from memfold.markdown.text import one_line, shorten
from memfold.notices import counted
from memfold.store.command import Argument, Arguments, Result, Tool, command
from memfold.store.session import Call
from memfold.terminal import Output, Pen

_MAX_QUERY_LENGTH = 10_000
_DEFAULT_SECONDS, _MAX_SECONDS = 30, 24 * 3600

_MAX_PRINTED_ROWS = 100
# The columns share the table's width equally, down to this minimum.
_TABLE_WIDTH, _MIN_COLUMN_WIDTH = 200, 40
# A spreadsheet runs a field that starts like this as a formula. The exception is a negative number that arrives as
# text, because it has too many digits for a float.
_FORMULA = re.compile(r"(?!-[\d.]{17,}\Z)(?:[\t\r]|[\s\x00-\x1f\u200b\ufeff]*+[=+\-@\uff1d\uff0b\uff0d\uff20])")


Rows = Sequence[Sequence[Any]]


@dataclass(kw_only=True)
class Table(Result):
    """Each row has one JSON-compatible value for each of the `columns`."""

    columns: list[str]
    rows: list[list[Any]]


@command(
    "admin-read",
    'memfold sql "SELECT type, count(*) AS notes FROM notes GROUP BY type ORDER BY notes DESC"',
    tool=Tool(paged=("rows",)),
)
def sql(
    call: Call,
    query: Annotated[str, Argument("One SELECT, in DuckDB's SQL, or - to read it from standard input.", stdin=True)],
    *,
    timeout: Annotated[
        int, Argument("Stop after this many seconds (30). A server allows no more.", "N")
    ] = _DEFAULT_SECONDS,
    csv: Annotated[bool, Argument("Print every row, as CSV.")] = False,  # only the renderer uses this
) -> Table:
    """Query the notes, tags, links and citations with read-only SQL.

    `SHOW TABLES` lists the tables, and `DESCRIBE notes` lists a table's columns. It needs the `sql` extra.
    """
    if not query.strip():
        raise UsageError("bad-usage", "the query is empty. Try `SHOW TABLES`.")
    if len(query) > _MAX_QUERY_LENGTH:
        raise MemfoldError("over-limit", f"the query is over {_MAX_QUERY_LENGTH:,} characters. Shorten it.")
    limit = _DEFAULT_SECONDS if call.caller.is_hosted else _MAX_SECONDS
    if not 1 <= timeout <= limit:
        raise UsageError("bad-number", f"--timeout must be from 1 to {limit:,} seconds.")
    with needing_extra("sql"):
        from memfold.sql.query import run_query
        from memfold.sql.schema import Documents

    store = call.store
    columns, rows = run_query(query, Documents(store.catalog(), store.source, store.today), timeout)
    return Table(columns=columns, rows=rows)


@sql.renderer
def _render(result: Table, request: Arguments, pen: Pen) -> Output:
    return (_as_csv if request.get("csv") else _as_table)(result.columns, result.rows, pen)


def _as_csv(columns: Sequence[str], rows: Rows, pen: Pen) -> Output:
    return (pen(_csv_line(row)) for row in (columns, *rows))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _csv_line(row: Sequence[Any]) -> str:
    line = io.StringIO()
    csv_writer(line).writerow(map(_csv_field, row))
    return line.getvalue().removesuffix("\r\n")


def _csv_field(value: Any) -> str:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "" if value is None else _text(value)


def _as_table(columns: Sequence[str], rows: Rows, pen: Pen) -> Output:
    shown, max_width = rows[:_MAX_PRINTED_ROWS], max(_TABLE_WIDTH // len(columns), _MIN_COLUMN_WIDTH)
    full = [[one_line(_text(value)) for value in row] for row in (columns, *shown)]
    cells = [[shorten(text, max_width) for text in row] for row in full]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    numeric = [all(type(row[at]) in (int, float, type(None)) for row in shown) for at in range(len(widths))]
    for number, row in enumerate(cells):
        line = "  ".join(map(_padded, row, widths, numeric)).rstrip()
        yield pen(line, None if number else "bold")
    omissions = [f"{len(shown):,} shown"] if len(shown) < len(rows) else []
    if cells != full:
        omissions.append("long values cut")
    rest = f"; {', '.join(omissions)}, all with --csv or --json" if omissions else ""
    yield pen(counted(len(rows), "row") + rest, "dim")


def _width(text: str) -> int:
    return sum(0 if combining(letter) else 2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def _padded(text: str, width: int, is_number: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if is_number else text + padding
