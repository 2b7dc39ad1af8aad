"""The stated limits, each under a cap on memory and processor time, and the edge of the store."""

import json
import os
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest
from fork_server import NEW_INTERPRETER
from reliability.harness import allow, tree
from support import Cli, ids, lay_out, refused, said

import memfold

MB = 1024 * 1024
CAPPED = (
    "import os, resource, sys;"
    f"resource.setrlimit(resource.RLIMIT_DATA, ({600 * MB},) * 2);"
    "resource.setrlimit(resource.RLIMIT_CPU, (30, 30));"
    "os.execv(sys.argv[1], sys.argv[1:])"
)
LAUGHS = "a0: &a0 [ha, ha, ha, ha, ha, ha, ha, ha, ha]\n" + "".join(
    f"a{level + 1}: &a{level + 1} [{', '.join([f'*a{level}'] * 9)}]\n" for level in range(12)
)


def note(header):
    return f"---\n{header}\n---\nThe heron waits.\n"


@pytest.fixture
def capped(folder):
    pytest.importorskip("resource")
    command = Cli((sys.executable, "-S", "-c", CAPPED, *NEW_INTERPRETER))
    return lambda *words, **options: command(*words, "--store", folder, "--layout", "plain", "--json", **options)


def test_the_cap_stops_a_process_that_passes_it():
    pytest.importorskip("resource")
    if sys.platform != "linux":
        pytest.skip("only Linux enforces this cap")
    run = subprocess.run(
        [sys.executable, "-c", CAPPED, sys.executable, "-c", f"b'x' * {700 * MB}"], capture_output=True
    )
    assert b"MemoryError" in run.stderr


@pytest.mark.slow
def test_notes_over_a_limit_are_skipped_and_named_while_the_rest_works(capped, folder):
    over = {
        "long": ("The heron waits.\n", "10 MB"),
        "wide": (note("a: " + "x" * 256 * 1024), "256 KB"),
        "deep": (note("a: " + "[" * 64 + "]" * 64), "64 levels"),
        "stairs": (note("".join(f"{' ' * level}a:\n" for level in range(600))), "64 levels"),
        "cycle": (note("a: &a [*a]"), "64 levels"),
        "laughs": (note(LAUGHS), "100,000 nodes"),
    }
    lay_out(folder, {f"{name}.md": text for name, (text, _) in over.items()} | {"fine.md": "The heron waits.\n"})
    os.truncate(folder / "long.md", 2048 * MB)  # sparse, and more than the cap lets a process read
    found = capped("recall", "heron").json
    assert [hit["id"] for hit in found["hits"]] == ["fine"]
    assert "skipped 3 more notes" in found["warnings"][-1]
    findings = capped("lint", "--code", "unreadable").json["diagnostics"]
    assert [each["path"] for each in findings] == sorted(str(folder / f"{name}.md") for name in over)
    for finding, name in zip(findings, sorted(over), strict=True):
        assert over[name][1] in finding["message"]
    for name in ("long", "laughs"):
        run = capped("edit", name, "--set", "a=b")
        assert (run.status, over[name][1] in run.json["error"]["message"]) == (1, True)
    assert capped("remember", "The egret stands.").json["action"] == "created"
    (folder / "long.md").unlink()


def test_a_header_deep_enough_to_overflow_a_parsers_stack_is_over_the_limit_too(capped, folder):
    lay_out(folder, {"abyss.md": note("a: " + "[" * 100_000 + "]" * 100_000)})
    found = capped("recall", "heron")
    assert found.json["hits"] == []
    assert "64 levels" in found.json["warnings"][0]


@pytest.mark.slow
def test_notes_just_within_the_limits_are_read_and_edited(capped, folder):
    within = {
        "long": ("The heron waits.\n" + ("reed" + " " * 991 + "\n") * 10_000),
        "wide": note("a: " + "x" * 250_000),
        "deep": note("a: " + "[" * 63 + "]" * 63),
        "many": note("a: [" + "b," * 99_000 + "]"),
    }
    lay_out(folder, {f"{name}.md": text for name, text in within.items()})
    found = capped("recall", "heron").json
    assert (sorted(hit["id"] for hit in found["hits"]), found["warnings"]) == (sorted(within), [])
    assert capped("edit", "many", "--set", "seen=true").status == 0
    assert (folder / "many.md").read_text() == within["many"].replace("]\n", "]\nseen: true\n")


