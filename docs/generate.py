"""Write the reference pages and the API's stubs from the source. A test fails when one is out of date."""

import ast
import dataclasses
import inspect
import re
import subprocess
import sys
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, get_args

from memfold.cli.services import SERVICES
from memfold.commands import table
from memfold.commands.lint import rules_of
from memfold.commands.requests import parameters_of
from memfold.layout import Planner
from memfold.layout.lint_rules import Rule
from memfold.okf.lint_rules import BUNDLE_RULES
from memfold.sql.tables import TABLES
from memfold.store.discovery import layout_named

ROOT = Path(__file__).parents[1]
_GENERATED = "# `make docs` writes this file from the command table.\n"
_OPENING = """# Command reference

`make docs` writes this page from the source. `memfold COMMAND --help` gives the same facts for one command, and
`memfold completion SHELL` prints a completion script. See also [what all commands share](commands.md#conventions).
"""
_SQL_OPENING = """# SQL tables

These are the tables that [`memfold sql`](sql.md) can query. `make docs` writes this page from the source.
"""
_CODES_OPENING = """# Error, warning and lint codes

Codes stay the same in later releases, and message texts do not, so a program should match on the code. The message
names the note or file and says what to do. `make docs` writes this page from the source and `docs/codes.toml`.
"""
_LAYOUTS_WITH_RULES = ("agent-vault", "claude", "memorb", "okf", "plain", "tiered")
# The heading and the introduction for each table of codes.toml.
_CODE_SECTIONS = {
    "errors": ("Errors", "An error's code is `error.code` in JSON, and `MemfoldError.code` in Python."),
    "warnings": ("Warnings", "Every result has `warning_codes`, with one code for each of its `warnings`, in order."),
    "lint": ("Lint", "[`lint`](upkeep.md#lint) runs these rules. A layout may add rules or replace them."),
    **{name: (f"Lint in `{name}`", f"The [`{name}`](layouts/{name}.md) layout adds:") for name in _LAYOUTS_WITH_RULES},
    "bundle": ("Lint with `--okf`", "[`lint --okf`](layouts/okf.md#checking-a-bundle) runs only these rules."),
    "review": ("Review", "[`review`](upkeep.md#review) reports these, and the layout's own lint findings."),
    "doctor": ("Doctor", "[`doctor`](upkeep.md#doctor) reports these, and any error that would stop other commands."),
}
# No call in the source spells these out as an argument.
_INDIRECT_ERRORS = ("bad-method", "internal", "no-route")
_INDIRECT_OBSERVATIONS = ("harness-outdated", "harness-partial", "harness-stale-path", "harness-unreadable")

# For each code, the cells of its row that come from the source, by column.
Codes = dict[str, dict[str, str]]


def _spelling(name: str, declared: inspect.Parameter, kind: str) -> str:
    value = get_args(declared.annotation)[1].value or name.upper()
    value = " ".join(value) if isinstance(value, tuple) else value
    if declared.kind is not declared.KEYWORD_ONLY:
        return value if declared.default is declared.empty else f"[{value}]"
    flag = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
    return flag if kind == "boolean" else f"{flag} {value}"


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _table(columns: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    columns = list(columns)
    return "\n".join([_row(*columns), "|---" * len(columns) + "|", *(_row(*cells) for cells in rows)])


def _section(name: str, command: Any) -> str:
    signature = inspect.signature(command.function)
    rows = [
        (f"`{_spelling(each.name, signature.parameters[each.name], each.kind)}`", each.help)
        for each in parameters_of(command).values()
    ]
    parts = [f"## {name}", command.description, f"```text\n{command.example}\n```"]
    parts += [_table(("argument", "meaning"), rows)] * bool(rows)
    if dataclasses.is_dataclass(result := signature.return_annotation):
        parts.append("JSON: " + ", ".join(f"`{field.name}`" for field in dataclasses.fields(result)[2:]) + ".")
    return "\n\n".join(parts)


def reference() -> str:
    commands = {name: table.load(name) for name in table.NAMES} | SERVICES
    return "\n".join([_OPENING, *(_section(*each) + "\n" for each in commands.items())])


def sql_tables() -> str:
    sections = []
    for each in TABLES:
        rows = [(f"`{name}`", type, meaning) for name, type, meaning in each.columns]
        sections.append(f"## `{each.name}`\n\n{each.meaning}\n\n{_table(('column', 'type', 'meaning'), rows)}\n")
    return "\n".join([_SQL_OPENING, *sections])


@cache
def _calls() -> list[tuple[str, str, list[ast.expr]]]:
    """Return every call in the source, as its top-level package, the name that it calls, and its arguments."""
    source = ROOT / "src/memfold"
    return [
        (file.relative_to(source).parts[0], getattr(node.func, "id", getattr(node.func, "attr", "")), node.args)
        for file in sorted(source.rglob("*.py"))
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Call) and node.args
    ]


def _words_in(argument: ast.expr) -> list[str]:
    """Return the codes or levels that an argument spells out: one, or both of `"a" if … else "b"`."""
    if isinstance(argument, ast.IfExp):
        return _words_in(argument.body) + _words_in(argument.orelse)
    value = argument.value if isinstance(argument, ast.Constant) else None
    return [value] if isinstance(value, str) and re.fullmatch(r"[a-z][a-z0-9-]+", value) else []


def _first_arguments(called: str) -> set[str]:
    """Return the codes that are passed to any function whose name matches this pattern."""
    return {code for _, name, arguments in _calls() if re.fullmatch(called, name) for code in _words_in(arguments[0])}


