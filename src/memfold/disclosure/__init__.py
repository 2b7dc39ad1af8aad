"""Decide what others may see of a note.

This module removes secrets from text that was shortened or summarised. `visibility` decides which notes are public,
`passages` finds the private parts of a note, and `public` builds the version to publish. Those three load the Markdown
parser. This module must not, because hooks import it.
"""

import re

from memfold.secrets import redacted, secrets_in

# A shorter piece of a secret reveals little, and could match an ordinary word.
_MIN_SECRET_LENGTH = 6
# Just before an ellipsis: a long run that has a digit in it, or a URL's `user:password` (but not `host:port`).
_CUT_SECRET = (
    r"(?a)(?<![\w+/=-])(?=[A-Za-z_+/=-]*+\d)[\w+/=-]{20,}+…|(?<=://)[^\s:/@]{0,99}+:(?!\d{1,5}[/…])[^\s@…]{1,200}+…"
)


def without_cut_secrets(text: str) -> str:
    """Remove what may be the start of a secret from shortened text, where too little is left to detect it."""
    return re.sub(_CUT_SECRET, "…", text) if "…" in text else text


def redact_summary(text: str, source: str = "") -> str:
    """Redact a title or description that will be copied to an index, a log or other derived text.

    `source` is the note that it came from. A secret can be detected there even if `text` has only the start of it, or
    lacks the words that introduce it.
    """
    for secret in secrets_in(source) if text else ():
        value, replacement = source[secret.start : secret.end], f"[redacted {secret.kind}]"
        if len(value) >= _MIN_SECRET_LENGTH:
            text = text.replace(value, replacement)
            start = text.rfind(value[:_MIN_SECRET_LENGTH])
            if start >= 0 and value.startswith(text[start:].removesuffix("…")):
                text = text[:start] + replacement
    return redacted(text)
