"""Recognise headers that are not YAML between two `---` lines at the top, so that none gets a second above it."""

import re
from contextlib import suppress
from datetime import date, time
from typing import Any

from memfold.markdown.scalars import Plain

# These are compiled on first use: most notes have a usual header, or none.
_TOML = r"(?ms)\ufeff?(?:[ \t]*\r?\n){0,9}\+\+\+[ \t]*\r?\n(.*?)^\+\+\+[ \t]*\r?(?:\n|\Z)"
_LOOKALIKE = r"""(?x)
    (?P<above> (?: [\s\ufeff]++ | <!--(?s:.*?)--> | %%(?s:.*?)%% | (?:%YAML|<{7}\ ) [^\r\n]* )*+ )
    (?P<fence> (?: -{3,} | \+{3,} | ;{3} | [—–]+-* ) [ \t]* (?: [a-z]+ | \#[^\r\n]* )? ) [ \t]* (?P<end> \r\n? | \n )
    (?: \s++ | \#[^\r\n]* | \{ )*+
    ["']? [^\W\d][\w.-]*+ ["']? [ \t]* [:=] (?!//)
"""


def toml_header(text: str) -> re.Match[str] | None:
    """Match a header between two `+++` lines. Group 1 is its source."""
    return re.match(_TOML, text) if "+++" in text[:200] else None


def toml_tree(source: str, max_depth: int) -> dict[str, Any] | None:
    """Return the fields of a TOML header in the form that a YAML one loads to, or None if it is not valid."""
    import tomllib

    def convert(value: Any, depth: int) -> Any:
        if depth > max_depth:
            raise RecursionError
        if isinstance(value, dict):
            return {key: convert(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [convert(item, depth + 1) for item in value]
        if isinstance(value, date | time):
            return Plain(value.isoformat())
        return value if isinstance(value, str) else Plain(str(value).lower())

    with suppress(ValueError, RecursionError):
        tree: dict[str, Any] = convert(tomllib.loads(source), 0)
        return tree
    return None


def unread_header(text: str) -> tuple[int, str] | None:
    """Return the offset of what was meant as a header, and why it is not read as one."""
    if _opens_with_json(text):
        return 0, "is JSON, not YAML"
    if not (found := re.match(_LOOKALIKE, text)):
        return None
    if found["end"] == "\r":
        cause = "has lines that end in CR alone"
    elif found["fence"].startswith("+"):
        cause = "is not valid TOML between two `+++` lines at the top"
    elif found["fence"].rstrip() != "---":
        cause = "does not open with a line of just `---`"
    elif found["above"].removeprefix("\ufeff"):
        cause = "is not at the very start of the file"
    else:
        cause = "is not a set of `key: value` lines"
    return found.start("fence"), cause


def _opens_with_json(text: str) -> bool:
    """Whether an object stands above the text. A file of JSON alone, or of JSON lines, has no header."""
    if not (opening := re.match(r'[\s\ufeff]*+(?=\{\s*")', text)):
        return False
    import json

    try:
        _, end = json.JSONDecoder().raw_decode(text, opening.end())
    except (ValueError, RecursionError):
        return False
    return bool(re.compile(r"[ \t]*[\r\n]\s*+[^{]").match(text, end))
