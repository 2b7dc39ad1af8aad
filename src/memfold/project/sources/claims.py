"""Telling the issues that a commit or pull request worked on, which it *claims*, from those that it only mentions."""

import re
from collections import defaultdict
from collections.abc import Iterable

from memfold.project.sources.titles import split_prefix

# ASCII alone, or a pattern that ignores case would take letters such as `İ` that the others do not.
_TRACKER_KEY = r"(?<![A-Za-z0-9])(?a:[A-Za-z][A-Za-z0-9]{1,9})-[0-9]{1,9}(?![A-Za-z0-9]|\.[0-9])"
_KEY = rf"(?:{_TRACKER_KEY}|(?<![A-Za-z0-9_&/])#[1-9][0-9]{{0,6}}(?![A-Za-z0-9_]))"
_KEYS = rf"{_KEY}(?:(?:[ ,&/+]{{1,3}}|,? and |\] ?\[){_KEY}){{0,30}}"
_ANY_KEY = re.compile(_KEY)

_OPENING = re.compile(
    rf"(?:issue |\[[^\[\]]{{1,20}}\] ?)??[\[(]?({_KEYS})(?:[\])]:?|:| [-–|]|(?= )|$) *", re.IGNORECASE
)
_TAG = re.compile(rf"\[({_KEYS})\]|\((?:[Ii]ssue )?({_KEYS}) ?\)(?=[.:]?$|:| [(\[])| [-–|] ({_KEYS})$")
_CLOSING = re.compile(
    r"(?<!not )(?<!n't )(?<!will )\b(?:(?:clos|resolv|complet)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|implement(?:s|ed)?"
    rf"|addresses|part of):? +(?:(?:issue|bug|ticket)s? +)?\[?({_KEYS})"
    # In "Fix SMA-50 line", the name is part of a phrase.
    r"(?P<phrase> (?!by\b|and\b)(?-i:[a-z]))?",
    re.IGNORECASE,
)
# A line such as `Issue: ENG-7`, or a key on its own line that does not continue a sentence.
_TRAILER = re.compile(
    rf"^(?:(?:for|issues?|ticket|task|story|bug|jira|linear|related work items):? +|(?<![a-z:,]\n))\[?({_KEYS})\]?\.?$",
    re.IGNORECASE | re.MULTILINE,
)
_REFERENCE = re.compile(rf"(?:^|[(.] ?)(?:refs?|references):? +({_KEYS})[.)]?$", re.IGNORECASE | re.MULTILINE)
_NUMBERED_BRANCH = re.compile(
    r"(?:^|/)(?:(?:issues?|gh)[-_]?([1-9]\d{0,6})\b|#?([1-9]\d{0,6})[-_][a-z])", re.IGNORECASE
)
_TRACKER_URL = re.compile(rf"https?://[^\s()]{{1,200}}/(?:issue|browse)/({_TRACKER_KEY})[^\s()]*")

# Prefixes of names that look like issue keys but are standards, algorithms, licences, models or documents.
_NOT_TEAMS = re.compile(
    "UTF|UCS|SHA[0-9]?|MD|CRC|AES|RSA|DES|HMAC|FIPS|ISO|IEC|IEEE|RFC|PEP|JSR|ECMA|ANSI|CVE|CWE|GHSA|TLS|SSL|HTTP|IPV|"
    "UTC|GMT|[AL]?GPL|BSD|MPL|CC|BY|APACHE|GPT|BASE|LATIN|WINDOWS|X86|COVID|ADR"
)
# Words that people number in the names of branches.
_NUMBERED_WORDS = re.compile(
    "PATCH|ISSUES?|(?:BUG|HOT)?FIX(?:ES)?|BUG|FEAT(?:URE)?|REVERT|RELEASE|VERSION|BACKPORT|PR|STEP|PHASE|PART|TOP|"
    "SPRINT|WEEK|DAY|TEST|ADD|TO|NODE|PYTHON|JAVA"
)
_MIN_ISSUES_OF_A_TEAM = 3


