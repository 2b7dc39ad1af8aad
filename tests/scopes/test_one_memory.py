"""With no store named, the user's, the local and the project's stores are one memory."""

import shlex
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from mcp_clients import tools_of
from support import contents, ids, lay_out, refused, said

import memfold

ALL_THREE = {("user", "facts/answers"), ("local", "staging"), ("project", "releases")}


def scoped(found):
    return {(each.scope, each.id) for each in found}


def test_each_scope_has_its_store(memory, shop, home):
    paths = {note.scope: Path(note.path) for note in memory.list().notes}
    assert paths["user"].is_relative_to(home.parent / "memfold" / "data")
    assert paths["local"].is_relative_to(home / ".claude" / "projects")
    assert paths["project"] == shop / ".agents/memory/releases.md"
    assert [(each.scope, each.layout, each.trusted) for each in memory.where().scopes] == [
        ("user", "agent-vault", True),
        ("local", "claude", True),
        ("project", "claude", True),
    ]


def test_every_read_covers_all_the_scopes(memory, hook):
    assert scoped(memory.recall("answers staging releases").hits) == scoped(memory.list().notes) == ALL_THREE
    assert {(memory.show(id).scope, id) for _, id in ALL_THREE} == ALL_THREE
    assert set(memory.context().included) == {id for _, id in ALL_THREE}
    assert all(word in hook("session-start") for word in ("short", "5544", "main branch"))
    assert "short" in hook("prompt", prompt="how short should answers be?")
    with tools_of(None, read_only=True) as call:
        assert {
            (hit["scope"], hit["id"]) for hit in call("recall", query="answers staging releases")["hits"]
        } == ALL_THREE


@pytest.mark.parametrize(("scope", "id"), sorted(ALL_THREE))
def test_a_scope_filters(memory, scope, id):
    assert ids(memory.recall("answers staging releases", scope=scope).hits) == [id]
    assert ids(memory.list(scope=scope.upper()).notes) == memory.context(scope=scope).included == [id]


def test_the_scopes_rank_as_one_store_would(memory, folder):
    for number in range(12):
        memory.remember(f"Kiln log {number}: the staging area was swept on port duty.", name=f"log-{number}")
    memory.remember("Staging is where releases are tried.", name="tried", scope="project")
    for note in memory.list().notes:
        if note.scope != "user":
            shutil.copy(note.path, folder)
    memory.forget("answers")
    memory.forget("answers", purge=True)
    with memfold.open(folder, layout="claude") as single:
        assert ids(memory.recall("staging releases", k=3).hits) == ids(single.recall("staging releases", k=3).hits)


def test_another_project_has_only_the_users_facts(memory, code):
    with code.enter(code.repository("blog")) as blog:
        assert scoped(blog.list().notes) == {("user", "facts/answers")}
        with pytest.raises(memfold.MemfoldError, match="no note is called"):
            blog.show("staging")


def test_a_named_store_is_used_alone(memory, shop, monkeypatch):
    with memfold.open(shop / ".agents/memory") as named:
        assert (scoped(named.list().notes), named.where().scopes) == ({(None, "releases")}, [])
        for command in (lambda: named.remember("Mine.", scope="user"), lambda: named.list(scope="user")):
            with refused(shop, "bad-usage"):
                command()
    monkeypatch.setenv("MEMFOLD_STORE", str(shop / ".agents/memory"))
    assert ids(memfold.open().list().notes) == ["releases"]


def test_an_export_never_spans_scopes(memory, tmp_path):
    memory.export_okf(visibility="private", output=tmp_path / "out")
    text = b"".join(contents(tmp_path / "out").values())
    assert (b"5544" in text, b"short" in text, b"main branch" in text) == (True, False, False)