def _rule_codes(rules: Iterable[Rule]) -> Codes:
    return {rule.code: {"level": rule.level, "`--fix`": "yes" if rule.repair else ""} for rule in rules}


def _review_codes() -> Codes:
    """Read the declarations, since `review` builds some of its rules only as it runs."""
    lint_rules = {(rule.code, rule.advice) for rule in rules_of(Planner)}
    found = {}
    for package, name, arguments in _calls():
        if package == "health" and name in ("each", "once"):
            code, level, advice = (getattr(each, "value", "") for each in arguments[name == "each" :][:3])
            if (code, advice) not in lint_rules:
                found[code] = {"level": level}
    return found


def _doctor_codes() -> Codes:
    levels = {code: {"warning"} for code in _INDIRECT_OBSERVATIONS}
    for _, name, arguments in _calls():
        for code in _words_in(arguments[1]) if name == "Observation" else ():
            levels.setdefault(code, set()).update(_words_in(arguments[0]))
    return {code: {"level": " or ".join(sorted(each))} for code, each in levels.items()}


def _codes_in_source() -> dict[str, Codes]:
    return {
        "errors": {code: {} for code in (*_first_arguments(r"\w+Error|__init__"), *_INDIRECT_ERRORS)},
        "warnings": {code: {} for code in _first_arguments("warn")},
        "lint": _rule_codes(rules_of(Planner)),
        **{name: _rule_codes(layout_named(name).planner().rules) for name in _LAYOUTS_WITH_RULES},
        "bundle": _rule_codes(BUNDLE_RULES),
        "review": _review_codes(),
        "doctor": _doctor_codes(),
    }


def codes() -> str:
    explained, sections = tomllib.loads((ROOT / "docs/codes.toml").read_text(encoding="utf-8")), []
    for name, found in _codes_in_source().items():
        meanings, (heading, introduction) = explained[name], _CODE_SECTIONS[name]
        if new := sorted(found.keys() - meanings.keys()):
            raise ValueError(f"explain {', '.join(new)} under [{name}] in docs/codes.toml")
        if gone := sorted(meanings.keys() - found.keys()):
            raise ValueError(f"docs/codes.toml has {', '.join(gone)} under [{name}], and the source does not")
        columns = ("code", *next(iter(found.values())), "meaning")
        rows = [(f"`{code}`", *found[code].values(), meanings[code]) for code in sorted(found)]
        sections.append(f"## {heading}\n\n{introduction}\n\n{_table(columns, rows)}\n")
    return "\n".join([_CODES_OPENING, *sections])


def _result_types(annotation: Any) -> Iterator[type]:
    """Yield the dataclasses in an annotation, and those in their fields."""
    if dataclasses.is_dataclass(annotation) and isinstance(annotation, type):
        yield annotation
    inner = [field.type for field in dataclasses.fields(annotation)] if dataclasses.is_dataclass(annotation) else []
    for each in (*inner, *get_args(annotation)):
        yield from _result_types(each)


def _signatures() -> dict[str, inspect.Signature]:
    return {name: inspect.signature(table.load(name).function) for name in table.NAMES}


def results() -> str:
    types = {each for signature in _signatures().values() for each in _result_types(signature.return_annotation)}
    about = "The types of the API's results, for annotations. Their attributes are the keys of each command's JSON."
    imports = "".join(f"from {each.__module__} import {each.__name__}\n" for each in types)
    return f'"""{about}"""\n\n{_GENERATED}\n{imports}\n__all__ = {sorted(each.__name__ for each in types)}\n'


def _method(keyword: str, name: str, signature: inspect.Signature) -> str:
    _, *declared = signature.parameters.values()
    plain = [each.replace(annotation=get_args(each.annotation)[0]) for each in declared]
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    parameters = str(inspect.Signature([own, *plain]))
    parameters = re.sub(r"collections\.abc\.|typing\.|datetime\.", "", parameters)
    result, summary = signature.return_annotation.__name__, table.load(name).description.partition("\n")[0]
    return f'    {keyword} {table.identifier_of(name)}{parameters} -> results.{result}:\n        """{summary}"""\n'


def stub(keyword: str) -> str:
    imports = (
        "import os\nfrom collections.abc import Mapping, Sequence\nfrom datetime import date\nfrom typing import Any"
    )
    methods = "".join(_method(keyword, *each) for each in _signatures().items())
    return f"{_GENERATED}\n{imports}\nfrom memfold import results\nclass Commands:\n{methods}"


def _formatted(path: str, source: str) -> str:
    for step in (("check", "--quiet", "--select=I,RUF022", "--fix"), ("format",)):
        words = [Path(sys.executable).with_name("ruff"), *step, "--stdin-filename", path, "-"]
        source = subprocess.run(words, input=source, capture_output=True, check=True, cwd=ROOT, encoding="utf-8").stdout
    return source


def files() -> dict[Path, str]:
    code = {
        "src/memfold/results.py": results(),
        "src/memfold/api/signatures.pyi": stub("def"),
        "src/memfold/async_api/signatures.pyi": stub("async def"),
    }
    pages = {"docs/cli.md": reference(), "docs/codes.md": codes(), "docs/sql-tables.md": sql_tables()}
    texts = pages | {path: _formatted(path, source) for path, source in code.items()}
    return {ROOT / path: text for path, text in texts.items()}


if __name__ == "__main__":
    for file, text in files().items():
        file.write_text(text, encoding="utf-8")
