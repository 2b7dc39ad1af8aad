"""A token opens one store, even where several stores keep theirs in one file."""

import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from servers import serving
from support import ids, lay_out, said

import memfold

FORMATS = Path(__file__).parents[1] / "compatibility" / "formats"


@pytest.fixture
def team(tmp_path, monkeypatch):
    """A shared folder with two stores and their one tokens file."""
    shared = lay_out(tmp_path / "team", {"notes/a.md": "A.\n", "other/b.md": "B.\n"})
    monkeypatch.setenv("MEMFOLD_TOKENS", str(shared / "tokens.json"))
    return shared


@pytest.fixture
def statuses(server_command, tmp_path):
    """Serve some stores, and give a function that tells how each answers a token."""
    with ExitStack() as running:

        def serve(*stores):
            logs = [tmp_path / f"{number}.log" for number in range(len(stores))]
            servers = [
                running.enter_context(serving(server_command, store, log, "serve"))
                for store, log in zip(stores, logs, strict=True)
            ]
            return lambda token: [server.client(token=token).get("/notes").status_code for server in servers]

        yield serve


@pytest.mark.slow
def test_each_store_serves_lists_and_revokes_only_its_own(team, statuses):
    with memfold.open(team / "notes") as notes, memfold.open(team / "other") as other:
        ours, theirs = (each.token_create(scope="admin", name="ci") for each in (notes, other))
        answers = statuses(team / "notes", team / "other")
        assert (answers(ours.token), answers(theirs.token)) == ([200, 401], [401, 200])
        assert ids(notes.token_list().tokens) == [ours.id]
        with pytest.raises(memfold.MemfoldError, match="no such token"):
            notes.token_revoke(theirs.id)
        notes.token_revoke("ci")
        assert (answers(ours.token), answers(theirs.token)) == ([401, 401], [401, 200])


@pytest.mark.slow
def test_format_2_holds_wherever_the_shared_folder_is_mounted(team, statuses, monkeypatch):
    shutil.copy(FORMATS / "tokens-2/tokens.json", team)
    with memfold.open(team / "notes") as memory:
        made = memory.token_create(scope="read").token
    mounted = team.rename(team.with_name("mounted"))
    monkeypatch.setenv("MEMFOLD_TOKENS", str(mounted / "tokens.json"))
    answers = statuses(mounted / "other", mounted / "notes")
    assert answers(made) == answers("memfold_sample") == [401, 200]


@pytest.mark.slow
def test_a_token_of_format_1_goes_to_the_first_store_that_it_is_used_at(team, statuses):
    shutil.copy(FORMATS / "tokens-1/tokens.json", team)
    with memfold.open(team / "notes") as notes, memfold.open(team / "other") as other:
        assert "names no store for 0a1b2c3d" in said(other.token_list())
        other.token_create(scope="read")
        answers = statuses(team / "notes", team / "other")
        assert answers("memfold_sample") == answers("memfold_sample") == [200, 401]
        assert (ids(notes.token_list().tokens), notes.token_list().warnings) == (["0a1b2c3d"], [])
        assert "0a1b2c3d" not in ids(other.token_list().tokens)
