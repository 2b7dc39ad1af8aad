"""The tables as a DuckDB file, for other tools to open."""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from memfold.errors import MemfoldError
from memfold.markdown.names import is_markdown
from memfold.markdown.text import shorten
from memfold.sql.document import Document
from memfold.sql.loading import Connection, connect, create_tables, fill
from memfold.sql.tables import TABLES
from memfold.storage.disk import sync_folder
from memfold.storage.purge import derived_files

# Ends each table's comment. A file with any other table or view holds someone's work.
_SIGNATURE = " Written by memfold."
_COMMENTS = """SELECT comment FROM duckdb_tables() WHERE database_name = 'earlier'
    UNION ALL SELECT comment FROM duckdb_views() WHERE database_name = 'earlier' AND NOT internal"""


def require_writable(file: Path) -> None:
    if not file.parent.is_dir():
        raise MemfoldError("not-found", f"there is no folder {file.parent}. Make it, or name another file.")
    if is_markdown(file.name):
        raise MemfoldError("bad-name", f"{file} would be taken for a note. End its name in .duckdb.")
    if os.path.lexists(f"{file}.wal"):  # DuckDB would replay it over the new file
        raise MemfoldError("exists", f"{file}.wal holds another program's changes. Close it, or name another file.")
    if os.path.lexists(file) and not (file.is_file() and _is_ours(file)):
        message = f"{file} exists, and holds what memfold did not write. Remove it, or name another file."
        raise MemfoldError("exists", message)


def write_database(file: Path, documents: Iterable[Document], source: derived_files.Source) -> None:
    """Write the notes of a store. Some are private, so only the owner may read the file or its draft."""
    with TemporaryDirectory(prefix=".memfold-", dir=file.parent) as folder:
        draft = Path(folder, "draft.duckdb")
        try:
            with connect(str(draft)) as connection:
                create_tables(connection)
                _describe(connection)
                fill(connection, {table: table.columns for table in TABLES}, documents)
                connection.execute("CHECKPOINT")
        except duckdb.Error as error:
            message = f"{file} cannot be written ({shorten(str(error), 200)}). Check the disk space."
            raise MemfoldError("io-error", message) from None
        draft.chmod(0o600)
        require_writable(file)
        derived_files.record(source, file, draft)
        draft.replace(file)
    sync_folder(file.parent)


def _describe(connection: Connection) -> None:
    for table in TABLES:
        connection.execute(f"COMMENT ON TABLE {table.name} IS {_literal(table.meaning + _SIGNATURE)}")
        for column in table.columns:
            connection.execute(f'COMMENT ON COLUMN {table.name}."{column.name}" IS {_literal(column.meaning)}')


def _is_ours(file: Path) -> bool:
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
    return bool(comments) and all((comment or "").endswith(_SIGNATURE) for (comment,) in comments)


def _literal(text: str) -> str:
    """These statements take no parameters."""
    return "'" + text.replace("'", "''") + "'"
