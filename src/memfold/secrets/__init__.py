"""Finds credentials in text, by their own shape or by what stands around them. Nothing is checked over the network.

Every write, hook and MCP result passes through here, so two rules hold throughout the package. A pattern is kept as a
string, and compiled only once a plain search for a cue shows that the text calls for it. And a pattern either reads a
bounded stretch or consumes what it reads, which keeps the time linear.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Secret(NamedTuple):
    """It stands at `start:end`. Its value is never kept."""

    kind: str
    line: int
    start: int
    end: int


def secrets_in(text: str) -> list[Secret]:
    """The secrets in order of position. Those that overlap count as one."""
    secrets: list[Secret] = []
    line, counted = 1, 0
    # The sort is stable, so a token keeps its issuer's name when a more general rule finds it too.
    for kind, start, end in sorted(_found(text), key=lambda found: found[1]):
        if secrets and start < secrets[-1].end:
            secrets[-1] = secrets[-1]._replace(end=max(end, secrets[-1].end))
        else:
            line += text.count("\n", counted, start)
            counted = start
            secrets.append(Secret(kind, line, start, end))
    return secrets


def redacted(text: str) -> str:
    """The text with `[redacted KIND]` in place of each secret. No secret is found in the result."""
    # Removing one secret can change how the words beside it are read.
    while secrets := secrets_in(text):
        pieces, kept = [], 0
        for secret in secrets:
            pieces += [text[kept : secret.start], f"[redacted {secret.kind}]"]
            kept = secret.end
        text = "".join(pieces) + text[kept:]
    return text


def _found(text: str) -> Iterator[tuple[str, int, int]]:
    from memfold.secrets import commands, names, private_keys, tokens, urls

    # Each replacement keeps every position.
    if "[redacted " in text:
        text = re.sub(r"\[redacted [A-Za-z1 ]{1,40}\]", lambda mark: "…" * len(mark[0]), text)
    text = text.replace("\\_", "__")  # as Markdown editors save an underscore
    text = text.replace("\ufeff", "\n")
    lowered = text.replace("İ", "i").lower()
    for finder in (private_keys, tokens, urls, commands):
        yield from finder.find(text, lowered)
    if mentions := names.mentions(text, lowered):
        from memfold.secrets import statements, tables

        text = re.sub(r"(?m)^(?:>|\+(?! \S))", " ", text)  # a statement goes on in the next line of a quote or a diff
        yield from statements.find(text, mentions)
        yield from tables.find(text, mentions)
