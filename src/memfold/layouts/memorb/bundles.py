"""Attach documents to an orb. They are kept in its bundle, a folder that is moved and archived as a whole."""

import mimetypes
from importlib.util import find_spec
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.layouts.memorb import places, wording
from memfold.layouts.memorb.moves import owner_of
from memfold.layouts.memorb.pages import localise
from memfold.markdown import body_edit
from memfold.markdown.names import folder_of, is_markdown, note_id, without_suffix
from memfold.markdown.note import Note
from memfold.markdown.text import find_encoding_problem, one_line
from memfold.notes import move
from memfold.notices import warn
from memfold.storage.change import hash_of
from memfold.store.transaction import Transaction

_MAX_BYTES = 50 * 1024 * 1024

_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".tif", ".tiff", ".bmp")
_TEXTS = (".md", ".markdown", ".txt")
_DOCUMENTS = (*_TEXTS, ".pdf", *_IMAGES)
# Some systems' MIME tables lack these.
_MEDIA = (".m4a", ".mkv", ".flac", ".ogg", ".opus", ".webm", ".wma", ".wmv", ".m4v", ".amr", ".aac")
# The first bytes of media files, and the format codes that containers have at offset 8.
_MEDIA_SIGNATURES = (b"ID3\x03", b"ID3\x04", b"OggS\0", b"fLaC\0")
_MEDIA_BRANDS = (b"WAVE", b"isom", b"mp42", b"M4A ")


def is_media(name: str) -> bool:
    return name.lower().endswith(_MEDIA) or (mimetypes.guess_type(name)[0] or "").startswith(("audio/", "video/"))


def _require_attachable(file: Path, name: str) -> None:
    if not file.is_file():
        raise MemfoldError("not-found", f"{file} is not a file. Check the path.")
    with file.open("rb") as stream:
        start = stream.read(12)
    has_media_content = start.startswith(_MEDIA_SIGNATURES) or start[8:] in _MEDIA_BRANDS
    if is_media(file.name) or is_media(name) or has_media_content:
        message = "audio and video cannot be attached. Attach a transcript, and say where the file is with --recording."
        raise MemfoldError("media", message)
    if not name.lower().endswith(_DOCUMENTS):
        raise MemfoldError(
            "not-a-document", f"`{name}` is not a document. Attach one of these types: {', '.join(_DOCUMENTS)}."
        )
    if file.stat().st_size > _MAX_BYTES:
        raise MemfoldError("over-limit", f"{file} is over the 50 MB limit for an attachment. Link to it instead.")
    if "/" in naming.checked_id(name):
        raise MemfoldError("bad-name", f"`{name}` includes a folder, but an attachment goes beside its orb. Omit it.")


def attach(tx: Transaction, orb: Note, file: Path, name: str, recording: str | None = None) -> str:
    """Copy `file` into the orb's bundle, creating that if needed, and link to it. Return the orb's new path."""
    _require_attachable(file, name)
    if name.lower().endswith(_TEXTS) and (flaw := find_encoding_problem(file.read_bytes())):
        warn("not-utf8", f"{file.name} {flaw[1]}, so some of it may not be found. Convert it, and attach it again.")
    if orb.path in places.STARTUP_PAGES or orb.stem == places.MOC or owner_of(tx, orb.path):
        raise MemfoldError("not-an-orb", f"`{orb.id}` cannot have attachments. Choose an orb or an entity.")
    path = orb.path if places.is_bundle(orb.path) else f"{without_suffix(orb.path)}/{orb.stem}.md"
    if path != orb.path:
        move.relocate(tx, {orb.path: path})
    target = f"{folder_of(path)}/{name}"
    if tx.change.exists(target):
        if hash_of(tx.scope.locate(target)) != hash_of(file) or target == path:
            raise MemfoldError("exists", f"the bundle already has a different {name}. Choose another --name.")
    else:
        tx.change.write(target, file.read_bytes() if is_markdown(name) else file)
    text = tx.change.text(path) or ""
    is_image = name.lower().endswith(_IMAGES)
    lines = []
    if note_id(target) not in {note_id(link.target) for link in tx.change.note(path).links}:
        lines.append(f"- ![[{target}]]" if is_image else f"- {places.link(target, note_id(name))}")
    if recording and one_line(recording) not in text:
        lines.append(f"- {localise(tx, wording.RECORDING)}: {one_line(recording)}")
    for line in lines:
        text = body_edit.append_under(text, line, wording.ATTACHMENTS.pattern, title=localise(tx, wording.ATTACHMENTS))
    tx.change.write(path, text)
    if name.lower().endswith(".pdf") and not find_spec("pypdf"):
        warn(
            "missing-extra",
            'to search inside PDFs, install the `pdf` extra: pip install ".[pdf]" in a clone of memfold.',
        )
    return path
