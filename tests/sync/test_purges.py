"""A purge reaches every machine, and wins."""

import os
import re
import shutil
import subprocess

import pytest
from support import ids, lay_out, said
from sync.machines import IDENTITY, TOKEN, actions, git, objects_in, sync_all

pytestmark = pytest.mark.slow

PRIVATE = "Quillfeather"
TEXT = f"The landlord is called {PRIVATE}, and lives upstairs."


def in_head(remote):
    return b"\n".join(map(remote.read, remote.paths))


@pytest.fixture
def three(synced):
    machines = synced("agent-vault", 3)
    machines[0].remember(TEXT, name="landlord", title="Landlord")
    machines[0].remember("The kiln fires on Fridays.", name="kiln")
    sync_all(*machines)
    return machines


def test_a_purge_erases_every_copy_on_every_machine(synced, layout, remote):
    a, b = synced(layout)
    saved = a.remember(TEXT, title="Landlord")
    a.remember("The kiln fires on Fridays.", title="Kiln")
    sync_all(a, b)
    assert b.recall(PRIVATE).hits
    with remote.down():
        assert "remote-has-text" in a.forget(saved.id, purge=True).warning_codes
    assert a.traces_of(PRIVATE) == []
    a.sync()
    assert "purged" in actions(b.sync(dry_run=True).pulled).values()
    assert "purged" in actions(b.sync().pulled).values()
    a.sync()
    assert a.traces_of(PRIVATE) + b.traces_of(PRIVATE) == []
    assert PRIVATE.encode() not in in_head(remote)
    assert "Fridays" in a.text
    assert all(a.files[path] == data for path, data in b.files.items())
    assert b.lint().errors == 0


@pytest.mark.parametrize("is_pushed", [False, True])
@pytest.mark.parametrize("change", ["edit", "rewrite", "by hand", "move", "move and edit", "forget", "conflict"])
def test_a_purge_wins(three, remote, change, is_pushed):
    a, b, c = three
    if change == "conflict":
        c.edit("landlord", replace=["upstairs", "next door"])
        c.sync()
    if change in ("edit", "conflict", "move and edit"):
        b.edit("landlord", replace=["upstairs", "downstairs"])
    if change == "rewrite":
        b.remember(f"Ask for {PRIVATE}.", name="landlord", overwrite=True)
    if change == "by hand":
        (b.store / "facts/landlord.md").write_bytes(b.files["facts/landlord.md"].replace(b"upstairs", b"abroad"))
    if change.startswith("move"):
        b.move("landlord", "owner")
    if change == "forget":
        b.forget("landlord")
    if is_pushed:
        sync_all(b, c)
    a.forget("landlord", purge=True)
    sync_all(a, c, b)
    sync_all(a, c, b)
    assert [ids(each.list().notes) for each in three] == [["facts/kiln"]] * 3
    assert [each.traces_of(PRIVATE) for each in three] == [[]] * 3
    assert PRIVATE.encode() not in in_head(remote)
    assert a.files == b.files == c.files


@pytest.mark.parametrize("is_pushed", [False, True])
def test_a_purge_wins_over_an_edit_of_an_entry(synced, is_pushed):
    a, b, c = machines = synced("tiered", 3)
    saved = a.remember(TEXT, title="Landlord")
    sync_all(*machines)
    b.edit(saved.id, replace=["upstairs", "downstairs"])
    b.remember("The kiln fires on Fridays.")
    if is_pushed:
        sync_all(b, c)
    a.forget(saved.id, purge=True)
    sync_all(a, c, b)
    assert [each.traces_of(PRIVATE) for each in machines] == [[]] * 3
    assert all("Fridays" in each.text for each in machines)


def test_a_purge_takes_an_orbs_attachments(synced, tmp_path):
    a, b = synced("memorb")
    a.remember("The lease was signed.", title="Lease")
    a.orb_attach("Lease", lay_out(tmp_path, {"contract.txt": TEXT}) / "contract.txt")
    sync_all(a, b)
    assert PRIVATE in b.text
    a.forget("Lease", purge=True)
    sync_all(a, b)
    assert a.traces_of(PRIVATE) + b.traces_of(PRIVATE) == []


@pytest.mark.quick
def test_a_purge_takes_the_conflict_copy_that_every_machine_has(three):
    a, b, _ = three
    a.edit("landlord", replace=["upstairs", "next door"])
    b.edit("landlord", replace=["upstairs", "downstairs"])
    sync_all(*three)
    a.forget("facts/landlord", purge=True)
    sync_all(*three)
    assert [each.traces_of(PRIVATE) for each in three] == [[]] * 3


@pytest.mark.parametrize("when", ["by the purger", "before the purge", "before it arrives", "after it arrives"])
def test_a_new_note_under_the_old_name_is_kept(three, when):
    a, b, c = three

    def save_new(machine):
        if "facts/landlord.md" in machine.files:
            machine.forget("landlord")
        machine.remember("Rent is due on the first.", name="landlord", title="Landlord")

    if when == "before the purge":
        save_new(b)
        sync_all(b, c)
    a.forget("landlord", purge=True)
    if when == "after it arrives":
        sync_all(a, b)
    if when != "before the purge":
        save_new(a if when == "by the purger" else b)
    sync_all(a, c, b)
    assert a.files == b.files == c.files
    assert "Rent is due" in c.show("landlord").body
    assert b"landlord.md" in c.files["index.md"]
    assert [each.traces_of(PRIVATE) for each in three] == [[]] * 3


def test_nothing_is_sent_about_a_secret_that_never_travelled(three, remote):
    a, head = three[0], remote.head
    a.remember(f"Deploy with {TOKEN}.", name="deploy", allow_secret=True)
    a.sync()
    assert "remote-has-text" not in a.forget("deploy", purge=True).warning_codes
    a.sync()
    assert remote.head == head


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
def test_the_advised_commands_clear_the_remote_for_good(three, remote, tmp_path):
    a, b, c = three
    advice = said(a.forget("landlord", purge=True))
    a.sync()
    assert PRIVATE.encode() in objects_in(remote.path)
    subprocess.run(
        ["sh", "-c", re.search("`(git clone .*?)`", advice)[1]], cwd=tmp_path, env=os.environ | IDENTITY, check=True
    )
    git(remote.path, "gc", "--prune=now")
    b.remember("Glaze dries overnight.", name="glaze")
    c.forget("kiln")
    assert "remote-reset" not in b.sync().warning_codes
    sync_all(c, a, b)
    assert PRIVATE.encode() not in objects_in(remote.path)
    assert [ids(each.list().notes) for each in three] == [["facts/glaze"]] * 3


def test_a_remote_that_is_rolled_back_does_not_bring_the_text_back(three, remote):
    a, b, c = three
    before = remote.head
    a.forget("landlord", purge=True)
    sync_all(a, b)
    git(remote.path, "update-ref", "HEAD", before)
    sync_all(b, c, a)
    assert [each.traces_of(PRIVATE) for each in three] == [[]] * 3


@pytest.mark.parametrize("is_sent", [True, False])
def test_stopping_warns_of_a_purge_that_was_not_sent(synced, is_sent):
    [a] = synced(count=1)
    a.remember(TEXT, name="landlord")
    a.sync()
    a.forget("landlord", purge=True)
    if is_sent:
        a.sync()
    assert a.sync(stop=True).warning_codes == ([] if is_sent else ["not-erased"])
