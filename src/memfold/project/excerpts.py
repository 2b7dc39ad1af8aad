"""A tracker's text, made safe to keep: with no secret in it, and no markup that means anything."""

import html
import re
from typing import Any
from urllib.parse import quote

from memfold.disclosure import redact_summary
from memfold.markdown.links import escape_label, unescape
from memfold.markdown.note import plain_text
from memfold.markdown.text import shorten
from memfold.okf.deny_list import Denial
from memfold.project.sources.records import Evidence

_HTML_COMMENT = re.compile(r"<!--(?:(?!<!--|-->).)*-->", re.DOTALL)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def without_secrets(evidence: Evidence, denied: Denial) -> Evidence:
    """Before any text is cut, since half a secret is no longer recognised."""

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item if key in ("identifier", "kind") else cleaned(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(cleaned, value))
        return censored(_CONTROL.sub("", value), denied) if isinstance(value, str) else value

    return Evidence.model_validate(cleaned(evidence.model_dump()))


def censored(markdown: str, denied: Denial) -> str:
    """Editors save `ghp_…` as `ghp\\_…`. Where escapes hide something, the text loses them."""

    def hidden(text: str) -> str:
        return denied.redacted(redact_summary(text))

    plain = unescape(markdown)
    return hidden(plain if plain != markdown and hidden(plain) != unescape(hidden(markdown)) else markdown)


def words_of(markdown: str | None, length: int) -> str:
    """What a reader would see of it, on one line."""
    text = _HTML_COMMENT.sub(" ", (markdown or "")[: 20 * length + 2000])
    text = re.sub(r"^ {0,3}#+[ \t]+(.*?)[:.]?[ \t]*$", r"\1:\n", text, flags=re.MULTILINE)
    # As an entity, `<` opens no HTML that would swallow the text after it.
    return shorten(html.unescape(plain_text(text.replace("<", "&lt;"))), length)


def as_text(words: str) -> str:
    """For the start of a line or the middle: no link, tag, comment, heading or list comes of it."""
    escaped = escape_label(" ".join(words.split())).replace("\\<", "&lt;")
    return re.sub(r"^(?=[#>+=~|-])|^\d+(?=[.)] )|(?<= )(?=#[^\W\d])", r"\g<0>\\", escaped)


def excerpt(markdown: str | None, length: int) -> str:
    return as_text(words_of(markdown, length))


def web_address(url: str | None) -> str | None:
    """None for anything else, such as `javascript:`."""
    return quote(url, safe="%/:?#&=@+,;~!$") if url and re.match("https?://", url, re.IGNORECASE) else None


def link(label: str, target: str | None) -> str:
    return f"[{as_text(label)}]({target})" if target else as_text(label)
