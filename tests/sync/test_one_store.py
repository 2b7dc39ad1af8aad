"""`sync --store`: setting up, what travels, and what the user sees."""

import json
import os
import shutil

import pytest
from support import contents, ids, lay_out, refused, said
from sync.machines import Remote, actions, git, sync_all

import memfold

pytestmark = pytest.mark.slow

FACT = "---\nname: {0}\ndescription: {0}\ntype: project\n---\n\n{1}\n"


def test_a_fact_reaches_an_empty_folder_in_the_same_layout(synced, layout, remote):
    a, b = synced(layout)
    saved = a.remember("The kiln fires on Fridays.", title="Kiln")
    pushed, pulled = a.sync(), b.sync()
    assert actions(pushed.pushed) == actions(pulled.pulled) != {}
    assert (pushed.pulled, pulled.pushed, pulled.conflicts, pulled.warnings) == ([], [], [], [])
    assert b.where().layout == layout
    assert ids(b.recall("kiln").hits)[0] == saved.id
    assert not list(b.home.glob("notes/**/.git"))
    head = remote.head
    assert (a.sync().pushed, b.sync().pulled, remote.head) == ([], [], head)


def test_history_is_linear_on_the_remotes_own_branch(synced, remote):
    a, b = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    b.remember("Glaze dries overnight.", name="glaze")
    sync_all(a, b)
    assert a.files == b.files
    assert git(remote.path, "for-each-ref", "--format=%(refname)") == b"refs/heads/trunk\n"
    assert git(remote.path, "rev-list", "--merges", "HEAD") == b""


@pytest.mark.quick
def test_the_first_sync_of_a_second_machine_merges_both_sides(machine, remote):
    a, b = (machine(name).with_store("claude") for name in "ab")
    for each, name in ((a, "kiln"), (b, "glaze")):
        each.remember(f"A fact about the {name}.", name=name)
        each.remember(f"The studio opens at {len(name)}.", name="hours")
    a.sync(remote=remote.path)
    result = b.sync(remote=remote.path)
    [conflict] = result.conflicts
    assert (conflict.id, result.warning_codes) == ("hours", ["sync-conflict"])
    a.sync()
    assert a.files == b.files
    assert set(ids(a.list().notes)) == {"kiln", "glaze", "hours", conflict.other}
    assert "sync-conflict" in [each.code for each in a.review().diagnostics]


def test_every_byte_arrives_whatever_the_users_git_settings(machine, remote, monkeypatch):
    files = {
        "crlf.md": b"one\r\ntwo $Id$\r\n",
        "bom.md": b"\xef\xbb\xbfno end",
        "Caf\u00e9 \u732b.md": b"x\n",
        "p.png": b"\0\r\n\xff",
    }
    a, b = (machine(name).with_store("plain") for name in "ab")
    for each in (a, b):
        settings = f"""
            [core]\nautocrlf = true\nignoreCase = true\nexcludesFile = ~/ignore
            attributesFile = ~/attributes\nhooksPath = ~/hooks
            [commit]\ngpgSign = true\n[push]\ngpgSign = true\n[init]\ndefaultBranch = other
            [safe]\nbareRepository = explicit
            [filter "shout"]\nclean = tr a-z A-Z\n[url "{remote.path.as_posix()}"]\ninsteadOf = example:memory
        """
        lay_out(each.home, {".gitconfig": settings, "ignore": "*\n", "attributes": "* text ident filter=shout\n"})
        lay_out(each.home, {"hooks/pre-push": "#!/bin/sh\nexit 1\n"})
        (each.home / "hooks/pre-push").chmod(0o755)
    lay_out(a.store, files)
    own = a.project("own").cwd
    before = contents(own)
    monkeypatch.setenv("GIT_DIR", str(own / ".git"))
    a.sync(remote="example:memory")
    b.sync(remote="example:memory")
    assert b.files == files
    assert contents(own) == before


