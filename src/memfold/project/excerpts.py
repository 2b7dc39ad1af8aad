"""Making a tracker's text safe to store: secrets are redacted, and markup is escaped."""

import re
from urllib.parse import quote

from memfold.disclosure import redact_summary
from memfold.markdown.links import escape_label, unescape
from memfold.okf.deny_list import DenyList
from memfold.project.sources.descriptions import plain_words
from memfold.project.sources.records import Evidence
from memfold.secrets import secrets_in

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def redact_evidence(evidence: Evidence, denied: DenyList) -> Evidence:
    """Redact every text. Do this before cutting any, since part of a secret cannot be recognised."""
    return evidence.with_texts(lambda text: _redact_across_lines(redact(_CONTROL.sub("", text), denied)))


def _redact_across_lines(text: str) -> str:
    """Redact each secret that was wrapped onto another line than the words that identify it, such as `Bearer`."""
    unwrapped, pieces, position = re.sub(r"(?<!\n)\n(?!\n)", " ", text), [], 0
    for secret in secrets_in(unwrapped) if unwrapped != text else ():
        pieces += [text[position : secret.start], f"[redacted {secret.kind}]"]
        position = secret.end
    return "".join(pieces) + text[position:]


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
