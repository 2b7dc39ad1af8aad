"""Reword a message for a caller who is not at a command line.

A message is written once, for the command line. It gives a command whole and in backticks ("`memfold undo`"), a flag
bare, and the user's own text in quotation marks or backticks. Each other front end spells those commands and flags in
its own way, and drops the advice that its caller cannot follow.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from memfold.commands import table
from memfold.commands.requests import parameters_of

# The command line takes these with every command.
STORE_ARGUMENTS = ("store", "layout", "index_url")
_COMMANDS = "|".join([*table.NAMES, "serve", "view", "mcp", "hook"])
_QUOTATION = "“(?:[^“”]|“[^“”]*”)*+”|“[^”]*”"
_FLAG = r"(?<![\w/\\-])(?:--[a-z]+(?:-[a-z]+)*|-k)\b"
_MENTION = re.compile(
    rf"`memfold (?P<command>{_COMMANDS})(?P<words> [^`]*)?`"
    rf"|(?P<flag>{_FLAG})"
    rf"|`[^`]*`|{_QUOTATION}"  # the user's text, which is left as it is
)
# While clauses are dropped, each mention is replaced by its number between NULs, which no user's text can hold.
_PLACEHOLDER = re.compile(r"\0(\d+)\0")
_ENCLOSED = rf"`[^`]*`|{_QUOTATION}|\([^()]*\)"
_SENTENCE = re.compile(rf"(?:{_ENCLOSED}|.)+?(?:[.?](?: +|\Z)|\Z)", re.DOTALL)
_CONNECTIVE = re.compile(rf"{_ENCLOSED}|(?P<connective>[,;] (?:or else|or|and then|and|then|so|since) |; )")
_ALTERNATIVES = (", or ", "; or ", "; or else ", "; ")


class _Mention(NamedTuple):
    """A command or a flag. If the caller cannot use it, `lacking` says why, and `spelling` is plain words."""

    spelling: str
    lacking: str = ""


class Rewording:
    """A front end subclasses this to say what it offers, and how that is written."""

    def arguments_of(self, command: str) -> Collection[str] | None:
        """Return the arguments that the caller may pass to a command, or None if they cannot run it."""
        raise NotImplementedError

    def spell_call(self, command: str, arguments: Mapping[str, str]) -> str:
        """Write a call of a command. Each value is already JSON, or `…` where the message gives none."""
        raise NotImplementedError

    def spell_argument(self, name: str) -> str:
        return f"`{name}`"

    def instead_of(self, lacking: str) -> str:
        """Return what to say in place of advice that needs a command or an argument that the caller lacks."""
        raise NotImplementedError

    def message(self, text: str, command: str) -> str:
        """Reword an error or a warning of `command`. Its first clause says what happened, and always stays."""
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
        named = [command]
        mentions: list[_Mention] = []

        def mask(found: re.Match[str]) -> str:
            if found["command"]:
                named.insert(0, found["command"])
                mentions.append(self._call(found["command"], (found["words"] or "").split()))
            elif found["flag"] and (mention := self._argument(argument_name(found["flag"]), named)):
                mentions.append(mention)
            else:
                return found[0]
            return f"\0{len(mentions) - 1}\0"

        masked = _MENTION.sub(mask, text.replace("\0", ""))
        if any(each.lacking for each in mentions):
            masked = _without_lacking(masked, mentions, self.instead_of, starts_with_cause)
        return _PLACEHOLDER.sub(lambda found: mentions[int(found[1])].spelling, masked)

    def _argument(self, name: str, named: list[str]) -> _Mention | None:
        """Return the mention of a flag, or None if it is not memfold's.

        It belongs to the nearest command before it that has a flag of that name, or else to any.
        """

        def having_it(commands: Iterable[str]) -> list[str]:
            known = (each for each in commands if each in table.NAMES)
            return [each for each in known if name in STORE_ARGUMENTS or name in parameters_of(table.load(each))]

        if not (owners := having_it(named)[:1] or having_it(table.NAMES)):
            return None
        is_offered = any(name in (self.arguments_of(each) or ()) for each in owners)
        return _Mention(self.spell_argument(name)) if is_offered else _Mention("an option that you do not have", name)

    def _call(self, command: str, words: list[str]) -> _Mention:
        accepted = self.arguments_of(command) if command in table.NAMES else None
        flags = [argument_name(word) for word in words if word.startswith("-")]
        lacking = [name for name in flags if name not in (accepted or ())]
        if accepted is not None and not lacking:
            return _Mention(self.spell_call(command, dict(_arguments_in(command, words))))
        # An argument may have a more exact replacement than its command has.
        usual = self.instead_of("")
        missing = next((name for name in lacking if self.instead_of(name) != usual), command)
        return _Mention(f"memfold's {command} command", missing)


def argument_name(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_") or flag


def with_argument_names(help: str) -> str:
    """Spell each flag in a help text as an argument."""
    return re.sub(rf"`[^`]*`|({_FLAG})", lambda found: f"`{argument_name(found[1])}`" if found[1] else found[0], help)


def _arguments_in(command: str, words: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the name and the JSON value of each argument in a command line."""
    parameters = parameters_of(table.load(command))
    values: dict[str, list[str]] = {}
    positions, flag = iter(parameters), None
    for word in words:
        if word.startswith("-"):
            values.setdefault(flag := argument_name(word), [])
        elif name := flag or next(positions, None):
            values.setdefault(name, []).append(word.strip("\"'"))
    for name, given in values.items():
        kind = parameters[name].kind if name in parameters else "string"
        value: Any = True if kind == "boolean" else given if given[1:] and kind != "string" else " ".join(given)
        yield name, json.dumps(value, ensure_ascii=False) if value else "…"


