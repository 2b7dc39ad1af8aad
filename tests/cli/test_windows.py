"""What only Windows can show: its shell, its way of finding programs, and its line endings."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from support import lay_out

import memfold
from memfold.commands.install import install, uninstall
from memfold.storage.git import git
from memfold.store.session import Call, Session

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")

LAUNCHER = Path(sysconfig.get_path("scripts"), "memfold.exe")
NOTES = {"MEMORY.md": "- [Glaze](glaze.md) — 青瓷 ✅\r\n", "glaze.md": "青瓷釉料\r\nFire it slowly.\r\n"}


@pytest.fixture
def store(tmp_path):
    with memfold.open(lay_out(tmp_path.resolve() / "my notes", NOTES)) as memory:
        memory.list()
    return tmp_path.resolve() / "my notes"


@pytest.fixture
def install_from(tmp_path, monkeypatch, home, store):
    """Install for Claude Code with a copy of memfold.exe in this folder, and give the entry of its start hook."""

    def run(name):
        (tmp_path / name).mkdir()
        monkeypatch.setattr(sys, "argv", [shutil.copy(LAUNCHER, tmp_path / name)])
        install(Call(Session(store)), "claude-code")
        return json.loads((home / ".claude/settings.json").read_bytes())["hooks"]["SessionStart"][0]["hooks"][0]

    return run


def reply_of(command, **options):
    done = subprocess.run(command, input=b"{}", capture_output=True, check=True, **options)
    return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_a_hook_for_a_store_with_a_space_runs_in_cmd(install_from):
    assert "青瓷 ✅" in reply_of(install_from("bin")["command"], shell=True)


def test_a_hook_in_a_folder_with_a_space_runs_and_is_uninstalled(install_from, home):
    hook = install_from("My Programs")
    assert "青瓷 ✅" in reply_of([hook["command"], *hook["args"]])
    Path(os.environ["MEMFOLD_HOME"], "state/installs/receipts.json").unlink()
    uninstall(Call(Session()), "claude-code")
    assert not any(b"memfold.exe" in file.read_bytes() for file in home.rglob("*.json"))


def test_cursors_spelling_of_a_folder_finds_its_store(cli, store):
    sent = {"workspace_roots": [f"/{store.as_posix().lower()}"]}
    reply = cli("hook", "session-start", "--harness", "cursor", stdin=json.dumps(sent)).json
    assert "青瓷 ✅" in reply["additional_context"]


def test_a_store_has_one_history_in_any_letter_case(store):
    with memfold.open(str(store).upper()) as memory:
        memory.edit("glaze", append="Twice.")
    with memfold.open(store) as memory:
        assert memory.history().total == 1


def test_a_notes_line_endings_are_not_doubled(cli, store):
    shown = cli("show", "glaze", "--store", store).out
    assert "青瓷釉料" in shown
    assert "\r\r" not in shown


def test_a_program_in_the_working_directory_is_not_taken_for_git(monkeypatch):
    monkeypatch.delenv("NoDefaultCurrentDirectoryInExePath", raising=False)
    shutil.copy(LAUNCHER, "git.exe")
    assert "bad-usage" not in git(Path.cwd(), "--json")  # as that copy of memfold would answer
