"""Reading the title of a commit or pull request: its conventional prefix, and whether it is routine."""

import re

COMMIT_TYPES = frozenset(
    {"feat", "feature", "fix", "bugfix", "hotfix", "chore", "docs", "doc", "style", "refactor", "perf", "test"}
    | {"tests", "build", "ci", "revert", "deps", "release", "wip"}
)
_EMOJI = r"(?:(?::\w+:|[\u2190-\u2bff\ufe0f\U0001f300-\U0001faff]) ?){0,3}"
_CONVENTIONAL = re.compile(rf"{_EMOJI}(?P<type>[a-z]+) ?(?:\((?P<scope>[^()]*)\))?!?: *{_EMOJI}", re.IGNORECASE)
_VERSION = r"v?\d+\.\d[\w.+-]*"
_RELEASE = re.compile(
    rf"\w+\(release\)|release: |(?:\w+(?:\(\w+\))?: )?(?:(?:prepare |cut )?(?:for )?(?:release|version|publish):? "
    rf"(?:\S+ )?{_VERSION}|{_VERSION}$|bump (?:the )?version\b|version packages$|update (?:the )?changelog\b)",
    re.IGNORECASE,
)
_DEPENDENCY_UPDATE = re.compile(
    r"\w+\((?:deps|deps-dev)\)|(?:\w+: )?(?:bump \S+ (?:from|to) v?\d|update (?:dependenc|lock ?file))", re.IGNORECASE
)


def split_prefix(title: str) -> tuple[list[str], str]:
    """Return the scopes and the rest of a title such as `fix(billing): round up`. Any other title has no scopes."""
    found = _CONVENTIONAL.match(title)
    if not found or found["type"].lower() not in COMMIT_TYPES:
        return [], title
    return [scope.strip() for scope in (found["scope"] or "").split(",") if scope.strip()], title[found.end() :]


def is_release(title: str) -> bool:
    return bool(_RELEASE.match(title))


def is_dependency_update(title: str) -> bool:
    return bool(_DEPENDENCY_UPDATE.match(title))


def repeats(text: str, title: str) -> bool:
    """Whether `text` has no word that the title lacks."""
    return set(re.findall(r"\w+", text.casefold())) <= set(re.findall(r"\w+", title.casefold()))
