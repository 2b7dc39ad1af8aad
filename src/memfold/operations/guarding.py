"""Keeping credentials out of memory, from where they would be replayed to every later agent."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.secrets import Secret, redacted, secrets_in
from memfold.storage.change import Change
from memfold.storage.scope import read_bounded


def refuse_secrets_in(text: str, place: str) -> None:
    for secret in secrets_in(text):
        raise _refusal(secret.kind, f"line {secret.line} of {place}")


def refuse_new_secrets(change: Change, *, names_new_files: bool) -> None:
    """Only what none of the changed files held counts, so a note with a secret can still be mended, moved or merged.

    A new file is named only on request, since its name may be made from the secret.
    """

    def before(path: str) -> str:
        return _text(change.original(path, limited=False))

    @cache
    def held() -> str:
        return "\n".join(f"{edit.path}\n{before(edit.path)}" for edit in change.edits if edit.expected)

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
        known = set(before(source).split("\n") if source else ())
        for secret in new_in("\n".join("" if line in known else line for line in _text(edit.content).split("\n"))):
            place = redacted(edit.path) if source or names_new_files else "the note"
            raise _refusal(secret.kind, f"line {secret.line} of {place}")


def _text(content: bytes | Path | None) -> str:
    """Empty for a binary file, or one too large to be searched."""
    with suppress(MemfoldError):
        data = (read_bounded(content, "") if isinstance(content, Path) else content) or b""
        return "" if b"\0" in data[:8192] else data.decode(errors="replace")
    return ""


def _refusal(kind: str, place: str) -> MemfoldError:
    advice = "Say where it is kept instead. If it is no secret, the commands that take text have --allow-secret."
    return MemfoldError("secret", f"nothing was saved: {place} holds a secret ({kind}). {advice}")
