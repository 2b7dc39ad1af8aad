"""Build the version of a public note that may be published: without private passages, comments and secrets."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from memfold.disclosure import redact_summary
from memfold.disclosure.marks import Mark, marks_in, yaml_marks_in
from memfold.disclosure.passages import PrivatePassages, merge_spans, remove_spans
from memfold.errors import MemfoldError
from memfold.markdown.conflicts import conflict_blocks
from memfold.markdown.header import render_header, top_level_blocks
from memfold.markdown.names import name_key
from memfold.markdown.note import Note
from memfold.markdown.outline import Outline, Span, plain_text
from memfold.markdown.syntax import MARKDOWN
from memfold.markdown.text import BOM, line_at, line_start
from memfold.secrets import redacted

_SECTION = r"^## (?:{})\b.*\n(?:(?!##? |<!-- END).*\n?)*"
# A legacy capsule quotes the tracker's comments under these headings, without marking them private.
_LEGACY_COMMENTS = re.compile(
    _SECTION.format("Decisions and actions|Follow-ups and risks"), re.MULTILINE | re.IGNORECASE
)
# These warnings describe the machine that ran the capture.
_CAPTURE_WARNINGS = re.compile(_SECTION.format("Capture warnings"), re.MULTILINE | re.IGNORECASE)
_COMMENT_OPENING = re.compile(r"^(?:[ \t>*+-]|\d+[.)])*+<!--|%%", re.MULTILINE)
# `[//]: # (…)` is a link definition that nothing uses, which people write as a comment.
_DEFINITION_AS_COMMENT = re.compile(r"""^ {0,3}\[[^\]\n]+\]:[ \t]*(?:#|<>)[ \t]+["'(].*\n?""", re.MULTILINE)
_PRIVATE_KINDS = re.compile("comment|snapshot|workpad|session", re.IGNORECASE)
# These fields are often derived from the body. Any other value counts as a quotation of it only if it is long enough.
_SUMMARY_KEYS = ("title", "description", "name", "summary")
_MIN_QUOTATION_BYTES = 12


class UnclearPrivacyError(MemfoldError):
    """memfold cannot tell which parts of a note are private, so none of it may be published."""

    def __init__(self, cause: str) -> None:
        super().__init__("private-leak", f"nothing was exported: {cause}")
        self.cause = cause


class PublicView:
    """The publishable version of a note, in `shown`. This does not check `visibility.is_public`."""

    def __init__(self, note: Note) -> None:
        if "\0" in note.text:
            raise UnclearPrivacyError(
                f"{note.path} is not UTF-8 text, so its private marks cannot be read. Save it as UTF-8."
            )
        data = re.sub(r"\r\n?", "\n", note.text.removeprefix(BOM)).encode()
        is_normalised = (data, MARKDOWN) == (note.data, note.syntax)
        self._note = note = note if is_normalised else Note(note.path, data)
        if blocks := conflict_blocks(note.text):  # one side may have removed the text or made it private
            place = f"{note.path}:{line_at(note.text, blocks[0][0])}"
            raise UnclearPrivacyError(f"{place} has an unfinished git merge. Resolve the conflict.")
        self._passages = PrivatePassages(note.body)
        self._private = merge_spans([*self._passages.spans, *_private_capsule_sections(note)])
        self._require_closed_comments()
        self._body = remove_spans(note.body, [*self._private, *_comments(note.body)])
        fields = self._public_fields(_without_marked_keys(note))
        if isinstance(own := fields.get("opensymphony"), dict):
            own.pop("warnings", None)
        safe_fields, safe_body = _without_secrets(fields, "", self._body), redacted(self._body)
        self.had_secret = (safe_fields, safe_body) != (fields, self._body)
        # The source can hold comments that the parsed fields do not show. Rendering the fields again drops them.
        may_have_comments = re.search("#|<|%%", note.header.source)
        is_unchanged = (safe_fields, safe_body) == (note.header.tree, note.body) and not may_have_comments
        self.shown = note if is_unchanged else build_note(note.path, safe_fields, safe_body)
        self.has_nothing_to_hide = is_normalised and is_unchanged

    @property
    def unbounded_marks(self) -> list[str]:
        """The `path:line` of the first mark that hides everything above or below it, perhaps by mistake."""
        return [self._place(offset) for offset in self._passages.unbounded[:1]]

    @property
    def private_headings(self) -> set[str]:
        """The headings that are wholly or partly private, as `letters_only`, for matching link fragments."""
        if not self._private:
            return set()
        every, public = (
            {letters for heading in note.outline.headings for letters in _heading_letters(heading.text)}
            for note in (self._note, self.shown)
        )
        return every - public - {""}

    @property
    def has_private_name(self) -> bool:
        """Whether the file name quotes a private passage. `remember` names a file after the note's first words."""
        prefix = rf"(?:\d{{4}}-\d\d-\d\d.)?(?:{re.escape(self._note.field('type') or '')}[-_ ])?"
        name = re.sub(rf"(?i)^{prefix}|[-_ ]\d$", "", self._note.stem)
        letters = letters_only(name)
        return self.quotes_private(name) and (_is_long(letters) or self._whole_letters.startswith(letters))

    def quotes_private(self, text: str) -> bool:
        """Whether this text is in the note, but not in its public part."""
        letters = letters_only(text) if self._private else ""
        return bool(letters) and letters in self._whole_letters and letters not in self._public_letters

    @cached_property
    def _whole_letters(self) -> str:
        body = _without_comments(self._note.body)
        return f"{_searchable(body)} {_searchable(_without_marks(body))}"

    @cached_property
    def _public_letters(self) -> str:
        return _searchable(self._body)

    def _place(self, offset: int) -> str:
        return f"{self._note.path}:{line_at(self._note.text, self._note.header.body_start + offset)}"

    def _require_closed_comments(self) -> None:
        """Refuse an unclosed comment: viewers hide the rest of the note, and its intended end is unknown."""
        if "<!--" not in self._note.body and "%%" not in self._note.body:
            return
        outline = Outline(self._note.body, greedy_comments=True)
        for found in _COMMENT_OPENING.finditer(outline.text):
            is_private_to_the_end = self._private and self._private[-1][0] <= found.start()
            is_private_to_the_end = is_private_to_the_end and self._private[-1][1] >= len(outline.text.rstrip())
            if not outline.is_code_or_comment(found.end() - 1) and not is_private_to_the_end:
                place = self._place(found.start())
                raise UnclearPrivacyError(f"{place} opens a comment that is never closed. Close it, or remove it.")

    def _public_fields(self, tree: dict[str, Any]) -> dict[str, Any]:
        pairs = ((key, self._public_value(item, key)) for key, item in tree.items() if key != "originSessionId")
        return {key: item for key, item in pairs if item is not None}

    def _public_value(self, tree: Any, key: str) -> Any:
        """Return None for a value that quotes private text, or refers to a tracker comment, snapshot or session."""
        tree = restore_wikilink(tree)
        if isinstance(tree, list):
            kept = [item for each in tree if (item := self._public_value(each, key)) is not None]
            return kept if kept or not tree else None
        if isinstance(tree, dict):
            is_private = _PRIVATE_KINDS.search(str(tree.get("kind", ""))) and ("id" in tree or "url" in tree)
            return None if is_private else self._public_fields(tree)
        may_quote = key.lower() in _SUMMARY_KEYS or (key != "type" and _is_long(tree))
        return None if may_quote and self.quotes_private(tree) else _without_comments(tree)


def build_note(path: str, fields: dict[str, Any], body: str) -> Note:
    """Build a note from fields and a body. It always gets a header, so that the body is never read as one."""
    return Note(path, ((render_header(fields) or "---\n---\n") + body).encode())


def restore_wikilink(value: Any) -> Any:
    """Turn an unquoted `[[Note]]`, which YAML reads as a list in a list, back into text."""
    match value:
        case [[str(name)]] if not name.isdigit():
            return f"[[{name}]]"
    return value


def letters_only(text: str) -> str:
    """Return just the letters and digits, in lower case."""
    return re.sub(r"[\W_]+", "", text.casefold())


def _without_comments(text: str) -> str:
    return remove_spans(text, spans) if (spans := list(_comments(text))) else text


def _without_marks(text: str) -> str:
    return remove_spans(text, ((mark.start, mark.end) for mark in marks_in(text)))


def _heading_letters(heading: str) -> set[str]:
    """Return the forms in which a link may spell a heading: with its markup and marks, or without."""
    text = _without_comments(heading)
    return {letters_only(text), letters_only(plain_text(_without_marks(text)))}


def _searchable(body: str) -> str:
    """Return the letters of a body both as rendered and as written, since a summary may quote either."""
    return f"{letters_only(plain_text(body))} {letters_only(body)}"


def _is_long(text: str) -> bool:
    return len(text.encode()) >= _MIN_QUOTATION_BYTES


def _comments(text: str) -> Iterator[Span]:
    outline = Outline(text, greedy_comments=True)
    for start, end in outline.comments:
        yield start, end + (text[start - 1 : start] in ("", "\n") and text[end : end + 1] == "\n")
    definitions = _DEFINITION_AS_COMMENT.finditer(text) if "]:" in text else ()
    yield from (found.span() for found in definitions if not outline.is_code_or_comment(found.start()))


def _private_capsule_sections(note: Note) -> Iterator[Span]:
    type = note.field("type")
    is_untyped_capsule = not type and (note.header.text("issue") or "OPENSYMPHONY MANAGED ISSUE CAPSULE" in note.text)
    if is_untyped_capsule or name_key(type or "") == "issue capsule":
        is_legacy = not note.header.text("opensymphony.source_hash")
        for section in (_CAPTURE_WARNINGS, _LEGACY_COMMENTS) if is_legacy else (_CAPTURE_WARNINGS,):
            yield from (found.span() for found in section.finditer(note.body))


def _without_marked_keys(note: Note) -> dict[str, Any]:
    """Return the header's fields without each top-level key that has private text in its lines."""
    source = note.header.source
    if not (spans := merge_spans(_private_header_spans(source))):
        return note.header.tree
    is_public = dict[str, bool]()
    for key, start, end in top_level_blocks(source):
        index = bisect_right(spans, start, key=lambda span: span[1])
        is_public[key] = is_public.get(key, True) and (index == len(spans) or spans[index][0] >= end)
    return {key: item for key, item in note.header.tree.items() if is_public.get(key)}


def _private_header_spans(source: str) -> Iterator[Span]:
    """Yield each mark, the text between each pair of marks, and everything after a mark on its own line."""
    marks = [mark for mark in marks_in(source) if source[mark.start - 1 : mark.start] != "`"]
    opened: list[Mark] = []
    for mark in sorted([*marks, *yaml_marks_in(source)]):
        is_alone = not source[line_start(source, mark.start) : mark.start].strip("# \t")
        start = opened.pop().start if mark.role == "end" and opened else mark.start
        yield start, len(source) if is_alone else mark.end
        if mark.role in ("start", "unclear"):
            opened.append(mark)
    # An unpaired start within a value may be from a description that was cut short. In a comment, it was meant.
    for mark in opened:
        if source[max(mark.start - 8, 0) : mark.start + 1].rstrip("< ").endswith("#"):
            yield mark.start, len(source)
            return


def _without_secrets(tree: Any, key: str, body: str) -> Any:
    """Redact header values. Each is checked with its key, which may be the only clue, as in `password: …`."""
    if isinstance(tree, dict):
        return {name: _without_secrets(item, name, body) for name, item in tree.items()}
    if isinstance(tree, list):
        return [_without_secrets(item, key, body) for item in tree]
    text = redact_summary(f"{key}: {tree}", body if key.lower() in _SUMMARY_KEYS else "").removeprefix(f"{key}: ")
    return tree if text == tree else text  # the original keeps its type, which says whether it was quoted
