import os
import shutil
import tarfile
import time
from contextlib import ExitStack
from datetime import datetime

import pytest
import time_machine
from hypothesis import HealthCheck, settings
from support import SHARED_DATA, Cli, lay_out

import memfold

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets a home folder and a working directory of its own."""
    scratch = tmp_path_factory.mktemp("user").resolve()
    for name in ("home", "work", "temp"):
        (scratch / name).mkdir()
    for name in list(os.environ):
        if (
            name.startswith(
                (
                    "MEMFOLD_",
                    "CLAUDE_",
                    "XDG_",
                    "AGENT_MEMORY_",
                    "LINEAR_API",
                    "GH_",
                    "GITHUB_TOKEN",
                    "CODEX_",
                    "OPENCLAW_",
                    "GEMINI_",
                )
            )
            or name == "NO_COLOR"
        ):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(scratch / "home"))
    monkeypatch.setenv("MEMFOLD_HOME", str(scratch / "memfold"))
    monkeypatch.setenv("TMPDIR", str(scratch / "temp"))
    monkeypatch.chdir(scratch / "work")
    return scratch / "home"


@pytest.fixture
def folder(tmp_path):
    """An empty folder for a store."""
    path = tmp_path.resolve() / "notes"
    path.mkdir()
    return path


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture
def vault(tmp_path):
    """Unpack one of the real vaults, and give its folder."""

    def unpack(name):
        archive = SHARED_DATA / "vaults" / f"{name}.tar.gz"
        if not archive.exists():
            pytest.skip("the shared vaults are not beside this checkout")
        with tarfile.open(archive) as opened:
            opened.extractall(tmp_path, filter="data")
        return tmp_path.resolve() / name

    return unpack


@pytest.fixture
def memory_of(folder):
    """Lay out `{path: text}` in `folder`, and open it as a store."""
    with ExitStack() as opened:
        yield lambda files, layout=None: opened.enter_context(memfold.open(lay_out(folder, files), layout=layout))


@pytest.fixture
def unprivileged_cli():
    """The command, bound by file permissions. Root gives up its right to ignore them."""
    command = Cli()
    if not hasattr(os, "geteuid"):
        pytest.skip("needs POSIX permissions")
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root ignores permissions, and setpriv is not installed")
        command.launcher = ("setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all")
    return command


@pytest.fixture
def timezone():
    """Set the local time zone, for this process and those that it starts."""
    with pytest.MonkeyPatch.context() as patch:

        def use(name):
            patch.setenv("TZ", name)
            time.tzset()

        yield use
    time.tzset()


@pytest.fixture
def stop_clock(timezone):
    """Stop this process's clock at a moment in UTC. Gives a function that moves it to another."""

    def seconds(moment):
        return datetime.fromisoformat(f"{moment}Z").timestamp()

    def stop(first):
        timezone("UTC")
        traveller = stack.enter_context(time_machine.travel(seconds(first), tick=False))
        return lambda moment: traveller.move_to(seconds(moment))

    with ExitStack() as stack:
        yield stop
