"""Triage OrbTrack: suggest where each waiting orb could go, and file it where the caller chooses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memfold.catalog.tables import Terms
from memfold.catalog.terms import analyse
from memfold.errors import MemfoldError
from memfold.layout.planner import Fields
from memfold.layouts.memorb import entities, glossary, islands, places, recall_counts, wording
from memfold.layouts.memorb.moves import archive, moves_for
from memfold.layouts.memorb.pages import add_to_journal, free_path, localise, orbs_in
from memfold.layouts.memorb.places import script_key
from memfold.layouts.memorb.wording import Phrase
from memfold.markdown.names import folder_of, name_key, note_id, stem_of
from memfold.markdown.note import Note
from memfold.notes import move
from memfold.notices import some_of, warn
from memfold.search.query import is_stop_word
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView

# Suggest an island that shares this many distinctive words with an orb.
_MIN_SHARED_WORDS = 2
_MAX_SUGGESTIONS = 5
_LATIN_WORD = re.compile(r"[a-z0-9]+")
_FOLDER_WORDS = set(analyse(" ".join([places.ORBTRACK, places.ISLANDS, places.MOC, *places.SHELVES.values()])).split())


class Suggestion(NamedTuple):
    orb: Note
    entities: list[str]
    islands: list[str]


def _distinctive(terms: str) -> set[str]:
    """Return the terms without stop words, numbers, joined word pairs, or the folder names found in every link."""
    words = {term for term in set(terms.split()) if len(term) > 1 and "_" not in term and not term.isdigit()}
    return {word for word in words if not is_stop_word(word)} - _FOLDER_WORDS


def _terms_of(view: StoreView, paths: Sequence[str]) -> dict[str, Terms]:
    """Return each note's terms from the catalog. Analysing every map again would be the slowest step."""
    keys = [row.key for row in map(view.tables.row_at, paths) if row]
    found = {row.path: terms for row, terms in view.tables.with_terms(keys)}
    return dict.fromkeys(paths, Terms("", "", "", "")) | found  # another process may just have moved one


def _content_words(moc: Note, terms: Terms) -> set[str]:
    """Return a map's terms without its header and headings, which are the same in every map."""
    lines = list(zip(moc.text.split("\n"), terms.body.split("\n"), strict=False))
    body = lines[moc.text.count("\n", 0, moc.header.body_start) :]
    return set(" ".join(analysed for line, analysed in body if not line.startswith("#")).split())


class _EntityNames:
    """All entities' names, indexed by their first Latin word, so that a text is searched only for likely ones."""

    def __init__(self, view: StoreView) -> None:
        self._by_word = defaultdict(list)
        for name, path in view.tables.names_in(places.LONG_TERM, undated=True):
            word = _LATIN_WORD.search(name)
            self._by_word[word[0] if word else ""].append((path, name))

    def named_in(self, text: str) -> list[str]:
        likely = (pair for word in {"", *_LATIN_WORD.findall(text)} for pair in self._by_word.get(word, ()))
        named = {path for path, name in likely if glossary.mentions(text, name) and places.kind_of(path)}
        return sorted(named)[:_MAX_SUGGESTIONS]


def _searchable_text(orb: Note) -> str:
    return script_key(f"{orb.field('title') or ''} {' '.join(orb.tags)} {orb.body[:20_000]}")


def suggest(view: StoreView, paths: Sequence[str]) -> Iterator[Suggestion]:
    """Yield, for each orb, the entities that it mentions and the islands whose name or words it shares."""
    known, mocs = _EntityNames(view), islands.mocs(view)
    terms = _terms_of(view, [*mocs.values(), *paths])
    island_words = {
        name: _content_words(view.files.note(moc), terms[moc]) | set(analyse(name).split())
        for name, moc in mocs.items()
    }
    for orb in map(view.files.note, paths):
        text, own = _searchable_text(orb), terms[orb.path]
        words = _distinctive(own.names + own.summary + own.body)
        scores = {
            name: len(words & island_words[name]) + _MIN_SHARED_WORDS * glossary.mentions(text, name_key(name))
            for name in mocs
        }
        likely = sorted((name for name in mocs if scores[name] >= _MIN_SHARED_WORDS), key=lambda name: -scores[name])
        yield Suggestion(orb, known.named_in(text), likely[:_MAX_SUGGESTIONS])


