"""Recognise a project after its folder is renamed or moved, and keep the user's choices about it.

Nothing is written in the repository. A record in the state folder, called a sighting, says which repository was last at
a path, and gives it an id. The choices are in the configuration folder, under that id.
"""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from memfold.errors import MemfoldError
from memfold.storage import homes
from memfold.storage.disk import first_bytes, replace_text
from memfold.storage.homes import blake2b, home, identity_of, key_of
from memfold.storage.repository import git_folder_of, holds_home, is_linked_worktree, main_worktree

FORMAT = 1
# How much of a reflog is compared. A clone's first entries are enough to tell it from others.
_REFLOG_BYTES = 65_536


class Choices(NamedTuple):
    """What the user has decided about a project."""

    trusted: bool = False
    disabled: bool = False
    # The stores that they made or adopted, as paths from the repository's root.
    own: list[str] = []  # noqa: RUF012
    # Where the project was, and its remotes, when they decided.
    path: str = ""
    remotes: list[str] = []  # noqa: RUF012


class _Sighting(NamedTuple):
    """A repository as it was last seen at `path`. The file's time says when."""

    id: str
    path: str
    # The identity of its git folder.
    inode: int
    created: int
    remotes: list[str]
    # The length and hash of the start of its reflog.
    reflog_size: int
    reflog: str
    # The paths whose local memory has yet to follow it, and all the paths that it has had.
    former_paths: list[str]
    earlier_paths: list[str] = []  # noqa: RUF012
    # Where the repository that had this path before it is now, until that one's memory has followed it.
    predecessor: str = ""


Record = TypeVar("Record", Choices, _Sighting)


class Project:
    """A repository with all its worktrees or, outside any repository, one folder."""

    def __init__(self, checkout: Path) -> None:
        self.root = main_worktree(checkout)
        git = git_folder_of(checkout)
        self.is_repository = git is not None
        # Hashes, since an address may hold a password.
        self.remotes = _remotes_in(git) if git else []
        # A copy of a worktree has the git folder of its original, yet is another project.
        is_a_copy = self.root == checkout and git != checkout / ".git" and is_linked_worktree(checkout)
        self._sighting = _recognise(self.root, git, self.remotes) if git and not is_a_copy else None
        self.id = self._sighting.id if self._sighting else key_of(self.root)

    @property
    def former_roots(self) -> list[Path]:
        """The paths that it was moved from, until `forget_former_root` is called for each."""
        return list(map(Path, self._sighting.former_paths)) if self._sighting else []

    @property
    def earlier_roots(self) -> list[Path]:
        """Every path that it was moved from."""
        return list(map(Path, self._sighting.earlier_paths)) if self._sighting else []

    @property
    def created(self) -> int:
        """When its git folder was made, in nanoseconds, or 0 if that is not known."""
        return self._sighting.created if self._sighting else 0

    def forget_former_root(self, root: Path) -> None:
        assert self._sighting
        self._update(former_paths=[path for path in self._sighting.former_paths if path != str(root)])

    @property
    def predecessor(self) -> Path | None:
        """Where the repository is that was renamed to make room for this one, until `forget_predecessor` is called."""
        return Path(self._sighting.predecessor) if self._sighting and self._sighting.predecessor else None

    def forget_predecessor(self) -> None:
        self._update(predecessor="")

    def _update(self, **changes: Any) -> None:
        assert self._sighting
        self._sighting = self._sighting._replace(**changes)
        with suppress(OSError):
            _save("state", key_of(self.root), self._sighting)

    @property
    def choices(self) -> Choices:
        if chosen := _choices_of(self.id):
            return chosen
        # A new clone in the place of an earlier one stays off. It stays trusted only if it has the same remote.
        here = (each for file in _files("config") if (each := _load(file, Choices)) and each.path == str(self.root))
        earlier = next(here, Choices())
        return earlier if set(earlier.remotes) & set(self.remotes) else Choices(disabled=earlier.disabled)

    def choose(self, **changes: Any) -> None:
        """Save a change to the choices. Raises `OSError` where the configuration is read-only."""
        chosen = self.choices._replace(**changes, path=str(self.root), remotes=self.remotes)
        _save("config", self.id, chosen)

    @property
    def disabled_at(self) -> Path | None:
        """The folder in which memory was turned off. Outside a repository, it may be one above."""
        if self.choices.disabled:
            return self.root
        above = () if self.is_repository else (each for each in self.root.parents if not holds_home(each))
        return next((each for each in above if (chosen := _choices_of(key_of(each))) and chosen.disabled), None)

    def known_elsewhere(self) -> list[Path]:
        """List the paths at which other repositories were seen. A clone of the same remote may be this project."""
        others = (seen for _, seen in _sightings() if seen.id != self.id)
        return [Path(seen.path) for seen in others if not set(seen.remotes) & set(self.remotes)]


def _recognise(root: Path, git: Path, remotes: list[str]) -> _Sighting:
    """Record that a repository is at `root`. It keeps its id if it was seen before, here or elsewhere."""
    file, reflog = _file("state", key_of(root)), first_bytes(git / "logs" / "HEAD", _REFLOG_BYTES)
    last = _load(file, _Sighting)
    now = _Sighting("", str(root), os.stat(git).st_ino, 0, remotes, len(reflog), _reflog_hash(git, reflog), [])
    kept = ("id", "created", "former_paths", "earlier_paths", "predecessor")
    if last and last == now._replace(**{name: getattr(last, name) for name in kept}):
        with suppress(OSError):
            _mark_as_seen(file)
        return last
    identity = identity_of(git)
    now = now._replace(created=identity.created if identity else 0)
    earlier_file, earlier = _earlier_sighting(now, git, reflog)
    if earlier:
        former = [path for path in (*earlier.former_paths, earlier.path) if path != now.path]
        every = sorted({*earlier.earlier_paths, earlier.path} - {now.path})
        now = now._replace(id=earlier.id, former_paths=list(dict.fromkeys(former)), earlier_paths=every)
    else:  # the reflog changes with each commit, so it is used only where the identity is not enough
        now = now._replace(id=key_of(root / f"{identity} {'' if now.created else now.reflog}"))
    if last:
        now = now._replace(predecessor=last.predecessor if last.id == now.id else _renamed_to(last))
    with suppress(OSError):  # in a read-only home, it is recognised again each time
        if last and last.id != now.id:  # that repository may turn up elsewhere
            file.replace(_file("state", last.id))
        _save("state", key_of(root), now)
        _mark_as_seen(file)
        if earlier_file and earlier_file != file:
            earlier_file.unlink()
    return now


