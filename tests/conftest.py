import gc
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import zlib
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path

import pytest
import time_machine
from fork_server import NEW_INTERPRETER, fork_server, keep_freed_memory
from hypothesis import HealthCheck, settings
from support import SHARED_DATA, Cli, lay_out

import memfold

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Without saved bytecode, each new interpreter that a test starts would compile memfold again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

SUITES = ("slow", "browser", "models", "opensearch")
RAM = Path("/dev/shm")
USERS_VARIABLES = (
    *("MEMFOLD_", "AGENT_MEMORY_", "XDG_", "NO_COLOR", "HF_HOME", "HF_HUB_CACHE"),
    *("CLAUDE_", "CODEX_", "GEMINI_", "OPENCLAW_", "OPENCODE_", "SERENA_", "BASIC_MEMORY_"),
    *("GH_", "GIT_CONFIG_", "GITHUB_TOKEN", "LINEAR_API"),
)


def pytest_configure():
    tempfile.gettempdir()  # it keeps its first answer, which must not be one test's TMPDIR
    if sys.platform != "linux":
        return
    # Work in memory where there is room: the tests sync many thousands of files, and none cuts the power.
    if RAM.is_dir() and shutil.disk_usage(RAM).free > 2**30 and not os.statvfs(RAM).f_flag & os.ST_NOEXEC:
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(RAM))
    keep_freed_memory()


def pytest_collection():
    gc.disable()  # importing the tests makes many objects and no garbage


@pytest.hookimpl(tryfirst=True)  # before -m selects by the markers
def pytest_collection_modifyitems(items):
    for item in items:
        if "engine" in item.fixturenames:
            item.add_marker("opensearch")
    mark_repeats_in_other_layouts(items)
    # The reliability tests are the longest, and fork this process, which costs more as it grows.
    items.sort(key=lambda item: item.path.parent.name != "reliability")


def mark_repeats_in_other_layouts(items):
    """Leave `make test` one layout of each case that runs in three or more, and mark the others slow.

    The layouts take turns. The layout suite is the contract of each layout, so it runs whole.
    """
    tests = {}
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        is_marked = any(map(item.get_closest_marker, SUITES))
        if "layout" in parameters and not is_marked and item.path.name != "test_layout_suite.py":
            case = tuple(id(value) for name, value in parameters.items() if name != "layout")
            tests.setdefault(item.nodeid.partition("[")[0], {}).setdefault(case, []).append(item)
    for name, cases in tests.items():
        for turn, repeats in enumerate(cases.values(), zlib.crc32(name.encode())):
            if len(repeats) >= 3:
                del repeats[turn % len(repeats)]
                for item in repeats:
                    item.add_marker("slow")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk all that the tests have imported
    gc.set_threshold(10_000)
    gc.enable()


@pytest.fixture
def scratch(request, tmp_path_factory):
    """All the files of one test. They are kept if it fails."""
    path, failures = Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp())), request.session.testsfailed
    yield path
    if request.session.testsfailed == failures:
        shutil.rmtree(path, ignore_errors=True)


@pytest.fixture
def tmp_path(scratch):
    """In place of pytest's, which either keeps every folder or gives a later test the same path."""
    (scratch / "test").mkdir()
    return scratch / "test"


@pytest.fixture(autouse=True)
def home(scratch, monkeypatch):
    """Every test gets a home folder and a working directory of its own."""
    user = scratch / "user"
    for name in ("home", "work", "temp"):
        (user / name).mkdir(parents=True)
    for name in list(os.environ):
        if name.startswith(USERS_VARIABLES):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(user / "home"))
    monkeypatch.setenv("MEMFOLD_HOME", str(user / "memfold"))
    if sys.platform == "win32":
        for name, place in (("APPDATA", "Roaming"), ("LOCALAPPDATA", "Local")):
            monkeypatch.setenv(name, str(user / "home/AppData" / place))
        # platformdirs asks the shell for these folders, and reads only its own variables.
        monkeypatch.setenv("WIN_PD_OVERRIDE_APPDATA", os.environ["APPDATA"])
        monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", os.environ["LOCALAPPDATA"])
    monkeypatch.setenv("TMPDIR", str(user / "temp"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # only the `model` fixture downloads
    monkeypatch.chdir(user / "work")
    return user / "home"


@pytest.fixture(autouse=sys.platform == "win32")
def symlinks_or_skip(monkeypatch):
    """Skip a test at the point where it cannot make a symlink."""
    symlink_to = Path.symlink_to

    def link_or_skip(link, *arguments, **options):
        with suppress(OSError):
            symlink_to(link, *arguments, **options)
        if not link.is_symlink():
            pytest.skip("needs symlinks, which take a privilege on Windows, and which Wine 8 only pretends to make")

    monkeypatch.setattr(Path, "symlink_to", link_or_skip)


@pytest.fixture
def folder(tmp_path):
    """An empty folder for a store."""
    path = tmp_path.resolve() / "notes"
    path.mkdir()
    return path


@pytest.fixture(scope="session")
def cli():
    with fork_server("agents.mcp.", "server.", "sql.", "opensearch.") as command:
        yield Cli(command)


@pytest.fixture(scope="session")
def server_command():
    """The words that stand for `memfold` before `mcp`, `serve` or `view`."""
    with fork_server() as command:
        yield command


@pytest.fixture(scope="session")
def downloaded_models():
    """The real models, which are downloaded once, into the checkout's `.cache`."""
    cache = Path(__file__).resolve().parents[1] / ".cache" / "huggingface"
    script = "from memfold.search.meaning import model, presence as p; model.load(p.EMBEDDER); model.load(p.RERANKER)"
    run = subprocess.run([sys.executable, "-c", script], env={**os.environ, "HF_HOME": str(cache)}, capture_output=True)
    if run.returncode and not (os.environ.get("CI") or os.environ.get("CI_REQUIRE")):
        pytest.skip("the models cannot be downloaded here")
    assert run.returncode == 0, run.stderr
    return cache


@pytest.fixture
def model(downloaded_models, home, monkeypatch):
    """Put the models on this test's machine. Without this fixture, memfold finds none."""
    monkeypatch.setenv("HF_HOME", str(downloaded_models))
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")  # some tests import the runtime before memfold does
    return downloaded_models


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


@pytest.fixture(params=("claude", "agent-vault", "okf", "plain", "memorb", "tiered"))
def layout(request):
    return request.param


@pytest.fixture
def memory(folder, layout):
    """An empty store, of each layout in turn unless the test chooses."""
    memfold.init(folder, layout=layout)
    with memfold.open(folder) as opened:
        yield opened


@pytest.fixture
def unprivileged_cli(cli):
    """The command, bound by file permissions. Root gives up its right to ignore them."""
    if not hasattr(os, "geteuid"):
        pytest.skip("needs POSIX permissions")
    if os.geteuid() != 0:
        return cli
    if not shutil.which("setpriv"):
        pytest.skip("root ignores permissions, and setpriv is not installed")
    return Cli(("setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all", *NEW_INTERPRETER))


@pytest.fixture
def timezone():
    """Set the local time zone, for this process and those that it starts."""
    if not hasattr(time, "tzset"):
        pytest.skip("Windows has no time zone per process")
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
