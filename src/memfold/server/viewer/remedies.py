"""Turn the command that a finding suggests, and its alternatives, into requests that the page can preview."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from memfold.commands.requests import parameters_of
from memfold.health.file_rules import original_of
from memfold.markdown.kept_versions import original_name
from memfold.markdown.names import note_path, stem_of
from memfold.server.viewer.actions import COMMANDS

# The findings about two versions of one fact.
TWO_VERSIONS = ("sync-conflict", "two-successors")
# Of the codes that have a note to correct, those for which removing it is as likely to be right.
_MAY_FORGET = ("missing-path", "missing-symbol", "stale", "sync-conflict", "duplicate")
# The codes that another name or folder can settle.
_MAY_MOVE = ("bad-name", "duplicate-name", "misnamed-note", "misplaced-note", "bundle-without-orb", "sync-conflict")
# These are suggested with names that hold only within their store.
_IN_ONE_STORE = ("move", "orb relink", "orb entity")
_LABELS = {"merge": "Merge both", "forget": "Forget", "remember": "Write it", "move": "Move", "orb entity": "Write it"}
_EDIT_LABELS = {
    "broken-link": "Fix the link",
    "relative-date": "Add the date",
    "stale": "Still true",
    "sync-conflict": "Keep both",
    "two-successors": "Keep both",
}


@dataclass(kw_only=True)
class Remedy:
    """A button. `command`, `arguments` and `within` are what `preview` and `apply` take.

    The page asks for what is left open: the text of a `remember` that has `-`, and the name of a `move` that has none.
    """

    label: str
    command: str
    arguments: dict[str, Any]
    within: str | None = None


def suggested(code: str, words: Sequence[str], renamed: Sequence[str], within: str) -> Iterator[Remedy]:
    """Yield the remedy for a finding's own command, if the page can run that."""
    length = 2 if " ".join(words[:2]) in COMMANDS else 1
    if renamed:  # its `edit` would correct only one mention
        arguments = {"id": words[1], "old": renamed[0], "new": renamed[1]}
        yield Remedy(label="Fix the path", command="fix_path", arguments=arguments)
    elif (name := " ".join(words[:length])) in COMMANDS:
        arguments, store = _arguments_of(name, words[length:]), within if name in _IN_ONE_STORE else None
        yield Remedy(label=_label_of(code, name, arguments), command=name, arguments=arguments, within=store)


def for_note(code: str, id: str, others: Sequence[Remedy]) -> Iterator[Remedy]:
    if code in _MAY_MOVE and all(each.command != "move" for each in others):
        yield Remedy(label="Rename or move", command="move", arguments={"id": id})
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
    if code == "sync-conflict" and is_first and _is_copy(kept, other):
        yield Remedy(label="Keep only this", command="keep_copy", arguments={"id": other, "copy": kept})
    elif code in TWO_VERSIONS or (code == "contradiction" and commands and not is_one_store):
        yield keep_only_this
    elif code == "contradiction" and commands:
        yield Remedy(label="Supersede the other", command="edit", arguments={"id": kept, "supersedes": other})
    elif "merge" in commands:
        yield Remedy(label="Merge into this", command="merge", arguments={"first": kept, "second": other})
    elif "forget" in commands and not is_first:  # this one has all that the first says, and may have more
        yield keep_only_this


def for_versions(copy: str, original: str, suggested: Sequence[Remedy]) -> list[Remedy]:
    """Return the ways to settle a sync conflict that keep both versions."""
    if any(each.command != "forget" for each in suggested):
        return list(suggested)
    return [Remedy(label="Merge both", command="merge", arguments={"first": original, "second": copy})]


def _is_copy(id: str, other: str) -> bool:
    """Tell whether a note is named after another, as the second version from a sync is."""
    original = "#^" not in id and (original_name(id) or original_of(note_path(id)))
    return bool(original and stem_of(original).rpartition(":")[2] == stem_of(other).rpartition(":")[2])


def _label_of(code: str, name: str, arguments: dict[str, Any]) -> str:
    if "supersedes" in arguments:
        return "Supersede"
    if "append" in arguments:
        return "Note that it is gone"
    return _LABELS.get(name, _EDIT_LABELS.get(code, "Fix"))


def _arguments_of(name: str, words: Sequence[str]) -> dict[str, Any]:
    """Name a command's arguments, which are its operands and then its flags."""
    parameters, rest = parameters_of(COMMANDS[name]), iter(words)
    _, *declared = inspect.signature(COMMANDS[name].function).parameters.values()
    operands = [each.name for each in declared if each.kind is each.POSITIONAL_OR_KEYWORD]
    arguments: dict[str, Any] = {key: next(rest) for key in operands}
    for flag in rest:
        parameter = parameters[flag.removeprefix("--").replace("-", "_")]
        if parameter.kind in ("array", "object"):
            arguments.setdefault(parameter.name, []).extend(islice(rest, 2 if flag == "--replace" else 1))
        else:
            arguments[parameter.name] = parameter.kind == "boolean" or next(rest)
    return arguments
