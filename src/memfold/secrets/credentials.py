"""Decide whether a word is the value of a credential that the text mentions.

The more clearly a word is given as the value, the less it has to look like a secret. Anything counts in
`DB_PASSWORD=…`, a likely password counts after "is", and only an obvious one counts elsewhere in the sentence.
"""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

from memfold.secrets import english, values
from memfold.secrets.cues import Mention


class Evidence(IntEnum):
    """How clearly the text gives a word as the value."""

    NEAR = 0  # in the same sentence
    IMPLIED = 1  # next to the name, or after an "is" whose subject may be something else
    STATED = 2  # "the password for staging is …"
    ASSIGNED = 3  # PASSWORD=…, "password": "…", --password=…


_NAME_REST = r"(?:[_.-]{1,2}[A-Za-z0-9]{1,20}+|[A-Z][a-z]{1,20}+|I[Dd]\b|\d{1,2}\b){0,4}+"
# These are everyday words too, so they need stronger evidence.
_VAGUE_NAMES = ("pass", "pat", "auth", "seed", "salt", "mnemonic", "pins", "passwords")


def split_words(text: str) -> list[str]:
    """Split prose, snake_case or camelCase into lower-case words."""
    return [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*", text)]


class Credential:
    """A mention with its context. `end` is the end of the whole name, including a `suffix` as in `API_KEY_PROD`."""

    def __init__(self, text: str, mention: Mention) -> None:
        self.category, self.start, self.name = mention.category, mention.start, text[mention.start : mention.end]
        rest = re.compile(_NAME_REST).match(text, mention.end) if self.name.isascii() else None
        self.end = rest.end() if rest else mention.end
        self.suffix = text[mention.end : self.end]
        # Up to 60 characters that come before the name on its line.
        self.before = text[max(mention.start - 60, 0) : mention.start].rpartition("\n")[2]
        self.is_vague = self.name.lower() in _VAGUE_NAMES

    @cached_property
    def words_before(self) -> list[str]:
        return split_words(self.before)

    @cached_property
    def qualifier(self) -> str:
        """The word right before the name, as `cache` in "cache key"."""
        return "".join(split_words(self.before[-16:])[-1:]) if self.before[-2:].strip(" _-*`").isalpha() else ""

    @property
    def is_secret(self) -> bool:
        """Whether the name is that of a secret. `password_file`, `pass_context` and "public key" are not."""
        if self.suffix and not english.ATTRIBUTES.isdisjoint(split_words(self.suffix)):
            return False
        if self.suffix and self.is_vague and not self.name.isupper():
            return False
        return self.category != "key" or self.qualifier not in english.PUBLIC_QUALIFIERS

    def accepts(self, value: str, evidence: Evidence, between: Sequence[str] = ()) -> bool:
        """Whether `value` can be this credential's value. `between` has the words from the name to the value."""
        if len(value) < 3 or (
            evidence < Evidence.STATED and len(value) < 16 and value.isalpha() and value[1:].islower()
        ):
            return False
        if self.category == "key":
            return self._accepts_key(value, evidence) and not self._is_identifier(value, evidence, between)
        return (
            self._accepts_pin(value, evidence)
            if self.category in ("pin", "code")
            else self._accepts_password(value, evidence)
        )

    def _accepts_pin(self, value: str, evidence: Evidence) -> bool:
        if evidence == Evidence.NEAR or (evidence == Evidence.IMPLIED and self.name in ("pin", "Pin", "pins")):
            return False
        if self.category == "code" and values.is_key(value, 10) and not values.is_identifier(value):
            return True
        min_length = 3 if self.name.lower() in ("cvv", "cvc") else 4
        return value.strip("#*").isdecimal() and min_length <= len(value) <= 12

    def _accepts_password(self, value: str, evidence: Evidence) -> bool:
        if evidence == Evidence.NEAR:
            return not self.is_vague and values.is_obvious_password(value)
        if " " in value:
            is_given = evidence >= Evidence.STATED or (not self.is_vague and re.fullmatch(r"\w+(?: \w+){2,}", value))
            return bool(is_given) and not (english.is_message(value) or values.is_placeholder(value))
        if evidence == Evidence.ASSIGNED:
            return len(value) >= 4 and not values.is_placeholder(value)
        if value.isdecimal():
            return not self.is_vague and len(value) >= (
                4 if evidence == Evidence.STATED or self.name == "passcode" else 6
            )
        return (
            values.is_likely_password(value)
            if self.is_vague and evidence == Evidence.IMPLIED
            else values.is_mixed(value)
        )

    def _accepts_key(self, value: str, evidence: Evidence) -> bool:
        if (
            len(value) < 8
            or self.before.endswith("badge.svg?")
            or value.startswith(("pk_", "ssh-", "AAAAB3", "AAAAC3"))
        ):
            return False
        if self.name.isupper() and self.before.endswith("_") and self.is_vague and evidence == Evidence.ASSIGNED:
            return values.is_likely_password(value) or values.is_key(value)
        if self.qualifier in ("wifi", "fi", "wpa", "network") and evidence > Evidence.NEAR:
            return values.is_mixed(value)
        is_bare_key = self.name.lower() in ("key", "keys") and self.qualifier not in english.SECRET_QUALIFIERS
        if self.is_vague or is_bare_key or evidence == Evidence.NEAR:
            is_token = re.fullmatch(r"(?![a-z-]{3,}[/:=]|[a-z]{3,}_[a-z\d]{3,8}_[a-z]{3,8}_)[\w+/=.~:-]+", value)
            return (
                bool(is_token)
                and (evidence > Evidence.NEAR or not self.is_vague)
                and values.is_key(value, 16 if evidence else 20)
            )
        if values.is_key(value, 12):
            return True
        # The rest are shorter keys, and keys that a person made up.
        if evidence == Evidence.ASSIGNED and self.name.isupper():
            return values.is_mixed(value) or (self.name == "SECRET" and english.is_word_password(value))
        if evidence >= Evidence.STATED and self.name == "secret" and self.before.endswith("_"):
            return values.is_mixed(value) and not re.search(r"secret|key|cred|prod|tls", value)  # not just a name
        if evidence == Evidence.ASSIGNED and re.search(r"[A-Za-z]\d|\d[A-Za-z]", value):
            return values.is_mixed(value)
        if len(value) >= 24 and re.fullmatch(r"[\w-]+", value) and values.randomness(value) >= 2:
            return not values.is_placeholder(value)
        return evidence >= Evidence.STATED and values.is_likely_password(value)

    def _is_identifier(self, value: str, evidence: Evidence, between: Sequence[str]) -> bool:
        """Whether the value is only a hash or a UUID, rather than the key itself."""
        if not values.is_identifier(value):
            return False
        if (
            evidence == Evidence.NEAR
            or self.qualifier in english.IDENTIFIER_QUALIFIERS
            or value.lower().startswith("sha")
        ):
            return True
        if evidence < Evidence.ASSIGNED and not english.IDENTIFIERS.isdisjoint([*self.words_before[-8:], *between]):
            return True
        if evidence < Evidence.ASSIGNED and self.words_before[-3::2] == ["that", "the"]:
            return True  # "the request that leaked the token was …"
        return self.name in ("key", "Key") and not (self.qualifier or between) and self.before.isascii()
