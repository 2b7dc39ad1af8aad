"""Decides whether a word is a value of the credential that a mention names.

The more plainly a word is given as the value, the less it has to look like a secret: anything counts in
`DB_PASSWORD=…`, a likely password after "is", and only an unmistakable one elsewhere in the sentence.
"""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

from memfold.secrets import english, values
from memfold.secrets.names import Mention


class Tie(IntEnum):
    """How plainly a word is given as the value."""

    NEAR = 0  # in the same sentence
    LINKED = 1  # next to the name, or after an "is" whose subject may be something else
    STATED = 2  # "the password for staging is …"
    ASSIGNED = 3  # PASSWORD=…, "password": "…", --password=…


_NAME_REST = r"(?:[_.-]{1,2}[A-Za-z0-9]{1,20}+|[A-Z][a-z]{1,20}+|I[Dd]\b|\d{1,2}\b){0,4}+"
# These are everyday words too, so they need plainer evidence.
_VAGUE_NAMES = ("pass", "pat", "auth", "seed", "salt", "mnemonic", "pins", "passwords")


def parts_of(text: str) -> list[str]:
    """The words in prose, snake_case or camelCase, in lower case."""
    return [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*", text)]


class Subject:
    """A mention with the words around it. `end` is the end of the whole name, as in `API_KEY_PROD`."""

    def __init__(self, text: str, mention: Mention) -> None:
        self.sort, self.start, self.name = mention.sort, mention.start, text[mention.start : mention.end]
        rest = re.compile(_NAME_REST).match(text, mention.end) if self.name.isascii() else None
        self.end = rest.end() if rest else mention.end
        self.suffix = text[mention.end : self.end]
        # What comes before it on its line.
        self.lead = text[max(mention.start - 60, 0) : mention.start].rpartition("\n")[2]
        self.is_vague = self.name.lower() in _VAGUE_NAMES

    @cached_property
    def before(self) -> list[str]:
        return parts_of(self.lead)

    @cached_property
    def qualifier(self) -> str:
        """The word right before the name, as `cache` in "cache key"."""
        return "".join(parts_of(self.lead[-16:])[-1:]) if self.lead[-2:].strip(" _-*`").isalpha() else ""

    @property
    def is_credential(self) -> bool:
        """False for `password_file`, `pass_context` and "public key"."""
        if self.suffix and not english.ATTRIBUTES.isdisjoint(parts_of(self.suffix)):
            return False
        if self.suffix and self.is_vague and not self.name.isupper():
            return False
        return self.sort != "key" or self.qualifier not in english.PUBLIC

    def accepts(self, value: str, tie: Tie, between: Sequence[str] = ()) -> bool:
        """`between` holds the words from the name to the value."""
        if len(value) < 3 or (tie < Tie.STATED and len(value) < 16 and value.isalpha() and value[1:].islower()):
            return False
        if self.sort == "key":
            return self._accepts_key(value, tie) and not self._is_identifier(value, tie, between)
        return self._accepts_pin(value, tie) if self.sort in ("pin", "code") else self._accepts_password(value, tie)

    def _accepts_pin(self, value: str, tie: Tie) -> bool:
        if tie == Tie.NEAR or (tie == Tie.LINKED and self.name in ("pin", "Pin", "pins")):
            return False
        if self.sort == "code" and values.is_key(value, 10) and not values.is_identifier(value):
            return True
        shortest = 3 if self.name.lower() in ("cvv", "cvc") else 4
        return value.strip("#*").isdecimal() and shortest <= len(value) <= 12

    def _accepts_password(self, value: str, tie: Tie) -> bool:
        if tie == Tie.NEAR:
            return not self.is_vague and values.is_unmistakable(value)
        if " " in value:
            is_given = tie >= Tie.STATED or (not self.is_vague and re.fullmatch(r"\w+(?: \w+){2,}", value))
            return bool(is_given) and not (english.is_message(value) or values.is_placeholder(value))
        if tie == Tie.ASSIGNED:
            return len(value) >= 4 and not values.is_placeholder(value)
        if value.isdecimal():
            return not self.is_vague and len(value) >= (4 if tie == Tie.STATED or self.name == "passcode" else 6)
        return values.is_chosen(value) if self.is_vague and tie == Tie.LINKED else values.is_mixed(value)

    def _accepts_key(self, value: str, tie: Tie) -> bool:
        if len(value) < 8 or self.lead.endswith("badge.svg?") or value.startswith(("pk_", "ssh-", "AAAAB3", "AAAAC3")):
            return False
        if self.name.isupper() and self.lead.endswith("_") and self.is_vague and tie == Tie.ASSIGNED:
            return values.is_chosen(value) or values.is_key(value)
        if self.qualifier in ("wifi", "fi", "wpa", "network") and tie > Tie.NEAR:
            return values.is_mixed(value)
        is_plain = self.name.lower() in ("key", "keys") and self.qualifier not in english.SECRET_KEYS
        if self.is_vague or is_plain or tie == Tie.NEAR:
            is_token = re.fullmatch(r"(?![a-z-]{3,}[/:=]|[a-z]{3,}_[a-z\d]{3,8}_[a-z]{3,8}_)[\w+/=.~:-]+", value)
            return bool(is_token) and (tie > Tie.NEAR or not self.is_vague) and values.is_key(value, 16 if tie else 20)
        if values.is_key(value, 12):
            return True
        # Shorter ones, and those that a person made up.
        if tie == Tie.ASSIGNED and self.name.isupper():
            return values.is_mixed(value) or (self.name == "SECRET" and english.is_plain_password(value))
        if tie >= Tie.STATED and self.name == "secret" and self.lead.endswith("_"):
            return values.is_mixed(value) and not re.search(r"secret|key|cred|prod|tls", value)  # not a secret's name
        if tie == Tie.ASSIGNED and re.search(r"[A-Za-z]\d|\d[A-Za-z]", value):
            return values.is_mixed(value)
        if len(value) >= 24 and re.fullmatch(r"[\w-]+", value) and values.oddities(value) >= 2:
            return not values.is_placeholder(value)
        return tie >= Tie.STATED and values.is_chosen(value)

    def _is_identifier(self, value: str, tie: Tie, between: Sequence[str]) -> bool:
        """Whether a hash or a UUID is just that, and is not given as the key itself."""
        if not values.is_identifier(value):
            return False
        if tie == Tie.NEAR or self.qualifier in english.IDENTIFYING or value.lower().startswith("sha"):
            return True
        if tie < Tie.ASSIGNED and not english.IDENTIFIERS.isdisjoint([*self.before[-8:], *between]):
            return True
        if tie < Tie.ASSIGNED and self.before[-3::2] == ["that", "the"]:
            return True  # "the request that leaked the token was …"
        return self.name in ("key", "Key") and not (self.qualifier or between) and self.lead.isascii()
