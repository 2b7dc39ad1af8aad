"""A command's arguments as the command line has them, and a reader of simple command lines.

Loading argparse and building a parser take longer than a search, so that is left for help, errors and unusual forms.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from memfold.store.command import Argument, Command

if TYPE_CHECKING:
    from memfold.cli.services import Service

STORE_FLAGS = {
    "--store": ("PATH", "The store's folder. See `where`."),
    "--user": ("ID", "Use this user's own store, under that one. See `users`."),
    "--layout": ("NAME", "Its layout, if not the one that is recognised."),
    "--index-url": ("URL", "Keep the text index in this OpenSearch."),
}
REQUIRED = object()


class Parameter(NamedTuple):
    name: str
    kind: Any
    argument: Argument
    default: object
    is_positional: bool

    @property
    def flag(self) -> str:
        return f"-{self.name}" if len(self.name) == 1 else f"--{self.name.replace('_', '-')}"

    def takes(self, kind: type) -> bool:
        return kind in (self.kind, *get_args(self.kind))


def parameters_of(command: "Command[..., object] | Service") -> Iterator[Parameter]:
    """Read a command's signature. That needs no `inspect`, since its annotations are evaluated."""
    function: Any = command.function
    positionals = function.__code__.co_varnames[1 : function.__code__.co_argcount]
    defaults = dict(zip(reversed(positionals), reversed(function.__defaults__ or ()), strict=False))
    defaults |= function.__kwdefaults__ or {}
    for name, annotation in function.__annotations__.items():
        if name not in ("call", "session", "layout", "return"):
            kind, argument = get_args(annotation)
            yield Parameter(name, kind, argument, defaults.get(name, REQUIRED), name in positionals)


def store_flags_of(command: "Command[..., object] | Service") -> list[str]:
    # Local commands have no use for a search engine, so it would mislead to let one be named.
    searches = command.name in ("doctor", "users") or not command.is_local
    takes_a_user = command.is_for_users and "user" not in command.function.__annotations__
    return [flag for flag in STORE_FLAGS if {"--index-url": searches, "--user": takes_a_user}.get(flag, True)]


def read_simple(command: Command[..., object], words: Sequence[str]) -> dict[str, Any] | None:
    """Read a line of the form `TEXT --switch --flag VALUE` as the parser would. Return None for any other line."""
    parameters = list(parameters_of(command))
    text = list(takewhile(_is_value, words))
    request: dict[str, Any] = {}
    match [each for each in parameters if each.is_positional]:
        case [only] if _is_single(only) and not only.takes(int) and text and (only.argument.words or not text[1:]):
            request[only.name] = " ".join(text)
        case [] if not text:
            pass
        case _:
            return None
    shared = [Parameter(flag[2:].replace("-", "_"), str, Argument(""), None, False) for flag in store_flags_of(command)]
    shared.append(Parameter("json", bool, Argument(""), False, False))
    unused = {each.flag: each for each in (*parameters, *shared) if not each.is_positional and _is_single(each)}
    rest = iter(words[len(text) :])
    for word in rest:
        if not (option := unused.pop(word, None)):
            return None
        if option.takes(bool):
            request[option.name] = True
        elif _is_value(value := next(rest, "-")) and (not option.takes(int) or (value.isdecimal() and len(value) < 10)):
            request[option.name] = int(value) if option.takes(int) else value
        else:
            return None
    return {each.name: each.default for each in shared if each.name != "user"} | request


def _is_value(word: str) -> bool:
    return not word.startswith("-")


def _is_single(parameter: Parameter) -> bool:
    """Return whether the parameter is one value, and not a list or a pair."""
    return parameter.default != () and not isinstance(parameter.argument.value, tuple)
