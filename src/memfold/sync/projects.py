"""Which projects take part in a sync of the scopes, and which folder of the remote is each one's."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from memfold.errors import MemfoldError
from memfold.markdown.names import fold_case
from memfold.notices import warn
from memfold.storage.git import git
from memfold.storage.projects import Project
from memfold.storage.settings import real_path
from memfold.store import discovery
from memfold.store.discovery import LOCAL, Location
from memfold.store.relocation import has_notes
from memfold.store.scopes import scopes_at
from memfold.sync.addresses import normalised
from memfold.sync.setup import ProjectEntry, Setup, all_setups

_KEY = re.compile(r"[\w-]{1,80}")


class Description(NamedTuple):
    """What identifies a repository on every machine. The field names are stored."""

    name: str
    # Its remotes' addresses, normalised. `main` has that of `origin` or, without one, all.
    main: list[str]
    addresses: list[str]
    # Only for a repository without a remote: a commit that it has.
    commit: str = ""

    @property
    def key(self) -> str:
        """The name for its folder in a remote that has none yet. Two machines that add it at once agree on that."""
        name = self.main[0].rpartition("/")[2] if self.main else self.name
        digest = blake2b(os.fsencode(self.main[0] if self.main else self.commit), digest_size=4).hexdigest()
        return f"{re.sub(r'[^a-z0-9]+', '-', name.lower()).strip('-')[:40] or 'project'}-{digest}"


def describe(root: Path) -> Description | None:
    """Return None for a repository with no remote and no commit, which no other machine can have."""
    rows = re.findall(r"(?m)^(\S+)\t(.+) \(fetch\)", git(root, "remote", "-v"))
    by_name = {name: normalised(address, str(root)) for name, address in rows}
    if addresses := sorted(set(by_name.values())):
        return Description(root.name, [by_name["origin"]] if "origin" in by_name else addresses, addresses)
    commit = git(root, "rev-parse", "--quiet", "--verify", "HEAD^{commit}").strip()
    return Description(root.name, [], [], commit) if commit else None


def read_descriptions(files: Mapping[str, bytes]) -> dict[str, Description]:
    """Parse the remote's descriptions, by key. A damaged one describes no project."""
    found = {}
    for name, data in sorted(files.items()):
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            fields, key = json.loads(data), name.removesuffix(".json")
            main, addresses = ([str(each) for each in fields[part]] for part in ("main", "addresses"))
            if _KEY.fullmatch(key) and re.fullmatch(r"(?:[0-9a-f]{40,64})?", fields["commit"]):
                found[key] = Description(str(fields["name"]), main, addresses, fields["commit"])
    return found


def matching_key(root: Path, own: Description, described: Mapping[str, Description]) -> str | None:
    """Return the key of the remote's project that is this repository.

    Projects that began from one template may share their first commits, and a remote for the template. So one side's
    main remote must be the other's too. Without remotes, the folder's name must match as well as a commit.
    """

    def is_same_origin(other: Description) -> bool:
        return not set(own.main).isdisjoint(other.main)

    def is_fork(other: Description) -> bool:
        return bool(set(own.main) & set(other.addresses) or set(own.addresses) & set(other.main))

    def is_copy(other: Description) -> bool:
        if own.addresses or other.addresses or own.name != other.name or not other.commit:
            return False
        return git(root, "merge-base", other.commit, "HEAD").strip() == other.commit

    for matches in (is_same_origin, is_fork, is_copy):
        if keys := [key for key, other in described.items() if matches(other)]:
            return keys[0] if matches is is_same_origin or not keys[1:] else None
    return None


def is_in_remote(root: Path, own: Description, described: Mapping[str, Description]) -> bool:
    """Whether the remote has this very repository, so that it may join without being asked.

    A fork whose own address the remote does not know may be an employer's.
    """
    key = matching_key(root, own, described)
    return key is not None and (not own.main or not set(own.main).isdisjoint(described[key].addresses))


def _local_store_of(root: Path) -> Location | None:
    """Return a project's local store, unless a setting makes that folder the store of other projects too."""
    local = scopes_at(root).local
    sibling = local and local.layout.default_store(root.with_name(f"{root.name}.another"))
    return None if not local or (sibling and real_path(sibling.root) == local.root) else local


def entry_for(project: Project, local: Location) -> ProjectEntry:
    own = describe(project.root) if project.is_repository else None
    return ProjectEntry(str(project.root), str(local.root), local.layout.name, own.main if own else [])


def projects_with_notes() -> Iterator[tuple[Project, Location]]:
    """Yield each project that has notes in its local scope. Warn of the memory folders that cannot be synced."""
    for location in discovery.all_stores():
        if location.is_default and location.layout.default_scope == LOCAL and has_notes(location.root, location):
            project = Project(root) if (root := location.layout.project_of(location.root)) else None
            if project and project.disabled_at:
                _warn_of_disabled(project)
            elif project and project.is_repository and describe(project.root):
                yield project, location
            else:
                _warn_of_unmatched(location.root)


