"""Creating and filling the DuckDB tables, in memory for a query or in a file for other tools."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from memfold.errors import MemfoldError
from memfold.markdown.names import is_markdown
from memfold.markdown.text import shorten
from memfold.secrets import redacted
from memfold.sql.schema import NOTE_ID, Column, Document, Table
from memfold.sql.tables import TABLES
from memfold.storage.disk import sync_folder
from memfold.storage.purge import derived_files
from memfold.store.audience import is_for_a_model

Connection = duckdb.DuckDBPyConnection

MEMORY_LIMIT = "2GB"
_BATCH_CHARACTERS = 2_000_000
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode

# Ends each table's comment. A file with any other table or view is someone's work, and is never overwritten.
_COMMENT_SUFFIX = " Written by memfold."
_COMMENTS = """SELECT comment FROM duckdb_tables() WHERE database_name = 'earlier'
    UNION ALL SELECT comment FROM duckdb_views() WHERE database_name = 'earlier' AND NOT internal"""


@contextmanager
def connect(file: str = ":memory:") -> Iterator[Connection]:
    """Open a database that loads no extensions, cannot see Python variables, and writes no temporary files."""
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


def fill_tables(
    connection: Connection, wanted: Mapping[Table, Sequence[Column]], documents: Iterable[Document]
) -> None:
    """Fill the wanted tables in one pass over the notes. Other columns stay null."""
    batches = [_Batch(connection, table, columns) for table, columns in wanted.items()]
    for document in documents if batches else ():
        for batch in batches:
            batch.add(document)
    for batch in batches:
        batch.flush()


class _Batch:
    """Sends rows to DuckDB as one JSON string, which is much faster than binding each value."""

    def __init__(self, connection: Connection, table: Table, columns: Sequence[Column]) -> None:
        self._connection, self._table, self._columns = connection, table, columns
        self._rows: list[str] = []
        self._characters = 0

    def add(self, document: Document) -> None:
        for row in self._table.rows_of(document):
            values = {each.name: document.id if each is NOTE_ID else getattr(row, each.name) for each in self._columns}
            self._rows.append(_encode(_redact(values) if is_for_a_model() else values))
            self._characters += len(self._rows[-1])
            if self._characters > _BATCH_CHARACTERS:
                self.flush()

    def flush(self) -> None:
        shape = _encode([{column.name: column.type for column in self._columns}])
        insert = f"INSERT INTO {self._table.name} BY NAME SELECT row.* FROM (SELECT unnest(from_json(?, ?)) AS row)"
        self._connection.execute(insert, [f"[{','.join(self._rows)}]", shape])
        self._rows, self._characters = [], 0


def _redact(value: Any) -> Any:
    """Redact the secrets that a note's text does not show, such as one in a file name or behind a YAML escape."""
    if isinstance(value, dict):
        return {_redact(key): _redact(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_redact, value))
    return redacted(value) if isinstance(value, str) else value


def require_writable(file: Path) -> None:
    if not file.parent.is_dir():
        raise MemfoldError("not-found", f"there is no folder {file.parent}. Create it, or name another file.")
    if is_markdown(file.name):
        raise MemfoldError("bad-name", f"{file} would be read as a note. End its name in .duckdb.")
    if os.path.lexists(f"{file}.wal"):  # DuckDB would replay it over the new file
        raise MemfoldError(
            "exists", f"{file}.wal has another program's changes. Close that program, or name another file."
        )
    if os.path.lexists(file) and not (file.is_file() and _was_written_by_memfold(file)):
        message = f"{file} exists, and has data that memfold did not write. Remove it, or name another file."
        raise MemfoldError("exists", message)


def write_database(file: Path, documents: Iterable[Document], source: derived_files.Source) -> None:
    """Write the tables to a file. Notes can be private, so only the owner may read it."""
    with TemporaryDirectory(prefix=".memfold-", dir=file.parent) as folder:
        temporary = Path(folder, "draft.duckdb")
        try:
            with connect(str(temporary)) as connection:
                create_tables(connection)
                _add_comments(connection)
                fill_tables(connection, {table: table.columns for table in TABLES}, documents)
                connection.execute("CHECKPOINT")
        except duckdb.Error as error:
            message = f"{file} cannot be written ({shorten(str(error), 200)}). Check the disk space."
            raise MemfoldError("io-error", message) from None
        temporary.chmod(0o600)
        require_writable(file)
        derived_files.record(source, file, temporary)
        temporary.replace(file)
    sync_folder(file.parent)


def _add_comments(connection: Connection) -> None:
    for table in TABLES:
        connection.execute(f"COMMENT ON TABLE {table.name} IS {_literal(table.meaning + _COMMENT_SUFFIX)}")
        for column in table.columns:
            connection.execute(f'COMMENT ON COLUMN {table.name}."{column.name}" IS {_literal(column.meaning)}')


def _was_written_by_memfold(file: Path) -> bool:
    with file.open("rb") as stream:
        if stream.read(12)[8:] != b"DUCK":
            return False
    with connect() as connection:
        try:
            connection.execute(f"ATTACH {_literal(str(file))} AS earlier (READ_ONLY)")
            comments = connection.execute(_COMMENTS).fetchall()
        except duckdb.Error as error:
            cause = shorten(str(error), 200)
            message = f"{file} cannot be opened ({cause}). Close the program that has it open, or name another file."
            raise MemfoldError("exists", message) from None
    return bool(comments) and all((comment or "").endswith(_COMMENT_SUFFIX) for (comment,) in comments)


def _literal(text: str) -> str:
    """Quote a string, for the statements that do not accept parameters."""
    return "'" + text.replace("'", "''") + "'"
