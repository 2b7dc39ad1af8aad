"""Entries never start a copy of memfold that is in a cache or a temporary folder."""

import json
import os
import sys
from pathlib import Path

import pytest
from support import lay_out, refused, said

import memfold
from memfold.harnesses.entries import installed_commands
from memfold.harnesses.status import find_installations

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX scripts")
TAG = "Signature: 8a477f597d28d172789f06886806bc55"
UVX, UV_RUN, PIPX_RUN = "cache/archive-v0/M6fx", "cache/builds-v0/.tmpoaC3", "cache/5f2c81d"


@pytest.fixture
def memory():
    with memfold.open() as opened:
        yield opened


@pytest.fixture
def environment(tmp_path):
    """Make a virtual environment as uv does, and give its script. `cache` is a tool's cache."""
    lay_out(tmp_path, {"cache/CACHEDIR.TAG": TAG})

    def make(place, marker="pyvenv.cfg"):
        script = lay_out(tmp_path / place, {"CACHEDIR.TAG": TAG, marker: "", "bin/memfold": ""}) / "bin/memfold"
        script.chmod(0o755)
        return script

    return make


@pytest.fixture
def run_as(monkeypatch):
    """Have memfold believe that it is this script, and put only its folder and those of the others on PATH."""

    def start(script, *others):
        monkeypatch.setattr(sys, "argv", [str(script)])
        monkeypatch.setattr(sys, "prefix", str(script.parents[1]))
        monkeypatch.setenv("PATH", os.pathsep.join(str(each.parent) for each in (script, *others)))

    return start


def programs():
    return {command.launcher[0] for command in installed_commands("codex", None)}


@pytest.mark.parametrize("options", [{}, {"scope": "project"}, {"dry_run": True}])
@pytest.mark.parametrize("place", [UVX, UV_RUN, PIPX_RUN])
def test_a_copy_in_a_cache_is_refused(memory, home, environment, run_as, place, options):
    run_as(environment(place), environment("cache/archive-v0/other"))
    with refused(home.parent, "temporary-program", "is in a cache"):
        memory.install("codex", **options)


def test_so_is_a_link_to_one(memory, home, tmp_path, environment, run_as):
    (tmp_path / "memfold").symlink_to(environment(UVX))
    run_as(tmp_path / "memfold")
    with refused(home.parent, "temporary-program"):
        memory.install("codex")


def test_a_lasting_copy_on_path_takes_its_place(memory, environment, run_as):
    lasting = environment("tools/memfold")
    run_as(environment(UV_RUN), environment(UVX), lasting)
    assert f"will start {lasting}" in said(memory.install("codex"))
    assert (programs(), [each.state for each in find_installations()]) == ({str(lasting)}, ["installed"])


@pytest.mark.parametrize("marker", ["pyvenv.cfg", "conda-meta/history"])
def test_a_tagged_environment_is_no_cache(memory, environment, run_as, marker):
    run_as(script := environment("shop/.venv", marker))
    assert (memory.install("codex").warnings, programs()) == ([], {str(script)})


def test_a_temporary_folder_is_refused_unless_the_home_is_in_one_too(memory, home, environment, run_as, monkeypatch):
    run_as(script := environment("trial"))
    monkeypatch.setattr("tempfile.tempdir", str(script.parents[1]))
    with monkeypatch.context() as patch, refused(home.parent, "temporary-program"):
        patch.setattr("memfold.harnesses.program._TEMPORARY_FOLDERS", ())
        memory.install("codex")
    monkeypatch.setattr("memfold.harnesses.program._TEMPORARY_FOLDERS", (str(home.parent),))
    assert memory.install("codex").action == "installed"


def test_an_earlier_install_from_a_cache_is_reported_and_can_be_removed(memory, home, tmp_path, environment, run_as):
    run_as(environment("later/archive-v0/M6fx"))
    memory.install("codex")
    lay_out(tmp_path, {"later/CACHEDIR.TAG": TAG})
    [found] = find_installations()
    assert (found.state, "is in a cache" in found.detail) == ("outdated", True)
    memory.uninstall()
    assert os.listdir(home) == []


GIT = {"url": "https://git.example/memfold", "vcs_info": {"vcs": "git", "commit_id": "0ed1"}}


@pytest.mark.parametrize(
    ("origin", "advice"),
    [
        ({"url": "file:///srv/my%20clone", "dir_info": {}}, "`uv tool install '/srv/my clone'`"),
        ({"url": "https://files.example/m.whl", "archive_info": {}}, "`uv tool install https://files.example/m.whl`"),
        (GIT, "`uv tool install git+https://git.example/memfold`"),
        (
            GIT | {"vcs_info": {"vcs": "git", "requested_revision": "v2"}, "subdirectory": "py"},
            "`uv tool install 'git+https://git.example/memfold@v2#subdirectory=py'`",
        ),
        ([], "`uv tool install .` in a clone"),
    ],
)
@pytest.mark.parametrize("tool", ["uv tool", "pipx"])
def test_the_refusal_installs_from_the_same_source(memory, environment, run_as, monkeypatch, origin, advice, tool):
    run_as(environment(UVX))
    files = {"lib/memfold-1.dist-info/direct_url.json": json.dumps(origin), "lib/memfold-1.dist-info/METADATA": ""}
    lay_out(Path(sys.prefix), files | ({"pipx_metadata.json": "{}"} if tool == "pipx" else {}))
    monkeypatch.syspath_prepend(Path(sys.prefix, "lib"))
    with pytest.raises(memfold.MemfoldError) as caught:
        memory.install("codex")
    assert advice.replace("uv tool", tool) in caught.value.message
