"""What `.gitignore` and Obsidian's excluded files leave out of a search."""

import json

import pytest
from support import ids, lay_out, refused, said, text_of, texts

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
    assert memory.show("report").body == NOTES["build/report.md"]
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


def test_a_private_export_has_them_and_a_public_one_never_does(memory, tmp_path):
    memory.export_okf(output=tmp_path / "all", visibility="private")
    assert set(NOTES) <= set(texts(tmp_path / "all"))
    result = memory.export_okf(output=tmp_path / "public", visibility="public", public_path=["*.md"])
    assert "Old/kiln.md, build/report.md" in said(result)
    assert set(texts(tmp_path / "public")) == {"kiln.md", "index.md", "log.md"}


def test_commands_take_their_ids(memory, folder):
    with refused(folder, "exists"):
        memory.remember("Another report.", name="build/report")
    memory.edit("build/report", append="It cracked.")
    assert [each.id for each in memory.links("build/report").incoming] == ["kiln"]
    memory.move(str(folder / "build/report.md"), "report")
    assert found(memory) == ["kiln", "report"]
    memory.forget("Old/kiln")
    memory.undo()
    assert text_of(folder / "Old/kiln.md") == NOTES["Old/kiln.md"]


def test_an_id_means_the_note_that_has_it_and_not_a_searched_namesake(memory_of, folder):
    memory_of({".gitignore": "/todo.md\n", "todo.md": "Mine.\n", "team/todo.md": "Ours.\n"}).forget("todo")
    assert set(texts(folder)) == {".gitignore", "team/todo.md"}


def test_a_secret_in_one_is_reported_and_can_be_purged(memory, folder):
    memory.edit("build/report", append="The key is ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6", allow_secret=True)
    assert [each.code for each in memory.lint().diagnostics if each.level == "error"] == ["secret"]
    assert memory.forget("build/report", purge=True).action == "purged"
    assert not (folder / "build/report.md").exists()
    with refused(folder, "purged"):
        memory.undo()


def test_a_miss_says_if_one_of_them_matches(memory_of):
    memory = memory_of({".gitignore": "notes/\n", "notes/kiln.md": "A kiln.\n"})
    assert "matches 1 note" in said(memory.recall("kiln"))
    assert said(memory.recall("glaze")) == ""


@pytest.mark.parametrize(
    "rules",
    [
        pytest.param(obsidian("/(a|aa)+[bc]/"), marks=pytest.mark.slow),
        obsidian("/a{99999999999999999999}/"),
        obsidian("/((a{999}){999}){999}/"),
        obsidian("/" + "(" * 450 + ")" * 450 + "/"),
        {".obsidian/app.json": '{"userIgnoreFilters": ' + "[" * 100_000},
        {".gitignore": "x\n" * 6000},
    ],
)
def test_rules_that_would_take_too_long_are_reported_and_hide_nothing(memory_of, rules):
    result = memory_of({f"{'a' * 80}/kiln.md": "A kiln.\n"} | rules).recall("kiln")
    assert len(result.hits) == 1
    assert next(iter(rules)) in said(result)


def test_a_gitignore_pattern_with_many_stars_does_not_hang(memory_of):
    assert memory_of({f"{'a' * 80}/kiln.md": "A kiln.\n", ".gitignore": "*a" * 14 + "*b/*.md\n"}).recall("kiln").hits


def test_a_filter_may_look_ahead(memory_of):
    assert found(memory_of(NOTES | obsidian("/^(?!build).+\\//"))) == ["build/report", "kiln"]


@pytest.mark.parametrize(("chosen", "expected"), [("Inbox", "Inbox/tea"), ("Old", "tea"), ("..", "tea"), ("No", "tea")])
def test_a_new_note_goes_in_obsidians_folder_for_them_if_that_is_searched(memory_of, chosen, expected):
    settings = {"newFileLocation": "folder", "newFileFolderPath": chosen, "userIgnoreFilters": ["Old/"]}
    memory = memory_of(NOTES | {"Inbox/call.md": "Call.\n", ".obsidian/app.json": json.dumps(settings)})
    assert memory.remember("Tea.").id == expected


def test_where_mentions_a_vault_that_is_not_a_store(folder, monkeypatch):
    monkeypatch.chdir(lay_out(folder, NOTES | obsidian()))
    with memfold.open() as memory:
        assert "is an Obsidian vault" in said(memory.where())


def test_lint_names_a_bundle_in_a_plain_folder(memory_of):
    memory = memory_of({"shop/index.md": '---\nokf_version: "0.2"\n---\n', "diary/index.md": "Days.\n"})
    assert [each.code for each in memory.lint().diagnostics] == ["nested-bundle"]
