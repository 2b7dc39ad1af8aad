"""What `.gitignore` and Obsidian's excluded files leave out of a search."""

import json

import pytest
from support import ids, lay_out, refused, said, text_of

import memfold

NOTES = {
    "kiln.md": "A kiln. See [[report]] and [the old one](Old/kiln.md).\n",
    "build/report.md": "A kiln report.\n",
    "Old/kiln.md": "An old kiln, unlike [this](../kiln.md).\n",
}


def obsidian(*filters):
    return {".obsidian/app.json": json.dumps({"userIgnoreFilters": filters})}


def found(memory):
    return sorted(ids(memory.recall("kiln").hits))


@pytest.fixture
def memory(memory_of):
    return memory_of(NOTES | {".gitignore": "build/\n"} | obsidian("Old/"))


def test_they_are_not_searched_but_links_to_them_resolve_and_include_brings_them_back(memory, folder):
    assert found(memory) == ["kiln"]
    assert ids(memory.links("kiln").outgoing) == ["build/report", "Old/kiln"]
    assert [(each.code, each.level) for each in memory.lint().diagnostics] == [("not-searched", "info")] * 2
    with refused(folder, "ignored", r"left out by \.gitignore.*`include`"):
        memory.show("report")
    lay_out(folder, {".memfold.toml": 'include = ["build/", "Old/"]\n'})
    assert found(memory) == ["Old/kiln", "build/report", "kiln"]


def test_a_change_to_the_rules_is_seen_at_once(memory, folder):
    assert found(memory) == ["kiln"]
    (folder / ".gitignore").unlink()
    assert found(memory) == ["build/report", "kiln"]


def test_a_move_keeps_their_links_working_and_warns_if_it_hides_a_note(memory, folder):
    assert "left out by Obsidian's excluded files" in said(memory.move("kiln", "Old/oven"))
    assert text_of(folder / "Old/kiln.md") == "An old kiln, unlike [this](oven.md).\n"
    assert found(memory) == []
    memory.undo()
    assert found(memory) == ["kiln"]


@pytest.mark.parametrize(
    ("rules", "left_out"),
    [
        ({".gitignore": "\ufeff# output\r\n/build\r\n"}, ["build/report"]),
        ({".gitignore": "kiln.md\n!/kiln.md\n[\n\\\n"}, ["Old/kiln"]),
        ({".gitignore": "rep[a-z]rt.*\n"}, ["build/report"]),
        ({".gitignore": "build/\n!build/report.md\n"}, ["build/report"]),
        ({".gitignore": "report.md\n", "build/.gitignore": "!report.md\n"}, []),
        ({"build/.gitignore": "*\n"}, ["build/report"]),
        (obsidian("old", "report"), ["Old/kiln"]),
        (obsidian(r"/REPORT\.md$/"), ["build/report"]),
        *(({".gitignore": everything}, []) for everything in ("*\n!.gitignore\n", "*.md\n", "/*\n", "**\n")),
    ],
)
def test_the_rules_mean_what_they_do_in_their_own_tools_unless_they_hide_everything(memory_of, rules, left_out):
    assert found(memory_of(NOTES | rules)) == sorted({"Old/kiln", "build/report", "kiln"} - set(left_out))


@pytest.mark.parametrize(("rules", "count"), [("notes/\n", 3), ("notes/*\n", 3), ("/notes/build/\n", 2)])
def test_the_repositorys_rules_apply_but_never_hide_the_store(memory_of, folder, rules, count):
    lay_out(folder.parent, {".git/HEAD": "", ".gitignore": rules})
    assert len(found(memory_of(NOTES))) == count


def test_a_folder_of_a_vault_follows_the_vaults_filters(memory_of, folder):
    lay_out(folder.parent, obsidian("notes/Old", "notes/"))
    assert found(memory_of(NOTES)) == ["build/report", "kiln"]


@pytest.mark.parametrize("settings", ['{"userIgnoreFilters": [', '{"userIgnoreFilters": ["/(/"]}'])
def test_filters_that_cannot_be_used_are_reported(memory_of, settings):
    result = memory_of(NOTES | {".obsidian/app.json": settings}).recall("kiln")
    assert len(result.hits) == 3
    assert ".obsidian/app.json" in said(result)


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "memorb", "tiered", "serena", "logseq"])
def test_a_layouts_own_files_are_never_hidden(folder, layout):
    memfold.init(folder, layout=layout)
    with memfold.open(folder) as memory:
        saved = memory.remember("The kiln is electric.")
        lay_out(folder, {".gitignore": f"{saved.path.rpartition('/')[2]}\nmemory/\nmemorbs/\n"})
        assert found(memory) == [saved.id]


def test_an_export_says_that_it_left_them_out(memory, tmp_path):
    assert "Old/kiln.md, build/report.md" in said(memory.export_okf(output=tmp_path / "out", visibility="private"))
