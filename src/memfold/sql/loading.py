"""Making the tables in DuckDB, and filling them in one pass over the notes."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import duckdb

from memfold.sql.declaration import NOTE_ID, Column, Table
from memfold.sql.document import Document
from memfold.sql.tables import TABLES

Connection = duckdb.DuckDBPyConnection

MEMORY_LIMIT = "2GB"
_BATCH_CHARACTERS = 2_000_000
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


@contextmanager
def connect(file: str = ":memory:") -> Iterator[Connection]:
    """A database that fetches no extension, sees no Python variable and spills nothing to disk."""
    connection = duckdb.connect(
        file,
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": "",
            "memory_limit": MEMORY_LIMIT,
            "storage_compatibility_version": "v1.0.0",  # other tools embed older releases
        },
    )
    try:
        connection.execute("SET enable_progress_bar = false")  # it would be drawn on standard output
        yield connection
    except RuntimeError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):  # DuckDB wraps Ctrl-C, and may leave its threads running
            connection.interrupt()
            raise KeyboardInterrupt from None
        raise
    finally:
        connection.close()


def create_tables(connection: Connection) -> None:
    for table in TABLES:
        columns = ", ".join(f'"{column.name}" {column.type}' for column in table.columns)
        connection.execute(f"CREATE TABLE {table.name} ({columns})")


def fill(connection: Connection, wanted: Mapping[Table, Sequence[Column]], documents: Iterable[Document]) -> None:
    """Columns that are not wanted stay null."""
    batches = [_Batch(connection, table, columns) for table, columns in wanted.items()]
    for document in documents if batches else ():
        for batch in batches:
            batch.add(document)
    for batch in batches:
        batch.flush()


class _Batch:
    """Rows reach DuckDB as one JSON text, which it takes apart far faster than it binds their values."""

    def __init__(self, connection: Connection, table: Table, columns: Sequence[Column]) -> None:
        self._connection, self._table, self._columns = connection, table, columns
        self._rows: list[str] = []
        self._characters = 0

    def add(self, document: Document) -> None:
        for row in self._table.rows_of(document):
            values = {each.name: document.id if each is NOTE_ID else getattr(row, each.name) for each in self._columns}
            self._rows.append(_encode(values))
            self._characters += len(self._rows[-1])
            if self._characters > _BATCH_CHARACTERS:
                self.flush()

    def flush(self) -> None:
        shape = _encode([{column.name: column.type for column in self._columns}])
        insert = f"INSERT INTO {self._table.name} BY NAME SELECT row.* FROM (SELECT unnest(from_json(?, ?)) AS row)"
        self._connection.execute(insert, [f"[{','.join(self._rows)}]", shape])
        self._rows, self._characters = [], 0
