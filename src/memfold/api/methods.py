"""Make a method of each command in the table. A command's module is imported when its method is first used."""

import functools
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from memfold.api.type_checks import require_types
from memfold.commands import table
from memfold.commands.messages import STORE_ARGUMENTS, Rewording
from memfold.commands.requests import parameters_of
from memfold.errors import MemfoldError, UsageError
from memfold.store.session import Call

Class = TypeVar("Class", bound=type)


def add_methods(cls: Class) -> Class:
    for name in table.NAMES:
        setattr(cls, table.identifier_of(name), _LazyMethod(name))
    return cls


class _LazyMethod:
    def __init__(self, command: str) -> None:
        self._command = command

    @functools.cached_property
    def _function(self) -> Any:
        @functools.wraps(table.load(self._command).function)
        def method(memory: Any, /, *arguments: object, **options: object) -> object:
            return run(self._command, memory._call, *arguments, **options)

        return method

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self._function.__get__(instance, owner)


def run(name: str, call: Call, /, *arguments: object, **options: object) -> Any:
    """Run a command, and give its error or its warnings in Python's terms."""
    command = table.load(name)
    require_types(command.function, call, *arguments, **options)
    if missing := [name for name, value in options.items() if value is None and command.argument(name).is_user]:
        # Left out, it would mean everyone: a token for the whole store, or a list in place of an erasure.
        raise UsageError("bad-usage", f"`{missing[0]}` is None. Give a user's id, or leave it out.")
    try:
        result: Any = command(call, *arguments, **options)
    except MemfoldError as error:
        error.message = _IN_PYTHON.message(error.message, name)
        error.args = (error.code, error.message)
        raise
    result.warnings = [_IN_PYTHON.message(warning, name) for warning in result.warnings]
    return result


class _PythonRewording(Rewording):
    def arguments_of(self, command: str) -> Collection[str]:
        return {*parameters_of(table.load(command)), *STORE_ARGUMENTS}

    def spell_call(self, command: str, arguments: Mapping[str, str]) -> str:
        given = {name: "True" if value == "true" else value for name, value in arguments.items()}
        store = f"memfold.open({given.pop('store')})." if "store" in given else ""
        listed = ", ".join(f"{name}={value}" for name, value in given.items())
        method = table.identifier_of(command)
        return f"`{store}{method}({listed})`" if store or listed else f"`{method}`"

    def spell_argument(self, name: str) -> str:
        return "`memfold.open(path)`" if name == "store" else f"`{name}`"

    def instead_of(self, lacking: str) -> str:
        return f"Use the command line's `{lacking}` for that."


_IN_PYTHON = _PythonRewording()
