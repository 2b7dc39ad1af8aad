"""A move between scopes loses nothing, and brings nothing private to the team."""

from pathlib import Path

import pytest
from mcp_clients import tools_of
from support import contents, ids, lay_out, refused

import memfold


@pytest.fixture
def local(memory):
    return Path(memory.show("staging").path).parent


def is_anywhere(word, *places):
    return any(word.encode() in data for place in places for data in contents(place).values())


class TestWhatMoves:
    @pytest.mark.parametrize("scope", ["user", "project"])
    def test_an_index_line_keeps_its_own_words(self, memory, local, scope):
        note = "---\ndescription: The kiln.\n---\nThe kiln is in the shed.\n"
        lay_out(local, {"kiln.md": note, "MEMORY.md": "- [Kiln](kiln.md) — read before firing\n"})
        moved = memory.move("kiln", scope=scope)
        assert "read before firing" in memory.context(scope=scope).text
        assert memory.show(moved.id).description == "The kiln."

    def test_every_header_field_keeps_its_value(self, memory, local):
        header = "name: The big kiln\nsource: [a, b]\nmetadata: by hand\naliases: [oven]\n"
        lay_out(local, {"kiln.md": f"---\n{header}---\nHot.\n", "MEMORY.md": "- [Kiln](kiln.md)\n"})
        fields = memory.show(memory.move("kiln", scope="user").id).frontmatter
        expected = {"name": "The big kiln", "source": ["a", "b"], "metadata": "by hand", "aliases": ["oven"]}
        assert expected.items() <= fields.items()

    @pytest.mark.parametrize(
        ("data", "error"),
        [(b"Caf\xe9 at nine.\n", "not-utf8"), (b"---\nowner: [Ann\n  - odd: {\n---\nHot.\n", "unsafe-edit")],
    )
    def test_what_cannot_be_read_whole_is_not_converted(self, memory, local, data, error):
        lay_out(local, {"kiln.md": data})
        with refused(local, error):
            memory.move("kiln", scope="user")
        assert Path(memory.move("kiln", scope="project").path).read_bytes() == data

    def test_an_invalid_header_moves_if_every_key_can_be_read(self, memory, local):
        lay_out(local, {"kiln.md": "---\ndescription: Kiln: hot\nowner: Ann\n---\nHot.\n"})
        fields = memory.show(memory.move("kiln", scope="user").id).frontmatter
        assert (fields["description"], fields["owner"]) == ("Kiln: hot", "Ann")

    @pytest.mark.parametrize(
        ("ours", "theirs"), [("owner: Ann", "owner: Bob"), ("type: user", "type: user\nexpires: 2020-01-01")]
    )
    def test_a_note_with_the_same_name_and_text_may_still_be_another(self, memory, local, shop, ours, theirs):
        lay_out(local, {"kiln.md": f"---\n{ours}\n---\nHot.\n"})
        lay_out(shop, {".agents/memory/kiln.md": f"---\n{theirs}\n---\nHot.\n"})
        with refused(local, "exists"):
            memory.move("local:kiln", scope="project")

    def test_a_file_that_both_stores_hold_is_not_deleted(self, code, folder, monkeypatch):
        memfold.init(folder, layout="plain")
        monkeypatch.setenv("AGENT_MEMORY_VAULT", str(folder))
        memory = code.enter(folder)
        saved = memory.remember("Tea is at four.", name="tea", scope="user")
        [note] = [each for each in memory.list(scope="project").notes if each.path == saved.path]
        with refused(folder, "exists", "already in that scope"):
            memory.move(note.id, scope="user")

    def test_a_store_that_would_ignore_the_note_does_not_take_it(self, memory, shop, local):
        lay_out(shop, {".agents/memory/.memfold.toml": "layout = 'claude'\nignore = ['staging.md']\n"})
        with refused(local, "ignored"):
            memory.move("staging", scope="project")

    def test_an_orb_is_not_parted_from_its_attachments(self, code, folder):
        memfold.init(folder, layout="memorb")
        memory = code.enter(folder)
        photo = lay_out(code.root, {"kiln.txt": "A photo."}) / "kiln.txt"
        orb = memory.orb_attach(memory.remember("The kiln cracked.").id, photo).id
        with refused(folder, "attachment"):
            memory.move(orb, scope="user")


