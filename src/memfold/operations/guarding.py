"""Keeping credentials out of memory, from where they would be replayed to every later agent."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.secrets import Secret, redacted, secrets_in
from memfold.storage.change import Change
from memfold.storage.patch import hunks_between
from memfold.storage.scope import read_bounded


def refuse_secrets_in(text: str, place: str) -> None:
    for secret in secrets_in(text):
        raise _refusal(secret.kind, f"line {secret.line} of {place}")


def refuse_new_secrets(change: Change, *, names_new_files: bool) -> None:
    """Only what none of the changed files held counts, so a note with a secret can still be mended, moved or merged.

    A new file is named only on request, since its name may be made from the secret.
    """

    def before(path: str) -> bytes:
        return _searchable(change.original(path, limited=False))

    @cache
    def held() -> str:
        files = (edit.path for edit in change.edits if edit.expected)
        return "\n".join(f"{path}\n{before(path).decode(errors='replace')}" for path in files)

    def new_in(text: str) -> list[Secret]:
        return [secret for secret in secrets_in(text) if text[secret.start : secret.end] not in held()]

    for edit in change.edits:
        if edit.content is None:
            continue
        for secret in () if edit.expected else new_in(edit.path):
            raise _refusal(secret.kind, "the new file's name")
        if edit.moved_from and isinstance(edit.content, Path):
            continue
        source = edit.moved_from or (edit.path if edit.expected else None)
        for secret in new_in(_added(before(source) if source else b"", _searchable(edit.content))):
            place = redacted(edit.path) if source or names_new_files else "the note"
            raise _refusal(secret.kind, f"line {secret.line} of {place}")


def _added(before: bytes, after: bytes) -> str:
    """The new lines, each at its own number, with the others blank."""
    if not before:
        return after.decode(errors="replace")
    pieces, line = [], 0
    for hunk in hunks_between(before, after):
        pieces += ["\n" * (hunk.line - line), *hunk.added]
        line = hunk.line + len(hunk.added)
    return "".join(pieces)


def _searchable(content: bytes | Path | None) -> bytes:
    """Empty for a binary file, or one too large to be searched."""
    with suppress(MemfoldError):
        data = (read_bounded(content, "") if isinstance(content, Path) else content) or b""
        return b"" if b"\0" in data[:8192] else data
    return b""


def _refusal(kind: str, place: str) -> MemfoldError:
    advice = "Say where it is kept instead. If it is no secret, the commands that take text have --allow-secret."
    return MemfoldError("secret", f"nothing was saved: {place} holds a secret ({kind}). {advice}")