def test_a_dry_run_shows_it_all_and_changes_nothing(synced, machine, remote):
    a, b = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    a.sync()
    b.remember("Glaze dries overnight.", name="glaze")
    c = machine("c").with_store("claude")
    before = contents(b.store), contents(b.home / "memfold/state/sync"), contents(remote.path)
    shown = b.sync(dry_run=True)
    assert actions(c.sync(remote=remote.path, dry_run=True).pulled) == {"kiln.md": "added", "MEMORY.md": "changed"}
    assert (contents(b.store), contents(b.home / "memfold/state/sync"), contents(remote.path)) == before
    with refused(c.store, "no-remote"):
        c.sync()
    done = b.sync()
    assert (shown.pulled, shown.pushed) == (done.pulled, done.pushed)
    assert "+The kiln fires on Fridays." in shown.diff


def test_a_sync_is_one_change_that_a_bare_undo_skips(synced):
    a, b = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    a.remember("Clay is kept damp.", name="clay")
    a.sync()
    b.remember("Glaze dries overnight.", name="glaze")
    b.sync()
    last = b.history().changes[0]
    assert (last.operation, len(last.changed)) == ("sync", 3)
    assert b.undo().id == "glaze"
    assert b.undo(last.change).warning_codes == ["undo-travels"]
    assert b.list().notes == []


def test_undoing_the_sync_that_brought_everything_deletes_nothing_elsewhere(synced):
    a, b = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    sync_all(a, b)
    b.undo(b.history().changes[0].change)
    sync_all(b, a)
    assert ids(a.list().notes) == ["kiln"]


def test_forgetting_every_note_travels(synced):
    a, b = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    sync_all(a, b)
    a.forget("kiln")
    sync_all(a, b)
    assert b.list().notes == []


@pytest.mark.parametrize("loss", ["folder", "files", "notes"])
def test_a_store_that_lost_its_notes_is_restored(synced, cli, loss):
    a, b = synced()
    for name in ("kiln", "glaze", "clay"):
        a.remember(f"A fact about {name}.", name=name)
    sync_all(a, b)
    files = a.files
    shutil.rmtree(b.store)
    if loss != "folder":
        b.store.mkdir()
    if loss == "notes":
        lay_out(b.store, {"MEMORY.md": "- [New](new.md)\n", "new.md": FACT.format("new", "Saved since.")})
    result = cli.json("sync", "--store", b.store, env=b.env)
    assert "store-restored" in result["warning_codes"]
    a.sync()
    assert a.files == b.files
    assert set(a.files) == set(files) | ({"new.md"} if loss == "notes" else set())
    assert set(files["MEMORY.md"].splitlines()) <= set(a.files["MEMORY.md"].splitlines())


@pytest.mark.parametrize("how", ["recreated", "all files deleted", "store deleted", "notes deleted", "rolled back"])
def test_a_remote_that_lost_notes_deletes_none(synced, remote, how):
    a, b = synced()
    early = remote.head
    a.remember("The kiln fires on Fridays.", name="kiln")
    b.remember("Glaze dries overnight.", name="glaze")
    sync_all(a, b)
    files = a.files
    if how == "recreated":
        remote.path.rename(remote.path.with_suffix(".old"))
        Remote(remote.path, "main")
    elif how == "rolled back":
        git(remote.path, "update-ref", "HEAD", early)
    elif how == "notes deleted":
        remote.commit(dict.fromkeys(["store/kiln.md", "store/glaze.md"]))
    else:
        remote.commit(dict.fromkeys(["store"] if how == "store deleted" else remote.paths))
    assert [each.sync().warning_codes for each in (a, b)] == [["remote-reset"]] * 2
    assert a.files == b.files == files
    assert remote.read("store/kiln.md") == files["kiln.md"]


