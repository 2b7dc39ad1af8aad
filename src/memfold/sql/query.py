"""Running one read-only query, in a temporary database that has no access to files or the network."""

import json
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from decimal import Decimal
from typing import Any, TypeVar

import duckdb

from memfold.errors import MemfoldError
from memfold.markdown.text import shorten
from memfold.notices import counted
from memfold.sql.database import MEMORY_LIMIT, Connection, connect, create_tables, fill_tables
from memfold.sql.schema import Column, Document, Table
from memfold.sql.tables import TABLES

Value = TypeVar("Value")

_MAX_ROWS = 1_000_000
_MAX_CHARACTERS = 500_000_000
_MAX_EXPANDED_TOKENS = 100_000
_SECONDS_TO_STOP = 1

# Other table functions read files, run SQL that is given as text, or switch on logging and the like.
_TABLE_FUNCTIONS = (
    *("unnest", "range", "generate_series", "json_each", "json_tree"),
    *("duckdb_tables", "duckdb_columns", "duckdb_functions", "test_all_types"),
)
_READING_NODES = ("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE")
_ONLY_SELECT = "the query must be read-only. Give one SELECT, DESCRIBE, SUMMARIZE or SHOW; a PIVOT needs its IN list."


def run_query(query: str, documents: Iterable[Document], seconds: int) -> tuple[list[str], list[list[Any]]]:
    """Return the column names, and the rows as JSON-compatible values. `seconds` includes reading the notes."""
    with ExitStack() as opened:
        connection = opened.enter_context(connect())
        limit = _TimeLimit(seconds, connection, opened)
        connection.execute("SET enable_external_access = false; SET lock_configuration = true")
        create_tables(connection)
        try:
            statement = limit.run(lambda: _Statement(connection, query))
            # A misspelt name fails before any note is read.
            columns = limit.run(lambda: connection.sql(statement.text).columns)
            fill_tables(connection, statement.needed_columns(), limit.over(documents))
            connection.execute("BEGIN TRANSACTION READ ONLY")
            # DuckDB converts each value to JSON, since some of its types have no Python equivalent.
            as_json = ", ".join(f"to_json(#{number})" for number in range(1, len(columns) + 1))
            whole = f"SELECT {as_json} FROM (\n{statement.text}\n)"
            return columns, limit.run(lambda: list(limit.over(_rows(connection.execute(whole)))))
        except duckdb.Error as error:
            raise _query_error(error) from None
        except RecursionError:
            raise MemfoldError("over-limit", "the query or its result is nested too deeply. Simplify it.") from None


class _TimeLimit:
    def __init__(self, seconds: int, connection: Connection, opened: ExitStack) -> None:
        """`opened` closes the connection."""
        self._seconds, self._end = seconds, time.monotonic() + seconds
        self._connection, self._opened = connection, opened

    def over(self, items: Iterable[Value]) -> Iterator[Value]:
        for item in items:
            if time.monotonic() > self._end:
                raise self._error()
            yield item

    def run(self, work: Callable[[], Value]) -> Value:
        """Do the work in another thread, because a thread that is inside DuckDB notices neither time nor Ctrl-C."""
        outcome: Future[Value] = Future()

        def run_it() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

        thread = threading.Thread(target=run_it, name="memfold-sql", daemon=True)
        thread.start()
        try:
            return outcome.result(max(self._end - time.monotonic(), 0))
        except TimeoutError:
            raise self._error() from None
        finally:
            if not outcome.done():
                self._connection.interrupt()
                thread.join(_SECONDS_TO_STOP)
                # One call of a function cannot be interrupted, and closing would wait for it.
                close = self._opened.pop_all().close
                outcome.add_done_callback(lambda _: close())

    def _error(self) -> MemfoldError:
        cause = f"the query was stopped at its time limit of {counted(self._seconds, 'second')}"
        return MemfoldError("timed-out", f"{cause}. Narrow it, or use `memfold reindex --duckdb`.")


def _rows(result: Connection) -> Iterator[list[Any]]:
    count = characters = 0
    while batch := result.fetchmany(256):
        count += len(batch)
        characters += sum(len(cell) for row in batch for cell in row if cell)
        if count > _MAX_ROWS or characters > _MAX_CHARACTERS:
            limit = f"{_MAX_ROWS:,} rows" if count > _MAX_ROWS else f"{_MAX_CHARACTERS:,} characters"
            raise MemfoldError(
                "over-limit", f"the result is over {limit}. Add a LIMIT, or use `memfold reindex --duckdb`."
            )
        yield from ([_value(cell) for cell in row] for row in batch)


def _number(text: str) -> float | str:
    """Parse a number, but keep it as text if a float would lose digits."""
    return number if Decimal(repr(number := float(text))) == Decimal(text) else text


_decode = json.JSONDecoder(parse_float=_number, parse_constant=str).decode


def _value(cell: str | None) -> Any:
    try:
        return None if cell is None else _decode(cell)
    except (ValueError, ArithmeticError):  # DuckDB's JSON type admits more than the standard, such as `nan`
        return cell


