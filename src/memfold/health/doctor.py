"""The checks that `doctor` runs. They only read, and they report good results as well as problems."""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memfold.catalog.catalog import DAMAGE_ERRORS, VERSION
from memfold.catalog.tables import Tables, key_for
from memfold.catalog.text_index import TantivyIndex
from memfold.disclosure.visibility import is_marked_private, is_public
from memfold.errors import MemfoldError
from memfold.layout.lint_rules import Level
from memfold.markdown.names import is_markdown
from memfold.markdown.note import Note
from memfold.notes.advice import shell_line
from memfold.notices import counted, some_of
from memfold.search.meaning import presence
from memfold.storage import cloud_sync, homes
from memfold.storage.git import git_list
from memfold.storage.homes import TABLES, WITH_ENGINE
from memfold.storage.repository import is_project_memory, repository_of
from memfold.storage.scope import JOURNAL, read_bounded, was_interrupted
from memfold.storage.settings import STORE_FILE, StoreSettings, user_settings
from memfold.storage.sweep import Sweep
from memfold.store.discovery import Location

if TYPE_CHECKING:
    from memfold.opensearch.engine import Engine

# The modules that each optional extra installs.
_EXTRAS = {
    "semantic": ("onnxruntime", "tokenizers", "huggingface_hub", "numpy"),
    "pdf": ("pypdf",),
    "sql": ("duckdb",),
    "web": ("mcp", "nh3", "starlette", "uvicorn"),
    "opensearch": ("opensearchpy",),
    "anthropic": ("anthropic",),
    "langgraph": ("langgraph",),
}


class Observation(NamedTuple):
    level: Level
    code: str
    path: Path
    problem: str
    advice: str = ""


Observations = Iterator[Observation]


def _is_writable(path: Path) -> bool:
    """Tell whether a path is writable or, if it does not exist, whether it can be created."""
    nearest = next(each for each in (path, *path.parents) if os.path.exists(each))
    return os.access(nearest, os.W_OK) and bool(nearest.stat().st_mode & 0o222)


def check_permissions(areas: Sequence[Path]) -> Observations:
    for area in areas:
        if os.path.isdir(area) and not os.access(area, os.R_OK | os.X_OK):
            yield Observation("error", "unreadable", area, f"{area} cannot be read", "Correct its permissions.")
        elif not _is_writable(area):
            yield Observation("warning", "read-only", area, f"{area} is read-only", "Make it writable to save there.")
        elif _has_mode(area, stat.S_IWOTH):
            problem = f"any user of this machine can write in {area}, and so change an agent's memory"
            yield Observation("warning", "open-permissions", area, problem, "Run `chmod o-w` on it.")


def _has_mode(folder: Path, bits: int) -> bool:
    return sys.platform != "win32" and os.path.isdir(folder) and bool(folder.stat().st_mode & bits)


def check_cache_and_state() -> Observations:
    consequences: dict[homes.Kind, str] = {
        "cache": "the catalog is kept in a temporary folder",
        "state": "history is kept inside each store",
    }
    for kind, consequence in consequences.items():
        folder = homes.home(kind)
        if not _is_writable(folder):
            advice = "Set MEMFOLD_HOME to a writable folder."
            yield Observation("warning", "read-only", folder, f"{folder} is read-only, so {consequence}", advice)
        elif _has_mode(folder, stat.S_IXOTH) and any(_has_mode(each, stat.S_IROTH) for each in folder.iterdir()):
            problem = f"other users can read {folder}, which contains the text of notes"
            yield Observation("warning", "open-permissions", folder, problem, "Run `chmod 700` on it.")


def check_skipped_files(root: Path, sweep: Sweep, flags: Sequence[str]) -> Observations:
    unreadable = {path: "no permission" for path in sweep.stamps if not os.access(f"{root}/{path}", os.R_OK)}
    if skipped := [f"{path} ({why})" for path, why in sorted((sweep.skipped | unreadable).items())]:
        advice = f"For details, run `{shell_line(['lint'], flags)}`."
        yield Observation("warning", "skipped-file", root, f"not searched: {some_of(skipped)}", advice)


def check_interrupted_writes(areas: Sequence[Path], flags: Sequence[str]) -> Observations:
    for area in filter(was_interrupted, areas):
        advice = f"The next write, or `{shell_line(['lint', '--fix'], flags)}`, recovers from it."
        yield Observation("warning", "interrupted-write", area / JOURNAL, f"a write in {area} was interrupted", advice)