def test_a_store_that_is_put_back_from_a_backup_deletes_no_later_note(synced):
    a, b = synced()
    for name in ("kiln", "glaze"):
        b.remember(f"A fact about {name}.", name=name)
    backup = shutil.copytree(b.store, b.home / "backup")
    b.remember("Clay is kept damp.", name="clay")
    sync_all(b, a)
    files = a.files
    b.store.rename(b.home / "broken")
    backup.rename(b.store)
    sync_all(b, a)
    assert a.files == b.files == files


@pytest.mark.quick
def test_the_command_line_lists_what_moved_and_a_conflict_is_a_warning(synced, remote, cli):
    a, b = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    b.remember("The kiln fires on Mondays.", name="kiln")
    first, second, third = (cli("sync", "--store", each.store, env=each.env) for each in (a, b, b))
    assert first.out == f"pushed 2 files\n  changed MEMORY.md\n  added   kiln.md\nsynced with {remote.path}\n"
    assert second.status == 0
    assert "kept both versions of 1 note\n  kiln and kiln-conflict-" in second.out
    assert second.err.startswith("warning: two machines changed `kiln`")
    assert third.out == f"up to date with {remote.path}\n"


def test_an_edit_made_in_the_remote_arrives(synced, remote):
    a, _ = synced("plain")
    lay_out(a.store, {f"{name}.md": f"{name}\n" for name in ("kiln", "glaze", "clay")})
    a.sync()
    remote.commit({"store/kiln.md": b"edited\n", "store/clay.md": None, "README.md": b"My memory\n"})
    assert actions(a.sync().pulled) == {"kiln.md": "changed", "clay.md": "deleted"}


@pytest.mark.parametrize(
    ("manifest", "problem"),
    [
        (None, "not a memfold sync's"),
        (b"[]", "is damaged"),
        ({"version": 2}, "a later memfold"),
        ({"layout": None}, "carries a user's scopes"),
        ({"layout": "okf"}, "one store of the okf layout"),
    ],
)
def test_another_kind_of_remote_is_refused_unchanged(machine, remote, manifest, problem):
    if isinstance(manifest, dict):
        manifest = json.dumps(
            {"version": 1, "id": "x", "layout": "claude", "counters": {}, "notes": {}} | manifest
        ).encode()
    remote.commit({"memfold-sync.json": manifest} if manifest else {"README.md": b"Code\n"})
    a = machine("a").with_store("claude")
    with refused(remote.path, "other-remote", problem):
        a.sync(remote=remote.path)
    with refused(a.store, "no-remote"):
        a.sync()
    assert contents(a.home / "memfold/state/sync") == {}


@pytest.mark.parametrize("address", ["--upload-pack=touch ran", "ext::sh -c touch% ran", " ", "a\nb"])
def test_an_address_is_never_an_option_or_a_command(machine, address):
    a = machine("a").with_store("claude")
    with refused(a.store, "bad-remote"):
        a.sync(remote=address)


def test_no_password_is_shown(machine, remote, cli):
    a, address = machine("a").with_store("claude"), "https://me:hunter2x@git.example/memory.git"
    lay_out(a.home, {".gitconfig": f'[url "{remote.path.as_posix()}"]\ninsteadOf = {address}\n'})
    runs = [cli("sync", "--store", a.store, "--remote", address, env=a.env)]
    with remote.down():
        runs += [cli(*words, "--store", a.store, env=a.env) for words in (["sync"], ["sync", "--status"], ["doctor"])]
    assert [run.status for run in runs] == [0, 1, 0, 0]
    assert all("https://git.example/memory.git" in run.out + run.err for run in runs)
    assert not any("hunter2x" in run.out + run.err for run in runs)


def test_with_the_remote_down_doctor_says_so_and_the_next_sync_completes(synced, remote):
    a, b = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    with remote.down(), refused(a.store, "remote-failed"):
        a.sync()
    assert {"sync", "sync-failed"} <= {each.code for each in a.doctor().diagnostics}
    sync_all(a, b)
    assert "sync-failed" not in {each.code for each in a.doctor().diagnostics}
    assert ids(b.list().notes) == ["kiln"]


