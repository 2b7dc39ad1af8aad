"""Find, create and link islands. An island is a flat folder with a map of contents (MOC)."""

from collections.abc import Sequence

from memfold.catalog.tables import NameKind
from memfold.errors import MemfoldError
from memfold.layout import naming
from memfold.layout.planner import Fields
from memfold.layouts.memorb import places, wording
from memfold.layouts.memorb.pages import add_to_journal, create_page, is_taken, localise, orbs_in, with_updated_date
from memfold.layouts.memorb.places import find_in_either_script
from memfold.layouts.memorb.wording import Phrase
from memfold.markdown import body_edit
from memfold.markdown.links import possible_targets
from memfold.markdown.names import folder_of, note_id, stem_of
from memfold.markdown.note import Note, editable_text
from memfold.notices import some_of
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView


def mocs(view: StoreView) -> dict[str, str]:
    """Return the path of each island's map, keyed by the island's name."""
    paths = (row.path for row in view.tables.named(places.MOC, [NameKind.STEM]))
    return {stem_of(folder_of(path)): path for path in paths if folder_of(folder_of(path)) == places.ISLANDS}


def find(view: StoreView, name: str) -> str | None:
    return find_in_either_script(note_id(name).removesuffix(f"/{places.MOC}").rpartition("Islands/")[2], mocs(view))


def find_one(view: StoreView, name: str) -> str:
    if moc := find(view, name):
        return moc
    known = some_of(list(mocs(view)), 20) or "none yet; create one with `memfold orb island NAME`"
    raise MemfoldError("unknown-island", f"there is no island `{name}`. The islands are: {known}.")


def add_link(tx: Transaction, page: str, target: str, label: str, heading: Phrase) -> None:
    """Add a link to `target` under a heading, unless the page already links to it."""
    note = tx.change.note(page)
    if not _links_to(note, target):
        text, line = editable_text(page, note.data), f"- {places.link(target, label)}"
        text = body_edit.append_under(text, line, heading.pattern, title=localise(tx, heading))
        tx.change.write(page, with_updated_date(tx, note, text))


def _links_to(page: Note, path: str) -> bool:
    stem = stem_of(path)
    spellings = {path, note_id(path), stem} - {places.MOC}
    # Parsing a long map is slow, so check cheaply first.
    may_link = any(stem in target for target in possible_targets(page.text))
    return may_link and any(link.target in spellings for link in page.links)


def create_or_extend(
    tx: Transaction,
    name: str,
    sections: Sequence[str],
    description: str | None,
    why: str | None,
    linked_from: Note | None,
) -> Outcome:
    """Create an island, or add the section notes that it lacks."""
    for each in (name, *sections):
        if "/" in naming.checked_id(each) or each == places.MOC:
            raise MemfoldError(
                "bad-name", f"`{each}` is not a valid name, since an island is a flat folder. Choose another."
            )
    existing, today = find(tx, name), tx.today.isoformat()
    moc = existing or f"{places.ISLANDS}/{name}/{places.MOC}.md"
    name = stem_of(folder_of(moc))
    if not existing:
        headings = (
            wording.SCOPE,
            wording.STATE,
            wording.NAMING,
            wording.PARTS,
            wording.PROJECTS,
            wording.NOTES,
            wording.UPKEEP,
        )
        body = "".join(f"\n## {localise(tx, heading)}\n" for heading in headings)
        create_page(tx, moc, {"title": name, "tags": ["island", "moc"], "created": today}, body)
    for heading, text in ((wording.SCOPE, description), (wording.NAMING, why)):
        if text:
            page = tx.change.text(moc) or ""
            tx.change.write(moc, body_edit.replace_under(page, text, heading.pattern, localise(tx, heading)))
    known = {stem_of(path): path for path in orbs_in(tx.tables, folder_of(moc))}
    for section in sections:
        path = f"{folder_of(moc)}/{section}.md"
        if not is_taken(tx, path) and not find_in_either_script(section, known):
            topic = "-".join(naming.slug_words(name))
            fields: Fields = {"title": section, "date": today, "tags": ["island", topic], "status": "active"}
            create_page(tx, path, fields, f"\n> 入口：{places.link(moc, name)}\n")
            add_link(tx, moc, path, section, wording.PARTS)
    if linked_from or (not existing and tx.change.exists(places.IDENTITY)):
        add_link(tx, linked_from.path if linked_from else places.IDENTITY, moc, name, wording.ISLANDS)
    if not tx.change.edits:
        return Outcome(moc, "found")
    remark = Phrase("更新島嶼", "extended the island") if existing else Phrase("建立島嶼", "made the island")
    add_to_journal(tx, "island", name, [moc, *(edit.path for edit in tx.change.edits)], localise(tx, remark))
    return Outcome(moc, "updated" if existing else "created")
