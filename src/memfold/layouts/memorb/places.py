"""The folders of `memorbs/`, and the rules for naming and linking the files in them."""

import re
from collections.abc import Iterable, Mapping

from memfold.catalog.terms import simplified
from memfold.errors import UsageError
from memfold.layout import naming
from memfold.layouts.memorb import glossary
from memfold.markdown.index_file import as_wiki_label
from memfold.markdown.names import folder_of, name_key, note_id, stem_of
from memfold.markdown.text import one_line

ROOT = "memorbs"
PERSONA, IDENTITY = f"{ROOT}/HQ/persona.md", f"{ROOT}/HQ/identity.md"
CORE, BELIEF, ORBTRACK = f"{ROOT}/HQ/Core", f"{ROOT}/HQ/Belief", f"{ROOT}/HQ/OrbTrack"
ISLANDS, LONG_TERM, DUMP, TEMPLATES = f"{ROOT}/Islands", f"{ROOT}/Long-Term", f"{ROOT}/Dump", f"{ROOT}/Templates"
SHELVES = {"person": f"{LONG_TERM}/People", "org": f"{LONG_TERM}/Orgs", "project": f"{LONG_TERM}/Projects"}
# These shelves hold only entities. An event that concerns one is filed on an island or with a project.
ENTITY_SHELVES = (SHELVES["person"], SHELVES["org"])
# An orb's home is the folder that it is filed in. These are the homes, apart from those of the islands and the Dump.
HOMES = (ORBTRACK, CORE, BELIEF, *SHELVES.values())
# These are read at the start of every conversation, so they cannot be moved or deleted.
STARTUP_PAGES = (PERSONA, IDENTITY, glossary.PATH)
MOC = "000-MOC"
EMOTIONS = ("joy", "anxiety", "fear", "sadness", "anger", "disgust")


def is_in(path: str, *folders: str) -> bool:
    return path.startswith(tuple(f"{folder}/" for folder in folders))


def is_capture(stem: str) -> bool:
    """Tell whether a file name has the form YYYY-MM-DD-HHMM-Title."""
    return bool(re.match(r"\d{4}-\d\d-\d\d-\d{4}-.", stem))


def is_event(path: str) -> bool:
    return bool(re.match(r"\d{4}-\d\d-\d\d", stem_of(path)))


def is_bundle(path: str) -> bool:
    """Tell whether a note is the `name/name.md` of a bundle."""
    return folder_of(path).endswith(f"/{stem_of(path)}") and folder_of(folder_of(path)) != ISLANDS


def home_of(path: str) -> str:
    """Return the folder that an orb is filed in. For a bundle, that is the folder above its own."""
    return folder_of(folder_of(path)) if is_bundle(path) else folder_of(path)


def is_home(folder: str) -> bool:
    """Tell whether the convention files orbs in a folder."""
    return folder in HOMES or folder_of(folder) in (ISLANDS, DUMP)


def kind_of(path: str) -> str | None:
    """Return the kind of entity that a page describes, judging by its shelf. An event on a shelf has no kind."""
    return None if is_event(path) else next((kind for kind, shelf in SHELVES.items() if home_of(path) == shelf), None)


def link(path: str, label: str | None = None) -> str:
    """Return a wikilink with the full path, since every island has a `000-MOC`."""
    shown = as_wiki_label(one_line(label or ""))
    return f"[[{note_id(path)}|{shown}]]" if shown else f"[[{note_id(path)}]]"


def pascal_case(name: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub("['’]", "", name.replace("+", " Plus ").replace("#", " Sharp ")))
    stem = "".join(word[0].upper() + word[1:] for word in words or naming.slug_words(name))
    stem = stem.encode()[:100].decode(errors="ignore") or "Unnamed"
    return f"{stem}Page" if naming.is_reserved(stem) else stem


def is_pascal_case(stem: str) -> bool:
    """Tell whether a name has the form `AdaQuill` or, for a namesake, `AdaQuill-AcmeKilns`."""
    return not re.search(r"[\s_]", stem) and not any(part[:1].islower() for part in stem.split("-"))


def title_stem(title: str) -> str:
    """Convert a title to a file name. Keep its letters and case, and put hyphens between the words."""
    return re.sub(r"[\s-]+", "-", naming.Pattern(" ").stem(re.sub(r"[,;!()，。、：；！？]", " ", title)))


def script_key(name: str) -> str:
    """Return a key that is the same for a name in Simplified and in Traditional Chinese."""
    return simplified(name_key(name))


def find_in_either_script(name: str, paths: Mapping[str, str]) -> str | None:
    """Look a name up in a map of names to paths, first as written and then in the other Chinese script."""
    keys = (name_key,) if name.isascii() else (name_key, script_key)
    return next((path for key in keys for each, path in paths.items() if key(each) == key(name)), None)


def checked_emotions(emotions: Iterable[str]) -> list[str]:
    found = list(dict.fromkeys(emotion.strip().lower() for emotion in emotions))
    for emotion in found:
        if emotion not in EMOTIONS:
            raise UsageError("unknown-emotion", f"`{emotion}` is not an emotion. Choose from: {', '.join(EMOTIONS)}.")
    return found
