"""How a table is declared: its columns, and the rows that one note gives."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from memfold.sql.document import Document


class Column(NamedTuple):
    name: str
    type: str
    meaning: str


class Table(NamedTuple):
    """A row is any object with an attribute for each column. Only those that a query uses are read."""

    name: str
    meaning: str
    rows_of: Callable[[Document], Iterable[object]]
    columns: tuple[Column, ...]


# Rows need no attribute for this one: the loader fills it in.
NOTE_ID = Column("note_id", "VARCHAR", "the `id` of the note that the row comes from")