class TestWhereAFactGoes:
    def test_by_default_it_stays_out_of_the_repository(self, memory, shop):
        before = contents(shop)
        assert memory.remember("My own plan.").scope == "local"
        assert contents(shop) == before

    def test_a_vault_is_the_default_and_hides_nothing(self, memory, folder, monkeypatch):
        monkeypatch.setenv("AGENT_MEMORY_VAULT", str(folder))
        assert Path(memory.remember("Tea is at four.", name="tea").path) == folder / "agent/facts/tea.md"
        assert set(ids(memory.list().notes)) == {"facts/tea", "staging", "releases"}

    def test_inside_ones_own_store_it_goes_there(self, code, folder):
        memfold.init(folder, layout="plain")
        with code.enter(lay_out(folder, {"deep/a.md": "A.\n"}) / "deep") as memory:
            assert Path(memory.remember("Tea is at four.").path).is_relative_to(folder)
            assert not Path(memory.remember("Coffee is at nine.", scope="local").path).is_relative_to(folder)

    def test_a_tiered_store_keeps_its_own_scopes(self, code, folder):
        memfold.init(folder, layout="tiered")
        with code.enter(folder) as memory:
            assert Path(memory.remember("Tea is at four.", scope="local").path) == folder / "MEMORY.md"
            assert "_shared" in memory.remember("The VPN drops at midnight.", scope="shared").path
            assert memory.remember("Answers should be short.", scope="user").scope == "user"

    @pytest.mark.parametrize(
        ("existing", "chosen"),
        [
            ([".claude/memory"], ".claude/memory"),
            ([".claude/memory", ".claude/agent-memory/critic"], ".agents/memory"),
            (["memory-bank"], ".agents/memory"),
        ],
    )
    def test_the_teams_fact_goes_to_the_only_claude_store(self, code, existing, chosen):
        root = code.repository("shop", {f"{each}/old.md": "Old.\n" for each in existing})
        assert Path(code.enter(root).remember("New.", name="new", scope="project").path) == root / chosen / "new.md"

    def test_the_home_folder_and_a_link_out_are_no_project(self, code, shop, home, folder):
        with refused(home, "no-project"):
            code.enter(home).remember("New.", scope="project")
        (shop / ".agents").symlink_to(folder)
        with refused(folder, "outside-store"):
            code.enter(shop).remember("New.", scope="project")

    def test_private_text_is_not_saved_for_the_team(self, memory, shop):
        with refused(shop, "private-text"):
            memory.remember("Rates rise. <private>By a third.</private>", scope="project")


@pytest.mark.parametrize(
    "store",
    [
        ".agents/memory",
        ".claude/memory",
        ".claude/agent-memory/critic",
        ".opensymphony/memory",
        ".serena/memories/build",
        "memory-bank",
    ],
)
def test_a_teams_folder_is_found_from_anywhere_and_hides_nothing(code, tmp_path, store):
    lay_out(tmp_path, {".memfold.toml": "include = []\nignore = ['shop/']\n", "outer.md": "A walnut.\n"})
    root = code.repository("shop", {"src/deep/a.py": "", f"{store}/inner.md": "A walnut tree.\n"})
    for folder in (root, root / "src/deep", root / store):
        found = {Path(hit.path).name for hit in code.enter(folder).recall("walnut").hits}
        assert found == {"inner.md", "outer.md"}


