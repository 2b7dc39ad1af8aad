"""Argument parsers, made from the commands' signatures.

This uses argparse because an agent starts memfold many times an hour, and importing click takes longer than a search.
"""

import argparse
import os
import re
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NoReturn

from memfold.cli.arguments import REQUIRED, STORE_FLAGS, Parameter, parameters_of, store_flags_of
from memfold.commands import table
from memfold.errors import UsageError
from memfold.storage.scope import MAX_NOTE_BYTES
from memfold.store.command import Command
from memfold.version import __version__

if TYPE_CHECKING:
    from memfold.cli.services import Service

COMPLETION = "completion"

# No real argument can hold a NUL, so it can mark one as text that only looks like a flag.
_AS_TEXT = "\0"


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # Without a width, argparse imports shutil to ask for one, though no help is printed.
        width = min(os.get_terminal_size().columns or 80, 102) - 2 if os.isatty(1) else 100
        formatter = partial(argparse.RawDescriptionHelpFormatter, width=width, max_help_position=30)
        self.values_after: dict[str, int] = {}
        super().__init__(**options, formatter_class=formatter, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        message = re.sub(r"://.*@", "://…@", message, flags=re.DOTALL)  # a misplaced URL may hold a password
        hint = " Text that starts with a dash goes after `--`." if message.endswith(("QUERY", "TEXT")) else ""
        raise UsageError("bad-usage", f"{message.replace(_AS_TEXT, '')}.{hint} See `{self.prog} --help`.")

    def read(self, words: Sequence[str]) -> dict[str, Any]:
        return vars(self.parse_args(list(self._marked(words))))

    def _marked(self, words: Sequence[str]) -> Iterator[str]:
        """Mark the words that start with a dash but are text: a flag's value, as in `--append "-x"`, or a sentence."""
        for flag, value in pairwise(words):
            if self.values_after.get(flag) == 1 and value in self._option_string_actions:
                self.error(f"{flag} has no value. If `{value}` is meant as one, write {flag}={value}")
        values_left = 0
        for word in words:
            is_sentence = len(word.split()) > 1 and word.partition("=")[0] not in self.values_after
            yield _AS_TEXT + word if word.startswith("-") and (values_left or is_sentence) else word
            values_left = values_left - 1 if values_left else self.values_after.get(word, 0)


def _text(word: str) -> str:
    return word.removeprefix(_AS_TEXT)


def _text_or_stdin(word: str) -> str:
    if _text(word) != "-":
        return _text(word)
    # One byte past the limit is enough to be refused. What is not UTF-8 is refused by the command.
    return sys.stdin.buffer.read(MAX_NOTE_BYTES + 4).decode("utf-8-sig", errors="surrogateescape")


def _number(word: str) -> int:
    try:
        return int(_text(word))
    except ValueError:
        raise argparse.ArgumentTypeError(f"`{_text(word)}` is not a whole number") from None


class _Once(argparse.Action):
    """Refuses a repeated flag. argparse would silently keep only the last value."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        if hasattr(namespace, self.dest):
            parser.error(f"{option_string} can be given only once")
        setattr(namespace, self.dest, values)


class _JoinWords(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        setattr(namespace, self.dest, " ".join(values))


def _add(parser: Parser, parameter: Parameter) -> None:
    name, kind, argument, default, positional = parameter
    flag = parameter.flag
    options: dict[str, Any] = {"help": argument.help, "default": argparse.SUPPRESS}
    if parameter.takes(bool):
        # A flag whose default is left to the store can also be turned off.
        parser.add_argument(flag, action="store_true" if kind is bool else argparse.BooleanOptionalAction, **options)
        return
    options["type"] = _number if parameter.takes(int) else _text_or_stdin if argument.stdin else _text
    options["metavar"] = argument.value or name.upper()
    if argument.words:
        options |= {"nargs": "+", "action": _JoinWords}
    elif positional and default == ():
        options |= {"nargs": "*", "default": ()}
    elif positional and default is not REQUIRED:
        options |= {"nargs": "?", "default": None}
    elif isinstance(argument.value, tuple):
        options["nargs"] = len(argument.value)
    elif default == ():
        options["action"] = "append"
    if not positional:
        options.setdefault("action", _Once)
        parser.values_after[flag] = options.get("nargs", 1)
    parser.add_argument(name if positional else flag, **options)


def add_arguments(parser: Parser, command: "Command[..., object] | Service") -> Parser:
    for parameter in parameters_of(command):
        _add(parser, parameter)
    shared = parser.add_argument_group("for every command")
    for flag in store_flags_of(command):
        value, help = STORE_FLAGS[flag]
        # With two users named, no guess is safe.
        once = {"action": _Once, "default": argparse.SUPPRESS} if flag == "--user" else {}
        shared.add_argument(flag, metavar=value, type=_text, help=help, **once)  # type: ignore[arg-type]
        parser.values_after[flag] = 1
    if isinstance(command, Command):
        shared.add_argument("--json", action="store_true", help="Print one JSON object.")
    parser.description, parser.epilog = command.description, f"example:\n  {command.example}"
    return parser


def parse(name: str, command: "Command[..., object] | Service", words: Sequence[str]) -> dict[str, Any]:
    return add_arguments(Parser(prog=f"memfold {name}"), command).read(words)


def whole_parser() -> Parser:
    """Return a parser of every command, for help and completion. Running one needs only its own parser."""
    from memfold.cli.services import SERVICES

    parser = Parser(
        prog="memfold",
        description="Memory for AI agents, kept as plain Markdown.",
        epilog='example:\n  memfold remember "Staging runs on port 8443."\n  memfold recall "staging port"',
    )
    parser.add_argument("--version", action="version", version=f"memfold {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command", required=True)
    groups = {"": commands}
    for name in table.NAMES:
        command, (group, _, verb) = table.load(name), name.rpartition(" ")
        if group not in groups:
            about = table.GROUPS[group].help
            outer = commands.add_parser(group, help=about, description=about, epilog=f"example:\n  memfold {name}")
            groups[group] = outer.add_subparsers(title="commands", metavar="COMMAND", dest="verb", required=True)
        add_arguments(groups[group].add_parser(verb, help=command.description.partition("\n")[0]), command)
    for name, service in SERVICES.items():
        add_arguments(commands.add_parser(name, help=service.description.partition("\n")[0]), service)
    about = "Print the script that makes a shell complete memfold's commands."
    example = 'example:\n  eval "$(memfold completion bash)"'
    completion = commands.add_parser(COMPLETION, help=about, description=about, epilog=example)
    completion.add_argument("shell", choices=("bash", "zsh", "fish", "powershell"))
    return parser
