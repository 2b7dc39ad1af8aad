"""Describe a command's arguments as a JSON schema, and read them from JSON, for MCP and HTTP."""

import inspect
import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from typing import Any, Literal, NamedTuple, get_args, get_origin

from memfold.errors import UsageError
from memfold.store.command import Command, Permission

Kind = Literal["string", "integer", "boolean", "array", "object"]
# An argument that takes several types is of the first of these kinds that fits.
_KINDS: dict[type, Kind] = {bool: "boolean", int: "integer", Mapping: "object", Sequence: "array"}
# These only choose how a result is printed.
_FOR_A_TERMINAL = ("csv",)
_OR_STDIN = re.compile(r", or - (?:for|to read it from) standard input")
_WORDS = {"string": "text", "integer": "a whole number", "boolean": "true or false", "array": "a list of texts"}


class Parameter(NamedTuple):
    name: str
    kind: Kind
    help: str
    is_required: bool
    choices: Sequence[str]
    needs: Permission

    @property
    def schema(self) -> dict[str, Any]:
        items = {"items": {"type": "string"}} if self.kind == "array" else {}
        return {"type": self.kind, **items, **({"enum": list(self.choices)} if self.choices else {})}

    def read(self, given: Any) -> Any:
        """Convert a value. Models often send a list, a number or a boolean as text, and a number instead of text."""
        value = given
        if isinstance(given, str) and self.kind != "string":
            with suppress(ValueError, RecursionError):
                value = json.loads(given.lower() if self.kind == "boolean" else given)
        match self.kind, value:
            case "boolean", bool():
                return value
            case "integer", int() | float() if not isinstance(value, bool) and abs(value) < 2**31 and not value % 1:
                return int(value)
            case "string", _ if _is_text(value):
                return str(value)
            case "object", dict():
                return value
            case "array" | "object", list() if all(map(_is_text, value)):
                return list(map(str, value))
            case "array" | "object", _ if _is_text(given):
                return str(given)
        raise UsageError(
            "bad-usage", f"`{self.name}` must be {_WORDS.get(self.kind, 'an object')}. Correct it and retry."
        )


def _is_text(value: Any) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool)


@cache
def parameters_of(command: Command[..., object]) -> dict[str, Parameter]:
    _, *declared = inspect.signature(command.function).parameters.values()
    return {each.name: _parameter(command, each) for each in declared if each.name not in _FOR_A_TERMINAL}


def _parameter(command: Command[..., object], declared: inspect.Parameter) -> Parameter:
    annotation, argument = get_args(declared.annotation)
    types = {get_origin(each) or each for each in (annotation, *get_args(annotation))}
    needs = Permission.WRITES if declared.name in command.writes_with else argument.needs
    if os.PathLike in types and argument.value != "ID":
        needs = Permission.FILES
    return Parameter(
        name=declared.name,
        kind=next((kind for type, kind in _KINDS.items() if type in types), "string"),
        help=_OR_STDIN.sub("", argument.help),
        is_required=declared.default is declared.empty,
        choices=argument.value.split("|") if "|" in str(argument.value) else (),
        needs=needs,
    )


def read_request(parameters: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """Check and convert a request. A null counts as left out, and an unknown argument is an error."""
    for name in given.keys() - parameters.keys():
        guess = "".join(f" Did you mean `{close}`?" for close in get_close_matches(name, parameters, 1))
        known = ", ".join(parameters) or "none"
        raise UsageError("unknown-argument", f"there is no argument `{name[:80]}`.{guess} The arguments are: {known}.")
    request = {name: parameters[name].read(value) for name, value in given.items() if value is not None}
    for each in parameters.values():
        if each.is_required and each.name not in request:
            raise UsageError("bad-usage", f"`{each.name}` is missing. {each.help}")
    return request