def _renamed_to(seen: _Sighting) -> str:
    """Look for a repository beside the path that it had. Return its new path, or "" if it is not there."""
    with suppress(OSError):
        for folder in Path(seen.path).parent.iterdir():
            if seen.created and identity_of(folder / ".git") == (seen.inode, seen.created):
                return str(folder)
    return ""


def _mark_as_seen(file: Path) -> None:
    """Set the time from the clock, since the file system's own is too coarse to compare with a creation time."""
    os.utime(file, ns=(time.time_ns(),) * 2)


def moved_projects() -> dict[Path, Path]:
    """Map each path that a repository was moved from to where it was last seen."""
    return {Path(path): Path(seen.path) for _, seen in reversed([*_sightings()]) for path in seen.earlier_paths}


def disabled_roots() -> set[Path]:
    """Return the folders of the projects in which memory is turned off."""
    off = {file.stem: chosen.path for file in _files("config") if (chosen := _load(file, Choices)) and chosen.disabled}
    last_seen = {seen.id: seen.path for _, seen in reversed([*_sightings()])} if off else {}
    return {Path(last_seen.get(id, path)) for id, path in off.items()}


def _earlier_sighting(now: _Sighting, git: Path, reflog: bytes) -> tuple[Path, _Sighting] | tuple[None, None]:
    """Find this repository among those seen before: the same folder, or else a copy whose original is gone."""

    def is_continued(seen: _Sighting) -> bool:
        return seen.reflog_size > 0 and seen.reflog == _reflog_hash(git, reflog[: seen.reflog_size])

    sightings = sorted(_sightings(), key=lambda each: each[1].path != now.path)
    for file, seen in sightings:
        # Where the disk keeps no creation time, a deleted folder's inode number may be given to another.
        if (seen.inode, seen.created) == (now.inode, now.created) and (now.created or is_continued(seen)):
            return file, seen
    for file, seen in sightings:
        with suppress(OSError):
            # Two copies of one template have the same reflog, but they existed at the same time.
            is_newer = now.created >= file.stat().st_mtime_ns
            if is_newer and seen.remotes == now.remotes and is_continued(seen) and _is_gone(seen):
                return file, seen
    return None, None


def _is_gone(seen: _Sighting) -> bool:
    git = git_folder_of(Path(seen.path))
    return not git or identity_of(git) != (seen.inode, seen.created)


def _reflog_hash(git: Path, reflog: bytes) -> str:
    """Hash a reflog. Clones made in the same second have the same one, so add the time of the cloning."""
    made = ""
    if reflog.count(b"\n") == 1 and b"\tclone: " in reflog:
        with suppress(OSError):
            made = str(os.stat(git / "description").st_mtime_ns // 1000)
    return blake2b(reflog + made.encode(), digest_size=10).hexdigest()


def _remotes_in(git: Path) -> list[str]:
    sections = re.findall(rb"(?ims)^[ \t]*\[remote\b[^\]]*\](.*?)(?=^[ \t]*\[|\Z)", first_bytes(git / "config"))
    addresses = {
        url for section in sections for url in re.findall(rb"(?im)^[ \t]*url[ \t]*=[ \t]*(\S.*?)\s*$", section)
    }
    return sorted(blake2b(address, digest_size=10).hexdigest() for address in addresses)


def _sightings() -> Iterator[tuple[Path, _Sighting]]:
    return ((file, seen) for file in _files("state") if (seen := _load(file, _Sighting)))


def _file(kind: homes.Kind, name: str) -> Path:
    """Return the path of a project's choices, for the kind `config`, or of a sighting, for `state`."""
    return home(kind) / f"project-{'choices' if kind == 'config' else 'sightings'}" / f"{name}.json"


def _files(kind: homes.Kind) -> list[Path]:
    """List the records of one kind, newest first."""
    with suppress(OSError), os.scandir(_file(kind, "").parent) as entries:
        records = [entry for entry in entries if entry.name.endswith(".json")]
        return [Path(entry) for entry in sorted(records, key=lambda entry: -entry.stat().st_mtime_ns)]
    return []


def _choices_of(id: str) -> Choices | None:
    """Read a project's choices. A damaged file is an error, since it may have said that memory is off."""
    if not os.path.exists(file := _file("config", id)):
        return None
    if (choices := _load(file, Choices)) is None:
        raise MemfoldError("bad-config", f"{file} is damaged, or from a later memfold. Upgrade, or delete it.")
    return choices


def _load(file: Path, kind: type[Record]) -> Record | None:
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        fields = json.loads(file.read_bytes())
        if fields.pop("version") == FORMAT:
            return kind(**fields)
    return None


def _save(kind: homes.Kind, name: str, record: Choices | _Sighting) -> None:
    file = _file(kind, name)
    homes.private_folder(kind, file.parent.name)
    replace_text(file, json.dumps({"version": FORMAT, **record._asdict()}))
