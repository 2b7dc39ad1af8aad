"""Leaving out what the person put between `<private>` tags."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from memfold.conversations.logs import Turn

# Stands for a passage in the middle of a sentence, which may mean something else without it.
GAP = "[…]"
_TAG = r"(?i)<\s*(/?)\s*private\b[^<>]{0,200}>|<!--\s*private:(?:start|(end))\s*-->"


class _Scan(NamedTuple):
    public: str
    # Whether the text has a closing tag, and an opening tag, that has no partner in it.
    starts_inside: bool = False
    ends_inside: bool = False


def without_private(text: str) -> str:
    """Remove what is between the tags. A tag without a partner hides all that follows or precedes it."""
    return _scan(text).public


def ends_earlier_passage(turn: "Turn") -> bool:
    """Whether a turn closes a private passage that it did not open."""
    return turn.role == "user" and _scan(turn.text).starts_inside


def without_private_turns(turns: "Iterable[Turn]") -> "list[Turn]":
    """Remove the turns between one in which the person opens a passage and a later one in which they close it.

    A passage that is never closed ends with its turn, since prose and pasted logs can mention the tag.
    """
    kept: list[Turn] = []
    first_inside = None
    for turn in turns:
        if first_inside is not None and ends_earlier_passage(turn):
            kept, first_inside = kept[:first_inside], None
        kept.append(turn)
        if first_inside is None and turn.role == "user" and _scan(turn.text).ends_inside:
            first_inside = len(kept)
    return kept


def _scan(text: str) -> _Scan:
    if "private" not in text.lower():
        return _Scan(text)
    kept: list[str] = []
    depth, position, starts_inside = 0, 0, False
    for tag in re.finditer(_TAG, text):
        is_end = tag[1] or tag[2]
        if not depth and is_end:
            kept, starts_inside = [], True
        elif not depth:
            kept.append(text[position : tag.start()])
        depth, position = max(depth + (-1 if is_end else 1), 0), tag.end()
    pieces = [*kept, "" if depth else text[position:]]
    gaps = [f" {GAP} " if _is_inside_sentence(*around) else " " for around in pairwise(pieces)]
    public = "".join(piece + gap for piece, gap in zip(pieces, [*gaps, ""], strict=True))
    return _Scan(public, starts_inside, depth > 0)


def _is_inside_sentence(before: str, after: str) -> bool:
    has_ended = before.rstrip(" ")[-1:] in "\n.!?:。！？"
    return bool(after.strip()) and (not has_ended or after.lstrip(" ")[0].islower())
