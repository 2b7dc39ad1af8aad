"""Write the files that are made from the commands' declarations. A test fails when one is behind."""

import dataclasses
import inspect
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from memfold.cli.services import SERVICES
from memfold.commands import table
from memfold.commands.requests import parameters_of

ROOT = Path(__file__).parents[1]
_GENERATED = "# `make docs` writes this file from the command table.\n"
_OPENING = """# Command reference

`make docs` writes this page from the code. [Commands](commands.md) explains what they share: `--store PATH`,
`--layout NAME`, `--json`, and the keys `warnings` and `warning_codes`.
`memfold completion SHELL` prints a completion script.
"""


def _spelling(name: str, declared: inspect.Parameter, kind: str) -> str:
    value = get_args(declared.annotation)[1].value or name.upper()
    value = " ".join(value) if isinstance(value, tuple) else value
    if declared.kind is not declared.KEYWORD_ONLY:
        return value if declared.default is declared.empty else f"[{value}]"
    flag = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
    return flag if kind == "boolean" else f"{flag} {value}"


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _section(name: str, command: Any) -> str:
    signature = inspect.signature(command.function)
    rows = [
        _row(f"`{_spelling(each.name, signature.parameters[each.name], each.kind)}`", each.help)
        for each in parameters_of(command).values()
    ]
    parts = [f"## {name}", command.description, f"```text\n{command.example}\n```"]
    parts += ["\n".join(["| argument | meaning |", "|---|---|", *rows])] * bool(rows)
    if dataclasses.is_dataclass(result := signature.return_annotation):
        parts.append("JSON: " + ", ".join(f"`{field.name}`" for field in dataclasses.fields(result)[2:]) + ".")
    return "\n\n".join(parts)


def reference() -> str:
    commands = {name: table.load(name) for name in table.NAMES} | SERVICES
    return "\n".join([_OPENING, *(_section(*each) + "\n" for each in commands.items())])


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


def _method(name: str, signature: inspect.Signature) -> str:
    _, *declared = signature.parameters.values()
    plain = [each.replace(annotation=get_args(each.annotation)[0]) for each in declared]
    own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    parameters = str(inspect.Signature([own, *plain]))
    parameters = re.sub(r"collections\.abc\.|typing\.|datetime\.", "", parameters)
    result, summary = signature.return_annotation.__name__, table.load(name).description.partition("\n")[0]
    return f'    def {table.identifier_of(name)}{parameters} -> results.{result}:\n        """{summary}"""\n'


def stub() -> str:
    imports = (
        "import os\nfrom collections.abc import Mapping, Sequence\nfrom datetime import date\nfrom typing import Any"
    )
    methods = "".join(_method(*each) for each in _signatures().items())
    return f"{_GENERATED}\n{imports}\nfrom memfold import results\nclass Commands:\n{methods}"


def _formatted(path: str, source: str) -> str:
    for step in (("check", "--quiet", "--select=I,RUF022", "--fix"), ("format",)):
        words = [Path(sys.executable).with_name("ruff"), *step, "--stdin-filename", path, "-"]
        source = subprocess.run(words, input=source, capture_output=True, check=True, cwd=ROOT, encoding="utf-8").stdout
    return source


def files() -> dict[Path, str]:
    code = {"src/memfold/results.py": results(), "src/memfold/api/signatures.pyi": stub()}
    texts = {"docs/cli.md": reference()} | {path: _formatted(path, source) for path, source in code.items()}
    return {ROOT / path: text for path, text in texts.items()}


if __name__ == "__main__":
    for file, text in files().items():
        file.write_text(text, encoding="utf-8")