def test_lost_git_data_is_fetched_again(synced):
    a, b = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    sync_all(a, b)
    a.edit("kiln", append="Book it by Wednesday.")
    a.sync()
    [data] = b.home.glob("memfold/state/sync/*/git")
    data.rename(b.home / "elsewhere")
    assert b.sync().conflicts == []
    assert a.files == b.files


def test_status_and_stop(synced, remote):
    a, _ = synced()
    shown = a.sync(status=True)
    assert (shown.remote, [each.path for each in shown.stores]) == (str(remote.path), [str(a.store)])
    assert shown.last_sync
    before = contents(a.store), contents(remote.path)
    assert a.sync(stop=True).action == "stopped"
    assert (contents(a.store), contents(remote.path)) == before
    assert contents(a.home / "memfold/state/sync") == {}
    with pytest.raises(memfold.MemfoldError, match="syncing is not set up here"):
        a.sync()


def test_only_what_the_layout_owns_travels(machine, remote, tmp_path):
    orbs, tiers = machine("a").with_store("memorb"), machine("b").with_store("tiered")
    lay_out(orbs.store, {"Diary.md": "Mine\n", ".memfold.toml": "semantic = false\n", "memorbs/.obsidian/x.md": "x"})
    lay_out(tiers.store, {"SOUL.md": "Mine\n", "_shared/knowledge/team.md": "Ours\n"})
    other = Remote(tmp_path / "other.git")
    assert said(orbs.sync(remote=remote.path)) + said(tiers.sync(remote=other.path)) == ""
    assert all(path.startswith("store/memorbs/") and "/." not in path for path in remote.paths[1:])
    assert other.paths[1:] == ["store/MEMORY.md", "store/memory/00-home/index.md"]


def test_an_emptied_store_that_reuses_a_name_replaces_no_fact(synced, layout):
    a, b = synced(layout)
    a.remember("The kiln fires on Fridays.", title="Kiln")
    sync_all(a, b)
    for path in b.files:
        (b.store / path).unlink()
    b.remember("The kiln is electric.", title="Kiln")
    sync_all(b, a)
    assert all(text in each.text for text in ("Fridays", "electric") for each in (a, b))


def test_a_store_whose_files_were_cut_to_nothing_is_restored(synced):
    a, b = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    lay_out(a.store, {"photo.png": b"\0\xff"})
    sync_all(a, b)
    files = a.files
    lay_out(b.store, dict.fromkeys(files, b""))
    assert b.sync().warning_codes == ["store-restored"]
    a.sync()
    assert a.files == b.files == files


def test_a_store_that_is_put_back_from_a_backup_takes_back_no_later_edit(synced):
    a, b = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    sync_all(a, b)
    backup = shutil.copytree(b.store, b.home / "backup")
    a.edit("kiln", append="It reaches cone six.")
    sync_all(a, b)
    files = a.files
    shutil.rmtree(b.store)
    backup.rename(b.store)
    sync_all(b, a)
    assert a.files == b.files == files


@pytest.mark.parametrize("name", ["kiln.md", "MEMORY.md"])
def test_conflict_markers_that_git_left_in_a_file_block_nothing(synced, name):
    a, b = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    sync_all(a, b)
    clean = a.files[name]
    for content in (clean + b"<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> other\n", clean):
        lay_out(a.store, {name: content})
        sync_all(a, b)
        assert b.files[name] == content


def test_a_changed_link_is_an_edit_that_survives_a_forget(synced):
    a, b = synced()
    a.remember("The owner is [[alice]].", name="owner", description="Who owns the studio")
    sync_all(a, b)
    a.forget("owner")
    b.edit("owner", replace=["[[alice]]", "[[bob]]"])
    sync_all(a, b)
    assert "[[bob]]" in a.show("owner").body


