"""A note that states no date is as old as its last commit, however new its file."""

import os
import subprocess
from datetime import datetime

import pytest
from support import ids, lay_out

import memfold


def git(folder, *arguments, day="2024-05-06"):
    names = {
        f"GIT_{role}_{key}": value
        for role in ("AUTHOR", "COMMITTER")
        for key, value in (("NAME", "A"), ("EMAIL", "a@example.org"), ("DATE", f"{day}T12:00:00"))
    }
    subprocess.run(["git", "-C", folder, *arguments], env=os.environ | names, check=True, capture_output=True)


def commit(folder, day, files):
    git(lay_out(folder, files), "add", "-A")
    git(folder, "commit", "-m", "Notes", day=day)


@pytest.fixture
def origin(folder):
    git(folder, "init", "-b", "main")
    commit(
        folder, "2024-05-06", {"docs/kiln é.md": "A kiln.\n", "docs/glaze.md": "A glaze.\n", "docs/clay.md": "Clay.\n"}
    )
    git(folder, "mv", "docs/clay.md", "docs/stoneware.md")
    commit(folder, "2025-01-02", {"docs/glaze.md": "A green glaze.\n", "docs/dated.md": "---\ndate: 2020-01-01\n---\n"})
    return folder


def clone(origin, *options):
    git(origin.parent, "clone", *options, origin, "clone")
    return origin.parent / "clone/docs"


def dates(folder):
    with memfold.open(folder) as memory:
        return {note.id: note.date for note in memory.list().notes}


@pytest.mark.parametrize("options", [(), ("--config", "core.autocrlf=true")])
def test_a_fresh_clone_has_no_new_notes(origin, options):
    docs = clone(origin, *options)
    assert dates(docs) == {
        "dated": "2020-01-01",
        "glaze": "2025-01-02",
        "kiln é": "2024-05-06",
        "stoneware": "2024-05-06",
    }
    with memfold.open(docs) as memory:
        assert ids(memory.recall("kiln glaze", since="2025-01-01").hits) == ["glaze"]


def test_text_that_is_not_committed_has_the_time_of_its_file(origin):
    docs = lay_out(clone(origin), {"glaze.md": "A blue glaze.\n", "new.md": "New.\n"})
    today = datetime.now().astimezone().date().isoformat()
    assert [id for id, date in dates(docs).items() if date == today] == ["glaze", "new"]


def test_a_merge_dates_only_the_notes_that_it_changed(origin):
    git(origin, "checkout", "-b", "side")
    commit(origin, "2025-02-03", {"docs/side.md": "Aside.\n", "docs/glaze.md": "Top.\n\nA green glaze.\n"})
    git(origin, "checkout", "main")
    commit(origin, "2025-03-04", {"docs/glaze.md": "A green glaze.\n\nEnd.\n"})
    git(origin, "merge", "side", day="2025-04-05")
    found = dates(clone(origin))
    assert (found["side"], found["glaze"], found["kiln é"]) == ("2025-02-03", "2025-04-05", "2024-05-06")


def test_git_runs_twice_for_any_number_of_notes_and_never_for_an_unchanged_store(origin, tmp_path, monkeypatch):
    docs, trace = clone(origin), tmp_path / "trace"
    monkeypatch.setenv("GIT_TRACE", str(trace))
    dates(docs)
    assert trace.read_text().count("built-in: git") == 2
    dates(docs)
    assert trace.read_text().count("built-in: git") == 2


def test_without_git_the_files_time_is_used(origin, monkeypatch):
    docs = clone(origin)
    monkeypatch.setenv("PATH", "")
    assert dates(docs)["glaze"] > "2025-01-02"


@pytest.mark.parametrize(
    ("depth", "kiln", "glaze"), [(1, "undated", "undated"), (2, "undated", "undated"), (3, "2024-05-06", "2025-01-02")]
)
def test_a_shallow_clone_does_not_date_a_note_by_the_commit_at_which_it_was_cut(origin, depth, kiln, glaze):
    commit(origin, "2026-01-02", {"docs/new.md": "New.\n"})
    docs = clone(origin, "--no-local", f"--depth={depth}")
    found = dates(docs)
    assert (found["kiln é"], found["glaze"]) == (kiln, glaze)
    assert found["new"] == ("undated" if depth == 1 else "2026-01-02")
    with memfold.open(docs) as memory:
        assert memory.recall("kiln", since="2025-01-01").hits == []
        assert len(memory.recall("kiln").hits) == 1
        assert "kiln é (2026" not in memory.context().text


def test_a_move_and_its_undoing_keep_the_date(origin):
    docs = clone(origin)
    with memfold.open(docs) as memory:
        memory.move("glaze", "old/celadon")
        assert dates(docs)["old/celadon"] == "2025-01-02"
        memory.undo()
    assert dates(docs)["glaze"] == "2025-01-02"


def test_a_move_keeps_the_date_without_git(folder):
    os.utime(
        lay_out(folder, {"glaze.md": "A glaze.\n"}) / "glaze.md", (0, datetime(2020, 3, 4, 12).astimezone().timestamp())
    )
    with memfold.open(folder) as memory:
        memory.move("glaze", "celadon")
        assert dates(folder) == {"celadon": "2020-03-04"}
        memory.undo()
    assert dates(folder) == {"glaze": "2020-03-04"}
