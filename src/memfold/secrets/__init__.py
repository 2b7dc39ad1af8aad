"""Find and redact secrets in text. Nothing is checked over the network.

There are three groups of rules:

- `tokens`: tokens and private keys, which have a recognisable format.
- `syntax`: secrets at a fixed place in a URL, a command line or an HTTP header.
- `statements` and `tables`: values that a sentence, setting or column gives for a word such as "password".

Every write, hook and MCP result is scanned, so the package follows two rules. First, a group is imported only if
`cues` finds a reason, and a pattern stays a string until it is needed. Second, a pattern either reads a bounded length
of text or consumes what it reads, so that time is linear.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memfold.secrets import cues
from memfold.secrets.cues import Found

# `redacted` gives up on a text once it has gone past both of these, which keeps its time linear.
_MAX_PASSES, _MAX_SCANNED = 10, 500_000

# The hashes of texts that had no secret. A server scans the same notes and fields for one answer after another.
_known_clean: set[tuple[int, int, bool]] = set()
_MAX_KNOWN_CLEAN = 50_000


class Secret(NamedTuple):
    """The kind and position of a secret. The value itself is never stored."""

    kind: str
    line: int
    start: int
    end: int


def secrets_in(text: str) -> list[Secret]:
    """Return the secrets in order of position. Overlapping ones count as one."""
    return _scan(text, skip_crowded=True)


def redacted(text: str) -> str:
    """Replace each secret with `[redacted KIND]`. `secrets_in` finds nothing in the result.

    Removing a secret can reveal another beside it, so the text is scanned again until none is left. If a long text
    keeps revealing more, all of it is replaced.
    """
    passes = 0
    # Later passes read crowded mentions too, or a dense list of secrets would take a pass for every few of them.
    while secrets := _scan(text, skip_crowded=passes < 2):
        if passes > _MAX_PASSES and passes * len(text) > _MAX_SCANNED:
            return f"[redacted {secrets[0].kind}]"
        pieces, position = [], 0
        for secret in secrets:
            pieces += [text[position : secret.start], f"[redacted {secret.kind}]"]
            position = secret.end
        text, passes = "".join(pieces) + text[position:], passes + 1
    return text


def redacted_by_line(text: str) -> str:
    """Redact a text so that every line keeps its number."""
    pieces, kept = [], 0
    for secret in secrets_in(text):
        hidden = re.sub(r"[^\r\n]+", f"[redacted {secret.kind}]", text[secret.start : secret.end])
        pieces += [text[kept : secret.start], hidden]
        kept = secret.end
    return "".join(pieces) + text[kept:]


def _scan(text: str, *, skip_crowded: bool) -> list[Secret]:
    if (fingerprint := (hash(text), len(text), skip_crowded)) in _known_clean:
        return []
    secrets: list[Secret] = []
    line, counted_to = 1, 0
    # The sort is stable, so a token keeps its issuer's name when a more general rule finds it too.
    for kind, start, end in sorted(_run_rules(text, skip_crowded), key=lambda found: found[1]):
        if secrets and start < secrets[-1].end:
            secrets[-1] = secrets[-1]._replace(end=max(end, secrets[-1].end))
        else:
            line += text.count("\n", counted_to, start)
            counted_to = start
            secrets.append(Secret(kind, line, start, end))
    if not secrets:
        if len(_known_clean) >= _MAX_KNOWN_CLEAN:
            _known_clean.clear()
        _known_clean.add(fingerprint)
    return secrets


def _run_rules(text: str, skip_crowded: bool) -> Iterator[Found]:
    # No replacement here changes the length, so positions stay valid.
    if "[redacted " in text:
        text = re.sub(r"\[redacted [A-Za-z1 ]{1,40}\]", lambda mark: "…" * len(mark[0]), text)
    text = text.replace("\\_", "__")  # Markdown editors escape underscores
    text = text.replace("\ufeff", "\n")
    lowered = text.replace("İ", "i").lower()
    if (runs := cues.token_runs(text)) or cues.may_have_private_key(text):
        from memfold.secrets import tokens

        yield from tokens.find_private_keys(text)
        yield from tokens.find_tokens(text, runs)
    if cues.may_have_syntax(lowered):
        from memfold.secrets import syntax

        yield from syntax.find(text, lowered)
    if mentions := cues.find_mentions(text, lowered):
        from memfold.secrets import statements, tables

        # A statement may continue on the next line of a quote or a diff.
        text = re.sub(r"(?m)^(?:>|\+(?! \S))", " ", text)
        yield from statements.find(text, mentions, skip_crowded=skip_crowded)
        yield from tables.find(text, mentions)
