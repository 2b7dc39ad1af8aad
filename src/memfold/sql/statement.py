"""What a query asks for, read from DuckDB's own syntax tree."""

import json
from collections.abc import Iterator
from typing import Any

import duckdb

from memfold.errors import MemfoldError
from memfold.sql.declaration import Column, Table
from memfold.sql.loading import Connection
from memfold.sql.tables import TABLES

# Other table functions read files, run SQL that is given as text, or switch on logging and the like.
_TABLE_FUNCTIONS = (
    *("unnest", "range", "generate_series", "json_each", "json_tree"),
    *("duckdb_tables", "duckdb_columns", "duckdb_functions", "test_all_types"),
)
_READING_NODES = ("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE")
_ONLY_SELECT = "`memfold sql` only reads. Give one SELECT, DESCRIBE, SUMMARIZE or SHOW; a PIVOT needs its IN list."


class Statement:
    """One statement that only reads. Anything else is refused."""

    def __init__(self, connection: Connection, query: str) -> None:
        kinds = [statement.type for statement in connection.extract_statements(query)]
        if kinds[1:]:
            raise MemfoldError("not-a-query", f"that is {len(kinds)} statements. Give one SELECT at a time.")
        if kinds != [duckdb.StatementType.SELECT]:
            raise MemfoldError("not-a-query", _ONLY_SELECT)
        self.text = _without_semicolons(query)
        [(tree,)] = connection.execute("SELECT json_serialize_sql(?::VARCHAR)", [query]).fetchall()
        parsed = json.loads(tree)
        if parsed["error"]:
            raise MemfoldError("not-a-query", _ONLY_SELECT)
        self._nodes = [part for part in _parts(parsed) if isinstance(part, dict)]
        self._words = {part.lower() for part in _parts(parsed) if isinstance(part, str)}
        for node in self._nodes:
            _require_reading(node)

    def wanted(self) -> dict[Table, list[Column]]:
        """The tables whose rows it reads, with the columns that it may use. Many queries need no file to be read."""
        described = {id(part) for node in self._nodes if node.get("show_type") == "DESCRIBE" for part in _parts(node)}
        read = (node for node in self._nodes if node.get("table_name") and id(node) not in described)
        named = {node["table_name"].strip('"').lower() for node in read}
        whole = self._uses_unnamed_columns(named)
        return {
            table: [each for each in table.columns if whole or each.name in self._words or each is table.columns[0]]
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


def _require_reading(node: dict[str, Any]) -> None:
    kind = str(node.get("type"))
    if kind.endswith("_NODE") and kind not in _READING_NODES:  # a write can stand in a WITH clause
        raise MemfoldError("not-a-query", _ONLY_SELECT)
    if kind == "TABLE_FUNCTION" and (name := node["function"].get("function_name", "").lower()) not in _TABLE_FUNCTIONS:
        message = (
            f"`memfold sql` reads only the store, so it has no {name}(). Use one of: {', '.join(_TABLE_FUNCTIONS)}."
        )
        raise MemfoldError("not-a-query", message)


def _parts(tree: Any) -> Iterator[Any]:
    waiting = [tree]
    while waiting:
        yield (part := waiting.pop())
        waiting += part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()


def _without_semicolons(query: str) -> str:
    """So that it can stand inside another query. Tokens are placed in bytes."""
    text = bytearray(query.encode())
    for start, _ in duckdb.tokenize(query):
        if text[start : start + 1] == b";":
            text[start : start + 1] = b" "
    return text.decode()
