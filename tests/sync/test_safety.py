"""What is held back, and what a remote cannot do to this machine."""

import pytest
from support import contents, lay_out, said
from sync.machines import TOKEN, Machine, actions, git, objects_in, sync_all

from memfold import MemfoldError

pytestmark = pytest.mark.slow

PASSWORD = "Xk9mPq2v" + "Lr7wTz4b"
ADDRESSES_WITH_A_PASSWORD = [
    "hg::https://me:hunter2@git.example/shop",
    "https://git.example/shop?access_token=hunter2",
    "https://me:hunter2/x@git.example/shop",
    "https://me:hunter2 x@git.example/shop",
]


def test_a_secret_is_held_back_with_its_lines_until_it_is_taken_out(synced, layout, remote):
    a, b = synced(layout)
    own = {"type": "domain"} if layout == "tiered" else {}
    held = a.remember(f"Deploy with {TOKEN} only.", title="Zanzibar", allow_secret=True, **own)
    a.remember("The kiln fires on Fridays.", title="Kiln", **own)
    result = a.sync()
    assert ([each.path for each in result.held], result.warning_codes) == ([f"{held.id}.md"], ["held-back"])
    assert TOKEN not in said(result)
    assert not any(text in objects_in(remote.path).lower() for text in (TOKEN.lower().encode(), b"zanzibar"))
    b.remember("Glaze dries overnight.", title="Glaze", **own)
    sync_all(b, a)
    assert "Fridays" in b.text
    assert "overnight" in a.text
    assert "held-back" in [each.code for each in a.doctor().diagnostics]
    a.edit(held.id, replace=[TOKEN, "the key from the safe"])
    sync_all(a, b)
    assert b.show(held.id).body == a.show(held.id).body
    assert b.lint().errors == 0


@pytest.mark.quick
def test_a_held_note_is_neither_deleted_nor_overwritten(synced):
    a, b = synced()
    a.remember("Deploy from main.\n\nAsk first.\n\nThen tag it.", name="deploy")
    sync_all(a, b)
    a.edit("deploy", append=f"Use {TOKEN}.", allow_secret=True)
    a.edit("deploy", set={"description": "Reworded"})
    b.edit("deploy", replace=["Ask first", "Ask Pat first"])
    held, theirs = a.files["deploy.md"], b.files
    sync_all(b, a)
    assert (a.files["deploy.md"], b.files) == (held, theirs)
    a.edit("deploy", replace=[TOKEN, "the key"])
    sync_all(a, b)
    assert a.files == b.files
    assert all(text in b.text for text in ("Ask Pat first", "Use the key", "Reworded"))


def test_a_note_that_is_moved_and_held_stays_on_the_other_machines(synced):
    a, b = synced()
    a.remember("Deploy from main.", name="deploy")
    a.remember("The kiln fires on Fridays.", name="kiln")
    sync_all(a, b)
    before = b.files
    a.move("deploy", "release")
    a.edit("release", append=f"Use {TOKEN}.", allow_secret=True)
    sync_all(a, b)
    assert b.files == before
    assert "deploy.md" not in a.files


def test_a_secret_in_a_name_an_attachment_or_an_index_line_stays_here(synced, remote):
    a, _ = synced()
    a.remember("The kiln fires on Fridays.", name="kiln")
    index = a.files["MEMORY.md"] + f"- the key is {TOKEN}\n".encode()
    lay_out(a.store, {f"{TOKEN}.md": "Plain.\n", "dump.txt": f"key {TOKEN}".encode("utf-16"), "MEMORY.md": index})
    result = a.sync()
    assert len(result.held) == 3
    assert TOKEN not in repr(result)
    assert TOKEN.encode() not in objects_in(remote.path).replace(b"\0", b"")
    assert b"kiln.md" in remote.read("store/MEMORY.md")
    assert a.files["MEMORY.md"] == index


@pytest.mark.quick
def test_nothing_that_arrives_is_written_outside_the_store(synced, remote, tmp_path):
    a, _ = synced("plain")
    outside = lay_out(tmp_path / "outside", {"kept.md": "Mine\n"})
    (a.store / "linked").symlink_to(outside, target_is_directory=True)
    names = [
        ".memfold.toml",
        ".git/config",
        ".memfold-journal/x.md",
        "sub/.hidden.md",
        "aux.md",
        "a\\..\\b.md",
        "linked/kept.md",
        "linked/new.md",
    ]
    remote.commit({f"store/{name}": b"theirs\n" for name in [*names, "fine.md"]})
    remote.commit({"store/link.md": str(outside / "kept.md").encode()}, mode="120000")
    inner = git(remote.path, "rev-parse", "HEAD:store/linked").decode().strip()
    listing = (
        git(remote.path, "ls-tree", "HEAD:store")
        + f"040000 tree {inner}\t..\n160000 commit {remote.head}\tmodule\n".encode()
    )
    store = git(remote.path, "mktree", stdin=listing).decode().strip()
    root = git(remote.path, "ls-tree", "HEAD", "memfold-sync.json") + f"040000 tree {store}\tstore\n".encode()
    tree = git(remote.path, "mktree", stdin=root).decode().strip()
    git(
        remote.path,
        "update-ref",
        "HEAD",
        git(remote.path, "commit-tree", tree, "-p", "HEAD", "-m", "x").decode().strip(),
    )
    settings = (a.store / ".memfold.toml").read_bytes()
    result = a.sync()
    assert (actions(result.pulled), result.pushed) == ({"fine.md": "added"}, [])
    assert "not-synced" in result.warning_codes
    assert contents(outside) == {"kept.md": b"Mine\n"}
    assert (a.store / ".memfold.toml").read_bytes() == settings
    assert sorted(path.name for path in a.store.iterdir()) == [".memfold.toml", "fine.md", "linked"]
    assert not (a.home / "new.md").exists()