def _destination(view: StoreView, to: str) -> tuple[str, str | None]:
    """Return the folder that `to` means, and the page in it that should link to the orb, if there is one."""
    wanted = name_key(to.strip("/").removeprefix(f"{places.ROOT}/").removeprefix("Long-Term/"))
    for kind, shelf in {**places.SHELVES, "dump": places.DUMP}.items():
        if wanted in (kind, name_key(stem_of(shelf))):
            return shelf, None
    moc = islands.find(view, to.strip("/"))
    pages = entities.find(view, to) or entities.find(view, f"{places.LONG_TERM}/{to}")
    pages = [moc, *pages] if moc else pages
    if len(pages) == 1:
        [page] = pages
        return folder_of(page) if page == moc else places.home_of(page), page
    if pages:
        ids = some_of([note_id(page) for page in pages])
        raise MemfoldError("ambiguous", f"`{to}` matches several places: {ids}. Give one of those ids.")
    known = some_of(list(islands.mocs(view)), 20) or "none yet"
    message = f"there is no destination `{to}`. Choose Projects, Dump, an entity, or an island ({known})."
    raise MemfoldError("unknown-destination", message)


def _subject_of(view: StoreView, orb: Note, pages: Sequence[str]) -> str:
    """Return the project's page or the island's map under which to file an event about people or organisations."""
    [suggested], mocs = suggest(view, [orb.path]), islands.mocs(view)
    found = [page for page in pages if places.kind_of(page) == "project"] or [
        *(page for page in suggested.entities if places.kind_of(page) == "project"),
        *(mocs[name] for name in suggested.islands),
    ]
    if len(found) == 1:
        return found[0]
    projects = [path for path in orbs_in(view.tables, places.SHELVES["project"]) if places.kind_of(path)]
    names = [
        stem_of(folder_of(path) if path in mocs.values() else path) for path in found or [*mocs.values(), *projects]
    ]
    problem = "an event is filed on an island or with a project, and a person or an organisation only links to it"
    choice = (
        f"Give --to one of {some_of(names, 20)}" if names else "Create one with `memfold orb island`, give it as --to"
    )
    entity = stem_of(pages[0]) if pages else "NAME"
    raise MemfoldError("unclear-destination", f"{problem}. {choice}, and add --entity {entity}.")


def file_orb(tx: Transaction, orb: Note, to: str, entity_names: Sequence[str], emotions: Sequence[str]) -> Outcome:
    """Move an orb out of OrbTrack, and link to it from its destination and the named entities."""
    if places.home_of(orb.path) != places.ORBTRACK:
        raise MemfoldError(
            "not-waiting",
            f"`{orb.id}` is not in OrbTrack. Use `memfold move`, or list the waiting orbs with `memfold orb triage`.",
        )
    folder, page = _destination(tx, to)
    emotions, title = places.checked_emotions(emotions), tx.title_of(orb)
    pages = [*([page] if page else []), *(entities.find_one(tx, name) for name in entity_names)]
    if not pages and folder != places.DUMP:
        named = _EntityNames(tx).named_in(_searchable_text(orb))
        on_shelf = [path for path in named if places.home_of(path) == folder]
        pages = on_shelf if len(on_shelf) == 1 else []
    if folder in places.ENTITY_SHELVES:
        pages = list(dict.fromkeys([subject := _subject_of(tx, orb, pages), *pages]))
        folder = places.home_of(subject)
    if not pages and folder != places.DUMP:
        warn("unlinked", "no page links to this orb yet. Next time, give an entity as --to, or add --entity.")
    if folder == places.DUMP:
        path = archive(tx, orb)
    else:
        moves = moves_for(tx, orb.path, free_path(tx, folder, orb.stem))
        move.relocate(tx, moves)
        path = moves[orb.path]
        fields: Fields = {
            "status": "processed",
            **(recall_counts.missing_fields(orb) if recall_counts.is_counted(path) else {}),
        }
        if "orbtrack" in (tags := orb.header.texts("tags")):
            fields["tags"] = [tag for tag in tags if tag != "orbtrack"]
        tx.set_fields(path, fields)
    for each in dict.fromkeys(pages):
        kind = places.kind_of(each)
        islands.add_link(tx, each, path, title, wording.HISTORY[kind] if kind else wording.NOTES)
    for each in [path, *filter(places.kind_of, pages)] if emotions else ():
        existing = tx.change.note(each).header.texts("orb_emotions")
        tx.set_fields(each, {"orb_emotions": list(dict.fromkeys([*existing, *emotions]))})
    where = folder.removeprefix(f"{places.ROOT}/")
    add_to_journal(tx, "triage", title, [path, *pages], localise(tx, Phrase(f"歸入 {where}", f"filed in {where}")))
    return Outcome(path, "filed")
