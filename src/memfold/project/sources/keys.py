"""Issue keys. Nothing heavy is imported here, since a brief may need no source."""

import re

from memfold.errors import UsageError

# `owner/name`. It goes into the path of a request, so neither half may be `.` or `..`.
REPOSITORY = r"\w[\w.-]{0,99}/(?!\.\.?(?![\w.-]))[\w.-]{1,100}"
_GITHUB = re.compile(rf"({REPOSITORY})?#\d{{1,9}}", re.ASCII)
_WORD = re.compile(r"[^\W_][\w.-]{0,79}(?<!\.)")


def checked_key(typed: str) -> str:
    """`ENG-7` in upper case, or `owner/repo#7` in lower. In git history any word is a key, and so is `#7`."""
    key = typed.strip()
    if _GITHUB.fullmatch(key):
        return key.lower()
    if _WORD.fullmatch(key):
        return key.upper()
    raise UsageError("bad-key", f"`{key[:80]}` is not an issue's key. Write it as ENG-123 or owner/repo#123.")


def file_stem(key: str) -> str:
    """GitHub allows no `--` in an owner's name, so no two keys share a stem."""
    return key.replace("/", "--").replace("#", "-" if "/" in key else "issue-").lstrip(".")
