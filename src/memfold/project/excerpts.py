"""Making a tracker's text safe to store: secrets are redacted, and markup is escaped."""

import re
from typing import Any
from urllib.parse import quote

from memfold.disclosure import redact_summary
from memfold.markdown.links import escape_label, unescape
from memfold.okf.deny_list import DenyList
from memfold.project.sources.descriptions import plain_words
from memfold.project.sources.records import Evidence

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def redact_evidence(evidence: Evidence, denied: DenyList) -> Evidence:
    """Redact every text. Do this before cutting any, since part of a secret cannot be recognised."""

    def clean(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item if key in ("identifier", "kind") else clean(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(clean, value))
        return redact(_CONTROL.sub("", value), denied) if isinstance(value, str) else value

    return Evidence.model_validate(clean(evidence.model_dump()))


def redact(markdown: str, denied: DenyList) -> str:
    """Redact secrets and denied text. If escapes hide one, as in `ghp\\_…`, the escapes are removed first."""

    def hide(text: str) -> str:
        return denied.redact(redact_summary(text))

    plain = unescape(markdown)
    return hide(plain if plain != markdown and hide(plain) != unescape(hide(markdown)) else markdown)


def escape_markup(words: str) -> str:
    """Escape text so that it forms no link, tag, comment, heading or list, even at the start of a line."""
    escaped = escape_label(" ".join(words.split())).replace("\\<", "&lt;")
    return re.sub(r"^(?=[#>+=~|-])|^\d+(?=[.)] )|(?<= )(?=#[^\W\d])", r"\g<0>\\", escaped)


def excerpt(markdown: str | None, length: int) -> str:
    return escape_markup(plain_words(markdown, length))


def safe_url(url: str | None) -> str | None:
    """Return an HTTP or HTTPS URL, percent-encoded, or None for anything else, such as `javascript:`."""
    return quote(url, safe="%/:?#&=@+,;~!$") if url and re.match("https?://", url, re.IGNORECASE) else None


def link(label: str, target: str | None) -> str:
    return f"[{escape_markup(label)}]({target})" if target else escape_markup(label)
