"""From conversation to note: `suggest`, and the prompt hook's reminder."""

import shlex

import pytest
from mcp_clients import tools_of
from support import contents, refused

PNPM, SQUASH = "From now on use pnpm for installs.", "No, we never squash commits here."


def texts(memory):
    return [each.text for each in memory.suggest().suggestions]


def test_what_was_said_most_comes_first_and_nothing_is_written(memory, log, home, shop, project):
    log([("user", PNPM), ("assistant", "From now on I will always use yarn."), ("user", "Fix the login test.")])
    log("always use pnpm for installs", day="2026-03-05")
    log(SQUASH, day="2026-03-06")
    log("From now on write in French.", folder=project("blog"))
    before = contents(home), contents(shop)
    first, second = memory.suggest().suggestions
    assert ("pnpm" in first.text, first.times, first.date, "squash" in second.text) == (True, 2, "2026-03-05", True)
    assert "pnpm" in memory.show(first.conversation).body
    assert (contents(home), contents(shop)) == before
    assert (memory.suggest(k=1).more, memory.suggest(offset=1).suggestions) == (True, [second])


def test_its_command_saves_the_fact_with_its_source(memory, log, cli):
    log('From now on quote "$HOME" in the team\'s scripts.')
    [suggestion] = memory.suggest().suggestions
    saved = cli.json(*shlex.split(suggestion.command)[1:], "--scope", "user")
    shown = memory.show(saved["id"])
    assert (shown.body.strip(), shown.frontmatter["source"]) == (suggestion.text, suggestion.conversation)
    assert texts(memory) == []


def test_what_a_note_holds_in_other_words_is_not_suggested(memory, log):
    log(PNPM)
    log(SQUASH)
    [squash] = [each for each in memory.suggest().suggestions if "squash" in each.text]
    memory.remember("Use pnpm for installs in this repository.")
    memory.remember("Merges keep their whole history.", source=squash.conversation)
    assert texts(memory) == []


def test_a_later_statement_replaces_an_earlier_one(memory, log):
    log("Remember that staging runs on port 8443.")
    log("Remember that staging runs on port 9443.", day="2026-03-09")
    [text] = texts(memory)
    assert "9443" in text


def test_a_dismissed_or_forgotten_one_never_returns(memory, log, shop, kept):
    log(PNPM)
    log("From now on, use tabs.")
    log(SQUASH)
    [squash] = [each for each in memory.suggest().suggestions if "squash" in each.text]
    assert memory.suggest(dismiss=squash.id).dismissed == [squash.id]
    with refused(shop, "not-found"):
        memory.suggest(dismiss="nothing")
    for text in ("Use pnpm for installs.", "Use tabs."):
        memory.forget(memory.remember(text).id)
    for text in (SQUASH, PNPM):
        log(text, day="2026-04-01")
    assert texts(memory) == []


def test_nor_does_another_wording_of_a_forgotten_one(memory, log):
    log("From now on we always use pnpm for the installs.")
    log("always use pnpm for installs", day="2026-03-05")
    log("From now on never use pnpm for the docs site.", day="2026-03-06")
    first = memory.suggest().suggestions[0]
    memory.forget(memory.remember("The package manager is pnpm.", source=first.conversation).id)
    assert (first.times, texts(memory)) == (2, ["Never use pnpm for the docs site."])


def test_nor_what_a_forgotten_note_said_before_it_was_edited(memory, log):
    log(PNPM)
    saved = memory.remember("Use pnpm for installs.")
    memory.edit(saved.id, replace=("pnpm for installs", "bun everywhere"))
    memory.forget(saved.id)
    assert texts(memory) == []


def test_a_statement_with_a_secret_is_not_suggested(memory, log):
    log("From now on deploy with ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6.")
    assert texts(memory) == []


def test_it_is_a_tool_only_among_all_tools(memory, log):
    log(PNPM)
    with tools_of(None) as everyday, tools_of(None, all_tools=True, read_only=True) as call:
        assert everyday("suggest")["error"]["code"] == "unknown-tool"
        [suggestion] = call("suggest")["suggestions"]
        assert call("suggest", dismiss=suggestion["id"])["error"]["code"] == "forbidden"


def test_the_hook_asks_to_save_a_lasting_statement_also_in_an_empty_store(memory, hook):
    assert hook(PNPM, conversation="one").count("`remember`") == 1
    assert hook(PNPM, conversation="one") == hook("Fix the login test.") == ""
    assert hook(f"<private>\n{SQUASH}\n</private>") == ""
    memory.disable()
    assert hook(SQUASH) == ""


def test_what_a_forgotten_statement_replaced_does_not_return(memory, log):
    log("From now on use npm for installs.", day="2026-03-01")
    log("From now on use pnpm for installs.", day="2026-03-02")
    [latest] = memory.suggest().suggestions
    memory.forget(memory.remember(latest.text, source=latest.conversation).id)
    assert memory.suggest().suggestions == []


def test_a_statement_with_a_private_part_is_not_suggested_without_it(memory, log):
    log("Never deploy <private>to the Acme tenant</private> on Mondays.")
    assert memory.suggest().suggestions == []


def test_the_hook_does_not_offer_what_was_corrected_later(memory, log, hook, announced):
    prompt = "which port does the staging walrus run on?"
    log("The staging walrus runs on port 8443.", day="2026-03-01")
    memory.recall("walrus", conversations=True)
    assert "8443" in hook(prompt)
    log("The staging walrus moved to port 9443 last week.", day="2026-04-01")
    memory.recall("walrus", conversations=True)
    assert "8443" not in hook(prompt)


def test_recall_does_not_add_the_turn_that_a_superseded_note_came_from(memory, log, announced):
    log("No, we never squash commits here. Rebase and keep the walrus history.")
    [said] = memory.recall("rebase walrus").conversations
    memory.remember("Commits are never squashed.", name="squash", source=said.id)
    memory.remember("Squash every PR on merge.", supersedes="squash")
    assert memory.recall("rebase walrus").conversations == []


@pytest.mark.parametrize(
    ("said", "text", "is_for_the_user"),
    [
        ("No, from now on use pnpm for installs.", "Use pnpm for installs.", False),
        ("From now on no force pushes.", "No force pushes.", False),
        ("No, from now on keep answers short.", "Keep answers short.", True),
        ("Always sign commits in all my projects.", "Always sign commits in all my projects.", True),
        ("I prefer tabs in this repo.", "I prefer tabs in this repo.", False),
    ],
)
def test_a_suggestion_reads_as_a_fact_and_has_its_scope(memory, log, cli, said, text, is_for_the_user):
    log(said)
    [suggestion] = memory.suggest().suggestions
    saved = cli.json(*shlex.split(suggestion.command)[1:])
    assert (suggestion.text, saved["scope"], texts(memory)) == (text, "user" if is_for_the_user else "local", [])
