"""A note: its bytes and a parsed view of them."""

import re
from functools import cached_property

from memfold.errors import MemfoldError
from memfold.markdown.header import Header, OverLimitError
from memfold.markdown.links import Link, find_links
from memfold.markdown.names import fold_case, note_id, stem_of
from memfold.markdown.outline import Heading, Outline
from memfold.markdown.text import as_utf8, encoding_of, first_sentence, flaw_in, readable_text, shorten

DESCRIPTION_LENGTH = 150

_INLINE_TAG = re.compile(r"#(?<!\S#)(?![\d/]+\b|[\da-fA-F]{6}\b)(\w[\w/-]*)")


class Note:
    """`path` is relative to the store. `data` is in UTF-8, whichever Unicode encoding the file has."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, as_utf8(data)
        self.id = note_id(path)
        self.stem = stem_of(path)
        self.text = readable_text(data)
        try:
            self.header = Header(self.text)
        except OverLimitError as error:
            raise MemfoldError("over-limit", f"{path}: its header {error}. Shorten it.") from None

    @property
    def body(self) -> str:
        return self.text[self.header.body_start :]

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.text, self.header.body_start)

    @cached_property
    def links(self) -> list[Link]:
        may_link = "[" in self.text or "<" in self.text or ".m" in self.header.source
        return find_links(self.header, self.outline) if may_link else []

    def field(self, key: str) -> str | None:
        """A field as text. Claude Code nests its fields under `metadata`, and that place wins."""
        return self.header.text(f"metadata.{key}", key)

    @property
    def tags(self) -> list[str]:
        """Header tags, as a list or one string, and Obsidian's inline `#tags`."""
        written = self.header.texts("metadata.tags", "tags", "tag")
        tags = [tag.strip("# ") for item in written for tag in re.split(r",|\s+#", item)]
        if len(written) == len(tags) == 1 and not isinstance(self.header.fields.get("tags"), list):
            tags = tags[0].split()
        inline = _INLINE_TAG.finditer(self.text, self.header.body_start)
        tags += [found[1] for found in inline if not self.outline.hides(found.start())]
        return list(dict.fromkeys(fold_case(tag) for tag in tags if tag))

    @property
    def aliases(self) -> list[str]:
        written = self.header.texts("metadata.aliases", "aliases", "alias")
        if len(written) == 1 and not isinstance(self.header.fields.get("aliases"), list):
            return [alias.strip() for alias in written[0].split(",") if alias.strip()]
        return written

    @property
    def opening_heading(self) -> Heading | None:
        """A top-level heading that nothing visible precedes."""
        # Looking for the first heading of a note that has none would parse all of it.
        may_open = re.match(r"\s*(?:#|<!--|%%|.*\n=)", self.text[self.outline.start : self.outline.start + 2000])
        heading = self.outline.first_heading if may_open else None
        if heading and heading.level == 1 and not self.outline.visible(self.outline.start, heading.start).strip():
            return heading
        return None

    @property
    def has_prose(self) -> bool:
        """Whether the body is more than headings and embeds."""
        return bool(re.search(r"^(?!#|!\[)[^\w\n]*\w", self.body, re.MULTILINE))

    @property
    def description(self) -> str:
        """The header's, else the first sentence that a reader sees."""
        if stated := self.field("description"):
            return stated
        for start, end in self.outline.paragraphs():
            if words := self.outline.words(start, end):
                return shorten(first_sentence(words), DESCRIPTION_LENGTH)
        return ""


def inline_tags(text: str) -> list[str]:
    return list(dict.fromkeys(map(fold_case, _INLINE_TAG.findall(text))))


def editable_text(path: str, data: bytes) -> str:
    """Decode a file that is about to be rewritten."""
    if flaw := flaw_in(data):
        line, cause = flaw
        message = f"{path} {cause} (line {line}), so rewriting it would damage it."
        raise MemfoldError("not-utf8", f"{message} Save it as UTF-8 with LF or CRLF line ends first.")
    return data.decode(encoding_of(data))
