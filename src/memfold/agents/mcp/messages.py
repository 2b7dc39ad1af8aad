"""Rewording a message for a model: commands and flags become tools and arguments, and advice it cannot take goes."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from memfold.agents.mcp.authorship import own_spans
from memfold.agents.mcp.wording import ASK_THE_USER, INSTEAD_OF
from memfold.commands import table
from memfold.commands.requests import parameters_of

_COMMANDS = "|".join([*table.NAMES, "serve", "view", "mcp", "hook"])
_FLAG = r"(?<![\w-])(?:--[a-z]+(?:-[a-z]+)*|-k)\b"
_MENTION = re.compile(
    rf"`(?:memfold )?(?P<command>{_COMMANDS})(?P<words> [^`]*)?`"
    rf"|(?P<tick>`)?(?P<flag>{_FLAG})(?(tick)`)"
    r"|`[^`]*`|“[^”]*”"  # other quotations, which are passed over
)
# While a message is cut, each mention stands as a NUL, its number and a NUL. No argument or note name can hold one.
_HELD = re.compile(r"\0(\d+)\0")
_ENCLOSED = r"`[^`]*`|“[^”]*”|\([^()]*\)"
_SENTENCE = re.compile(rf"(?:{_ENCLOSED}|.)+?(?:[.?](?: +|\Z)|\Z)", re.DOTALL)
_JOINT = re.compile(rf"{_ENCLOSED}|(?P<joint>[,;] (?:or else|or|and then|and|then|so|since) |; )")
_ALTERNATIVES = (", or ", "; or ", "; or else ", "; ")


class _Mention(NamedTuple):
    """A command or a flag. It has either its `spelling` as a tool or argument, or the name of what is `lacking`."""

    spelling: str = ""
    lacking: str = ""


class Rewording:
    """`offered` holds the arguments that each command of this server accepts. `packages` write its messages."""

    def __init__(self, offered: Mapping[str, Collection[str]], packages: Collection[str]) -> None:
        self._offered, self._packages = offered, packages

    def message(self, text: str, command: str) -> str:
        """Reword an error or a warning of `command`. What happened, which it says first, always stays."""
        return self._reworded(text, command, starts_with_cause=True)

    def advice(self, text: str, command: str) -> str:
        return self._reworded(text, command, starts_with_cause=False)

    def diagnostics(self, found: Iterable[Any], command: str) -> list[dict[str, Any]]:
        """Reword findings, each of whose messages is a problem followed by its rule's advice."""
        advise, reworded = cache(self.advice), []
        for each in found:
            fields = each if isinstance(each, dict) else vars(each)
            problem = self.message(fields["message"].removesuffix(fields["advice"]).rstrip(), command)
            advice = advise(fields["advice"], command)
            reworded.append({**fields, "message": f"{problem} {advice}".rstrip(), "advice": advice})
        return reworded

    def _reworded(self, text: str, command: str, *, starts_with_cause: bool) -> str:
        if not any(found["command"] or found["flag"] for found in _MENTION.finditer(text)):
            return text
        text = text.replace("\0", "")
        own, named = own_spans(text, self._packages), [command]
        mentions: list[_Mention] = []

        def hold(found: re.Match[str]) -> str:
            is_own = any(found.start() in span for span in own)
            if found["command"] and is_own:
                named.insert(0, found["command"])
                mentions.append(self._call(found["command"], (found["words"] or "").split()))
            elif found["flag"] and (is_own or _is_given(found, command)):
                mentions.append(self._argument(argument_name(found["flag"]), named))
            else:
                return found[0]
            return f"\0{len(mentions) - 1}\0"

        held = _MENTION.sub(hold, text)
        if any(each.lacking for each in mentions):
            held = _without_lacking(held, mentions, starts_with_cause=starts_with_cause)
        return _HELD.sub(lambda found: mentions[int(found[1])].spelling or "something that this server lacks", held)

    def _argument(self, name: str, named: list[str]) -> _Mention:
        """A flag belongs to the nearest command before it that has one of that name, or else to any."""
        owners = [each for each in named if each in table.NAMES and name in parameters_of(table.load(each))]
        is_offered = any(name in self._offered.get(each, ()) for each in owners[:1] or self._offered)
        return _Mention(f"`{name}`") if is_offered else _Mention(lacking=name)

    def _call(self, command: str, words: list[str]) -> _Mention:
        """`edit --set type=note` becomes `edit(set="type=note")`."""
        flags = [argument_name(word) for word in words if word.startswith("-")]
        accepted = self._offered.get(command)
        if lacking := [name for name in flags if name not in (accepted or ())]:
            return _Mention(lacking=next((name for name in (*lacking, command) if name in INSTEAD_OF), command))
        if accepted is None:
            return _Mention(lacking=command)
        tool, _, verb = command.replace("-", "_").partition(" ")
        arguments = ", ".join([f'verb="{verb}"'] * bool(verb) + list(_spelled_arguments(command, words)))
        return _Mention(f"`{tool}({arguments})`" if arguments else f"`{tool}`")


