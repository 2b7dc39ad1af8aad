"""Emptying OrbTrack: what waits and where it might go, and filing it where the caller says."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memfold.catalog.rows import Terms
from memfold.catalog.terms import analyse
from memfold.errors import MemfoldError
from memfold.layout.planner import Fields
from memfold.layouts.memorb import entities, glossary, islands, places, reading_counts, wording
from memfold.layouts.memorb.planner import MemorbPlanner
from memfold.layouts.memorb.scripts import script_key
from memfold.layouts.memorb.wording import Words
from memfold.markdown.names import folder_of, name_key, note_id, stem_of
from memfold.markdown.note import Note
from memfold.notes import move
from memfold.notices import some_of, warn
from memfold.search.query import is_filler
from memfold.store.transaction import Outcome

# An island that shares this many telling words with an orb is worth suggesting.
_SHARED_WORDS = 2
_MOST_SUGGESTIONS = 5
_LATIN_WORD = re.compile(r"[a-z0-9]+")
_FOLDER_WORDS = set(analyse(" ".join([places.ORBTRACK, places.ISLANDS, places.MOC, *places.SHELVES.values()])).split())


class Suggestion(NamedTuple):
    orb: Note
    entities: list[str]
    islands: list[str]


def _telling(terms: str) -> set[str]:
    """Without numbers, pairs of glued words, and the folders that every link spells."""
    words = {term for term in set(terms.split()) if len(term) > 1 and "_" not in term and not term.isdigit()}
    return {word for word in words if not is_filler(word)} - _FOLDER_WORDS


def _terms_of(planner: MemorbPlanner, paths: Sequence[str]) -> dict[str, Terms]:
    """As the catalog has them, since analysing every map again would cost more than all the rest."""
    keys = [row.key for row in map(planner.tables.at, paths) if row]
    found = {row.path: terms for row, terms in planner.tables.with_terms(keys)}
    return dict.fromkeys(paths, Terms("", "", "", "")) | found  # another process may just have moved one


def _own_words(moc: Note, terms: Terms) -> set[str]:
    """Without the header and the headings, which every map has."""
    lines = list(zip(moc.text.split("\n"), terms.body.split("\n"), strict=False))
    body = lines[moc.text.count("\n", 0, moc.header.body_start) :]
    return set(" ".join(analysed for line, analysed in body if not line.startswith("#")).split())


class _Entities:
    """Every name of every entity, by its first Latin word, so that a text is searched only for the likely ones."""

    def __init__(self, planner: MemorbPlanner) -> None:
        self._by_word = defaultdict(list)
        for name, path in planner.tables.names_in(places.LONG_TERM, undated=True):
            word = _LATIN_WORD.search(name)
            self._by_word[word[0] if word else ""].append((path, name))

    def named_in(self, text: str) -> list[str]:
        likely = (pair for word in {"", *_LATIN_WORD.findall(text)} for pair in self._by_word.get(word, ()))
        named = {path for path, name in likely if glossary.mentions(text, name) and places.kind_of(path)}
        return sorted(named)[:_MOST_SUGGESTIONS]


def _words_of(orb: Note) -> str:
    return script_key(f"{orb.field('title') or ''} {' '.join(orb.tags)} {orb.body[:20_000]}")


def suggest(planner: MemorbPlanner, paths: Sequence[str]) -> Iterator[Suggestion]:
    """The entities that each orb names or links, and the islands whose name or words it shares."""
    known, mocs = _Entities(planner), islands.mocs(planner)
    terms = _terms_of(planner, [*mocs.values(), *paths])
    about = {
        name: _own_words(planner.change.note(moc), terms[moc]) | set(analyse(name).split())
        for name, moc in mocs.items()
    }
    for orb in map(planner.change.note, paths):
        text, own = _words_of(orb), terms[orb.path]
        words = _telling(own.names + own.about + own.body)
        fit = {
            name: len(words & about[name]) + _SHARED_WORDS * glossary.mentions(text, name_key(name)) for name in mocs
        }
        likely = sorted((name for name in mocs if fit[name] >= _SHARED_WORDS), key=lambda name: -fit[name])
        yield Suggestion(orb, known.named_in(text), likely[:_MOST_SUGGESTIONS])


def _destination(planner: MemorbPlanner, to: str) -> tuple[str, str | None]:
    """The folder, and the page there that should link to the orb."""
    wanted = name_key(to.strip("/").removeprefix(f"{places.ROOT}/").removeprefix("Long-Term/"))
    for kind, shelf in {**places.SHELVES, "dump": places.DUMP}.items():
        if wanted in (kind, name_key(stem_of(shelf))):
            return shelf, None
    moc = islands.find(planner, to.strip("/"))
    pages = entities.find(planner, to) or entities.find(planner, f"{places.LONG_TERM}/{to}")
    pages = [moc, *pages] if moc else pages
    if len(pages) == 1:
        [page] = pages
        return folder_of(page) if page == moc else places.home_of(page), page
    if pages:
        ids = some_of([note_id(page) for page in pages])
        raise MemfoldError("ambiguous", f"`{to}` names several places: {ids}. Give one of those ids.")
    known = some_of(list(islands.mocs(planner)), 20) or "none yet"
    message = f"there is no destination `{to}`. Choose Projects, People, Orgs, Dump, an entity, or an island ({known})."
    raise MemfoldError("unknown-destination", message)


def file_orb(planner: MemorbPlanner, orb: Note, to: str, concerns: Sequence[str], emotions: Sequence[str]) -> Outcome:
    if places.home_of(orb.path) != places.ORBTRACK:
        raise MemfoldError(
            "not-waiting", f"`{orb.id}` is not in OrbTrack. Use `move`, or run `orb triage` to see what waits."
        )
    folder, page = _destination(planner, to)
    emotions, title = places.checked_emotions(emotions), planner.title_of(orb)
    pages = [*([page] if page else []), *(entities.find_one(planner, name) for name in concerns)]
    if not pages and folder != places.DUMP:
        named = _Entities(planner).named_in(_words_of(orb))
        on_shelf = [path for path in named if places.home_of(path) == folder]
        pages = on_shelf if len(on_shelf) == 1 else []
        if not pages:
            warn("no page links to this orb yet. Next time name the entity as --to, or add --entity.")
    if folder == places.DUMP:
        path = planner.archive(orb)
    else:
        moves = planner.moves_for(orb.path, planner.free_path(folder, orb.stem))
        move.relocate(planner, moves)
        path = moves[orb.path]
        fields: Fields = {
            "status": "processed",
            **(reading_counts.missing(orb) if reading_counts.circulates(path) else {}),
        }
        if "orbtrack" in (tags := orb.header.texts("tags")):
            fields["tags"] = [tag for tag in tags if tag != "orbtrack"]
        planner.set_fields(path, fields)
    for each in dict.fromkeys(pages):
        kind = places.kind_of(each)
        islands.add_link(planner, each, path, title, wording.HISTORY[kind] if kind else wording.NOTES)
    for each in [path, *filter(places.kind_of, pages)] if emotions else ():
        felt = planner.change.note(each).header.texts("orb_emotions")
        planner.set_fields(each, {"orb_emotions": list(dict.fromkeys([*felt, *emotions]))})
    where = folder.removeprefix(f"{places.ROOT}/")
    planner.journal("triage", title, [path, *pages], planner.say(Words(f"歸入 {where}", f"filed in {where}")))
    return Outcome(path, "filed")
