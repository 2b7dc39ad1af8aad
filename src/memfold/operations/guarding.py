"""Keeping credentials out of memory, from where they would be replayed to every later agent."""

from contextlib import suppress
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.secrets import secrets_in
from memfold.storage.change import Change
from memfold.storage.scope import read_bounded


def refuse_secrets_in(text: str, place: str) -> None:
    for secret in secrets_in(text):
        raise _refusal(secret.kind, f"line {secret.line} of {place}")


def refuse_new_secrets(change: Change, *, names_new_files: bool) -> None:
    """Only added lines count, so a note that already holds a secret can still be mended.

    A new file is named only on request, since its name may be made from the secret.
    """
    for edit in change.edits:
        if edit.content is None or (edit.moved_from and isinstance(edit.content, Path)):
            continue
        source = edit.moved_from or (edit.path if edit.expected else None)
        old = _text(change.original(source, limited=False) if source else b"")
        known = set(old.split("\n"))
        added = "\n".join("" if line in known else line for line in _text(edit.content).split("\n"))
        for secret in secrets_in(added):
            if added[secret.start : secret.end] not in old:
                raise _refusal(
                    secret.kind, f"line {secret.line} of {edit.path if source or names_new_files else 'the note'}"
                )


def _text(content: bytes | Path | None) -> str:
    """Empty for a binary file, or one too large to be searched."""
    with suppress(MemfoldError):
        data = (read_bounded(content, "") if isinstance(content, Path) else content) or b""
        return "" if b"\0" in data[:8192] else data.decode(errors="replace")
    return ""


def _refusal(kind: str, place: str) -> MemfoldError:
    advice = "Say where it is kept instead. If it is no secret, memfold's commands take --allow-secret."
    return MemfoldError("secret", f"nothing was saved: {place} holds a secret ({kind}). {advice}")
