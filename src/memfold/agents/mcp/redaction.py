"""Keeping secrets out of what a model is sent, and the marks that replace them out of what it writes."""

import re
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

from memfold.agents.mcp.json_text import as_json
from memfold.disclosure import redact_for_agent, without_cut_secrets
from memfold.errors import MemfoldError

_MARK = re.compile(r"\[redacted [^\]\n]{1,60}\]")
# These fields are shortened before they come here, perhaps in the middle of a token that can then not be recognised.
_SHORTENED = ("title", "description", "snippet", "message", "evidence", "warnings")
# These overwrite nothing, or only text that is quoted exactly.
_LOSSLESS = ("append", "replace", "reason")
WHAT_A_MARK_IS = "`[redacted …]` stands for a secret that you are not shown"


def disclosed(value: Any, field: str = "") -> Any:
    """Pass every text in a result through `for_agent`, the keys of a note's header included."""
    if isinstance(value, str):
        text = redact_for_agent(value)
        return without_cut_secrets(text) if field in _SHORTENED else text
    if isinstance(value, list | tuple):
        return [disclosed(item, field) for item in value]
    if field == "frontmatter" or (field == "rows" and isinstance(value, dict)):  # `sql` gives headers too
        return _of_header(value, "")
    if is_dataclass(value):
        return {name: disclosed(item, name) for name, item in vars(value).items()}
    if isinstance(value, dict):
        return {disclosed(key): disclosed(item, key) for key, item in value.items()}
    return value


def _of_header(value: Any, key: str) -> Any:
    """Read each value with its key, since only `password:` says that a word is one."""
    if isinstance(value, dict):
        return {disclosed(name): _of_header(item, disclosed(name)) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_of_header(item, key) for item in value]
    label = f"{key}: "
    line = f"{label}{value}"
    return value if (shown := redact_for_agent(line)) == line else shown.removeprefix(label)


def holds_a_mark(value: Any) -> bool:
    return bool(_MARK.search(as_json(value)))


def refuse_marks(request: Mapping[str, Any]) -> None:
    """Refuse a write that could put a mark in the place of the text that it stood for."""
    for name, value in request.items():
        if name not in _LOSSLESS and holds_a_mark(value):
            advice = "Change only the text around it, with `edit` and `replace`, or leave it out."
            raise MemfoldError("redacted-text", f"nothing was saved: in `{name}`, {WHAT_A_MARK_IS}. {advice}")
