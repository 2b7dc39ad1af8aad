"""Choosing the copy of memfold that harnesses start. One in a cache, as under `uvx`, may be deleted at any time."""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from memfold.errors import MemfoldError
from memfold.notices import warn
from memfold.storage.settings import real_path

# The words that start memfold.
Launcher = tuple[str, ...]

# -P keeps a folder named memfold, in the agent's project, from being imported in place of the package.
AS_MODULE = ("-P", "-m", "memfold")
# A project's shared files start memfold by name, since each person has it in a different place.
ON_PATH = ("memfold",)
# Given a folder, `shutil.which` adds no suffix before Python 3.12.
_SCRIPT = "memfold.exe" if sys.platform == "win32" else "memfold"
_TEMPORARY_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm")


def is_memfold(program: str) -> bool:
    return re.split(r"[/\\]", program)[-1].lower() in ("memfold", "memfold.exe")


def lasting_launcher() -> Launcher:
    """Return the words that start this copy of memfold or, if it is temporary, a lasting one on PATH."""
    current = _current_launcher()
    if not is_temporary(current):
        return current
    cause = f"this memfold, {current[0]}, is in a cache or a temporary folder"
    if not (other := lasting_on_path()):
        raise MemfoldError(
            "temporary-program",
            f"{cause}, so hooks would stop working when it is deleted. Nothing was changed."
            f" Install memfold for good {_how_to_install()}, and then run `memfold install`.",
        )
    warn("temporary-program", f"{cause}, so your agents will start {other[0]}. Upgrade that one if it is older.")
    return other


def _current_launcher() -> Launcher:
    """Return the words that start this copy of memfold.

    Symbolic links are not resolved: the link on PATH survives an upgrade, and a virtual environment's Python must be
    started by its own path.
    """
    as_started = sys.argv[0] if is_memfold(sys.argv[0]) and os.path.dirname(sys.argv[0]) else ""
    script = shutil.which(as_started) or shutil.which(os.path.join(sysconfig.get_path("scripts"), _SCRIPT))
    return (os.path.abspath(script),) if script else (sys.executable, *AS_MODULE)


def lasting_on_path() -> Launcher | None:
    """Return the first memfold on PATH that is not temporary. `uvx` puts its own copy before the user's."""
    scripts = (shutil.which(os.path.join(folder, _SCRIPT)) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next(((script,) for script in scripts if script and not is_temporary((script,))), None)


def is_same_copy(first: Launcher, second: Launcher) -> bool:
    """Whether two launchers lead to one folder of programs, as a script and its environment's Python do."""
    return _folders_of(first)[-1] == _folders_of(second)[-1]


def as_typed(launcher: Launcher) -> Launcher:
    """Return the words with which the user starts this memfold from a shell."""
    on_path = lasting_on_path()
    return ON_PATH if on_path and is_same_copy(on_path, launcher) else launcher


def _folders_of(launcher: Launcher) -> list[Path]:
    """Return the program's folder and, for a script, the folder that it links to. A Python links to a shared one."""
    program = Path(launcher[0])
    return [real_path(program.parent), *([real_path(program).parent] if is_memfold(program.name) else [])]


def is_temporary(launcher: Launcher) -> bool:
    folders = _folders_of(launcher)
    if any(_is_cache(each) for folder in folders for each in folder.parents):
        return True
    # With a temporary home, as in a trial or a test, the settings will not outlast the program.
    return any(map(_is_in_temporary_folder, folders)) and not _is_in_temporary_folder(real_path(Path.home()))


def _is_cache(folder: Path) -> bool:
    """uv and pipx tag their caches. Tools also tag an ordinary environment, but only to keep it out of backups."""
    is_environment = any(os.path.exists(folder / name) for name in ("pyvenv.cfg", "conda-meta"))
    return os.path.exists(folder / "CACHEDIR.TAG") and not is_environment


def _is_in_temporary_folder(path: Path) -> bool:
    return any(path.is_relative_to(real_path(folder)) for folder in (tempfile.gettempdir(), *_TEMPORARY_FOLDERS))


def _how_to_install() -> str:
    """Give the command that installs memfold from where this copy came. The bare name is not memfold's on PyPI."""
    uses_pipx = os.path.exists(Path(sys.prefix, "pipx_metadata.json")) or (
        "UV" not in os.environ and shutil.which("pipx") and not shutil.which("uv")
    )
    install = "pipx install" if uses_pipx else "uv tool install"
    source = _source()
    return f"with `{install} {shlex.quote(source)}`" if source else f"with `{install} .` in a clone of it"


def _source() -> str | None:
    """Return the folder, archive or repository that the installer recorded in `direct_url.json`."""
    from importlib.metadata import PackageNotFoundError, distribution
    from urllib.request import url2pathname

    with suppress(PackageNotFoundError, ValueError, LookupError, TypeError):
        origin = json.loads(distribution("memfold").read_text("direct_url.json") or "{}")
        url, subdirectory = str(origin["url"]), origin.get("subdirectory")
        if vcs := origin.get("vcs_info"):
            revision = vcs.get("requested_revision")
            url = f"{vcs['vcs']}+{url}" + (f"@{revision}" if revision else "")
        elif url.startswith("file:///") and not subdirectory:
            return url2pathname(urlsplit(url).path)
        return f"{url}#subdirectory={subdirectory}" if subdirectory else url
    return None