def test_a_link_or_a_large_file_does_not_leave_and_deletes_nothing(synced, remote):
    a, b = synced("plain")
    lay_out(a.store, {f"{name}.md": f"{name}\n" for name in ("kiln", "glaze", "clay")})
    sync_all(a, b)
    before = b.files
    (a.store / "kiln.md").unlink()
    (a.store / "kiln.md").symlink_to(a.store / "clay.md")
    lay_out(a.store, {"glaze.md": "word\n" * 2_200_000})
    remote.commit({"store/film.md": bytes(11_000_000)})
    result = a.sync()
    assert (result.pushed, result.pulled) == ([], [])
    assert "did not sync film.md, glaze.md: the limit is 10 MB for a note" in said(result)
    assert "did not sync kiln.md" in said(result)
    b.sync()
    assert b.files == before


def test_a_secret_in_a_binary_file_or_the_folder_of_an_index_stays_here(synced, remote):
    a, _ = synced("okf")
    files = {
        "keys.db": b"\0\xff%s\0\x80" % TOKEN.encode(),
        f"{TOKEN}/index.md": "# Keys\n",
        "photo.png": b"\0\xff",
    }
    lay_out(a.store, files)
    result = a.sync()
    assert (len(result.held), actions(result.pushed)) == (2, {"photo.png": "added"})
    assert TOKEN.encode() not in objects_in(remote.path)


@pytest.mark.parametrize("name", ["index.md", "log.md"])
@pytest.mark.parametrize(
    ("sent", "added"),
    [
        ("", "-----BEGIN RSA {0}-----\n{1}\n{1}\n-----END RSA {0}-----\n".format("PRIVATE KEY", PASSWORD * 4)),
        ("\n| host | password |\n|---|---|\n", f"| db | {PASSWORD} |\n"),
    ],
    ids=["key", "table"],
)
def test_a_secret_of_several_lines_in_an_index_or_a_log_stays_here(synced, remote, name, sent, added):
    a, _ = synced("okf")
    a.remember("The kiln fires on Fridays.", title="Kiln")
    for text in (sent, added):
        lay_out(a.store, {name: a.files[name] + text.encode()})
        result = a.sync()
    assert [each.path for each in result.held] == [name]
    assert PASSWORD.encode() not in objects_in(remote.path)


def test_memfolds_own_folders_neither_leave_nor_arrive_when_the_store_holds_them(machine, remote):
    home = lay_out(machine("a").home, {".memfold.toml": 'layout = "plain"\n'})
    a = Machine(home, home)
    a.remember("The kiln fires on Fridays.", title="Kiln")
    a.sync(remote=remote.path)
    assert remote.paths == ["memfold-sync.json", "store/kiln.md"]
    remote.commit({"store/memfold/config/config.toml": b"# theirs\n"})
    assert a.sync().pulled == []


@pytest.mark.parametrize("address", ADDRESSES_WITH_A_PASSWORD)
def test_a_password_in_a_projects_address_stays_here(machine, remote, address):
    shop = machine("a").project("shop", address)
    shop.remember("The kiln fires on Fridays.", name="kiln")
    shop.sync(remote=remote.path)
    assert b'"git.example/shop"' in objects_in(remote.path)
    assert b"hunter2" not in objects_in(remote.path)


@pytest.mark.parametrize("address", ADDRESSES_WITH_A_PASSWORD[1:])
def test_a_password_in_an_unusual_address_is_not_shown(machine, address):
    with pytest.raises(MemfoldError) as refusal:
        machine("a").sync(remote=address)
    assert refusal.value.code == ("remote-failed" if "?" in address else "bad-remote")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("removal", ["forget", "forget before a sync", "rename and forget", "delete"])
def test_the_lines_of_a_held_note_stay_here_once_it_is_gone(synced, remote, removal):
    a, b = synced("agent-vault")
    id = a.remember(f"The Nordvik router is upstairs. Use {TOKEN}.", title="Zanzibar", allow_secret=True).id
    a.remember("The kiln fires on Fridays.", name="kiln")
    if removal == "rename and forget":
        id = a.move(id, "wifi").id
    if removal != "forget before a sync":
        a.sync()
    if removal == "delete":
        (a.store / f"{id}.md").unlink()
    else:
        a.forget(id)
    a.forget("kiln", reason="sold")
    b.remember("Glaze dries overnight.", name="glaze")
    sync_all(a, b, a)
    assert not any(text in objects_in(remote.path).lower() for text in (b"nordvik", b"zanzibar", b"wifi"))
    assert (b"sold" in b.files["log.md"], b"Zanzibar" in a.files["log.md"]) == (True, True)
    assert a.sync().warnings == []


def test_status_and_doctor_name_what_is_held_back(synced):
    a, _ = synced()
    a.remember(f"Deploy with {TOKEN} only.", name="zanzibar", allow_secret=True)
    a.remember("The kiln fires on Fridays.", name="kiln")
    lay_out(a.store, {"MEMORY.md": a.files["MEMORY.md"] + f"- the key is {TOKEN}\n".encode()})
    part, whole = a.sync().warnings
    assert part.startswith(f"held back part of {a.store / 'MEMORY.md'}: line ")
    assert whole.startswith(f"held back {a.store / 'zanzibar.md'}: line ")
    assert actions(a.sync(status=True).held) == {"MEMORY.md": "held", "zanzibar.md": "held"}
    [found] = [each for each in a.doctor().diagnostics if each.code == "held-back"]
    assert str(a.store / "zanzibar.md") in found.message
    a.forget("zanzibar", purge=True)
    assert actions(a.sync(status=True).held) == {"MEMORY.md": "held"}
