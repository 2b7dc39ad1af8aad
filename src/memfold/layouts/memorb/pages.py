"""Create pages and journal entries, using the vault's language and templates."""

import re
from collections.abc import Mapping, Sequence

from memfold.catalog.tables import Tables
from memfold.layout import naming
from memfold.layouts.memorb import journal, places, wording
from memfold.layouts.memorb.wording import Phrase
from memfold.markdown.header import Value, render_header
from memfold.markdown.header_edit import set_field
from memfold.markdown.names import note_id
from memfold.markdown.note import Note
from memfold.markdown.text import readable_text
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView


def language_of(view: StoreView) -> str:
    """Return the language that the persona or the identity is written in."""
    pages = [view.files.read(path) or b"" for path in (places.PERSONA, places.IDENTITY)]
    headings = re.findall(r"^#.*", "\n".join(map(readable_text, pages)), re.MULTILINE)
    has_chinese = any("\u4e00" <= letter <= "\u9fff" for letter in "".join(headings))
    return "en" if headings and not has_chinese else "zh"


def localise(view: StoreView, phrase: Phrase, language: str | None = None) -> str:
    """Return a phrase in `language` or, by default, in the vault's language."""
    return phrase.zh if (language or language_of(view)) == "zh" else phrase.en


def render_sections(view: StoreView, kind: str, texts: Sequence[str | None] = (), language: str | None = None) -> str:
    """Return a new page's headings, with `texts` under the first few. The vault's own template takes priority."""
    name = next(name for name, (each, _) in wording.TEMPLATE_FIELDS.items() if each == kind)
    template = readable_text(view.files.read(f"{places.TEMPLATES}/{name} Template.md") or b"")
    from_template = re.findall(r"^## +([^{}\r\n]+?)\s*$", template, re.MULTILINE)
    headings = (
        from_template
        if len(from_template) >= max(len(texts), 1)
        else [localise(view, phrase, language) for phrase in wording.SECTIONS[kind]]
    )
    filled = zip(headings, [*texts, *[None] * len(headings)], strict=False)
    return "".join(f"\n## {heading}\n" + (f"\n{text.strip()}\n" if text else "") for heading, text in filled)


def create_page(tx: Transaction, path: str, fields: Mapping[str, Value], body: str) -> str:
    tx.change.write(path, f"{render_header(fields)}\n# {fields['title']}\n{body}")
    return path


def free_path(view: StoreView, folder: str, stem: str) -> str:
    """Return a path in `folder` whose name no orb or bundle has."""
    paths = (f"{folder}/{each}.md" for each in naming.Pattern().numbered(stem))
    return next(path for path in paths if not is_taken(view, path))


def is_taken(view: StoreView, path: str) -> bool:
    return bool(view.files.exists(path) or view.files.exists(note_id(path)) or view.namesakes(path))


def add_to_journal(
    tx: Transaction, kind: journal.Kind, title: str, pages: Sequence[str], remark: str, cue: str | None = None
) -> None:
    text = tx.change.text(journal.PATH) or journal.blank(tx.today)
    event = journal.render(tx.now.astimezone(), kind, title, pages, remark, cue)
    tx.change.write(journal.PATH, journal.prepend_events(text, event), shared=True)


def with_updated_date(view: StoreView, note: Note, text: str) -> str:
    """Return `text` with `updated` set to today, if the page has that field."""
    return set_field(text, "updated", view.today.isoformat()) if note.field("updated") else text


def orbs_in(tables: Tables, folder: str) -> list[str]:
    """List a folder's orbs, oldest first. A bundle counts as one, without its attachments."""
    return [path for path in tables.paths_in(folder) if places.home_of(path) == folder]
