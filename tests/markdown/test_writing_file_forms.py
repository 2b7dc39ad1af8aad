"""Writes and exports treat UTF-16 and `.markdown` files as notes, and keep their form."""

import pytest
from support import contents, ids, lay_out, refused

import memfold

FILES = {
    "MEMORY.md": "# Memory\r\n\r\n- [Otter](otter.md) — sleeps at sea\r\n- [Heron](heron.md) — waits\r\n",
    "otter.md": "---\r\nname: otter\r\n---\r\nThe otter sleeps on kelp. 上面 🦦\r\n",
    "heron.md": "The heron waits for the [otter](otter.md).\r\n",
}
WRITES = {
    "edit": lambda memory: memory.edit("otter", append="It wakes.", set={"description": "Naps"}),
    "remember": lambda memory: memory.remember("The pump is blue.", name="pump"),
    "move": lambda memory: memory.move("otter", "beaver"),
    "forget": lambda memory: memory.forget("otter"),
}


def saved(encoding):
    return {name: f"\ufeff{text}".encode(encoding) for name, text in FILES.items()}


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("write", WRITES)
def test_a_write_does_what_it_does_in_utf8_and_can_be_undone(memory_of, folder, tmp_path, encoding, write):
    with memfold.open(lay_out(tmp_path / "twin", saved("utf-8")), layout="claude") as twin:
        WRITES[write](twin)
    memory = memory_of(saved(encoding), "claude")
    WRITES[write](memory)
    expected = contents(tmp_path / "twin")
    written = {name: data if name == "pump.md" else data.decode().encode(encoding) for name, data in expected.items()}
    assert contents(folder) == written
    undone = memory.undo()
    assert contents(folder) == saved(encoding)
    memory.undo(undone.change + 1)
    assert contents(folder) == written


def test_a_line_is_taken_back_from_a_utf16_index_that_has_changed_since(memory_of, folder):
    memory = memory_of(saved("utf-16-le"), "claude")
    memory.remember("The pump is blue.", name="pump")
    memory.remember("The gate is shut.", name="gate")
    memory.undo(1)
    index = contents(folder)["MEMORY.md"].decode("utf-16")
    assert index.startswith(FILES["MEMORY.md"])
    assert ("(gate.md)" in index, "pump" in index) == (True, False)


def test_a_utf16_store_is_searched_checked_and_guarded(memory_of, folder):
    memory = memory_of(saved("utf-16-le"), "claude")
    assert ids(memory.recall("sea").hits) == ["otter"]
    assert "The otter sleeps on kelp." in memory.recall("kelp").hits[0].snippet
    assert "sleeps at sea" in memory.context().text
    assert not memory.lint().errors
    assert not memory.show("otter").warnings
    assert "+It wakes." in memory.edit("otter", append="It wakes.", dry_run=True).diff
    with refused(folder, "secret"):
        memory.edit("otter", append="DB_PASSWORD=" + "k9fLq2xW7z")


def test_a_markdown_file_keeps_its_suffix_through_move_forget_and_undo(memory_of, folder):
    files = {"otter.md": "Clams.\n", "otter.markdown": "Crabs.\n", "a.md": "[[otter]] [b](otter.markdown)\n"}
    memory = memory_of(files, "plain")
    assert memory.move("otter.markdown", "sea/beaver").id == "sea/beaver.markdown"
    assert contents(folder)["a.md"] == b"[[otter]] [b](sea/beaver.markdown)\n"
    memory.forget("beaver")
    assert memory.undo().id == "sea/beaver.markdown"
    memory.undo()
    assert contents(folder) == {name: text.encode() for name, text in files.items()}
    memory.forget("otter.markdown", purge=True)
    assert sorted(contents(folder)) == ["a.md", "otter.md"]


def test_an_export_is_utf8_with_md_names_and_one_yaml_header(memory_of, tmp_path):
    toml = '+++\ntitle = "Crab"\n+++\nIt eats crabs, as the [heron](heron.md) does.\n'
    memory = memory_of({**saved("utf-16-be"), "otter.markdown": toml, "a.md": "[b](otter.markdown)\n"}, "claude")
    memory.export_okf(output=tmp_path / "out", visibility="private")
    bundle = {name: data.decode() for name, data in contents(tmp_path / "out").items()}
    assert "kelp. 上面 🦦\n" in bundle["otter.md"]
    assert "title: Crab\n" in bundle["otter-2.md"]
    assert "+++" not in bundle["otter-2.md"]
    assert "otter-2.md)" in bundle["a.md"]


def test_an_import_stacks_no_header(memory_of, folder, tmp_path):
    files = {"toml.md": '+++\ntitle = "Kiln"\n+++\nHot.\n', "late.md": "<!-- a -->\n---\ntitle: Gate\n---\nShut.\n"}
    memory_of({}, "plain").import_okf(lay_out(tmp_path / "in", files))
    [(name, data)] = contents(folder).items()
    assert name == "toml.md"
    assert data.startswith(b"---\ntype: note\ntitle: Kiln\n")
    assert b"+++" not in data
