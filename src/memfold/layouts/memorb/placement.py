"""Where the convention lets a page be. `move` refuses any other place, and `lint` reports a page that is in one."""

from memfold.errors import MemfoldError
from memfold.layouts.memorb import places
from memfold.markdown.names import fold_case, folder_of, stem_of
from memfold.markdown.note import Note
from memfold.store.view import StoreView

_ADVICE = "Put an event on an island or in Projects, and an entity on its shelf."


def why_misplaced(note: Note, path: str) -> str | None:
    """Return why a page does not belong at `path`, which is in one of the convention's own folders."""
    home, shelf = places.home_of(path), places.SHELVES.get((note.field("type") or "").lower())
    if fold_case(path) == f"{places.ROOT}/memory.md":
        return "a memOrb vault has no index file"
    if home in (places.ROOT, folder_of(places.CORE), places.LONG_TERM, places.ISLANDS):
        return None if path in places.STARTUP_PAGES else f"no page is kept directly in {home}/"
    if places.is_event(path):
        return f"{stem_of(home)} holds no dated orbs, only entities" if home in places.ENTITY_SHELVES else None
    if shelf and places.is_in(path, places.ISLANDS):
        return f"an entity does not go on an island; this one belongs in {shelf}/"
    return None


def require_proper_place(view: StoreView, note: Note, path: str) -> None:
    """Refuse to move a page to `path` unless the convention has it there."""
    home, stem = places.home_of(path), stem_of(path)
    if problem := why_misplaced(note, path):
        raise MemfoldError("wrong-place", f"{problem}. {_ADVICE}")
    if home != places.home_of(note.path) and (refusal := _refusal_to_enter(view, note, home)):
        raise MemfoldError("wrong-place", refusal)
    if places.is_event(note.path) and places.kind_of(path):
        advice = f"Start the name with {note.stem[:10]}, or create an entity with `memfold orb entity`."
        raise MemfoldError(
            "bad-name", f"an event keeps its date, since an undated page on a shelf is an entity. {advice}"
        )
    if home in places.ENTITY_SHELVES and not places.is_pascal_case(stem):
        raise MemfoldError("bad-name", f"names in {home}/ are in PascalCase. Use {places.pascal_case(stem)}.")


def _refusal_to_enter(view: StoreView, note: Note, home: str) -> str | None:
    name = stem_of(home)
    if not places.is_home(home):
        return f"the convention files nothing in {home}/. {_ADVICE}"
    if home in (places.CORE, places.BELIEF) and (note.field("orb_type") or "").lower() != name.lower():
        return f"only the dream writes a {name} orb. Propose it with `memfold orb dream`."
    if folder_of(home) == places.DUMP and not places.is_in(note.path, places.DUMP):
        return "the Dump holds only archived pages. Archive it with `memfold forget`."
    if folder_of(home) == places.ISLANDS and not view.files.exists(home):
        return f"there is no island `{name}`. Create it with `memfold orb island`."
    return None


def require_island_name(moc: str, new: str) -> None:
    """Refuse to move an island's map, and so the island, to anything but a name in Islands."""
    island = folder_of(new) if stem_of(new) == places.MOC else new
    if folder_of(island) not in (places.ISLANDS, folder_of(moc)):
        advice = "Give only its new name, or archive it with `memfold forget`."
        raise MemfoldError("wrong-place", f"an island stays in {places.ISLANDS}/. {advice}")
