"""The words of the commands that settle a finding."""

import re
from contextlib import suppress

from memfold.catalog.rows import Row
from memfold.errors import MemfoldError
from memfold.markdown.body_edit import replace_once
from memfold.secrets import secrets_in

Command = tuple[str, ...]


def settling(kind: str, older: Row, newer_id: str) -> Command:
    """An update supersedes. A repeat is merged into the older, which has the links; but an entry cannot hold a note."""
    if kind == "update":
        return "edit", newer_id, "--supersedes", older.id
    return "merge", older.id, newer_id, "--into", newer_id if older.part and "#^" not in newer_id else older.id


def replacing(id: str, text: str, start: int, end: int, new: str) -> Command | None:
    """`edit` wants text that occurs once, so words that are repeated take their surroundings along, but no secret."""
    secrets = secrets_in(text)
    for margin in (0, 4, 12, 40, 120):
        before = text[max(start - margin, 0) : start].rpartition("\n")[2].lstrip("- ")
        after = re.split(r"[\r\n]| \^", text[end : end + margin])[0]
        if any(each.start < end + len(after) and start - len(before) < each.end for each in secrets):
            break
        change = before + text[start:end] + after, before + new + after
        with suppress(MemfoldError):
            if replace_once(text, *change) == text[:start] + new + text[end:]:
                return "edit", id, "--replace", *change
    return None
