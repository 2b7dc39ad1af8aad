"""Syncing the user scope and each project's local scope."""

import json
import os
import shutil
import sys
import time

import pytest
from support import contents, ids, lay_out, refused
from sync.machines import Machine, actions, git, objects_in, sync_all

pytestmark = pytest.mark.slow

SHOP = "git@git.example:Pottery/shop.git"


@pytest.fixture
def shop(machine, remote):
    """The first machine, in a project that it has synced."""
    shop = machine("a").project("shop", SHOP)
    shop.remember("Answers should be short.", name="answers", scope="user")
    shop.remember("Staging listens on port 5544.", name="staging")
    shop.sync(remote=remote.path)
    return shop


@pytest.fixture
def b(machine, shop, remote):
    """A second machine that syncs, and has no project yet."""
    machine("b").sync(remote=remote.path)
    return machine("b")


def statuses(result):
    return {each.name: each.status for each in result.stores}


@pytest.mark.quick
def test_setting_up_lists_the_projects_and_leaves_out_the_excluded_and_disabled(machine, remote):
    a = machine("a")
    projects = {name: a.project(name, f"https://git.example/{name}") for name in ("shop", "employer", "off")}
    for name, project in projects.items():
        project.remember(f"Private to {name}.", name="fact")
    projects["shop"].remember("For the team.", name="team", scope="project")
    projects["off"].disable()
    with refused(remote.path, "not-found", "`employer`, `shop`"):
        a.sync(remote=remote.path, exclude="emplyer")
    result = a.sync(remote=remote.path, exclude="employer")
    assert statuses(result) == {"user": "synced", "shop": "synced", "employer": "excluded"}
    assert result.warnings == [f"{projects['off'].cwd} is not synced, since memory is turned off for it."]
    for each in (*projects.values(), a.project("second-clone", "https://git.example/employer.git")):
        each.sync()
    sent = objects_in(remote.path)
    assert b"Private to shop" in sent
    assert not any(text in sent for text in (b"employer", b"Private to off", b"For the team", os.fsencode(a.home)))
    projects["off"].enable()
    a.sync(include="employer")
    assert b"Private to off" not in objects_in(remote.path)
    assert b"Private to employer" in objects_in(remote.path)


def test_a_project_that_is_disabled_later_is_left_alone(shop):
    shop.remember("Invoices go out on Mondays.", name="invoices")
    shop.disable()
    result = shop.sync()
    assert (result.pushed, statuses(result)["shop"]) == ([], "disabled")


def test_a_project_can_be_excluded_later_even_with_the_remote_down(shop, remote):
    with remote.down(), refused(shop.local, "remote-failed"):
        shop.sync(exclude=".")
    shop.remember("Invoices go out on Mondays.", name="invoices")
    assert shop.sync().pushed == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_on_a_terminal_nothing_is_sent_until_the_list_is_accepted(machine, remote, monkeypatch):
    shop = machine("a").project("shop", SHOP)
    shop.remember("Staging listens on port 5544.", name="staging")
    person, program = os.openpty()
    with open(program) as keys, open(os.dup(program), "w") as screen, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", keys)
        patch.setattr(sys, "stderr", screen)
        os.write(person, b"\ny\n")
        with refused(remote.path, "declined"):
            shop.sync(remote=remote.path)
        assert b"~/shop" in os.read(person, 10_000)
        assert shop.sync(remote=remote.path).pushed
    os.close(person)


@pytest.mark.parametrize(
    "address", ["https://me:pw@git.example/pottery/shop", "ssh://git@git.example:2222/Pottery/shop.git/"]
)
def test_waiting_notes_appear_in_a_clone_without_the_network(shop, b, remote, address):
    assert ids(b.list().notes) == ["facts/answers"]
    clone = b.project("elsewhere", address)
    with remote.down():
        found = clone.recall("staging port")
    assert (ids(found.hits), found.warning_codes) == (["staging"], ["notes-arrived"])
    assert clone.files == shop.files
    clone.forget("staging")
    sync_all(b, shop)
    assert "staging.md" not in shop.files


def test_a_new_project_joins_only_by_hand(shop, remote):
    new = shop.project("new", "https://git.example/new")
    new.remember("Private to the new project.", name="fact")
    assert shop.sync().pushed == []
    assert actions(new.sync().pushed) == {"fact.md": "added", "MEMORY.md": "added"}