def _query_error(error: duckdb.Error) -> MemfoldError:
    if isinstance(error, duckdb.OutOfMemoryException):
        message = f"the query needs over {MEMORY_LIMIT} of memory. Narrow it, or use `memfold reindex --duckdb`."
        return MemfoldError("over-limit", message)
    # Drop what follows the cause: a copy of the query, or a suggestion of one of DuckDB's internal tables.
    cause = re.split(r"\n\s*(?:LINE \d+:|Did you mean \"(?:pg_|sqlite_|duckdb_|information_))", str(error))[0]
    tables = ", ".join(table.name for table in TABLES)
    advice = f"The tables are {tables}; `DESCRIBE notes` lists a table's columns."
    return MemfoldError("bad-sql", f"{shorten(cause, 400).rstrip('.!?')}. {advice}")


class _Statement:
    """A single read-only statement, analysed with DuckDB's own parser. Anything else is refused."""

    def __init__(self, connection: Connection, query: str) -> None:
        if _expanded_length(query) > _MAX_EXPANDED_TOKENS:
            raise MemfoldError("over-limit", "the query has too many CASE expressions inside others. Simplify it.")
        # This goes first, since the time limit cannot stop `extract_statements`, which keeps the GIL.
        [(tree,)] = connection.execute("SELECT json_serialize_sql(?::VARCHAR)", [query]).fetchall()
        kinds = [statement.type for statement in connection.extract_statements(query)]
        if kinds[1:]:
            raise MemfoldError("not-a-query", f"the query has {len(kinds)} statements. Give one SELECT at a time.")
        if kinds != [duckdb.StatementType.SELECT]:
            raise MemfoldError("not-a-query", _ONLY_SELECT)
        self.text = _without_semicolons(query)
        parsed = json.loads(tree)
        if parsed["error"]:
            raise MemfoldError("not-a-query", _ONLY_SELECT)
        self._nodes = [part for part in _walk(parsed) if isinstance(part, dict)]
        self._words = {part.lower() for part in _walk(parsed) if isinstance(part, str)}
        for node in self._nodes:
            _require_read_only(node)

    def needed_columns(self) -> dict[Table, list[Column]]:
        """Return the tables that the query reads, and the columns that it may use.

        Many queries then need no file reads.
        """
        described = {id(part) for node in self._nodes if node.get("show_type") == "DESCRIBE" for part in _walk(node)}
        read = (node for node in self._nodes if node.get("table_name") and id(node) not in described)
        named = {node["table_name"].strip('"').lower() for node in read}
        needs_all = self._uses_unnamed_columns(named)
        return {
            table: [each for each in table.columns if needs_all or each.name in self._words or each is table.columns[0]]
            for table in TABLES
            if table.name in named
        }

    def _uses_unnamed_columns(self, tables: set[str]) -> bool:
        rows = tables | {node["alias"].lower() for node in self._nodes if node.get("alias") and "class" not in node}
        return any(
            node.get("class") in ("STAR", "POSITIONAL_REFERENCE")
            or node.get("type") == "PIVOT"
            or node.get("ref_type") == "NATURAL"
            or node.get("column_name_alias")
            # A whole row as a value: `to_json(notes)`, or `notes.concat()`.
            or (node.get("class") == "COLUMN_REF" and node["column_names"][-1].lower() in rows)
            or (node.get("class") == "FUNCTION" and node.get("schema", "").lower() in rows)
            for node in self._nodes
        )


def _require_read_only(node: dict[str, Any]) -> None:
    kind = str(node.get("type"))
    if kind.endswith("_NODE") and kind not in _READING_NODES:  # a WITH clause can contain a write
        raise MemfoldError("not-a-query", _ONLY_SELECT)
    if kind == "TABLE_FUNCTION" and (name := node["function"].get("function_name", "").lower()) not in _TABLE_FUNCTIONS:
        message = f"a query can read only the store, so it has no {name}(). Use one of: {', '.join(_TABLE_FUNCTIONS)}."
        raise MemfoldError("not-a-query", message)


def _walk(tree: Any) -> Iterator[Any]:
    waiting = [tree]
    while waiting:
        yield (part := waiting.pop())
        waiting += part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()


def _expanded_length(query: str) -> int:
    """Count the tokens once the `x` of `CASE x WHEN` is copied for each WHEN.

    DuckDB's parser does that, outside its memory limit, so each level of nesting can multiply what it needs.
    """
    text, count = query.encode(), 0
    # For each CASE that is open, the count at its start and at its first WHEN.
    cases: list[list[int]] = []
    for start, kind in duckdb.tokenize(query):
        count += 1
        is_keyword = kind == duckdb.token_type.keyword and not text[:start].rstrip().endswith(b".")
        word = re.split(rb"\W", text[start : start + 5].lower())[0] if is_keyword else b""
        if word == b"case":
            cases.append([count])
        elif word == b"when" and cases and len(cases[-1]) == 1:
            cases[-1].append(count)
        elif word == b"when" and cases:
            count += cases[-1][1] - cases[-1][0]
        elif word == b"end" and cases:
            cases.pop()
    return count


def _without_semicolons(query: str) -> str:
    """Blank out semicolons so that the query can be a subquery. DuckDB gives token offsets in bytes."""
    text = bytearray(query.encode())
    for start, _ in duckdb.tokenize(query):
        if text[start : start + 1] == b";":
            text[start : start + 1] = b" "
    return text.decode()
