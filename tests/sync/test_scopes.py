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
