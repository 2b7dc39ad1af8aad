"""Project memory in a checkout never hides the user's own memory of that project, or takes its facts."""

import json

import pytest
from support import contents, ids, refused

import memfold


@pytest.fixture
def here(checkout, source_file, monkeypatch):
    """The memory of a checkout that had a note of the user's before its first capture."""
    issues = source_file()
    monkeypatch.chdir(checkout)
    with memfold.open() as memory:
        memory.remember("The serial cable is the orange one.", title="Serial cable")
        memory.capture("KILN-2", source_file=issues)
    with memfold.open() as memory:
        yield memory


def test_reads_cover_both(here):
    both = {"serial-cable", "issues/KILN-2"}
    assert set(ids(here.recall("serial").hits)) >= both
    assert set(ids(here.list().notes)) >= both
    assert all(word in here.context().text for word in ("orange", "issues"))
    assert {here.show(id).id for id in both} == both


def test_the_start_hook_gives_both(here, cli):
    given = cli("hook", "session-start", "--harness", "codex", stdin=json.dumps({"session_id": "one"})).out
    assert ("orange" in given, "issues" in given) == (True, True)


@pytest.mark.parametrize("type", ["user", "feedback", None])
def test_the_users_facts_stay_out_of_the_checkout_and_can_be_changed_and_undone(here, checkout, type):
    before = contents(checkout)
    saved = here.remember("Prefers short answers.", type=type)
    here.edit(saved.id, append="Even shorter.")
    assert here.undo().operation == "edit"
    here.forget(saved.id)
    here.forget(saved.id, purge=True)
    assert contents(checkout) == before


def test_a_fact_about_an_issue_goes_to_project_memory(here, store):
    assert here.remember("The first try failed.", type="run-summary", issue="KILN-2").path.startswith(str(store))


def test_a_name_in_both_is_refused_for_a_write(here, checkout):
    here.remember("Mine.", name="KILN-2", type="user")
    with refused(checkout, "ambiguous", "`local:KILN-2`, `project:issues/KILN-2`"):
        here.forget("KILN-2")


def test_a_change_number_never_undoes_the_other_stores_write(here, checkout):
    before = contents(checkout)
    assert here.undo(here.history("serial-cable").changes[0].change).id == "serial-cable"
    assert contents(checkout) == before
