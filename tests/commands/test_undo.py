import shutil
import stat
from itertools import cycle, permutations

import pytest
from reliability.harness import new_store, tree
from support import LAYOUTS, as_stored, ids, lay_out, refused, said, text_of

import memfold

WRITES = {
    "create": lambda memory: memory.remember("Clay dries.", name="clay", type="reference"),
    "update": lambda memory: memory.remember("Cone ten.", name="kiln", description="Hotter", overwrite=True),
    "supersede": lambda memory: memory.remember("Cone nine.", name="new-kiln", supersedes="kiln"),
    "edit": lambda memory: memory.edit("kiln", set={"description": "Hot"}, append="Vent it."),
    "move": lambda memory: memory.move("kiln", "shed/hot/" * (memory.where().layout != "agent-vault") + "furnace"),
    "forget": lambda memory: memory.forget("kiln"),
}
SAVED_AS = {
    "crlf-and-bom": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
    "no-final-newline": lambda data: data.rstrip(b"\n"),
    "clean": lambda data: data,
}


@pytest.fixture
def plain(memory_of):
    return memory_of({"kiln.md": "Cone six.\n", "glaze.md": "Celadon.\n"}, "plain")


@pytest.mark.parametrize(("layout", "saved_as"), [*zip(LAYOUTS, cycle(SAVED_AS)), ("agent-vault", "crlf-and-bom")])
def test_every_kind_of_write_is_taken_back_byte_for_byte(folder, layout, saved_as):
    with memfold.open(new_store(folder, layout)) as memory:
        kiln = memory.remember("Cone six.", name="kiln")
        memory.remember("Into the [[kiln]].", name="glaze")
        for file in folder.rglob("*.md"):
            file.write_bytes(SAVED_AS[saved_as](file.read_bytes()))
        before = tree(folder)
        for kind, write in WRITES.items():
            written, undone = write(memory), memory.undo()
            assert (undone.action, sorted(undone.changed)) == ("undone", sorted(written.changed)), kind
            assert tree(folder) == before, kind
        assert ids(memory.recall("cone").hits) == [kiln.id]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_write_is_taken_back_out_of_order_and_the_later_ones_stay(folder, tmp_path, layout):
    twin = tmp_path / "twin"
    for place, names in ((folder, ["kiln", "clay", "glaze"]), (twin, ["kiln", "glaze"])):
        with memfold.open(new_store(place, layout)) as memory:
            for name in names:
                memory.remember(f"About {name}.", name=name)
    with memfold.open(folder) as memory:
        undone = memory.undo(memory.history("clay").changes[0].change)
    assert (undone.operation, undone.warnings) == ("remember", [])
    assert {file.name: text_of(file) for file in folder.rglob("*.md")} == {
        file.name: text_of(file) for file in twin.rglob("*.md")
    }


@pytest.mark.parametrize("order", [*permutations((1, 2, 3))], ids=str)
def test_headings_and_files_go_with_the_last_write_that_needed_them(memory_of, folder, order):
    memory = memory_of({"facts/old.md": "Old.\n"}, "agent-vault")
    before = tree(folder)
    for name in ("kiln", "clay", "glaze"):
        memory.remember(f"About {name}.", name=name)
    for number in order:
        memory.undo(number)
    assert tree(folder) == before


def test_an_index_line_is_taken_back_from_where_a_person_moved_it(memory_of, folder):
    memory = memory_of({"MEMORY.md": "- [Kiln](kiln.md) — hot\n", "kiln.md": "Hot.\n"}, "claude")
    memory.remember("Clay dries.", title="Clay")
    kiln, clay = (folder / "MEMORY.md").read_text("utf-8").splitlines()
    lay_out(folder, {"MEMORY.md": f"# Wet\r\n{clay}\r\nA remark.\r\n\r\n# Hot\r\n{kiln}"})
    memory.undo()
    assert text_of(folder / "MEMORY.md") == f"# Wet\r\nA remark.\r\n\r\n# Hot\r\n{kiln}"


def test_a_forgotten_notes_line_returns_to_its_place_among_newer_ones(memory_of, folder):
    lines = [f"- [{name}]({name}.md) — {name}\n" for name in ("wheel", "kiln", "glaze")]
    memory = memory_of({"MEMORY.md": "".join(lines), "wheel.md": "W\n", "kiln.md": "K\n", "glaze.md": "G\n"}, "claude")
    memory.forget("kiln")
    lay_out(folder, {"MEMORY.md": "# Studio\n\n" + lines[0] + lines[2]})
    memory.undo()
    assert text_of(folder / "MEMORY.md") == "# Studio\n\n" + "".join(lines)


def test_taking_back_a_forget_out_of_order_restores_a_wrapped_index_line(memory_of, folder):
    index = "- [Kiln](kiln.md) — hot,\n  and slow to cool\n- [Wheel](wheel.md) — fast,\n  and slow to cool\n"
    memory = memory_of({"MEMORY.md": index, "kiln.md": "Hot.\n", "wheel.md": "Fast.\n"}, "claude")
    memory.forget("kiln")
    memory.remember("Clay dries.", title="Clay")
    memory.undo(1)
    assert text_of(folder / "MEMORY.md") == index + "- [Clay](clay.md) — Clay dries.\n"


def test_taking_back_a_move_out_of_order_leaves_no_line_with_the_new_name(memory_of, folder):
    index = "Start with [the kiln](kiln.md).\n\n- [Kiln](kiln.md) — hot\n"
    memory = memory_of({"MEMORY.md": index, "kiln.md": "Hot.\n"}, "claude")
    memory.move("kiln", "furnace")
    memory.remember("Clay dries.", title="Clay")
    memory.undo(1)
    assert text_of(folder / "MEMORY.md") == index + "- [Clay](clay.md) — Clay dries.\n"


