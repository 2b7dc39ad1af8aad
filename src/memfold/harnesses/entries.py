"""Reading the entries that memfold already has in a harness's files."""

from contextlib import suppress
from pathlib import Path

from memfold.errors import MemfoldError
from memfold.harnesses.draft import Draft
from memfold.harnesses.known import HARNESSES, SCOPES, project_for, setup_of
from memfold.harnesses.launch import Command
from memfold.harnesses.parts import NAME, Found, Part, Skill, WholeFile


def mentions_memfold(file: Path) -> bool:
    return file.is_file() and NAME.encode() in file.read_bytes()


def find_part(part: Part) -> Found | None:
    # A skill may have been installed for another harness, so it proves nothing about this one.
    may_be_present = not isinstance(part, Skill) and (isinstance(part, WholeFile) or mentions_memfold(part.path))
    return part.find(Draft(part.path)) if may_be_present else None


def has_entries(harness: str, project: Path | None) -> bool:
    """Whether memfold is installed in a harness. A file that cannot be read may hold entries, so it counts."""
    try:
        return any(map(find_part, setup_of(harness, project).parts))
    except (MemfoldError, OSError):
        return True


def find_entries() -> list[tuple[str, str]]:
    """Return the harness and scope of each installation, for the user and for this project."""
    found = []
    for scope in SCOPES:
        with suppress(MemfoldError):  # the home folder is not a project
            project = project_for(scope)
            found += [(harness, scope) for harness in HARNESSES if has_entries(harness, project)]
    return found


def installed_commands(harness: str, project: Path | None) -> list[Command]:
    """Return the commands in the harness's settings or, if it has none there, the one in its plugin."""
    parts = setup_of(harness, project).parts
    found = [(part, command) for part in parts if (entry := find_part(part)) for command in entry.commands]
    return [command for part, command in found if not isinstance(part, WholeFile)] or [command for _, command in found]
