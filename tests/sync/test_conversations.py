"""What one machine removes does not come back from the conversations of another."""

import json
import os

import pytest
from conversation_logs import write_log
from sync.machines import sync_all

from memfold.conversations import settings

pytestmark = pytest.mark.slow

SHOP = "git@git.example:Pottery/shop.git"
RULE = "From now on always fire the stoneware glaze in the electric kiln."
QUESTION = "how is the stoneware glaze fired?"


@pytest.fixture
def a(machine, remote):
    """The machine on which the rule was said."""
    a = machine("a").project("shop", SHOP)
    a.log = write_log("codex", a.home, a.cwd, [("user", RULE), ("assistant", "Noted.")])
    with a.active():
        settings.announce()
    a.sync(remote=remote.path)
    return a


@pytest.fixture
def b(machine, remote, a):
    b = machine("b").project("shop", SHOP)
    b.sync(remote=remote.path)
    return b


@pytest.fixture
def offers(a, cli):
    """Tell whether `suggest`, `recall` and the prompt hook offer the rule."""

    def offers():
        listed = bool(a.suggest().suggestions), bool(a.recall(QUESTION).conversations)
        sent = json.dumps({"session_id": os.urandom(4).hex(), "cwd": str(a.cwd), "prompt": QUESTION})
        with a.active():
            return [*listed, "electric kiln" in cli("hook", "prompt", stdin=sent).out]

    return offers


@pytest.mark.parametrize("is_reworded", [False, True])
def test_a_note_that_another_machine_forgot_is_not_offered_again(a, b, offers, is_reworded):
    assert offers() == [True, True, True]
    [suggestion] = a.suggest().suggestions
    if is_reworded:
        a.remember("Gas is not for these pots.", name="firing", source=suggestion.conversation)
    else:
        a.remember("Fire the stoneware glaze in the electric kiln.", name="firing")
    sync_all(a, b)
    b.forget("firing")
    sync_all(b, a)
    assert offers() == [False, False, False]
    assert a.recall(QUESTION, conversations=True).conversations


def test_an_entry_that_another_machine_forgot_is_not_offered_again(a, machine, remote, offers, tmp_path):
    here, there = machine("a").with_store("tiered"), machine("b").with_store()
    entry = here.remember(RULE).id
    for each in (here, there):
        each.sync(remote=type(remote)(tmp_path.resolve() / "one.git").path)
    assert offers() == [True, True, True]
    there.forget(entry)
    sync_all(there, here)
    assert offers() == [False, False, False]


def test_a_purge_from_another_machine_names_the_logs_here(a, b):
    a.remember(RULE, name="firing")
    sync_all(a, b)
    assert any("conversation logs on those machines" in each for each in b.forget("firing", purge=True).warnings)
    b.sync()
    result = a.sync()
    assert str(a.log.path) in result.warnings[result.warning_codes.index("still-in-logs")]


def test_forgetting_a_turn_names_its_log(a):
    [warning] = a.forget(a.suggest().suggestions[0].conversation).warnings
    assert str(a.log.path) in warning


def test_doctor_names_the_logs_after_a_purge_whose_warning_nobody_saw(a, b):
    def reported():
        return [each.path for each in a.doctor().diagnostics if each.code == "still-in-logs"]

    a.remember(RULE, name="firing")
    sync_all(a, b)
    assert reported() == []
    b.forget("firing", purge=True)
    sync_all(b, a)
    assert reported() == [str(a.log.path)]
    a.log.path.unlink()
    assert reported() == []
