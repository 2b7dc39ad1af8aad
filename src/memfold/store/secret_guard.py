"""Keep credentials out of memory, where every later agent would be given them."""

import codecs
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from memfold.errors import ALLOW_SECRET_ADVICE, MemfoldError
from memfold.secrets import Secret, redacted, secrets_in
from memfold.storage.change import Change
from memfold.storage.patch import hunks_between

_SAMPLE_BYTES = 8192
# A value this long is not new if the old text has it anywhere, even where it was not detected as a secret.
_DISTINCTIVE_LENGTH = 16


def refuse_secrets_in(text: str, place: str) -> None:
    for secret in secrets_in(text):
        raise _refusal(secret.kind, f"line {secret.line} of {place}")


def first_secret(path: str, content: bytes) -> Secret | None:
    """Return the first secret in a file of any kind or encoding."""
    return next(iter(secrets_in(_text_of(path, content))), None)


def refuse_new_secrets(change: Change, *, names_new_files: bool) -> None:
    """Refuse a secret that none of the changed files held, so that a note with one can still be corrected or moved.

    The error gives a new file's name only with `names_new_files`, since the name may be made from the secret.
    """

    def before(path: str) -> str:
        return _text_of(path, change.original(path, limited=False))

    @cache
    def old_text_and_secrets() -> tuple[str, set[str]]:
        text = "\n\n".join(f"{edit.path}\n\n{before(edit.path)}" for edit in change.edits if edit.expected)
        return text, {text[secret.start : secret.end] for secret in secrets_in(text)}

    def is_new(value: str) -> bool:
        text, values = old_text_and_secrets()
        return value not in values and not (len(value) >= _DISTINCTIVE_LENGTH and value in text)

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
        # and its lines are independent, so only its new lines are checked.
        for secret in new_in(_added(before(edit.path), text) if edit.shared and edit.expected else text):
            place = redacted(edit.path) if edit.expected or edit.moved_from or names_new_files else "the note"
            raise _refusal(secret.kind, f"line {secret.line} of {place}")


def _added(before: str, after: str) -> str:
    """Return the text with all but its new lines made blank."""
    pieces, line = [], 0
    for hunk in hunks_between(before.encode(), after.encode()):
        pieces += ["\n" * (hunk.line - line), *hunk.added]
        line = hunk.line + len(hunk.added)
    return "".join(pieces)


def _text_of(path: str, content: bytes | Path | None) -> str:
    """Return the text of a file of any size, or nothing for a binary file, which is not loaded."""
    if isinstance(content, Path):
        with content.open("rb") as stream:
            head = stream.read(_SAMPLE_BYTES)
            content = b"" if _is_binary(path, head) else head + stream.read()
    if not content or _is_binary(path, content[:_SAMPLE_BYTES]):
        return ""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace").replace("\0", "")
    # Without its zero bytes, ASCII text in UTF-16 or UTF-32 reads as it does in UTF-8.
    return content.replace(b"\0", b"").decode(errors="replace")


def _is_binary(path: str, head: bytes) -> bool:
    is_text = path.lower().endswith((".md", ".txt")) or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return not is_text and b"\0" in head and not head.replace(b"\0", b"").isascii()


def _refusal(kind: str, place: str) -> MemfoldError:
    advice = f"Say where it is kept instead. {ALLOW_SECRET_ADVICE}"
    return MemfoldError("secret", f"nothing was saved: {place} holds a secret ({kind}). {advice}")