def argument_name(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_") or flag


def with_argument_names(help: str) -> str:
    """Spell each flag in a tool's description as an argument."""
    return re.sub(rf"`[^`]*`|({_FLAG})", lambda found: f"`{argument_name(found[1])}`" if found[1] else found[0], help)


def _is_given(found: re.Match[str], command: str) -> bool:
    """Some messages take a flag as a value, so that it is in no literal: "--since: …" and "it needs --against"."""
    is_in_place = not found.start() or found.string.endswith("it needs ", 0, found.start())
    return is_in_place and not found["tick"] and argument_name(found["flag"]) in parameters_of(table.load(command))


def _spelled_arguments(command: str, words: list[str]) -> Iterator[str]:
    parameters = parameters_of(table.load(command))
    values: dict[str, list[str]] = {}
    positions, flag = iter(parameters), None
    for word in words:
        if word.startswith("-"):
            values.setdefault(flag := argument_name(word), [])
        elif name := flag or next(positions, None):
            values.setdefault(name, []).append(word.strip("\"'"))
    for name, given in values.items():
        kind = parameters[name].kind
        value: Any = True if kind == "boolean" else given if given[1:] and kind != "string" else " ".join(given)
        yield f"{name}={json.dumps(value, ensure_ascii=False) if value else '…'}"


def _without_lacking(held: str, mentions: list[_Mention], *, starts_with_cause: bool) -> str:
    """Drop each piece of advice that names what the server lacks. Where no other way is left, say whom to ask."""
    numbers = "|".join(str(number) for number, each in enumerate(mentions) if each.lacking)
    lacking = rf"\0(?:{numbers})\0"
    # One of several alternatives: "`recall` or `list`", "the next write, or `lint --fix`, settles it".
    held = re.sub(rf", or {lacking},(?= )|(?<=[\0A-Z]) or {lacking}(?: [A-Z]+\b)?|{lacking} or (?=\0)", "", held)
    sentences: list[str] = []
    instead: list[str] = []
    for sentence in _SENTENCE.findall(held):
        body = sentence.rstrip().removesuffix(".")
        kept, unmet = _possible_part(body, mentions, is_cause=starts_with_cause and not sentences)
        instead += [INSTEAD_OF.get(name, ASK_THE_USER) for name in unmet]
        if kept:
            sentences.append(sentence.rstrip() if kept == body else f"{kept}.")
    return " ".join(filter(None, [*sentences, *dict.fromkeys(instead)]))


def _possible_part(sentence: str, mentions: list[_Mention], *, is_cause: bool) -> tuple[str, list[str]]:
    """Give the clauses that a model can act on, and what is lacking for each step that has no alternative."""
    kept, is_dropping = "", False
    unmet: list[str] = []
    for joint, clause in _clauses(sentence):
        named = [] if is_cause and not joint else _HELD.findall(clause)
        lacking = [name for number in named if (name := mentions[int(number)].lacking)]
        # A clause that follows from a dropped one goes with it.
        is_dropping = bool(lacking) or (is_dropping and joint not in _ALTERNATIVES)
        if is_dropping:
            unmet += [] if kept and "or" in joint else lacking[:1]
        elif kept or not joint:
            kept += joint + clause
        elif "or" in joint:  # the first choice is the better one, and the second may be to delete
            kept, unmet = f"Ask the user{joint}{clause}", []
        else:
            kept = clause[:1].upper() + clause[1:]
    return kept, unmet


def _clauses(sentence: str) -> Iterator[tuple[str, str]]:
    """Give each clause with the words that join it to the one before."""
    joint, start = "", 0
    for found in _JOINT.finditer(sentence):
        if found["joint"]:
            yield joint, sentence[start : found.start()]
            joint, start = found["joint"], found.end()
    yield joint, sentence[start:]
