"""The name of a fact's file: its subject in kebab case, and never the time at which it was saved."""

import re
import unicodedata

from memfold.errors import MemfoldError
from memfold.layout.naming import Pattern, slug_words

FACTS = "facts"

_YEAR, _DAY_OF_MONTH = r"(?:19|20)\d\d", r"[0-3]?\d(?:st|nd|rd|th)?"
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|(?:nov|dec)(?:ember)?)"
)
_DAY = (
    rf"(?:{_YEAR}-?(?:0[1-9]|1[0-2])-?(?:0[1-9]|[12]\d|3[01])|{_YEAR}-{_MONTH}-{_DAY_OF_MONTH}"
    rf"|(?:{_MONTH}-{_DAY_OF_MONTH}|{_DAY_OF_MONTH}-{_MONTH}|[0-3]\d-[0-3]\d)-{_YEAR})"
)
_TIME = r"[t-]?(?:[01]\d|2[0-3])-?[0-5]\d(?:-?[0-5]\d)?z?"
# A day that follows the subject says which one is meant, as in `outage-2031-03-04`, so that is no timestamp.
_TIMESTAMP = re.compile(rf"\b{_DAY}{_TIME}\b|^{_DAY}\b|^1\d{{9}}(?:\d{{3}})?\b")


def subject_in(name: str) -> str:
    """Return a name in kebab case, without any timestamp. It is empty if no word is left."""
    rest = _TIMESTAMP.sub("", _kebab(name))
    return Pattern().stem(rest) if re.search(r"[^\W\d]", rest) else ""


def has_timestamp(name: str) -> bool:
    return bool(_TIMESTAMP.search(_kebab(name)))


def is_well_named(stem: str) -> bool:
    """Tell whether a file's name is in kebab case and has no timestamp. A version number may keep its dots."""
    return unicodedata.normalize("NFC", stem).replace(".", "-") == _kebab(stem) and not has_timestamp(stem)


def checked_stem(name: str) -> str:
    """Return the user's name for a fact in kebab case. Refuse a timestamp, which a later update would never match."""
    if has_timestamp(name):
        advice = f"Choose a name such as `{subject_in(name) or 'deploy-day'}`."
        raise MemfoldError("bad-name", f"a fact is named for its subject, and `{name}` has a timestamp. {advice}")
    return Pattern().stem(name)


def _kebab(name: str) -> str:
    return "-".join(slug_words(name))
