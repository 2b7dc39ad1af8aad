"""`sync-docs`: a managed block in each area's topic doc."""

import re
import shlex

import pytest
from support import contents, lay_out, refused, said

PRIVATE_WORDS = ("thermocouple", "backoff", "control loop", "Buffer", "opensymphony/", "issues/", "untested")


@pytest.fixture
def doc(checkout, capture):
    capture(since="2031-03-01")
    return checkout / "docs/sensor-feed.md"


def test_a_private_capsule_gives_a_public_doc_only_its_identifiers(memory, doc):
    result = memory.sync_docs()
    text = doc.read_text()
    assert "KILN-7: <https://code.example/studio/kiln/pull/31> merged as 9f2c41d7" in text
    assert not any(word in text for word in PRIVATE_WORDS)
    assert 'edit(id="KEY", set="visibility=public")' in said(result)
    assert "of private capsules: recipes, sensor-feed." in said(result)


def test_a_public_capsule_gives_its_text_but_no_comment(memory, doc):
    memory.edit("KILN-7", set="visibility=public")
    memory.sync_docs()
    text = doc.read_text()
    assert "## Important invariants\n\n- The reader must never block the control loop. (KILN-7)" in text
    assert not any(word in text for word in ("capped", "untested", "Buffer", "issues/"))


def test_a_private_doc_gets_all(memory, store, doc):
    lay_out(store, {"memory.yaml": "docs: {default_visibility: private}\n"})
    memory.sync_docs()
    assert "second kiln is untested" in doc.read_text()


def test_only_the_block_changes_and_undo_takes_it_back(memory, checkout, doc):
    lay_out(checkout, {"docs/sensor-feed.md": "\ufeff# Ours\r\n\r\nKeep this."})
    before = contents(checkout)
    memory.sync_docs()
    assert doc.read_bytes().startswith(before["docs/sensor-feed.md"] + b"\r\n\r\n<!-- BEGIN OPENSYMPHONY")
    after = contents(checkout)
    assert memory.sync_docs().changed == []
    memory.undo()
    assert contents(checkout) == before
    memory.undo(memory.history().changes[0].change)
    assert contents(checkout) == after


def test_a_later_sync_visits_only_what_is_pending_and_keeps_earlier_issues(memory, tracker, capture, doc):
    memory.sync_docs()
    doc.write_text(doc.read_text() + "\nOur footer.\n")
    tracker["issues"].append({"identifier": "KILN-11", "labels": ["area:sensor-feed"]})
    capture("KILN-11")
    assert [each.area for each in memory.sync_docs(since_last_sync=True).docs] == ["sensor-feed"]
    assert all(text in doc.read_text() for text in ("KILN-7", "KILN-11", "Our footer."))
    assert memory.sync_docs(since_last_sync=True).docs == []


@pytest.mark.parametrize("verb", ["edit", "forget", "purge"])
def test_a_capsule_that_is_withdrawn_leaves_the_doc(memory, checkout, doc, verb):
    memory.edit("KILN-70", set="visibility=public")
    memory.sync_docs()
    assert "glaze recipe" in (checkout / "docs/recipes.md").read_text()
    memory.edit("KILN-70", set="visibility=private") if verb == "edit" else memory.forget(
        "KILN-70", purge=verb == "purge"
    )
    assert [each.area for each in memory.sync_docs(since_last_sync=True).docs] == ["recipes"]
    assert "glaze recipe" not in (checkout / "docs/recipes.md").read_text()


def test_a_private_title_names_no_doc(memory, checkout, tracker, capture):
    tracker["issues"][3] |= {"labels": [], "milestone": "Sprint 12"}
    capture("KILN-70")
    assert memory.sync_docs().docs == []


def test_check_fails_while_docs_are_behind_and_writes_nothing(cli, checkout, doc):
    before = contents(checkout)
    run = cli("sync-docs", "--check", cwd=checkout)
    assert (run.status, "behind" in run.out, contents(checkout)) == (1, True, before)
    assert [cli("sync-docs", *flags, cwd=checkout).status for flags in ([], ["--check"])] == [0, 0]


@pytest.mark.parametrize("target", ["../outside.md", ".git/hooks.md", "setup.py", "link/out.md"])
def test_a_target_must_be_markdown_in_the_repository(memory, checkout, store, doc, target):
    (checkout / "link").symlink_to(checkout.parent)
    lay_out(store, {"memory.yaml": f"areas:\n  sensor-feed: {{docs_target: {target}}}\n"})
    with refused(store, "outside-repository"):
        memory.sync_docs()


@pytest.mark.parametrize(
    ("config", "message"),
    [("areas: [a, b]", "`areas` must be a mapping"), ("docs: {default_visibility: privat}", "public or private")],
)
def test_a_bad_configuration_is_named(memory, store, doc, config, message):
    lay_out(store, {"memory.yaml": config})
    with refused(store, "bad-config", message):
        memory.sync_docs()


def test_a_misspelt_privacy_setting_is_named(memory, store, doc):
    lay_out(store, {"memory.yaml": "redaction: {deny_pattern: [kiln]}"})
    assert "`redaction.deny_pattern` is not a setting" in said(memory.sync_docs())


def test_advised_commands_work_from_another_folder(memory, store, doc, cli, home):
    edit, undo = re.findall("`memfold (.*?)`", cli("sync-docs", "--store", store).err)
    assert (cli(*shlex.split(undo), cwd=home).status, doc.exists()) == (0, False)
    assert cli(*shlex.split(edit.replace("KEY", "KILN-7")), cwd=home).status == 0
    assert "visibility: public" in (store / "issues/KILN-7.md").read_text()


@pytest.mark.parametrize("option", ["dry_run", "check"])
def test_undo_is_not_advised_where_nothing_was_written(memory, doc, option):
    warnings = said(memory.sync_docs(**{option: True}))
    assert "If a name is secret, give" in warnings
    assert "undo()" not in warnings


def test_a_brief_leaves_out_an_unfinished_merge(memory, store, doc):
    capsule = store / "issues/KILN-7.md"
    block = "<<<<<<< HEAD\n- Ours.\n=======\n- Theirs.\n>>>>>>> topic\n"
    capsule.write_text(capsule.read_text().replace("## Outcome\n", f"## Outcome\n\n{block}"))
    brief = memory.context(path="feed")
    assert "issues/KILN-7" in brief.included
    assert not any(text in brief.text for text in ("Ours", "Theirs", "HEAD"))
    assert "merge is unfinished in issues/KILN-7.md" in said(brief)
