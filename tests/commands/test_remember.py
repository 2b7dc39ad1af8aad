import os
import stat

import pytest
from support import contents, ids, needs_modes, refused, text_of

import memfold


@pytest.fixture
def memory(memory_of):
    return memory_of({})


@pytest.mark.parametrize(
    ("text", "id", "title"),
    [
        ("Staging runs on port 8443. It has TLS.", "staging-runs-on-port-8443", "Staging runs on port 8443"),
        ("# Release steps\n\nTag, then push.", "release-steps", "Release steps"),
        ("Use **uv** for [installs](https://example.test).", "use-uv-for-installs", "Use uv for installs"),
        ("<!-- draft -->\nTag first.", "tag-first", "Tag first"),
        ("%% draft %%\n\nTag first.", "tag-first", "Tag first"),
        ("每週五備份。", "每週五備份", "每週五備份"),
    ],
)
def test_the_name_and_title_come_from_the_visible_text(memory, text, id, title):
    assert memory.remember(text).id == id
    shown = memory.show(id)
    assert (shown.title, shown.body) == (title, f"\n{text}\n")


def test_every_flag_reaches_the_note(cli, folder):
    result = cli.json(
        *("remember", "Tag first.", "--store", folder, "--name", "tagging", "--title", "Releases"),
        *("--description", "How we ship", "--type", "rule", "--tag", "git, ci", "--tag", "#ops", "--source", "retro"),
        *("--why", "CI reads it.", "--how", "Run the script.", "--visibility", "public", "--expires", "4 March 2091"),
    )
    note = str(folder / "tagging.md")
    expected = {"id": "tagging", "path": note, "action": "created", "changed": [note], "similar": [], "warnings": []}
    assert expected.items() <= result.items()
    assert text_of(note) == (
        "---\ntitle: Releases\ntype: rule\ndescription: How we ship\ntags: [git, ci, ops]\nsource: retro\n"
        "visibility: public\nexpires: 2091-03-04\ncreated: <today>\n---\n\n"
        "Tag first.\n\n**Why:** CI reads it.\n\n**How to apply:** Run the script.\n"
    )


def test_a_header_piped_in_is_merged_and_flags_outrank_it(cli, folder):
    piped = "\ufeff---\r\nTitle: Pager\r\ntype: rota\r\nowner: ops\r\ntags: a, b\r\n---\r\n\r\nIt rotates.\r\nWeekly."
    cli.json("remember", "-", "--type", "rule", "--store", folder, stdin=piped)
    assert text_of(folder / "pager.md") == (
        "---\ntitle: Pager\ntype: rule\ntags: [a, b]\ncreated: <today>\nowner: ops\n---\n\nIt rotates.\nWeekly.\n"
    )


@pytest.mark.parametrize("title", ["no", "null", "2031", "1e3", "[a]", "*star", "- dash", "'q' \"q\"", "a\\b", "@ana"])
def test_a_title_that_looks_like_yaml_stays_text(memory, title):
    assert memory.show(memory.remember("Text.", title=title).id).frontmatter["title"] == title


def test_a_derived_name_that_another_fact_has_gets_a_suffix_whatever_the_case(memory_of, folder):
    saved = memory_of({"Backups.md": "They run nightly.\n"}).remember("Backups. Restores are tested monthly.")
    assert saved.id.lower().replace(" ", "-") == "backups-2"
    assert text_of(folder / "Backups.md") == "They run nightly.\n"


def test_a_title_that_two_facts_share_is_refused(memory_of, folder):
    memory = memory_of({"a.md": "---\ntitle: Port\n---\nOne.\n", "b.md": "---\ntitle: Port\n---\nTwo.\n"}, "claude")
    with refused(folder, "ambiguous", "a, b"):
        memory.remember("Three.", title="Port")


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o002, 0o664), (0o077, 0o600)])
@needs_modes
def test_a_new_note_follows_the_umask(memory, umask, mode):
    previous = os.umask(umask)
    try:
        note = memory.remember("Tag first.")
    finally:
        os.umask(previous)
    assert stat.S_IMODE(os.stat(note.path).st_mode) == mode


@pytest.mark.parametrize(
    ("text", "flags", "code"),
    [
        ("", {}, "empty-text"),
        (" \r\n\t", {}, "empty-text"),
        ("---\ntitle: Only a header\n---\n", {}, "empty-text"),
        ("a\0b", {}, "not-text"),
        ("Text.", {"name": ".hidden"}, "bad-name"),
        ("Text.", {"name": "what?"}, "bad-name"),
        ("Text.", {"name": "n" * 300}, "bad-name"),
        ("Text.", {"expires": "soon"}, "bad-date"),
        ("Text.", {"expires": "2031-02-30"}, "bad-date"),
        ("Text.", {"visibility": "team"}, "bad-usage"),
        ("Text.", {"supersedes": "nothing"}, "not-found"),
    ],
)
def test_bad_input_is_refused(memory, folder, text, flags, code):
    with refused(folder, code):
        memory.remember(text, **flags)


def test_a_refused_first_write_makes_no_default_store(home):
    with refused(home, "outside-store"):
        memfold.open().remember("Text.", name="../out")
    assert list(home.iterdir()) == []


def test_a_dry_run_prints_the_diff(cli, memory_of, folder):
    memory_of({"MEMORY.md": "# Memory\n"})
    run = cli("remember", "Tag first.", "--title", "Releases", "--dry-run", "--store", folder)
    assert run.status == 0
    assert {"+name: releases", "+Tag first.", "+- [Releases](releases.md) — Tag first."} < set(run.out.splitlines())
    assert "dry run, nothing written: created releases\n" in run.out
    assert contents(folder) == {"MEMORY.md": b"# Memory\n"}


class TestSuperseding:
    OLD = "---\nname: standup\ndescription: When we meet\ncreated: 2021-03-04\n---\n\nStandup is at 9.\n"

    @pytest.fixture
    def memory(self, memory_of):
        memory = memory_of({"MEMORY.md": "- [Standup](standup.md) — when\n", "standup.md": self.OLD})
        memory.remember("Standup is at 10", supersedes="standup")
        return memory

    def test_recall_gives_the_new_fact_and_as_of_gives_the_old(self, memory):
        assert ids(memory.recall("standup").hits) == ["standup-is-at-10"]
        assert ids(memory.recall("standup", as_of="2021-06-01").hits) == ["standup"]
        assert memory.recall("standup", as_of="2020-01-01").hits == []

    def test_the_old_text_is_kept_and_points_to_its_successor(self, memory, folder):
        old = memory.show("standup")
        assert old.body == "\nStandup is at 9.\n"
        assert old.warnings == ["this is superseded. The current fact is `standup-is-at-10`."]
        assert text_of(folder / "MEMORY.md") == "- [Standup is at 10](standup-is-at-10.md) — Standup is at 10\n"

    def test_a_fact_is_superseded_only_once(self, memory, folder):
        with refused(folder, "superseded", "standup-is-at-10"):
            memory.remember("Standup is at 11", supersedes="standup")