class TestIds:
    @pytest.fixture
    def twins(self, memory):
        for scope in ("user", "local", "project"):
            memory.remember(f"Deploys are the {scope} walnut matter.", name="deploys", scope=scope)
        return {hit.scope: hit for hit in memory.recall("walnut").hits}

    def test_a_name_in_two_scopes_is_refused_for_a_write(self, memory, twins, shop):
        writes = (
            lambda: memory.forget("deploys"),
            lambda: memory.edit("deploys", append="More."),
            lambda: memory.move("deploys", "other"),
            lambda: memory.remember("New.", supersedes="deploys"),
        )
        for write in writes:
            with refused(shop, "ambiguous") as caught:
                write()
            assert all(f"{twins[scope].id}`" in caught.value.message for scope in twins)
        assert memory.show("deploys").warning_codes == ["ambiguous-name"]

    @pytest.mark.parametrize("scope", ["user", "local", "project"])
    def test_any_given_id_or_path_means_its_own_note(self, memory, twins, scope):
        hit = twins[scope]
        assert memory.show(hit.id).path == memory.show(hit.path).path == hit.path
        assert memfold.open(hit.store).show(hit.id).path == hit.path
        assert memory.edit(hit.id, append="More.").path == hit.path
        moved = memory.move(hit.id, "shipping")
        assert memory.forget(moved.id).scope == scope
        assert {each.scope for each in memory.recall("walnut").hits} == twins.keys() - {scope}

    def test_two_stores_of_one_scope_are_told_apart(self, code):
        root = code.repository("shop", {f".claude/agent-memory/{name}/tips.md": f"{name} walnut\n" for name in "ab"})
        memory = code.enter(root)
        assert sorted(memory.show(hit.id).body for hit in memory.recall("walnut").hits) == ["a walnut\n", "b walnut\n"]

    def test_a_purge_never_takes_the_namesake_of_a_forgotten_note(self, memory, twins, shop):
        memory.forget(twins["local"].id)
        memory.forget(twins["user"].id)
        with refused(shop, "ambiguous", "local:deploys"):
            memory.forget("deploys", purge=True)
        assert memory.forget("local:deploys", purge=True).scope == "local"
        assert Path(twins["project"].path).exists()

    def test_an_id_from_another_project_works_once_it_is_given(self, memory, code):
        for name in ("blog", "wiki"):
            with code.enter(code.repository(name)) as other:
                other.remember(f"The {name} walnut is on port 1.", name="port")
                other.remember(f"A walnut, says {name}.", name=f"only-{name}")
        with pytest.raises(memfold.MemfoldError, match="no note is called"):
            memory.forget("only-blog")
        hits = memory.recall("walnut", all=True).hits
        assert len(hits) == 4
        for hit in hits:
            assert memory.show(hit.id).path == memory.edit(hit.id, append="More.").path == hit.path
        assert memory.forget("only-blog").action == "deleted"
        assert memory.undo().id == "only-blog"
        assert memory.move("only-blog", scope="user").scope == "user"

    def test_so_does_every_id_that_follows_from_it(self, memory, code):
        for name in ("blog", "wiki"):
            with code.enter(code.repository(name)) as other:
                other.remember(f"The {name} walnut is on port 1. See [[host]].", name="port")
                other.remember(f"The {name} runs elsewhere.", name="host")
        for hit in memory.recall("walnut", all=True).hits:
            given = (memory.show(hit.id).id, memory.links(hit.id).outgoing[0].id, memory.move(hit.id, "gate").id)
            assert {Path(memory.show(id).path).parent for id in given} == {Path(hit.store)}

    def test_a_name_that_this_project_has_since_used_no_longer_leads_out(self, memory, code, home):
        code.enter(code.repository("blog")).remember("A walnut.", name="nut")
        memory.recall("walnut", all=True)
        memory.forget(memory.remember("A hazel.", name="nut").id)
        with refused(home, "not-found"):
            memory.forget("nut")

    def test_an_advised_command_works_with_its_store_and_without(self, memory, cli, folder):
        [across] = memory.remember("The staging database listens on port 5544.", name="staging", scope="user").similar
        [within, _] = memory.remember("The staging database listens on port 6000.", name="db").similar
        found = memory.review().diagnostics
        assert found
        for advised in (across, within, *found):
            *words, _, store = shlex.split(advised.command)[1:]
            named = cli.json(*words, "--dry-run", "--store", store, cwd=folder)
            assert cli.json(*words, "--dry-run")["changed"] == named["changed"]

    def test_a_confined_server_follows_no_id_out(self, memory, code, shop):
        code.enter(code.repository("blog")).remember("A walnut.", name="nut")
        assert ids(code.enter(shop).recall("walnut", all=True).hits) == ["nut"]
        with tools_of(None, read_only=True) as call:
            assert call("show", id="nut")["error"]["code"] == "not-found"


def test_a_wikilink_leads_to_another_scope(memory):
    memory.remember("Before [[releases]], check [[answers]] and [[nothing]].", name="checks")
    assert [(each.id, each.state) for each in memory.links("checks").outgoing] == [
        ("releases", "resolved"),
        ("facts/answers", "resolved"),
        (None, "missing"),
    ]
    assert ids(memory.links("releases").incoming) == ["checks"]


