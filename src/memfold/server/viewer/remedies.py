"""Turn the command that a finding suggests, and its alternatives, into requests that the page can preview."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from memfold.commands.requests import parameters_of
from memfold.server.viewer.actions import COMMANDS

# Of the codes that have a note to correct, those for which removing it is as likely to be right.
_MAY_FORGET = ("missing-path", "missing-symbol", "stale", "sync-conflict", "duplicate")
_EDIT_LABELS = {
    "missing-path": "Fix the path",
    "broken-link": "Fix the link",
    "relative-date": "Add the date",
    "stale": "Still true",
    "sync-conflict": "Keep both",
}


@dataclass(kw_only=True)
class Remedy:
    """A button. `command`, `arguments` and `within` are what `preview` and `apply` take."""

    label: str
    command: str
    arguments: dict[str, Any]
    within: str | None = None


def suggested(code: str, words: Sequence[str]) -> Iterator[Remedy]:
    """Yield the remedy for a finding's own command, if the page can run that."""
    if words and words[0] in COMMANDS:
        arguments = _arguments_of(words[0], words[1:])
        yield Remedy(label=_label_of(code, words[0], arguments), command=words[0], arguments=arguments)


def for_note(code: str, id: str, others: Sequence[Remedy]) -> Iterator[Remedy]:
    if code in _MAY_FORGET and all(each.command != "forget" for each in others):
        yield Remedy(label="Forget", command="forget", arguments={"id": id})


def for_keeping(
    code: str, kept: str, other: str, suggested: Sequence[Remedy], *, is_first: bool, is_one_store: bool
) -> Iterator[Remedy]:
    """Yield the way to settle a pair in favour of one note. The finding is about the first of the two.

    Where only a sentence of a longer note is at fault, nothing is `suggested`, since retiring it would lose the rest.
    """
    commands = {each.command for each in suggested}
    keep_only_this = Remedy(label="Keep only this", command="forget", arguments={"id": other})
    if kept == other:
        return
    if code == "sync-conflict" or (code == "contradiction" and commands and not is_one_store):
        yield keep_only_this
    elif code == "contradiction" and commands:
        yield Remedy(label="Supersede the other", command="edit", arguments={"id": kept, "supersedes": other})
    elif "merge" in commands:
        yield Remedy(label="Merge into this", command="merge", arguments={"first": kept, "second": other})
    elif "forget" in commands and not is_first:  # this one has all that the first says, and may have more
        yield keep_only_this


def _label_of(code: str, name: str, arguments: dict[str, Any]) -> str:
    if "supersedes" in arguments:
        return "Supersede"
    if "append" in arguments:
        return "Note that it is gone"
    return {"merge": "Merge both", "forget": "Forget", "remember": "Write it"}.get(name, _EDIT_LABELS.get(code, "Fix"))


def _arguments_of(name: str, words: Sequence[str]) -> dict[str, Any]:
    """Name a command's arguments, which are its required operands and then its flags."""
    parameters, rest = parameters_of(COMMANDS[name]), iter(words)
    arguments: dict[str, Any] = {key: next(rest) for key, each in parameters.items() if each.is_required}
    for flag in rest:
        parameter = parameters[flag.removeprefix("--").replace("-", "_")]
        if parameter.kind in ("array", "object"):
            arguments.setdefault(parameter.name, []).extend(islice(rest, 2 if flag == "--replace" else 1))
        else:
            arguments[parameter.name] = parameter.kind == "boolean" or next(rest)
    return arguments