class Claims:
    """Reads the keys in the messages of one repository. They are returned in upper case, and its own issues as `#7`."""

    def __init__(self, repository: str | None) -> None:
        own = re.escape(repository or "\0")
        self._own_issue = re.compile(rf"(?<![\w./-]){own}#|https?://[\w.-]+/{own}/(?:-/)?issues/", re.IGNORECASE)

    def normalise(self, text: str) -> str:
        """Return the text with each issue's URL, or long name, replaced by its key."""
        text = self._own_issue.sub("#", text)
        return _TRACKER_URL.sub(r"\1", text) if "://" in text else text

    def of_message(self, title: str, body: str) -> list[str]:
        """Return the keys that open or tag the title, or that follow a word such as "Closes"."""
        title, body = self.normalise(title), self.normalise(body)
        if not _ANY_KEY.search(text := f"{title}\n{body}"):
            return []
        scopes, rest = split_prefix(title)
        found = [opening[1] for part in (*scopes, rest) if (opening := _OPENING.match(part))]
        found += ["".join(tag) for tag in _TAG.findall(title)]
        found += [each[1] for each in _CLOSING.finditer(text) if not _is_in_a_phrase(each)]
        return keys_in(" ".join(found + _TRAILER.findall(body)))

    def referred_to(self, message: str) -> list[str]:
        """Return the keys after `Refs`, which some teams write for their own issue and some for a related one."""
        return keys_in(" ".join(_REFERENCE.findall(self.normalise(message))))


def _is_in_a_phrase(closing: re.Match[str]) -> bool:
    is_imperative = not closing[0].split()[0].lower().endswith(("s", "of", ":"))
    return is_imperative and bool(closing["phrase"]) and not closing[1].startswith("#")


def keys_in(text: str, *, in_capitals: bool = False) -> list[str]:
    """Return everything that is shaped like a key."""
    return list(dict.fromkeys(key.upper() for key in _ANY_KEY.findall(text) if not in_capitals or key == key.upper()))


def is_key(word: str) -> bool:
    return bool(_ANY_KEY.fullmatch(word))


def branch_claims(branch: str) -> list[str]:
    """Return the keys in a name such as `ada/eng-7-retry` or `fix/12-retry`."""
    numbered = _NUMBERED_BRANCH.search(branch)
    return [f"#{numbered[1] or numbered[2]}"] if numbered else keys_in(branch)


def without_keys(title: str) -> str:
    """Return a title without its conventional prefix, and without the keys that open or tag it."""

    def without(found: re.Match[str]) -> str:
        return found[0] if is_well_known(keys_in(found[0])[0]) else ""

    rest = split_prefix(title)[1]
    if opening := _OPENING.match(rest):
        rest = split_prefix(without(opening) + rest[opening.end() :])[1]
    return " ".join(_TAG.sub(without, rest).split()) or title


def team_of(key: str) -> str:
    return key.partition("-")[0]


def is_well_known(name: str) -> bool:
    """Whether it is a name such as `UTF-8`, or its prefix."""
    return bool(_NOT_TEAMS.fullmatch(team_of(name)))


def find_teams(texts: Iterable[str], claimed: Iterable[str]) -> set[str]:
    """Return the prefixes of a tracker's keys.

    `coe-12` is a key once COE has been seen in capitals, or several of its issues are claimed. `top-10` never is.
    """
    teams = {team_of(key) for text in texts for key in keys_in(text, in_capitals=True)}
    issues = defaultdict(set)
    for key in claimed:
        issues[team_of(key)].add(key)
    teams |= {
        team
        for team, keys in issues.items()
        if len(keys) >= _MIN_ISSUES_OF_A_TEAM and not _NUMBERED_WORDS.fullmatch(team)
    }
    return {team for team in teams if not is_well_known(team)}