def _warn_of_disabled(project: Project) -> None:
    warn("not-synced", f"{project.root} is not synced, since memory is turned off for it.")


def _warn_of_unmatched(folder: Path) -> None:
    problem = f"{folder} is not synced, since it is not known to belong to one repository that has a remote or a commit"
    warn("not-synced", f"{problem}. To give it a remote of its own, name it with --store.")


def is_excluded(setup: Setup, entry: ProjectEntry) -> bool:
    """Whether the user has excluded this project, another clone of it, or a project with the same memory folder."""
    if _is_named(entry, setup.excluded_names):
        return True
    excluded = (each for each in setup.projects.values() if each.excluded)
    return any(each.store == entry.store or set(each.addresses) & set(entry.addresses) for each in excluded)


def _is_named(entry: ProjectEntry, names: Iterable[str]) -> bool:
    return not set(map(fold_case, entry.names)).isdisjoint(map(fold_case, names))


def join(setup: Setup, id: str, entry: ProjectEntry) -> None:
    """Add a project to the set-up, in place of any that had its folder."""
    entry.excluded = is_excluded(setup, entry)
    setup.projects = {other: each for other, each in setup.projects.items() if each.store != entry.store} | {id: entry}


def track_project(setup: Setup, project: Project, described: Mapping[str, Description], *, always_joins: bool) -> None:
    """Follow a project that has moved. Add a new one if the remote has it or, with `always_joins`, in any case."""
    if not project.is_repository or project.disabled_at:
        return
    local = _local_store_of(project.root)
    if local and (entry := setup.projects.get(project.id)):
        entry.path, entry.store = str(project.root), str(local.root)
    elif local and (own := describe(project.root)):
        if always_joins or is_in_remote(project.root, own, described):
            join(setup, project.id, entry_for(project, local))
    elif always_joins and (unmatched := scopes_at(project.root).local):
        _warn_of_unmatched(unmatched.root)


def warn_if_left_out(setup: Setup, project: Project) -> None:
    """Say why the project at hand is not synced, if it is not. Its notes would seem to be up to date."""
    entry = setup.projects.get(project.id)
    if project.disabled_at:
        _warn_of_disabled(project)
    elif entry and entry.excluded:
        advice = f"To sync it, run `{shlex.join(['memfold', 'sync', '--include', project.root.name])}`."
        warn("not-synced", f"{project.root} is not synced, since it is excluded on this machine. {advice}")
    elif not project.is_repository and (local := scopes_at(project.root).local):
        has_own_remote = any(each.store == str(local.root) for each in all_setups())
        if not has_own_remote and has_notes(local.root, local):
            _warn_of_unmatched(local.root)


def status_of(id: str, entry: ProjectEntry) -> str:
    """Return `synced`, or why the project is not: `excluded`, `disabled` or `missing`."""
    if entry.excluded:
        return "excluded"
    # Another repository may have taken its path.
    if not os.path.isdir(entry.path) or (project := Project(Path(entry.path))).id != id:
        return "missing"
    return "disabled" if project.disabled_at else "synced"


def set_excluded(setup: Setup, name: str, *, excluded: bool) -> bool:
    """Exclude a project and its other clones, or take them in again. Return whether it has been synced.

    `name` is its path or one of its names. A name that no project has yet is kept for later.
    """
    path = real_path(name)
    named = [each for each in setup.projects.values() if Path(each.path).name == name or Path(each.path) == path]
    named = named or [each for each in setup.projects.values() if _is_named(each, [name])]
    if not named and path.is_dir():
        project = Project(scopes_at(path).checkout)
        if project.is_repository and (local := _local_store_of(project.root)):
            if project.id not in setup.projects:
                join(setup, project.id, entry_for(project, local))
            named = [setup.projects[project.id]]
    if not named and name not in setup.excluded_names:
        _exclude_later(setup, name, excluded=excluded)
    if not excluded:
        kept = (each for each in setup.excluded_names if not any(_is_named(entry, [each]) for entry in named))
        setup.excluded_names = [each for each in kept if each != name]
    addresses = {address for each in named for address in each.addresses}
    for entry in setup.projects.values():
        if entry in named or addresses.intersection(entry.addresses):
            entry.excluded = excluded
    return any(each.key for each in named)


def _exclude_later(setup: Setup, name: str, *, excluded: bool) -> None:
    """Keep a name that no project has yet. Refuse one that may be a misspelling, since that project would be sent."""
    sent = [Path(each.path).name for each in setup.projects.values() if not each.excluded]
    if not excluded or name in ("", "..") or Path(name).name != name or get_close_matches(name, sent, cutoff=0.75):
        known = ", ".join(sorted(f"`{Path(each.path).name}`" for each in setup.projects.values())) or "none"
        raise MemfoldError("not-found", f"no project is `{name}`. Give a repository's path, or one of: {known}.")
    setup.excluded_names.append(name)
    later = "A project whose folder or repository has that name will be left out"
    warn("no-such-project", f"no project is `{name}` on this machine yet. {later}. Check the spelling.")
