"""A public note as anyone may read it: without its private passages, its comments and its secrets."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from memfold.disclosure import redact_summary
from memfold.disclosure.marks import marks_in
from memfold.disclosure.passages import PrivatePassages, merge_spans, remove_spans
from memfold.errors import MemfoldError
from memfold.markdown.conflicts import conflict_blocks
from memfold.markdown.header import render_header, top_level_blocks
from memfold.markdown.names import name_key
from memfold.markdown.note import Note, Outline, Span, covers, plain_text
from memfold.markdown.text import BOM, line_at, line_start
from memfold.secrets import redacted

_SECTION = r"^## (?:{})\b.*\n(?:(?!##? |<!-- END).*\n?)*"
# A legacy capsule quotes the tracker's comments under these headings, and marks no line.
_LEGACY_COMMENTS = re.compile(
    _SECTION.format("Decisions and actions|Follow-ups and risks"), re.MULTILINE | re.IGNORECASE
)
# These tell of the machine that captured it, and not of the work.
_CAPTURE_WARNINGS = re.compile(_SECTION.format("Capture warnings"), re.MULTILINE | re.IGNORECASE)
_COMMENT_OPENING = re.compile(r"^ {0,3}<!--|%%", re.MULTILINE)
# `[//]: # (…)` defines a link that nothing uses.
_DEFINITION_AS_COMMENT = re.compile(r"""^ {0,3}\[[^\]\n]+\]:[ \t]*(?:#|<>)[ \t]+["'(].*\n?""", re.MULTILINE)
_YAML_MARK = re.compile(r"(?<!\S)# +private[ \t]*$", re.MULTILINE | re.IGNORECASE)
_PRIVATE_KINDS = re.compile("comment|snapshot|workpad|session", re.IGNORECASE)
# These are often made from the text. Any other value must be this many bytes long to count as a quotation.
_SUMMARY_KEYS, _QUOTATION = ("title", "description", "name", "summary"), 12


class UnclearPrivacyError(MemfoldError):
    """It cannot be told which part of a note is private, so none of it may be published."""

    def __init__(self, cause: str) -> None:
        super().__init__("private-leak", f"nothing was exported: {cause}")
        self.cause = cause


class PublicView:
    """What is left of a note, as `shown`. Whether the note is public at all is for `audience` to say."""

    def __init__(self, note: Note) -> None:
        if "\0" in note.text:
            raise UnclearPrivacyError(
                f"{note.path} is not UTF-8 text, so its private marks cannot be read. Save it as UTF-8."
            )
        self._note = note = Note(note.path, re.sub(r"\r\n?", "\n", note.text.removeprefix(BOM)).encode())
        if blocks := conflict_blocks(note.text):  # one side may have removed the text, or made it private
            place = f"{note.path}:{line_at(note.text, blocks[0][0])}"
            raise UnclearPrivacyError(f"{place} has an unfinished git merge. Resolve the conflict.")
        self._passages = PrivatePassages(note.body)
        self._private = merge_spans([*self._passages.spans, *_asides_of_capsule(note)])
        self._require_closed_comments()
        self._body = remove_spans(note.body, [*self._private, *_comments(note.body)])
        fields = self._fields(_without_marked_keys(note))
        if isinstance(own := fields.get("opensymphony"), dict):
            own.pop("warnings", None)
        safe_fields, safe_body = _without_secrets(fields, "", self._body), redacted(self._body)
        self.had_secret = (safe_fields, safe_body) != (fields, self._body)
        is_whole = (safe_fields, safe_body) == (note.header.tree, note.body) and "#" not in note.header.source
        self.shown = note if is_whole else build_note(note.path, safe_fields, safe_body)

    @property
    def unbounded_marks(self) -> list[str]:
        """The places of the marks that hide all above or below them, which may be more than was meant."""
        return [self._place(offset) for offset in self._passages.unbounded[:1]]

    @property
    def private_headings(self) -> set[str]:
        """As `letters_of` gives them, so that any spelling of a link's fragment matches."""
        headings = Outline(self._note.body).headings if self._private else []
        private = {letters_only(without_comments(each.text)) for each in headings if covers(self._private, each.start)}
        return private and private - {letters_only(each.text) for each in self.shown.outline.headings}

    @property
    def has_private_name(self) -> bool:
        """Whether the file is named after a private passage, as `remember` names one after its first words."""
        prefix = rf"(?:\d{{4}}-\d\d-\d\d.)?(?:{re.escape(self._note.field('type') or '')}[-_ ])?"
        name = re.sub(rf"(?i)^{prefix}|[-_ ]\d$", "", self._note.stem)
        letters = letters_only(name)
        return self.quotes_private(name) and (_is_long(letters) or self._whole_letters.startswith(letters))

    def quotes_private(self, text: str) -> bool:
        """Whether the note has these words, and not in its public part."""
        letters = letters_only(text) if self._private else ""
        return bool(letters) and letters in self._whole_letters and letters not in self._public_letters

    @cached_property
    def _whole_letters(self) -> str:
        return _searchable(without_comments(self._note.body))

    @cached_property
    def _public_letters(self) -> str:
        return _searchable(self._body)

    def _place(self, offset: int) -> str:
        return f"{self._note.path}:{line_at(self._note.text, self._note.header.body_start + offset)}"

    def _require_closed_comments(self) -> None:
        """Viewers hide all that follows an open one, and only its author knows where it should end."""
        outline = Outline(self._note.body)
        for found in _COMMENT_OPENING.finditer(outline.text):
            is_private_to_the_end = self._private and self._private[-1][0] <= found.start()
            is_private_to_the_end = is_private_to_the_end and self._private[-1][1] >= len(outline.text.rstrip())
            if not outline.is_code_or_comment(found.end() - 1) and not is_private_to_the_end:
                place = self._place(found.start())
                raise UnclearPrivacyError(f"{place} opens a comment that is never closed. Close it, or remove it.")

    def _fields(self, tree: dict[str, Any]) -> dict[str, Any]:
        pairs = ((key, self._value(item, key)) for key, item in tree.items() if key != "originSessionId")
        return {key: item for key, item in pairs if item is not None}

    def _value(self, tree: Any, key: str) -> Any:
        """None for a quotation of a private passage, or a reference to a tracker's comment, a snapshot or a session."""
        tree = restore_wikilink(tree)
        if isinstance(tree, list):
            kept = [item for each in tree if (item := self._value(each, key)) is not None]
            return kept if kept or not tree else None
        if isinstance(tree, dict):
            is_private = _PRIVATE_KINDS.search(str(tree.get("kind", ""))) and ("id" in tree or "url" in tree)
            return None if is_private else self._fields(tree)
        may_quote = key.lower() in _SUMMARY_KEYS or (key != "type" and _is_long(tree))
        return None if may_quote and self.quotes_private(tree) else without_comments(tree)


def build_note(path: str, fields: dict[str, Any], body: str) -> Note:
    """It has a header even with no fields, so that the body is never read as one."""
    return Note(path, ((render_header(fields) or "---\n---\n") + body).encode())


def restore_wikilink(value: Any) -> Any:
    """YAML reads an unquoted `[[Note]]` as a list in a list."""
    match value:
        case [[str(name)]] if not name.isdigit():
            return f"[[{name}]]"
    return value


def letters_only(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def without_comments(text: str) -> str:
    return remove_spans(text, spans) if (spans := list(_comments(text))) else text


def _searchable(body: str) -> str:
    """A summary may quote the text as it reads or as it is written."""
    return f"{letters_only(plain_text(body))} {letters_only(body)}"


def _is_long(text: str) -> bool:
    return len(text.encode()) >= _QUOTATION


def _comments(text: str) -> Iterator[Span]:
    outline = Outline(text)
    for start, end in outline.comments:
        yield start, end + (text[start - 1 : start] in ("", "\n") and text[end : end + 1] == "\n")
    yield from (
        found.span() for found in _DEFINITION_AS_COMMENT.finditer(text) if not outline.is_code_or_comment(found.start())
    )


def _asides_of_capsule(note: Note) -> Iterator[Span]:
    type = note.field("type")
    is_untyped_capsule = not type and (note.header.text("issue") or "OPENSYMPHONY MANAGED ISSUE CAPSULE" in note.text)
    if is_untyped_capsule or name_key(type or "") == "issue capsule":
        is_legacy = not note.header.text("opensymphony.source_hash")
        for section in (_CAPTURE_WARNINGS, _LEGACY_COMMENTS) if is_legacy else (_CAPTURE_WARNINGS,):
            yield from (found.span() for found in section.finditer(note.body))


def _without_marked_keys(note: Note) -> dict[str, Any]:
    """A mark takes the top-level key that it stands in. On a line of its own, it takes all later keys too."""
    source = note.header.source
    offsets = [mark.start for mark in marks_in(source) if source[mark.start - 1 : mark.start] != "`"]
    offsets += [found.start() for found in _YAML_MARK.finditer(source)]
    if not offsets:
        return note.header.tree
    lone = min((at for at in offsets if not source[line_start(source, at) : at].strip("# \t")), default=len(source))
    blocks = top_level_blocks(source)
    unmarked = {key: end <= lone and not any(start <= at < end for at in offsets) for key, start, end in blocks}
    return {key: item for key, item in note.header.tree.items() if unmarked.get(key)}


def _without_secrets(tree: Any, key: str, body: str) -> Any:
    """A value is read with its key, which may be all that shows it to be a secret, as in `password: …`."""
    if isinstance(tree, dict):
        return {name: _without_secrets(item, name, body) for name, item in tree.items()}
    if isinstance(tree, list):
        return [_without_secrets(item, key, body) for item in tree]
    text = redact_summary(f"{key}: {tree}", body if key.lower() in _SUMMARY_KEYS else "").removeprefix(f"{key}: ")
    return tree if text == tree else text  # an unquoted value stays one