class TestRepeats:
    def test_a_fact_that_a_wider_scope_has_is_not_saved_again(self, memory):
        again = memory.remember("Releases are cut from the main branch.")
        assert (again.action, again.scope, again.id) == ("unchanged", "project", "releases")

    def test_a_fact_that_is_widened_is_reported_with_a_command(self, memory, cli):
        saved = memory.remember("The staging database listens on port 5544.", name="db", scope="user")
        [similar] = saved.similar
        assert (similar.id, similar.kind, similar.scope) == ("staging", "repeat", "local")
        assert cli(*similar.command.split()[1:]).status == 0
        assert scoped(memory.recall("5544").hits) == {("user", "facts/db")}

    @pytest.mark.parametrize(("ending", "command"), [("", "forget"), (" and sesame", "show")])
    def test_a_new_fact_is_advised_to_go_only_if_a_wider_scope_has_all_of_it(self, memory, ending, command):
        memory.remember("Odile is allergic to peanuts.", scope="user")
        [similar] = memory.remember(f"Odile is allergic to peanuts{ending}.", scope="local").similar
        assert similar.command.split()[1] == command

    def test_a_contradiction_is_found_on_saving_and_in_review(self, memory):
        saved = memory.remember("The staging database listens on port 6000.", name="db", scope="project")
        assert [(each.id, each.kind) for each in saved.similar] == [("staging", "update")]
        [item] = memory.review(code="contradiction").diagnostics
        assert ("5544" in item.message, "6000" in item.message) == (True, True)

    @pytest.mark.parametrize(
        ("older", "newer", "command"),
        [
            ("local", "user", "forget"),
            ("user", "local", "show"),
            ("project", "local", "show"),
            ("user", "project", "show"),
        ],
    )
    def test_a_contradicted_fact_is_advised_to_go_only_if_all_its_readers_get_the_new_one(
        self, memory, older, newer, command
    ):
        memory.remember("Indent with 4 spaces.", name="wide", scope=older)
        [similar] = memory.remember("Indent with 2 spaces.", name="narrow", scope=newer).similar
        [finding] = memory.review(code="contradiction").diagnostics
        assert [each.command.split()[1] for each in (similar, finding)] == [command, command]

    def test_review_covers_every_scope(self, memory):
        for scope in ("user", "local", "project"):
            memory.remember(f"The {scope} offer {len(scope)} has lapsed.", expires="2020-01-01", scope=scope)
        assert {item.scope for item in memory.review(code="expired").diagnostics} == {"user", "local", "project"}


def test_a_large_store_cannot_push_out_a_small_one(memory, hook):
    user = Path(memory.show("answers").path).parent
    lines = "".join(f"- [Fact {number}](facts/f{number}.md) — {'long words ' * 9}\n" for number in range(190))
    lay_out(user, {f"f{number}.md": "A.\n" for number in range(190)} | {"../index.md": lines})
    given = memory.context(budget=2000)
    assert {"staging", "releases", "facts/f0"} <= set(given.included)
    assert 7000 < len(given.text.encode()) <= 8000
    assert all(word in hook("session-start") for word in ("Fact 0", "5544", "main branch"))


def test_the_start_hook_leaves_out_what_claude_code_loads(memory, hook):
    given = hook("session-start", harness="claude-code")
    assert ("short" in given, "main branch" in given, "5544" in given) == (True, True, False)


@pytest.mark.parametrize("fault", ["settings", "vault"])
def test_a_broken_store_warns_and_the_others_answer(memory, shop, monkeypatch, hook, fault):
    if fault == "settings":
        lay_out(shop, {".agents/memory/.memfold.toml": "not toml ["})
    else:
        monkeypatch.setenv("AGENT_MEMORY_VAULT", str(shop / "unplugged"))
    with memfold.open() as opened:
        for result in (
            opened.recall("staging"),
            opened.list(),
            opened.context(),
            opened.review(),
            opened.show("staging"),
        ):
            assert "skipped-store" in result.warning_codes, said(result)
        assert ids(opened.recall("staging").hits) == ["staging"]
    assert "5544" in hook("session-start")


def test_a_damaged_catalog_of_any_scope_is_rebuilt(memory, home):
    memory.list()
    memory.close()
    for file in (home.parent / "memfold/cache/catalogs").glob("*/tables.sqlite"):
        file.write_bytes(file.read_bytes()[:5000])
    assert scoped(memory.list().notes) == ALL_THREE


def test_a_first_fact_is_saved_beside_a_broken_store(code):
    memory = code.enter(code.repository("shop", {".agents/memory/.memfold.toml": "not toml ["}))
    assert memory.remember("My own plan.").scope == "local"


def test_a_read_only_server_answers_without_the_vault(memory, shop, monkeypatch):
    monkeypatch.setenv("AGENT_MEMORY_VAULT", str(shop / "unplugged"))
    with tools_of(None, read_only=True) as call:
        assert [hit["id"] for hit in call("recall", query="staging")["hits"]] == ["staging"]


def test_an_unreadable_store_does_not_stop_an_empty_recall(memory, unprivileged_cli):
    Path(memory.show("staging").path).parent.chmod(0)
    assert unprivileged_cli.json("recall", "walnut")["hits"] == []


def test_a_damaged_catalog_of_another_scope_does_not_repeat_a_write(memory, home):
    memory.list()
    memory.close()
    [file] = (home.parent / "memfold/cache/catalogs").glob("*-agent-vault-*/tables.sqlite")
    with closing(sqlite3.connect(file)) as db:
        db.execute("DROP TABLE names")
    assert memory.undo().scope == "project"
    assert {note.scope for note in memory.list().notes} == {"user", "local"}
