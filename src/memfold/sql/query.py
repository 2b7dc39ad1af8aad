"""Answering one query, in a database that exists for it alone and can reach nothing outside itself."""

import json
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from typing import Any

import duckdb

from memfold.errors import MemfoldError
from memfold.markdown.text import shorten
from memfold.sql.document import Document
from memfold.sql.loading import MEMORY_LIMIT, Connection, connect, create_tables, fill
from memfold.sql.statement import Statement
from memfold.sql.tables import TABLES

MOST_ROWS = 1_000_000
MOST_CHARACTERS = 500_000_000


def answer(query: str, documents: Iterable[Document]) -> tuple[list[str], list[list[Any]]]:
    """The columns' names, and rows of values that JSON can hold."""
    with connect() as connection:
        connection.execute("SET enable_external_access = false; SET lock_configuration = true")
        create_tables(connection)
        try:
            statement = Statement(connection, query)
            columns = connection.sql(statement.text).columns  # a misspelt name fails before any note is read
            fill(connection, statement.wanted(), documents)
            connection.execute("BEGIN TRANSACTION READ ONLY")
            # DuckDB spells each value itself. Python has no type for some, and needs other packages for others.
            as_json = ", ".join(f"to_json(#{number})" for number in range(1, len(columns) + 1))
            return columns, _run(connection, f"SELECT {as_json} FROM (\n{statement.text}\n)")
        except duckdb.Error as error:
            raise _refusal(error) from None
        except RecursionError:
            raise MemfoldError("over-limit", "the query or its result is nested too deeply. Simplify it.") from None


def _run(connection: Connection, query: str) -> list[list[Any]]:
    """In another thread, since one that DuckDB is working in may never notice Ctrl-C."""
    with ThreadPoolExecutor(1) as worker:
        try:
            return worker.submit(lambda: list(_rows(connection.execute(query)))).result()
        except KeyboardInterrupt:
            connection.interrupt()
            raise


def _rows(result: Connection) -> Iterator[list[Any]]:
    count = characters = 0
    while batch := result.fetchmany(256):
        count += len(batch)
        characters += sum(len(cell) for row in batch for cell in row if cell)
        if count > MOST_ROWS or characters > MOST_CHARACTERS:
            limit = f"{MOST_ROWS:,} rows" if count > MOST_ROWS else f"{MOST_CHARACTERS:,} characters"
            raise MemfoldError(
                "over-limit", f"the result is over {limit}. Add a LIMIT, or use `memfold reindex --duckdb`."
            )
        yield from ([_value(cell) for cell in row] for row in batch)


def _number(text: str) -> float | str:
    """Text, where a float would lose digits."""
    return number if Decimal(repr(number := float(text))) == Decimal(text) else text


_decode = json.JSONDecoder(parse_float=_number, parse_constant=str).decode


def _value(cell: str | None) -> Any:
    try:
        return None if cell is None else _decode(cell)
    except (ValueError, ArithmeticError):  # DuckDB's JSON type admits more than the standard, such as `nan`
        return cell


def _refusal(error: duckdb.Error) -> MemfoldError:
    if isinstance(error, duckdb.OutOfMemoryException):
        message = f"the query needs over {MEMORY_LIMIT} of memory. Narrow it, or use `memfold reindex --duckdb`."
        return MemfoldError("over-limit", message)
    # What follows the cause is a copy of the query, or a guess among DuckDB's own tables.
    cause = re.split(r"\n\s*(?:LINE \d+:|Did you mean \"(?:pg_|sqlite_|duckdb_|information_))", str(error))[0]
    tables = ", ".join(table.name for table in TABLES)
    advice = f"The tables are {tables}; `DESCRIBE notes` lists a table's columns."
    return MemfoldError("bad-sql", f"{shorten(cause, 400).rstrip('.!?')}. {advice}")
