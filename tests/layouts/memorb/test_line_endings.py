import pytest
from support import contents, lay_out

import memfold

BOM = b"\xef\xbb\xbf"


def work_in(folder, transcript):
    with memfold.open(folder) as memory:
        memory.show("Ada Quill")
        memory.orb_entity("Ada Quill", alias="Quilly", email="ada@acme.example")
        memory.orb_glossary("slip", definition="Wet clay.", alias="engobe")
        memory.orb_island("Pottery", section="Glazes", description="The craft.")
        memory.orb_attach("Kiln quote", transcript)
        memory.orb_triage("Kiln quote", to="Pottery", entity="Quilly", emotion="joy")
        memory.forget("Ada Quill")
        state = {"island": "Pottery", "state": "Firing\nweekly."}
        memory.orb_dream(plan={"basis": memory.orb_dream().basis, "islands": [state]})
        assert memory.lint().diagnostics == []
    return contents(folder)


@pytest.mark.parametrize(("mark", "newline"), [(b"", b"\r\n"), (BOM, b"\n")], ids=["crlf", "bom"])
def test_pages_change_as_plain_ones_do_and_keep_their_form(memory, folder, tmp_path, document, mark, newline):
    memory.orb_island("Pottery")
    memory.orb_entity("Ada Quill", kind="person")
    memory.remember("It was 900.", title="Kiln quote")

    def dressed(data):
        return mark + data.replace(b"\n", newline)

    other = lay_out(tmp_path / "other", {path: dressed(data) for path, data in contents(folder).items()})
    plain, got = (work_in(each, document("call.txt", "Hello.")) for each in (folder, other))
    assert {path: data.removeprefix(BOM).replace(b"\r\n", b"\n") for path, data in got.items()} == plain
    new = ("Glazes.md", "call.txt", "memorbs/log.md")
    assert [path for path in plain if not path.endswith(new) and got[path] != dressed(plain[path])] == []
