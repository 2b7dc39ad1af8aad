"""Write docs/cli.md from the commands' own declarations. A test fails when the page is behind."""

import dataclasses
import inspect
from pathlib import Path
from typing import Any, get_args

from memfold.cli.services import SERVICES
from memfold.commands import table
from memfold.commands.requests import parameters_of

PAGE = Path(__file__).with_name("cli.md")
_OPENING = """# Command reference

`make docs` writes this page from the code. [Commands](commands.md) explains what they share: `--store PATH`,
`--layout NAME`, `--json`, and the `warnings` key. `memfold completion SHELL` prints a completion script.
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
        parts.append("JSON: " + ", ".join(f"`{field.name}`" for field in dataclasses.fields(result)[1:]) + ".")
    return "\n\n".join(parts)


def reference() -> str:
    commands = {name: table.load(name) for name in table.NAMES} | SERVICES
    return "\n".join([_OPENING, *(_section(*each) + "\n" for each in commands.items())])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
