"""What each reader may see of a note. Everything that gives text to someone other than its owner asks here.

`audience` decides which notes are public, `passages` which parts of one are private, and `public` what is left to
publish. Those load the parsers. This module does not, since hooks import it.
"""

import re

from memfold.secrets import redacted, secrets_in

# Fewer characters of a secret tell nothing, and ordinary words can match them.
_TELLING = 6
# Before an ellipsis: a long run with a digit in it, or a URL's user and password (which a port number is not).
_CUT_SECRET = (
    r"(?a)(?<![\w+/=-])(?=[A-Za-z_+/=-]*+\d)[\w+/=-]{20,}+…|(?<=://)[^\s:/@]{0,99}+:(?!\d{1,5}[/…])[^\s@…]{1,200}+…"
)


def redact_for_agent(text: str) -> str:
    """The text as a model may read it, in a tool's result, a hook or a file that is loaded at start."""
    return redacted(text)


def without_cut_secrets(text: str) -> str:
    """Remove what may be the start of a secret from shortened text, where the rest is not there to show it."""
    return re.sub(_CUT_SECRET, "…", text) if "…" in text else text


def redact_summary(text: str, source: str = "") -> str:
    """A title or description as an index, a log or any other derived text may repeat it.

    `source` is the note that it was taken from. A secret can be recognised there even if `text` was cut in the middle
    of it, or lacks the words that introduce it.
    """
    for secret in secrets_in(source) if text else ():
        value, mark = source[secret.start : secret.end], f"[redacted {secret.kind}]"
        if len(value) >= _TELLING:
            text = text.replace(value, mark)
            start = text.rfind(value[:_TELLING])
            if start >= 0 and value.startswith(text[start:].removesuffix("…")):
                text = text[:start] + mark
    return redacted(text)