def test_projects_from_one_template_stay_apart(machine, remote, tmp_path):
    template = machine("t").project("template").cwd
    git(template, "commit", "--allow-empty", "-m", "Template")

    def copy(name, folder, commit=None):
        project = Machine(machine(name).home, cwd=shutil.copytree(template, tmp_path.resolve() / name / folder))
        if commit:
            git(project.cwd, "commit", "--allow-empty", "-m", commit)
        return project

    own, fresh = copy("a", "one/site", "Own work"), copy("a", "blog")
    fork = machine("a").project("first", "https://git.example/first", template="https://git.example/template")
    for each in (own, fresh, fork):
        each.remember("Only here.", name="only")
    own.sync(remote=remote.path)
    b = machine("b")
    b.sync(remote=remote.path)
    second = b.project("second", "https://git.example/second", template="https://git.example/template")
    assert [each.list().notes for each in (copy("b", "site", "Other work"), copy("b", "wiki"), second)] == [[]] * 3
    same = Machine(b.home, cwd=shutil.copytree(own.cwd, b.home / "code/site"))
    assert ids(same.list().notes) == ["only"]


def test_two_clones_on_one_machine_get_the_same_notes(shop, remote):
    second = shop.project("shop-2", SHOP)
    second.remember("Invoices go out on Mondays.", name="invoices")
    shop.remember("Clay is kept damp.", name="clay")
    shop.sync()
    assert shop.files == second.files
    assert set(shop.files) == {"MEMORY.md", "staging.md", "invoices.md", "clay.md"}


def test_a_renamed_project_goes_on_syncing_and_another_at_its_path_does_not(shop, b, remote):
    renamed = Machine(shop.home, cwd=shop.cwd.rename(shop.home / "store-front"))
    renamed.remember("Invoices go out on Mondays.", name="invoices")
    shop.project("shop", "https://git.example/employer").remember("Private to the employer.", name="fact")
    assert Machine(shop.home).sync().pushed == []
    assert actions(renamed.sync().pushed) == {"invoices.md": "added", "MEMORY.md": "changed"}
    assert b"employer" not in objects_in(remote.path)


def test_what_arrives_in_two_scopes_is_one_change(shop, b):
    clone = b.project("shop", SHOP)
    clone.remember("Invoices go out on Mondays.", name="invoices")
    clone.remember("I work in the mornings.", name="mornings", scope="user")
    clone.sync()
    before = shop.history().total
    shop.sync()
    past = shop.history()
    assert (past.total, past.changes[0].operation) == (before + 1, "sync")
    shop.undo(past.changes[0].change)
    assert sorted(ids(shop.list().notes)) == ["facts/answers", "staging"]


def test_a_purge_follows_a_move_to_another_scope_and_spares_waiting_notes(shop, b, machine, remote):
    blog = shop.project("blog", "https://git.example/blog")
    blog.remember("Posts go out at noon.", name="posts")
    blog.sync()
    clone, c = b.project("shop", SHOP), machine("c")
    clone.sync()
    c.sync(remote=remote.path)
    clone.move("staging", scope="user")
    shop.forget("staging", purge=True)
    sync_all(shop, clone, c)
    assert [each.traces_of("port 5544") for each in (shop, clone, c)] == [[]] * 3
    clone.forget("answers", purge=True)
    assert ids(b.project("blog", "https://git.example/blog").list().notes) == ["posts"]


def test_a_store_has_one_remote(shop, tmp_path):
    with refused(shop.local, "already-synced"):
        Machine(shop.home, shop.local).sync(remote=tmp_path)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(sys.platform == "win32", reason="the remote's hook is a shell script")
def test_a_session_pulls_at_its_start_and_pushes_at_its_end_without_waiting(shop, b, remote, cli, tmp_path):
    def hook(machine, *words, **sent):
        sent = {"session_id": os.urandom(4).hex(), "cwd": str(machine.cwd), **sent}
        return cli("hook", *words, stdin=json.dumps(sent), env=machine.env).out

    def is_idle(machine):
        return not list(machine.home.glob("memfold/state/sync/*.lock"))

    unknown = shop.project("new", "https://git.example/new")
    unknown.remember("Private to the new project.", name="fact")
    shop.remember("I work in the mornings.", name="mornings", scope="user")
    remote.set_hook("pre-receive", f"while [ ! -e '{tmp_path}/go' ]; do sleep 0.05; done")
    head = remote.head
    hook(unknown, "checkpoint", hook_event_name="SessionEnd")
    assert remote.head == head
    lay_out(tmp_path, {"go": ""})
    wait_until(lambda: remote.head != head and is_idle(shop))
    assert b"new project" not in objects_in(remote.path)
    assert "staging" in hook(b.project("shop", SHOP), "session-start")
    wait_until(lambda: (b.home / "memfold/data/vault/agent/facts/mornings.md").exists() and is_idle(b))
    assert contents(b.home / "memfold/data") == contents(shop.home / "memfold/data")