@pytest.mark.slow
def test_notes_of_one_repeated_mark_are_searched_and_linted_within_the_cap(capped, folder):
    units = ["[[", "[a](", "<!--", "%% ", "> ", "`", "#a ", "- [x](y.md)\n"]
    odd = {f"{n}.md": "The heron waits.\n\n" + unit * (200_000 // len(unit)) for n, unit in enumerate(units)}
    lay_out(folder, odd | {"y.md": "Why.\n"})
    run = capped("lint", "--code", "unreadable", "--code", "broken-link", "--code", "merge-conflict")
    assert (run.status, run.json["diagnostics"]) == (0, [])
    assert sorted(f"{hit['id']}.md" for hit in capped("recall", "heron").json["hits"]) == list(odd)


@pytest.mark.parametrize(
    ("words", "stdin", "limit"),
    [
        (("remember", "-"), 11 * MB, "10 MB"),
        (("edit", "fine", "--append", "-"), 11 * MB, "10 MB"),
        (("recall", "h" * 10_001), 0, "10,000"),
        (("edit", "fine", *(f"--set={key}={'x' * 100_000}" for key in "abc")), 0, "256 KB"),
        (("edit", "fine", "--set", "a." * 70 + "a=b"), 0, "64"),
        (("edit", "fine", "--set", "a=" + "[ " * 5000 + "]" * 5000), 0, "64"),
    ],
    ids=["text", "appended-text", "query", "header", "key-depth", "value-depth"],
)
def test_a_request_over_a_limit_is_refused_by_naming_it(capped, folder, words, stdin, limit):
    lay_out(folder, {"fine.md": "The heron waits.\n"})
    run = capped(*words, stdin=b"x" * stdin)
    assert run.status in (1, 2)
    assert limit in run.json["error"]["message"]
    assert tree(folder) == {"fine.md": b"The heron waits.\n"}


def test_a_query_of_the_greatest_length_is_answered(capped, folder):
    lay_out(folder, {"fine.md": "The heron waits.\n"})
    query = ("heron " + " ".join(f"w{number}" for number in range(2500)))[:10_000]
    assert [hit["id"] for hit in capped("recall", query).json["hits"]] == ["fine"]


def driven(name, base, ours, theirs):
    """Run git's merge driver under the cap, and return our file."""
    pytest.importorskip("resource")
    lay_out(Path.cwd(), {"base": base, "ours": ours, "theirs": theirs})
    run = Cli((sys.executable, "-S", "-c", CAPPED, *NEW_INTERPRETER))("merge-driver", "base", "ours", "theirs", name)
    assert (run.status, run.err) == (0, "")
    return Path("ours").read_text()


def test_a_long_daily_note_whose_items_both_sides_edited_is_merged_within_the_cap():
    def day(first, second):
        return "".join(f"- Pot {n} is {first}.\n  It is {second}.\n" for n in range(2000))

    merged = driven("2031-03-04.md", day("raw", "grey"), day("fired", "grey"), day("raw", "blue"))
    assert merged == day("fired", "blue")


def test_a_long_note_that_both_sides_shortened_is_merged_within_the_cap():
    lines = ["a\n"] * 100_000 + ["b\n"] * 100_000 + ["c\n"]
    base, ours, theirs = ("".join(["x\n", *lines, "y\n"]), "".join(lines), "".join(lines[:-1]))
    assert driven("note.md", base, ours, theirs) == theirs


def test_long_lists_in_a_header_are_merged_within_the_cap():
    def listing(*more):
        return note(f"seen: [{', '.join([*(f'n{n}' for n in range(25_000)), *more])}]")

    assert driven("note.md", listing(), listing("a"), listing("b")) == listing("a", "b")


def test_a_conflict_of_nothing_but_markers_is_linted_within_the_cap(capped, folder):
    lay_out(folder, {"index.md": "<<<<<<< a\n" + "||||||| b\n" * 100_000 + ">>>>>>> c\n"})
    assert "merge-conflict" in [each["code"] for each in capped("lint").json["diagnostics"]]


def test_settings_that_are_nested_too_deeply_to_parse_are_refused(memory_of):
    with pytest.raises(memfold.MemfoldError, match=r"\.memfold\.toml cannot be read"):
        memory_of({".memfold.toml": "ignore = " + "[" * 5000 + "]" * 5000})


def test_a_gitignore_past_its_limit_is_not_cut_inside_a_pattern(memory_of):
    ignore = "draft.md\n#".ljust(200_000 - len("\nk*"), "-") + "\nk*.log\n"
    listed = memory_of({".gitignore": ignore, "kiln.md": "Hot.\n", "draft.md": "Cold.\n"}, "plain").list()
    assert ids(listed.notes) == ["kiln"]
    assert "200 kB" in said(listed)


@pytest.fixture
def outside(folder):
    return lay_out(folder.parent / "outside", {"diary.md": "The otter sleeps.\n"})


@pytest.fixture
def linked(memory_of, folder, outside):
    (folder / "diary.md").symlink_to(outside / "diary.md")
    (folder / "away").symlink_to(outside)
    return memory_of({"kiln.md": "See [it](../outside/diary.md) and [[../outside/diary]].\n"}, "plain")


WAYS_OUT = {
    "show": lambda memory, id: memory.show(id),
    "links": lambda memory, id: memory.links(id),
    "related": lambda memory, id: memory.related(id),
    "edit": lambda memory, id: memory.edit(id, append="More."),
    "forget": lambda memory, id: memory.forget(id),
    "purge": lambda memory, id: memory.forget(id, purge=True),
    "move-from": lambda memory, id: memory.move(id, "taken"),
    "move-to": lambda memory, id: memory.move("kiln", id),
    "supersede": lambda memory, id: memory.remember("New.", supersedes=id),
}


@pytest.mark.parametrize("way", WAYS_OUT)
def test_no_command_reaches_outside_through_dots_or_a_link(linked, folder, way):
    before = tree(folder.parent)
    for id in ("../outside/diary", "away/../../outside/diary", "away/diary", "diary"):
        with pytest.raises(memfold.MemfoldError) as caught:
            WAYS_OUT[way](linked, id)
        assert caught.value.code in ("outside-store", "not-found", "bad-name", "exists"), id
        assert "otter" not in caught.value.message
    assert tree(folder.parent) == before


@pytest.mark.parametrize("dry_run", [False, True])
def test_no_new_note_is_made_through_a_link_that_leaves_the_store(linked, folder, dry_run):
    with refused(folder.parent, "outside-store"):
        linked.remember("New.", name="away/new", dry_run=dry_run)
    with refused(folder.parent, "outside-store"):
        linked.move("kiln", "away/new", dry_run=dry_run)


def test_links_that_leave_the_store_are_skipped_aloud(linked, outside):
    found = linked.recall("otter")
    assert found.hits == []
    assert f"a link that leaves the store, for {outside}" in said(found)
    assert [link.state for link in linked.links("kiln").outgoing] == ["external", "external"]


def test_the_users_configuration_opens_one_folder_to_one_store(linked, folder, outside):
    allow(folder.parent / "another", outside)
    assert linked.recall("otter").hits == []
    allow(folder, outside)
    assert sorted(ids(linked.recall("otter").hits)) == ["away/diary", "diary"]
    linked.edit("diary", append="It wakes.")
    assert tree(outside) == {"diary.md": b"The otter sleeps.\n\nIt wakes.\n"}
    assert (folder / "diary.md").is_symlink()
    allow(folder.parent / "another", outside)
    with refused(folder.parent, "outside-store"):
        linked.undo()


def test_a_stores_own_settings_cannot_widen_its_reach(linked, folder, outside):
    lay_out(folder, {".memfold.toml": f"include = ['../outside/**']\n[allow]\n'{folder}' = ['{outside}']\n"})
    found = linked.recall("otter")
    assert found.hits == []
    assert "`allow` is not a setting" in said(found)


def test_undo_does_not_follow_a_folder_that_became_a_link(memory_of, folder, outside):
    memory = memory_of({"shed/kiln.md": "Hot.\n"}, "plain")
    memory.forget("shed/kiln")
    (folder / "shed").rmdir()
    (folder / "shed").symlink_to(outside)
    with refused(folder.parent, "outside-store"):
        memory.undo()


def journal(file="planted.md", before=None, after=b"Planted.\n", about=None, **others):
    """The files of a decided change, as a cloned folder could bring them."""
    usual = {"id": "1", "leader": ".", "time": "2031-01-01T00:00:00Z", "operation": "edit", "note": "x", "undoes": None}
    step = [file, *(data and sha256(data).hexdigest() for data in (before, after)), file, False, None]
    plan = {"version": 1, "about": usual | (about or {}), "steps": [step], "new_folders": [], "vacated_folders": []}
    return {".memfold-journal/committed.json": json.dumps(plan | others), ".memfold-journal/0.new": after or b""}


def test_a_journal_that_stays_inside_the_store_is_finished(memory_of, folder):
    memory_of(journal(), "plain").remember("Clay dries.", name="clay")
    assert sorted(tree(folder)) == ["clay.md", "planted.md"]


FORGERIES = {
    "dots": journal("../outside/planted.md"),
    "linked-folder": journal("away/planted.md"),
    "linked-file": journal("diary.md", b"The otter sleeps.\n"),
    "deletion": journal("../outside/diary.md", b"The otter sleeps.\n", None),
    "git": journal(".git/config", new_folders=[".git"]),
    "new-folder": journal(new_folders=["../made"]),
    "vacated-folder": journal(vacated_folders=["../outside"]),
    "later-version": journal(version=2),
    "odd-steps": journal(steps=[[1, 2]]),
    "null-byte": journal("a\0b.md"),
    "not-a-plan": {".memfold-journal/committed.json": "[]"},
    "a-file": {".memfold-journal": "junk"},
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_forged_journal_is_refused_and_changes_nothing(linked, folder, forgery):
    before = tree(lay_out(folder, FORGERIES[forgery]).parent)
    with refused(folder.parent, "bad-journal", "remove it"):
        linked.remember("Clay dries.")
    assert tree(folder.parent) == before
    assert ids(linked.list().notes) == ["kiln"]


@pytest.mark.parametrize(
    "files",
    [
        {".memfold-journal/committed.json": "[" * 100_000},
        journal(about={"undoes": float("inf")}),
        journal(about={"leader": "a\0b"}),
        journal(about={"leader": "other"}) | {"other/.memfold-journal/committed.json": "junk"},
        journal(about={"leader": "other"}) | {"other/.memfold-journal/committed.json": "[]"},
        journal(steps=[["planted.md", None, sha256(b"Planted.\n").hexdigest(), {}, [], {}]]),
    ],
    ids=["deep", "infinite", "null-leader", "junk-leader", "odd-leader", "odd-step"],
)
def test_a_malformed_journal_is_cleared_or_refused_without_a_traceback(memory_of, files):
    try:
        outcome = memory_of(files, "plain").remember("Clay dries.").action
    except memfold.MemfoldError as refusal:
        outcome = refusal.code
    assert outcome in ("created", "bad-journal")


def test_a_journal_cannot_copy_an_outside_file_in_through_a_link(linked, folder, outside):
    staged = lay_out(folder, journal()) / ".memfold-journal/0.new"
    staged.unlink()
    staged.symlink_to(outside / "diary.md")
    with refused(folder.parent, "bad-journal"):
        linked.remember("Clay dries.")


@pytest.mark.parametrize(("name", "target"), [(".memfold-journal", ""), (".memfold.lock", "made")])
def test_a_journal_or_lock_that_is_a_link_is_not_followed(linked, folder, outside, name, target):
    (folder / name).symlink_to(outside / target)
    with pytest.raises(memfold.MemfoldError, match=name):
        linked.remember("Clay dries.")
    assert tree(outside) == {"diary.md": b"The otter sleeps.\n"}
