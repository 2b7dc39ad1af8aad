import re

import pytest
from support import contents, ids, lay_out, refused

import memfold

TEMPLATES = ("People", "Org", "Project", "Core", "Belief", "Persona", "Identity")
OWN = {"Garden.md": "# Garden\n\nThe quince flowered.\n", "CLAUDE.md": "Be brief.\n", ".obsidian/app.json": "{}"}


def test_init_makes_the_tree_and_nothing_else(memory, folder, read):
    assert sorted(path.relative_to(folder / "memorbs").as_posix() for path in folder.glob("*/**/*")) == sorted(
        [
            *("HQ", "HQ/Core", "HQ/Belief", "HQ/OrbTrack", "HQ/persona.md", "HQ/identity.md", "HQ/glossary.md"),
            *("Islands", "Long-Term", "Long-Term/People", "Long-Term/Orgs", "Long-Term/Projects", "log.md"),
            *("Templates", *(f"Templates/{name} Template.md" for name in TEMPLATES)),
        ]
    )
    assert [path.name for path in folder.iterdir()] == ["memorbs"]
    assert read("log") == "# Timeline — since 2031-03-04\n"
    assert "| Term | Definition | Aliases | Related Entity |\n" in read("HQ/glossary")


@pytest.mark.parametrize(
    ("language", "title", "heading"),
    [("en", "Identity", "Basic Info"), ("zh-Hant", "我是誰", "基本資料"), (None, "我是誰", "基本資料")],
)
def test_the_language_holds_for_later_pages(folder, read, language, title, heading):
    memfold.init(folder, layout="memorb", language=language)
    with memfold.open(folder) as memory:
        assert memory.show("identity").title == title
        assert f"\n## {heading}\n" in read("Templates/People Template")
        assert f"\n## {heading}\n" in read(memory.orb_entity("Ada Quill", kind="person").id)
        assert memory.lint().diagnostics == []


def test_an_unknown_language_is_refused(folder):
    with refused(folder, "bad-usage", "zh-Hant or en"):
        memfold.init(folder, layout="memorb", language="Elvish")


def test_init_overwrites_nothing_and_only_offers_the_instructions(folder, cli):
    mine = {"memorbs/HQ/persona.md": "# Mine\r\n", "memorbs/Templates/Org Template.md": "## Kilns\n"}
    before = contents(lay_out(folder, OWN | mine))
    run = cli("init", folder, "--layout", "memorb", "--language", "en")
    assert run.status == 0
    assert "<!-- memOrb:start -->" in run.out
    assert "<!-- memOrb:end -->" in run.out
    after = contents(folder)
    assert {path: after[path] for path in before} == before
    assert {path.partition("/")[0] for path in after.keys() - before.keys()} == {"memorbs"}
    assert memfold.init(folder, layout="memorb", language="zh-Hant").action == "unchanged"
    assert contents(folder) == after


def test_a_dry_run_makes_nothing(folder):
    assert memfold.init(folder, layout="memorb", dry_run=True).action == "created"
    assert list(folder.iterdir()) == []


def test_the_whole_vault_is_read_except_the_templates(memory, folder):
    lay_out(folder, {"Garden.md": OWN["Garden.md"]})
    assert ids(memory.recall("quince").hits) == ["Garden"]
    assert sorted(ids(memory.list().notes)) == [
        "Garden",
        *(f"memorbs/HQ/{name}" for name in ("glossary", "identity", "persona")),
    ]


def test_the_vault_is_found_from_inside_memorbs(memory, folder):
    with memfold.open(folder / "memorbs") as inner:
        assert inner.show("persona").id == "memorbs/HQ/persona"


@pytest.fixture
def nested(folder):
    memfold.init(folder / "a/b/c", layout="memorb")
    return folder / "a/b/c"


@pytest.mark.parametrize("start", [".", "a", "a/b/c/memorbs/HQ"])
def test_the_only_vault_nearby_is_found_and_gets_no_twin(folder, nested, cli, start):
    before = contents(folder)
    assert cli.json("where", "--layout", "memorb", cwd=folder / start)["path"] == str(nested)
    made = cli.json("init", "--layout", "memorb", cwd=folder / start)
    assert (made["path"], made["action"]) == (str(nested), "unchanged")
    assert contents(folder) == before


def test_a_named_folder_that_holds_a_vault_is_refused(folder, nested):
    with refused(folder, "exists", re.escape(str(nested))):
        memfold.init(folder, layout="memorb")


@pytest.mark.parametrize("command", ["where", "init"])
def test_two_vaults_are_both_named(folder, nested, cli, command):
    memfold.init(folder / "work", layout="memorb")
    run = cli(command, "--layout", "memorb", cwd=folder)
    assert (run.status, str(nested) in run.err, str(folder / "work") in run.err) == (1, True, True)
    assert not (folder / "memorbs").exists()


@pytest.mark.parametrize("place", ["a/b/c/d", ".trash", "node_modules/sample"])
def test_a_vault_that_is_too_deep_or_hidden_is_not_found(folder, cli, place):
    (folder / place / "memorbs").mkdir(parents=True)
    assert cli.json("init", "--layout", "memorb", cwd=folder)["path"] == str(folder)


@pytest.mark.parametrize("own", [None, "Be brief.", "\ufeffBe brief.\r\n\r\n"])
def test_the_instructions_are_appended_once_on_request(memory, folder, own):
    before = contents(lay_out(folder, {"CLAUDE.md": own} if own else {}))
    added = memfold.init(folder, add_instructions=True)
    after = contents(folder)
    written = after["CLAUDE.md"].decode()
    assert written.startswith(own or "<!-- memOrb:start -->")
    assert written.endswith(added.instructions.replace("\n", "\r\n" if "\r" in (own or "") else "\n"))
    assert memfold.init(folder, add_instructions=True).action == "unchanged"
    assert contents(folder) == after == before | {"CLAUDE.md": after["CLAUDE.md"]}
    with refused(folder, "outside-store"):
        memory.edit("CLAUDE", append="More.")
    memory.undo()
    assert contents(folder) == before


def test_a_new_vault_gets_the_instructions_in_the_same_change(folder, cli):
    assert cli("init", folder / "new", "--layout", "memorb", "--add-instructions").status == 0
    assert sorted(path.name for path in (folder / "new").iterdir()) == ["CLAUDE.md", "memorbs"]
    assert cli("undo", "--store", folder / "new").status == 0
    assert contents(folder) == {}


def test_a_layout_without_instructions_refuses_to_add_them(folder):
    with refused(folder, "bad-usage", "no instructions"):
        memfold.init(folder, layout="plain", add_instructions=True)