def test_a_fork_with_a_new_address_joins_only_by_hand(shop, remote):
    fork = shop.project("work", "https://git.example/employer", upstream=SHOP)
    fork.remember("Private to the employer.", name="fact")
    shop.sync()
    assert b"employer" not in objects_in(remote.path)
    assert "staging.md" in actions(fork.sync().pulled)


@pytest.mark.parametrize("mover_is_first", [True, False])
@pytest.mark.parametrize(("old", "new"), [("local", "user"), ("user", "local")])
def test_an_edit_follows_a_note_to_another_scope(shop, b, old, new, mover_is_first):
    shop.remember("Comments are moderated by Ingrid.", name="comments", scope=old)
    clone = b.project("shop", SHOP)
    sync_all(shop, clone)
    shop.move("comments", scope=new)
    clone.edit("comments", append="Spam goes to Akismet.")
    clone.edit("comments", replace=["Ingrid", "Odile"])
    first, second = (shop, clone) if mover_is_first else (clone, shop)
    first.sync()
    assert second.sync(dry_run=True).warning_codes == ["edited-and-moved"]
    assert second.sync().warning_codes == ["edited-and-moved"]
    first.sync()
    for each in (shop, clone):
        [note] = [note for note in each.list().notes if "comments" in note.id]
        assert note.scope == new
        assert " ".join(each.show(note.id).body.split()) == "Comments are moderated by Odile. Spam goes to Akismet."
        assert (each.lint().errors, each.sync().pushed) == (0, [])
    assert shop.files == clone.files


def test_an_edit_that_cannot_follow_is_reported_and_review_does_not_advise_forgetting_it(shop, b):
    clone = b.project("shop", SHOP)
    clone.sync()
    shop.move("staging", scope="user")
    shop.sync()
    edited = clone.files["staging.md"].replace(b"---\n", b"---\nowner: Odile\n", 1) + b"Spam goes to Akismet.\n"
    lay_out(clone.local, {"staging.md": edited})
    [warning] = clone.sync().warnings
    assert "Both are kept, since the edit changed its header" in warning
    assert clone.files["staging.md"] == edited
    [duplicate] = clone.review(code="duplicate").diagnostics
    assert duplicate.command.startswith("memfold show ")
    assert "It has text that the other lacks" in duplicate.message


@pytest.mark.parametrize("folder", ["work-app", "checkout"])
def test_a_project_can_be_excluded_before_it_has_notes(machine, remote, folder):
    a = machine("a")
    assert a.sync(remote=remote.path, exclude="work-app").warning_codes == ["no-such-project"]
    work = a.project(folder, "https://git.example/acme/work-app.git")
    work.remember("Private to the employer.", name="fact")
    [warning] = work.sync().warnings
    assert f'excluded on this machine. To sync it, run `sync(include="{folder}")`' in warning
    assert b"employer" not in objects_in(remote.path)
    assert "fact.md" in actions(a.sync(include=folder).pushed)
    assert statuses(a.project("second", "https://git.example/acme/work-app").sync())["second"] == "synced"


def test_a_project_that_joins_is_named_once(shop):
    new = shop.project("new", "https://git.example/new")
    [warning] = new.sync().warnings
    assert warning.startswith("the project `new` has joined the sync")
    assert warning.endswith('run `sync(exclude="new")`.')
    assert new.sync().warnings == []


def test_a_sync_says_why_the_project_at_hand_is_left_out(shop):
    taxes = Machine(shop.home / "taxes")
    taxes.home = shop.home
    assert taxes.sync().warnings == []
    taxes.remember("Taxes are due in April.", name="due", scope="local")
    assert "not known to belong to one repository" in taxes.sync().warnings[0]
    shop.disable()
    assert shop.sync().warnings == [f"{shop.cwd} is not synced, since memory is turned off for it."]


def test_a_dry_run_of_setting_up_lists_the_projects_first(shop, machine, remote, cli):
    with (c := machine("c")).active():
        shown = cli("sync", "--remote", remote.path, "--dry-run", cwd=c.home).out
    assert shown.startswith("would sync user")
    assert "+Answers should be short." in shown


@pytest.mark.parametrize("scope", ["user", "project"])
def test_a_purge_reports_the_copy_that_was_moved_to_another_scope(shop, b, scope):
    clone = b.project("shop", SHOP)
    clone.sync()
    path = clone.move("staging", scope=scope).path
    shop.forget("staging", purge=True)
    shop.sync()
    for result in (clone.sync(dry_run=True), clone.sync()):
        assert not any("staging" in each.path for each in result.pushed)
        purged = [(each.store, each.path) for each in result.pulled if each.action == "purged"]
        assert purged == ([("user", "facts/staging.md")] if scope == "user" else [])
        assert any(path in warning for warning in result.warnings) == (scope == "project")
    assert os.path.exists(path) == (scope == "project")
