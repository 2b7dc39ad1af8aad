"""Keeping credentials out of memory, from where they would be replayed to every later agent."""

import codecs
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.secrets import Secret, redacted, secrets_in
from memfold.storage.change import Change
from memfold.storage.patch import hunks_between

_HEAD = 8192
# A value this long is no coincidence, wherever it stood before.
_DISTINCTIVE = 16


def refuse_secrets_in(text: str, place: str) -> None:
    for secret in secrets_in(text):
        raise _refusal(secret.kind, f"line {secret.line} of {place}")


def refuse_new_secrets(change: Change, *, names_new_files: bool) -> None:
    """Refuse a secret that none of the changed files held, so that a note with one can still be mended or moved.

    A new file is named only on request, since its name may be made from the secret.
    """

    def before(path: str) -> str:
        return _text_of(path, change.original(path, limited=False))

    @cache
    def held() -> tuple[str, set[str]]:
        text = "\n\n".join(f"{edit.path}\n\n{before(edit.path)}" for edit in change.edits if edit.expected)
        return text, {text[secret.start : secret.end] for secret in secrets_in(text)}

    def is_new(value: str) -> bool:
        text, values = held()
        return value not in values and not (len(value) >= _DISTINCTIVE and value in text)

    def new_in(text: str) -> Iterator[Secret]:
        return (secret for secret in secrets_in(text) if is_new(text[secret.start : secret.end]))

    def check_name(path: str) -> None:
        for secret in new_in(path.removesuffix(".md")):
            raise _refusal(secret.kind, "the new file's name")

    for folder in change.new_folders:
        check_name(folder)
    for edit in change.edits:
        if edit.content is None:
            continue
        if not edit.expected:
            check_name(edit.path)
        if edit.moved_from and isinstance(edit.content, Path):
            continue
        text = _text_of(edit.path, edit.content)
        # A new line may be a secret because of an old one, such as a table's heading. An index or a log is long,
        # and its lines stand alone.
        for secret in new_in(_added(before(edit.path), text) if edit.shared and edit.expected else text):
            place = redacted(edit.path) if edit.expected or edit.moved_from or names_new_files else "the note"
            raise _refusal(secret.kind, f"line {secret.line} of {place}")


def _added(before: str, after: str) -> str:
    """The new lines, each at its own number, with the others blank."""
    pieces, line = [], 0
    for hunk in hunks_between(before.encode(), after.encode()):
        pieces += ["\n" * (hunk.line - line), *hunk.added]
        line = hunk.line + len(hunk.added)
    return "".join(pieces)


def _text_of(path: str, content: bytes | Path | None) -> str:
    """What a person would read in a file of any size. It is empty for a binary file, which is not loaded."""
    if isinstance(content, Path):
        with content.open("rb") as stream:
            head = stream.read(_HEAD)
            content = b"" if _is_binary(path, head) else head + stream.read()
    if not content or _is_binary(path, content[:_HEAD]):
        return ""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace").replace("\0", "")
    # Without its zero bytes, ASCII text in UTF-16 or UTF-32 reads as it does in UTF-8.
    return content.replace(b"\0", b"").decode(errors="replace")


def _is_binary(path: str, head: bytes) -> bool:
    is_text = path.lower().endswith((".md", ".txt")) or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return not is_text and b"\0" in head and not head.replace(b"\0", b"").isascii()


def _refusal(kind: str, place: str) -> MemfoldError:
    advice = "Say where it is kept instead. If it is no secret, the commands that take text have --allow-secret."
    return MemfoldError("secret", f"nothing was saved: {place} holds a secret ({kind}). {advice}")
