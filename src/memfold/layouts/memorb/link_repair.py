"""Find the page that a broken link meant after a move by hand, and point the link at it."""

import re
from collections import defaultdict

from memfold.errors import MemfoldError
from memfold.layouts.memorb import places
from memfold.markdown.links import Link, retarget
from memfold.markdown.names import folder_of, note_id, stem_of
from memfold.markdown.note import Note, editable_text
from memfold.notices import some_of, warn
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView


def _letters_of(name: str) -> str:
    """Return a key under which a title equals the file name that was made from it."""
    return re.sub(r"[\W_]+", "", places.script_key(name))


def _pages_by_name(view: StoreView) -> dict[str, set[str]]:
    """Index the pages by each of their names. A namesake's page, `Ada-Acme`, is also listed under `Ada`."""
    pages = defaultdict(set)
    for name, path in view.tables.names_in(places.ROOT, undated=False):
        pages[_letters_of(name)].add(path)
        if places.kind_of(path):
            pages[_letters_of(stem_of(path).partition("-")[0])].add(path)
    return pages


def label_of(note: Note, link: Link) -> str:
    """Return the text that a wikilink shows instead of its target, or an empty string."""
    found = re.match(r"[^|\]\n]*\|([^\]\n]+)\]\]", note.text[link.end : link.end + 300])
    return found[1].strip() if found else ""


def likely_pages(view: StoreView, target: str, label: str) -> list[str]:
    """Return the pages that have a broken link's file name, the title in that name, or else its label."""
    stem = stem_of(target.removesuffix(f"/{places.MOC}"))
    title = re.sub(r"^\d{4}-\d\d-\d\d(?:-\d{4})?-", "", stem)
    pages = view.cached(_pages_by_name)
    for name in filter(None, map(_letters_of, (stem, title, label))):
        found = sorted(pages.get(name, ()))
        if places.is_event(stem):  # an event with the same title may be another occasion
            found = [path for path in found if stem_of(path)[:10] == stem[:10] or not places.is_event(path)]
        if found:
            return [path for path in found if places.home_of(path) == folder_of(target)] or found
    return []


def relink(tx: Transaction, old: str, new: str) -> Outcome:
    """Point every broken wikilink whose target is `old` at the file `new`."""
    resolver, outside = tx.resolver(), []
    if resolver.resolve("", Link(old, "wiki", 0, 0)).state != "missing":
        raise MemfoldError("exists", f"`{old}` exists, so the links to it are not broken. Use `memfold move`.")
    linking = [row.path for row in tx.tables.linking_to(stem_of(old))]
    for note in map(tx.change.note, dict.fromkeys([*linking, *tx.tables.reserved_paths()])):
        links = (link for link in note.links if link.style == "wiki" and note_id(link.target) == note_id(old))
        targets = [(link, note_id(new)) for link in links if resolver.resolve(note.path, link).state == "missing"]
        if targets and tx.planner.may_relink(note.path):
            text = retarget(editable_text(note.path, note.data), targets)
            tx.change.write(note.path, text, shared=tx.reading.is_log(note.path))
        elif targets:
            outside.append(note.path)
    if outside:
        warn("links-remain", f"only {places.ROOT}/ is written, so correct the links in {some_of(outside)} by hand.")
    return Outcome(new, "relinked" if tx.change.edits else "unchanged")