class TestEntries:
    @pytest.fixture
    def workspace(self, code, shop):
        memfold.init(shop, layout="tiered")
        return code.enter(shop)

    def test_one_keeps_its_expiry_date(self, workspace):
        moved = workspace.move(workspace.remember("Tea is at four.", expires="2099-01-01").id, scope="user")
        assert workspace.show(moved.id).frontmatter["expires"] == "2099-01-01"

    def test_text_that_stays_in_an_append_only_file_is_reported(self, workspace):
        moved = workspace.move(workspace.remember("Tea was at four.", type="daily").id, scope="user")
        assert "text-remains" in moved.warning_codes

    @pytest.mark.parametrize(
        "text",
        [
            "## Pay <!-- private -->\n\n- Walnut <!-- from Ann --> rates rise.\n",
            "<private>\r\n\r\n- Walnut rates rise. <!-- checked --> ^pay\r\n\r\n</private>\r\n",
            "private:: true\n\n- Walnut rates rise.\n",
        ],
    )
    def test_a_private_one_does_not_reach_the_team(self, code, shop, folder, text):
        memfold.init(folder, layout="tiered")
        lay_out(folder, {"MEMORY.md": f"# Memory\n\n{text}"})
        memory = code.enter(shop)
        memory.stores(add=folder)
        [hit] = memory.recall("walnut", all=True).hits
        with refused(shop, "private-text"):
            memory.move(hit.id, scope="project")


@pytest.mark.parametrize("index", ["## Pay <!-- private -->\n\n{line}\n", "{line} <!-- private -->\n"])
def test_a_private_index_line_does_not_reach_the_team(memory, local, shop, index):
    line = "- [Rates](rates.md) — up by a third"
    lay_out(local, {"rates.md": "---\ndescription: Rates.\n---\nRates.\n", "MEMORY.md": index.format(line=line)})
    with refused(shop, "private-text"):
        memory.move("rates", scope="project")


@pytest.mark.parametrize(
    "private",
    [
        {"why": "<private>Ann is leaving.</private>"},
        {"how": "Ask Ann. <!-- private -->"},
        {"description": "<private>Ann is leaving.</private>"},
        {"tag": "private"},
    ],
)
def test_no_private_part_of_a_new_fact_reaches_the_team(memory, shop, private):
    for where in ({"scope": "project"}, {"supersedes": "releases"}):
        with refused(shop, "private-text"):
            memory.remember("Releases are cut on Fridays.", **where, **private)


class TestPurge:
    def test_it_finds_a_version_that_left_the_store_and_came_back(self, memory, home):
        memory.remember("The gate code word is zyzzyva.", name="gate")
        away = memory.edit(memory.move("gate", scope="user").id, append="It opens inwards.")
        memory.forget(memory.move(away.id, "door", scope="local").id, purge=True)
        assert not [change for change in memory.history(k=99).changes if "zyzzyva" in change.diff]
        assert not is_anywhere("zyzzyva", home.parent)

    def test_a_server_for_one_store_erases_nothing_in_another(self, memory, shop):
        memory.move("releases", scope="local")
        with tools_of(shop / ".agents/memory", all_tools=True) as call:
            assert "not-erased" in call("forget", id="releases", purge=True)["warning_codes"]
        assert ids(memory.recall("releases").hits) == ["releases"]


class TestUndo:
    def test_from_another_worktree_it_takes_back_both_parts(self, memory, code, shop):
        code.git(shop, "worktree", "add", code.root / "branch")
        memory.move("releases", scope="local")
        code.enter(code.root / "branch").undo()
        assert [(hit.id, hit.scope) for hit in memory.recall("releases").hits] == [("releases", "project")]

    def test_from_another_project_it_takes_back_both_parts(self, memory, code):
        memory.move("staging", scope="user")
        blog = code.enter(code.repository("blog"))
        blog.undo(blog.history().changes[0].change)
        assert [(hit.id, hit.scope) for hit in memory.recall("staging").hits] == [("staging", "local")]


def test_only_a_command_that_can_allow_a_secret_advises_that(memory, cli):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    errors = [cli(*words, "--reason", token).err for words in (["remember", "New."], ["move", "staging", "other"])]
    assert [("holds a secret" in each, "--allow-secret" in each) for each in errors] == [(True, True), (True, False)]
