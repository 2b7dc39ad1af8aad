"""Removing what a harness or a hook put into a message, around the words of its author."""

import re
from collections.abc import Iterable

_TAGS = ("memfold-memory", "system-reminder", "hook_context")
# How each line of advice from memfold's hooks starts. These lines follow the block of notes, or come without one.
_ADVICE = (
    "Your long-term memory is (?:the memfold store|kept by memfold)",
    "It is still being indexed, so there may be more than you were given",
    r"The \w+ memory in .{1,4096} cannot be read\. `memfold doctor`",
    "Tell the user: .{1,4096}`memfold ",
    "This repository comes with memory that the user has not trusted",
    r"\S{1,255} is full, and has no line for \d",
    "A git merge is unfinished in .{1,4096} conflict markers is not memory",
    "(?:This conversation was compacted|Something failed earlier).{1,200}, save it now with memfold's `",
    "The user may have just stated a lasting preference",
)
_ADVICE_LINES = rf"(?m)^(?:{'|'.join(_ADVICE)}).*\n?"
# Each of those lines has one of these, which are much faster to look for.
_ADVICE_SIGNS = ("memfold", "`context` has it", "`recall` still finds", "is not memory")


def own_words(texts: Iterable[str], injected_starts: tuple[str, ...] = ()) -> str:
    """Join a message's texts, without injected blocks, and without the texts that have one of these starts."""
    remaining = (_without_injected(text).strip() for text in texts)
    return "\n\n".join(text for text in remaining if text and not text.startswith(injected_starts))


def _without_injected(text: str) -> str:
    if "<" in text:
        for tag in _TAGS:
            text = without_blocks(text, f"<{tag}>", f"</{tag}>")
    return re.sub(_ADVICE_LINES, "", text) if any(sign in text for sign in _ADVICE_SIGNS) else text


def without_blocks(text: str, opening: str, closing: str) -> str:
    """Remove each block. One that is never closed counts only if it comes first, since prose can mention a tag."""
    kept, done = [], 0
    while (start := text.find(opening, done)) >= 0 and (end := text.find(closing, start)) >= 0:
        kept.append(text[done:start])
        done = end + len(closing)
    rest = text[done:]
    return "".join(kept) + ("" if rest.lstrip().startswith(opening) else rest)
