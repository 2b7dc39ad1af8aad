from dataclasses import dataclass
from typing import Annotated, Any

from memfold.errors import MemfoldError, UsageError, needing_extra
from memfold.sql.rendering import as_csv, as_table
from memfold.store.command import Argument, Arguments, Result, Tool, command
from memfold.store.session import Call
from memfold.terminal import Output, Pen

_LONGEST_QUERY = 10_000


@dataclass(kw_only=True)
class Table(Result):
    """Each row has a value for each of the `columns`, of a kind that JSON can hold."""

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
    csv: Annotated[bool, Argument("Print every row, as CSV.")] = False,  # for the renderer: the result is the same
) -> Table:
    """Query the notes, tags, links and citations with read-only SQL.

    `SHOW TABLES` lists the tables, and `DESCRIBE notes` a table's columns. It needs the `sql` extra.
    """
    if not query.strip():
        raise UsageError("bad-usage", "the query is empty. Try `SHOW TABLES`.")
    if len(query) > _LONGEST_QUERY:
        raise MemfoldError("over-limit", f"the query is over {_LONGEST_QUERY:,} characters. Shorten it.")
    with needing_extra("sql"):
        from memfold.sql.document import Documents
        from memfold.sql.query import answer

    store = call.store
    columns, rows = answer(query, Documents(store.catalog(), store.source, store.today))
    return Table(columns=columns, rows=rows)


@sql.renderer
def _render(result: Table, request: Arguments, pen: Pen) -> Output:
    return (as_csv if request.get("csv") else as_table)(result.columns, result.rows, pen)