def _without_lacking(
    masked: str, mentions: list[_Mention], instead: Callable[[str], str], starts_with_cause: bool
) -> str:
    """Drop each piece of advice that names what the caller lacks. Where no other way is left, say whom to ask."""
    numbers = "|".join(str(number) for number, each in enumerate(mentions) if each.lacking)
    lacking = rf"\0(?:{numbers})\0"
    # One of several alternatives: "`recall` or `list`", "the next write, or `lint --fix`, recovers it".
    masked = re.sub(rf", or {lacking},(?= )|(?<=[\0A-Z]) or {lacking}(?: [A-Z]+\b)?|{lacking} or (?=\0)", "", masked)
    sentences: list[str] = []
    replacements: list[str] = []
    for sentence in _SENTENCE.findall(masked):
        body = sentence.rstrip().removesuffix(".")
        kept, unmet = _possible_part(body, mentions, is_cause=starts_with_cause and not sentences)
        replacements += map(instead, unmet)
        if kept:
            sentences.append(sentence.rstrip() if kept == body else f"{kept}.")
    return " ".join(filter(None, [*sentences, *dict.fromkeys(replacements)]))


def _possible_part(sentence: str, mentions: list[_Mention], *, is_cause: bool) -> tuple[str, list[str]]:
    """Return the clauses that the caller can act on, and what is lacking for each step that has no alternative."""
    kept, is_dropping = "", False
    unmet: list[str] = []
    for connective, clause in _clauses(sentence):
        named = [] if is_cause and not connective else _PLACEHOLDER.findall(clause)
        lacking = [name for number in named if (name := mentions[int(number)].lacking)]
        # A clause that follows from a dropped one goes with it.
        is_dropping = bool(lacking) or (is_dropping and connective not in _ALTERNATIVES)
        if is_dropping:
            unmet += [] if kept and "or" in connective else lacking[:1]
        elif kept or not connective:
            kept += connective + clause
        elif "or" in connective:  # the first choice is the better one, and the second may be to delete
            kept, unmet = f"Ask the user{connective}{clause}", []
        else:
            kept = clause[:1].upper() + clause[1:]
    return kept, unmet


def _clauses(sentence: str) -> Iterator[tuple[str, str]]:
    """Yield each clause with the words that join it to the one before."""
    connective, start = "", 0
    for found in _CONNECTIVE.finditer(sentence):
        if found["connective"]:
            yield connective, sentence[start : found.start()]
            connective, start = found["connective"], found.end()
    yield connective, sentence[start:]