def check_catalog(location: Location, sweep: Sweep, flags: Sequence[str], *, has_engine: bool) -> Observations:
    """Check the catalog's files directly, because opening a `Catalog` would build or repair them."""
    name = f"{homes.key_of(location.root)}-{location.layout.name}{WITH_ENGINE if has_engine else ''}-{VERSION}"
    usual = homes.home("cache") / "catalogs"
    folder = (usual if _is_writable(usual) else homes.temporary_catalogs_folder()) / name
    if not os.path.exists(folder / TABLES):
        yield Observation("info", "catalog", folder, "not built yet", "The next command builds it.")
        return
    try:
        tables = Tables(folder / TABLES)
        with closing(tables.db):
            (damage,) = tables.db.execute("PRAGMA quick_check(1)").fetchone()
            known = tables.stamps(key_for(location.root))
        if not has_engine:
            TantivyIndex(folder / "text", tables)
    except (*DAMAGE_ERRORS, OSError) as error:
        damage = str(error)
    if damage != "ok":
        problem = f"the catalog is damaged ({' '.join(damage.split())})"
        advice = f"Run `{shell_line(['reindex'], flags)}`. No note is affected."
        yield Observation("warning", "catalog-damaged", folder, problem, advice)
    elif changed := {path for path, _ in known.items() ^ sweep.stamps.items()}:
        problem = f"intact, but {counted(len(changed), 'file')} behind"
        yield Observation("info", "catalog", folder, problem, "The next command updates it.")
    else:
        yield Observation("info", "catalog", folder, f"intact and up to date, with {counted(len(known), 'file')}")


def check_search_engine(root: Path, engine: "Engine") -> Observations:
    from memfold.opensearch.engine import TransientError

    engine.choose_index(homes.key_of(root), VERSION)
    try:
        documents = counted(engine.count_documents(), "document")
        others = engine.count_other_stores()
    except TransientError as error:
        raise engine.fail(str(error)) from None
    yield Observation("info", "engine", root, f"the search engine is reachable, and has {documents} from this store")
    if others:
        problem = f"the name in the index URL is shared with {counted(others, 'other store')}, which may be a copy"
        advice = "Each has its own index, so none is affected. Delete the index of any store that no longer exists."
        yield Observation("info", "engine", root, problem, advice)


def check_extras(root: Path, settings: StoreSettings) -> Observations:
    present = [extra for extra, modules in _EXTRAS.items() if all(map(find_spec, modules))]
    absent = [extra for extra in _EXTRAS if extra not in present]
    states = (f"{state}: {', '.join(names)}" for state, names in (("installed", present), ("absent", absent)) if names)
    advice = f'To add them, run in a clone of memfold: pip install ".[{",".join(absent)}]"' if absent else ""
    yield Observation("info", "extras", Path(sys.prefix), "; ".join(states), advice)
    with suppress(MemfoldError):  # unreadable settings have an observation of their own
        if "semantic" in present and user_settings().semantic and not presence.folder_of(presence.embedder_name()):
            problem = "search is by words alone, because the model has not been downloaded"
            yield Observation("info", "no-model", Path(sys.prefix), problem, "Run `memfold install` to download it.")
    if settings.semantic and "semantic" in absent:
        problem = "the store's settings turn on semantic search, but the `semantic` extra is not installed"
        yield Observation("warning", "missing-extra", root / STORE_FILE, problem, "Install it, or remove the setting.")


def check_private_notes_in_git(location: Location) -> Observations:
    root = location.root
    is_private_by_default = location.layout.is_private or is_project_memory(root)

    def is_private(path: str) -> bool:
        with suppress(MemfoldError):  # `lint` reports unreadable notes
            note = Note(path, read_bounded(root / path, path) or b"")
            return not is_public(note) if is_private_by_default else is_marked_private(note)
        return False

    tracked = filter(is_markdown, git_list(root, "ls-files", "--cached") if repository_of(root) else ())
    if private := [path for path in tracked if not location.layout.reading.is_reserved(path) and is_private(path)]:
        problem = f"git tracks {counted(len(private), 'private note')}, which a push would share: {some_of(private, 3)}"
        advice = "Unless the repository is private too, untrack them with `git rm --cached` and add them to .gitignore."
        yield Observation("warning", "private-in-git", root, problem, advice)


def check_shared_memory_folder(location: Location) -> Observations:
    projects = [str(project) for project in location.layout.projects_using(location.root)]
    if projects[1:]:
        problem = (
            f"{counted(len(projects), 'project')} use this folder, so their memories are mixed: {some_of(projects)}"
        )
        advice = "Rename one, or set `autoMemoryDirectory` in its .claude/settings.local.json."
        yield Observation("warning", "shared-memory-folder", location.root, problem, advice)


def check_cloud_sync(location: Location, settings: StoreSettings) -> Observations:
    root, is_personal = location.root, location.layout.is_personal
    found = cloud_sync.sync_service_of(root)
    if not found:
        return
    description = f"{found.service} syncs {found.folder}"
    advice = cloud_sync.personal_store_advice(root)
    if cloud_sync.is_declared_personal(settings):
        yield Observation("info", "synced-folder", root, f"{description}, which {STORE_FILE} says is personal")
    elif found.is_employers:
        problem = f"{found.folder} looks like an employer's {found.service}{', so writes are refused' * is_personal}"
        yield Observation("error" if is_personal else "warning", "employer-synced", root, problem, advice)
    elif is_personal and found.service == "Box":  # mostly used by employers, and its folder names give no hint
        yield Observation("warning", "synced-folder", root, f"{description}, perhaps for an employer", advice)
    else:
        yield Observation("info", "synced-folder", root, f"{description}, with no sign of an employer")