def test_zero_bytes_in_an_index_drop_no_line_of_the_other_side(synced):
    a, b = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    sync_all(a, b)
    for each, added in ((a, bytes(3)), (b, b"- Clay is kept damp.\n")):
        lay_out(each.store, {"MEMORY.md": each.files["MEMORY.md"] + added})
    sync_all(a, b)
    assert b"- Clay is kept damp.\n" in a.files["MEMORY.md"]


def test_a_remote_inside_the_store_is_refused(machine):
    a = machine("a").with_store("plain")
    inside = Remote(a.store / "memory.git")
    with refused(a.store, "bad-remote", "inside the store"):
        a.sync(remote=inside.path)


def copy_over(backup, store):
    """Restore a backup as `rsync -a --delete` does, into the same folder."""
    for path in contents(store).keys() - contents(backup).keys():
        (store / path).unlink()
    shutil.copytree(backup, store, dirs_exist_ok=True)


@pytest.mark.parametrize("layout", ["claude", "agent-vault"])
@pytest.mark.parametrize("later", ["edit", "note", "both", "editor"])
def test_a_backup_that_is_copied_over_the_store_takes_nothing_back(synced, layout, later):
    a, b = synced(layout)
    path = a.remember("The kiln fires on Fridays.", name="kiln").id + ".md"
    a.remember("Glaze dries overnight.", name="glaze")
    if later == "editor":
        lay_out(a.store, {path: a.files[path] + b"It is electric.\n"})
    sync_all(a, b)
    backup = shutil.copytree(a.store, a.home / "backup")
    if later == "editor":
        lay_out(a.store, {path: a.files[path].replace(b"electric", b"gas-fired")})
    if later in ("edit", "both"):
        b.edit("kiln", replace=["Fridays", "Mondays"])
    if later in ("note", "both"):
        b.remember("Clay is kept damp.", name="clay")
    sync_all(b, a)
    files = a.files
    copy_over(backup, a.store)
    result = a.sync()
    assert (result.warning_codes, result.pushed, result.conflicts) == (["store-restored"], [], [])
    b.sync()
    assert a.files == b.files == files


def test_an_edit_back_to_an_earlier_version_travels_even_after_a_refused_push(synced, remote):
    a, _ = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    a.sync()
    first = a.files["kiln.md"]
    a.edit("kiln", append="It reaches cone six.")
    a.sync()
    lay_out(a.store, {"kiln.md": first})
    remote.set_hook("pre-receive", "exit 1")
    with pytest.raises(memfold.MemfoldError, match="could not push"):
        a.sync()
    remote.set_hook("pre-receive", "exit 0")
    assert a.sync().warnings == []
    assert remote.read("store/kiln.md") == first


def test_a_new_version_with_an_old_modification_time_travels(synced, remote):
    a, _ = synced()
    for name in ("kiln", "glaze"):
        a.remember(f"A fact about {name}.", name=name)
    a.sync()
    lay_out(a.store, {"kiln.md": a.files["kiln.md"] + b"It is electric.\n"})
    os.utime(a.store / "kiln.md", (1e9, 1e9))
    result = a.sync()
    assert (actions(result.pushed), result.warnings) == ({"kiln.md": "changed"}, [])


def test_a_purged_note_that_a_backup_brings_back_does_not_travel(synced):
    a, b = synced()
    for name in ("zyzzyva", "glaze"):
        a.remember(f"A fact about the {name}.", name=name)
    sync_all(a, b)
    os.utime(b.store / "zyzzyva.md", (0, 0))
    backup = shutil.copytree(b.store, b.home / "backup")
    a.forget("zyzzyva", purge=True)
    sync_all(a, b)
    copy_over(backup, b.store)
    assert "not-synced" in b.sync().warning_codes
    sync_all(b, a)
    assert b"zyzzyva" not in b"".join(a.files.values())
    assert "zyzzyva.md" not in a.files
