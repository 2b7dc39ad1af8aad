"""What `remember` was given, and what is derived when it was not."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from memfold.markdown.header import Value
from memfold.markdown.note import DESCRIPTION_LENGTH, Note, plain_text
from memfold.markdown.text import first_sentence, one_line, shorten
from memfold.secrets import redacted

_TITLE_LENGTH = 60
_WHY, _HOW = "**Why:**", "**How to apply:**"


class Fact(NamedTuple):
    """None means that the caller did not say."""

    text: str
    title: str | None = None
    description: str | None = None
    type: str | None = None
    tags: list[str] | None = None
    name: str | None = None
    source: str | None = None
    visibility: str | None = None
    expires: str | None = None
    why: str | None = None
    how: str | None = None
    # Where it goes, in a layout that routes.
    scope: str | None = None
    section: str | None = None
    # The other keys of a header that came with the text.
    extra: Mapping[str, Value] = {}

    def has_derived_description(self) -> bool:
        return self.description == self._replace(description=None).completed().description

    def completed(self) -> "Fact":
        """With a title and a description, taken from the text where none was given."""
        # So far down, no rule can read as a header. A secret that was let in reaches no name, index or log.
        note = Note("", b"\n" * 10 + redacted(self.text).encode())
        visible = note.outline.visible(0, len(note.text))[:4000]
        gist = note.description or first_sentence(plain_text(visible.strip().partition("\n")[0]))
        gist = gist or first_sentence(plain_text(visible)) or "Untitled"
        heading = note.opening_heading
        title = (heading and note.outline.plain_text(heading.start, heading.end)) or gist.rstrip(".。") or gist
        return self._replace(
            title=self.title or shorten(title, _TITLE_LENGTH),
            description=self.description or shorten(gist, DESCRIPTION_LENGTH),
        )

    def body(self, earlier: str = "") -> str:
        """The text with its Why and How lines. Those of an `earlier` body stay unless new ones are given."""
        text = self.text.replace("\r\n", "\n").strip("\n").rstrip()
        lines = []
        for label, given in ((_WHY, self.why), (_HOW, self.how)):
            if given:
                lines.append(f"{label} {given.strip()}")
            elif not _labelled(label, text) and (kept := _labelled(label, earlier.replace("\r\n", "\n"))):
                lines.append(kept)
        return "\n\n".join([text, *lines]) + "\n"


def _labelled(label: str, body: str) -> str | None:
    """From a label to the next label or heading. The colon may stand inside the bold or after it."""
    passage = rf"^\*\*{label.strip('*:')}(?::\*\*|\*\*:).*(?:\n(?!\*\*(?:why|how to apply)\b|#+ ).*)*"
    found = re.search(passage, body, re.MULTILINE | re.IGNORECASE)
    return found[0].rstrip() if found else None


def gives_why(body: str) -> bool:
    return bool(re.search(r"\*\*why(?::\*\*|\*\*:)", body, re.IGNORECASE))


def only_quotes_its_text(note: Note) -> bool:
    """Whether the description was derived from the text, and so must follow it."""
    stated, derived = note.field("description") or "", Fact(note.body).completed().description
    return derived in (stated, plain_text(stated))


def description_after(note: Note, body: str) -> str:
    """What follows a description that quotes the text. One that kept the text's markup keeps the new text's."""
    derived, stated = str(Fact(body).completed().description), note.field("description") or ""
    if stated == Fact(note.body).completed().description:
        return derived
    if plain_text(stated) == derived:
        return stated
    openings = (first_sentence(one_line(passage)) for passage in redacted(body).split("\n\n"))
    return next((opening for opening in openings if plain_text(opening) == derived), derived)


def listed_under(note: Note, key: str) -> list[str]:
    """As `Note.field`, item by item."""
    return note.header.texts(f"metadata.{key}", key)


def header_tags(note: Note) -> list[str]:
    """As the header spells them, if it lists them."""
    is_listed = isinstance(flat_header(note).get("tags"), list)
    return listed_under(note, "tags") if is_listed else note.tags


def flat_header(note: Note) -> dict[str, Any]:
    """With the fields under `metadata` among the others."""
    nested = note.header.tree.get("metadata")
    return note.header.tree | (nested if isinstance(nested, dict) else {})