@pytest.mark.parametrize(
    ("writes", "order"),
    [
        ([("edit", "kiln"), ("forget", "glaze")], (1, 2)),
        ([("forget", "glaze"), ("forget", "kiln"), ("remember", "kiln")], (1, 3, 2)),
    ],
    ids=["line-above-reworded", "list-emptied"],
)
def test_a_line_returns_to_its_place_though_the_one_above_it_has_changed(memory_of, folder, writes, order):
    index = "# Memory\n\n- [Kiln](kiln.md) — hot\n- [Glaze](glaze.md) — wet\n"
    memory = memory_of({"MEMORY.md": index, "kiln.md": "Hot.\n", "glaze.md": "Wet.\n"}, "claude")
    verbs = {
        "edit": lambda name: memory.edit(name, set={"description": "hotter"}),
        "remember": lambda name: memory.remember("New.", name=name),
        "forget": memory.forget,
    }
    for verb, name in writes:
        verbs[verb](name)
    for number in order:
        memory.undo(number)
    assert text_of(folder / "MEMORY.md") == index


def test_a_line_is_not_restored_past_the_cap_and_the_result_says_so(memory_of, folder):
    memory = memory_of({"MEMORY.md": "- [Kiln](kiln.md)\n", "kiln.md": "Hot.\n"}, "claude")
    memory.forget("kiln")
    lay_out(folder, {"MEMORY.md": "A line.\n" * 200})
    assert "at its cap" in said(memory.undo())
    assert tree(folder) == {"MEMORY.md": b"A line.\n" * 200, "kiln.md": b"Hot.\n"}


def test_repeated_undo_walks_back_and_then_has_nothing_left(plain, folder):
    plain.edit("kiln", replace=("six", "ten"))
    plain.edit("kiln", replace=("ten", "two"))
    assert [plain.undo().change, plain.undo().change] == [2, 1]
    assert text_of(folder / "kiln.md") == "Cone six.\n"
    with refused(folder, "nothing-to-undo"):
        plain.undo()


def test_undoing_an_undo_redoes_the_write(plain, folder):
    before = tree(folder)
    plain.move("kiln", "shed/furnace")
    moved = tree(folder)
    plain.undo()
    with refused(folder, "already-undone", "To redo it, undo 2"):
        plain.undo(1)
    plain.undo(2)
    assert tree(folder) == moved
    assert plain.undo().change == 1
    assert tree(folder) == before


def test_a_later_write_to_the_note_is_named_as_what_stands_in_the_way(plain, folder):
    plain.edit("kiln", append="Vent it.")
    plain.edit("glaze", append="Sieve it.")
    plain.edit("kiln", append="Load it.")
    with refused(folder, "changed-since", "kiln.md has changed since. Undo 3 first"):
        plain.undo(1)
    plain.undo(3)
    plain.undo(1)
    assert tree(folder) == {"kiln.md": b"Cone six.\n", "glaze.md": b"Celadon.\n\nSieve it.\n"}


@pytest.mark.parametrize(
    ("kind", "path", "code"),
    [
        ("create", "clay.md", "changed-since"),
        ("edit", "kiln.md", "changed-since"),
        ("forget", "kiln.md", "changed-since"),
        ("move", "shed/hot/furnace.md", "changed-since"),
        ("move", "kiln.md", "exists"),
    ],
)
def test_what_another_program_wrote_is_never_overwritten(plain, folder, kind, path, code):
    WRITES[kind](plain)
    lay_out(folder, {path: "By hand.\n"})
    with refused(folder, code, path):
        plain.undo()


def test_a_forgotten_note_returns_with_its_mode_and_its_odd_bytes(memory_of, folder):
    data = b"Caf\xe9 \x00\r\rno end"
    memory = memory_of({"old.md": data}, "plain")
    (folder / "old.md").chmod(0o600)
    memory.forget("old")
    memory.undo()
    assert tree(folder) == {"old.md": data}
    assert stat.S_IMODE((folder / "old.md").stat().st_mode) == as_stored(0o600)


def test_a_dry_run_shows_the_diff_and_leaves_the_write_open(plain, folder):
    plain.edit("kiln", replace=("six", "ten"))
    assert plain.undo(dry_run=True).diff.endswith("-Cone ten.\n+Cone six.\n")
    assert text_of(folder / "kiln.md") == "Cone ten.\n"
    assert [change.undone_by for change in plain.history().changes] == [None]


def test_the_command_says_what_it_undid_and_refuses_an_unknown_change(plain, folder, cli):
    plain.edit("kiln", replace=("six", "ten"))
    assert cli("undo", "1", "--store", folder).out == f"undid change 1: edit kiln\n  {folder / 'kiln.md'}\n"
    run = cli("undo", "99", "--store", folder, "--json")
    assert (run.status, run.json["error"]["code"]) == (1, "not-found")


def test_undo_does_not_follow_a_link_out_of_the_store_into_its_checkout(folder):
    lay_out(folder, {".git/HEAD": "", "src/oven.py": "", "notes/sub/a.md": "The kiln is hot.\n"})
    with memfold.open(folder / "notes") as memory:
        memory.forget("sub/a")
        shutil.rmtree(folder / "notes/sub", ignore_errors=True)
        (folder / "notes/sub").symlink_to(folder / "src")
        with refused(folder, "outside-store"):
            memory.undo()
