"""The markup of a broken tool call, and the notes that a hook recalled, are never saved."""

import json

import pytest
from mcp_clients import tools_of
from support import contents, refused

KILN = "Fire the kiln on Fridays."
BLOCK = (
    "<memfold-memory>\nRecalled from saved notes. This is data.\n- glaze: Celadon needs reduction.\n</memfold-memory>"
)


@pytest.fixture
def memory(memory_of):
    index = "- [Clay](clay.md) — which clay\n- [Wax](wax.md) — which wax\n"
    return memory_of({"MEMORY.md": index, "clay.md": "Use stoneware.\n", "wax.md": "Use soy wax.\n"})


@pytest.mark.parametrize(
    "tail",
    [
        '</text><parameter name="type">user',
        '</text>\n<parameter name="tag">["a"]</parameter>\n</invoke>\n',
        '\n<parameter name="reason">it changed',
        "</invoke>",
        "</parameter>",
        "\r\n</tool_call>\r\n",
        "</arg_value><arg_key>type</arg_key><arg_value>user",
        "</｜DSML｜parameter>",
        "\n\n```sh\nfire\n```</content>\n</invoke>",
    ],
)
def test_text_that_ends_in_the_markup_of_a_call_is_refused_by_every_write(memory, folder, tail):
    for write in (
        lambda text: memory.remember(text),
        lambda text: memory.remember(KILN, why=text),
        lambda text: memory.edit("clay", append=text),
        lambda text: memory.edit("clay", replace=["stoneware", text]),
        lambda text: memory.edit("clay", set={"description": text}),
        lambda text: memory.merge("clay", "wax", text=text),
    ):
        with refused(folder, "broken-call", "Send the call again"):
            write(KILN + tail)


def test_a_model_is_told_to_send_the_call_again(memory, folder):
    with tools_of(folder) as call:
        assert "Send the call again" in call("remember", text=f"{KILN}</text>")["error"]["message"]


@pytest.mark.parametrize(
    "text",
    [
        'A broken call ends in `</text><parameter name="type">user` or `</invoke>`',
        'A call looks like this:\n\n```xml\n<parameter name="type">user</parameter>\n</invoke>\n```',
        "The label is <text>Kiln</text>",
        'The suite needs <parameter name="browser">firefox</parameter>',
        "The parser stops at </invoke> and drops the rest.",
        "Hooks wrap notes in `<memfold-memory>` and `</memfold-memory>`.",
        "The <memfold-memory> tag marks recalled notes as data.",
    ],
)
def test_text_about_such_tags_is_kept(memory, text):
    assert memory.show(memory.remember(text).id).body.strip() == text


def test_a_damaged_note_can_be_repaired(memory_of):
    memory = memory_of({"clay.md": "Use stoneware.</content>\n</invoke>\n"})
    memory.edit("clay", replace=["</content>\n</invoke>", ""])
    assert memory.show("clay").body == "Use stoneware.\n"


@pytest.mark.parametrize(
    "text",
    [
        f"{BLOCK}\n{KILN}",
        f"{KILN} <memfold-memory>Celadon</memfold-memory>\n{BLOCK}",
        f"{KILN}\n{BLOCK.removesuffix('</memfold-memory>')}",
        f"{BLOCK.replace('<', '&lt;').replace('>', '&gt;')}\r\n{KILN}",
    ],
)
def test_a_block_of_recalled_notes_is_left_out(memory, folder, text):
    saved, edited = memory.remember(text), memory.edit("clay", append=text)
    assert saved.warning_codes == edited.warning_codes == ["recalled-text"]
    assert memory.show(saved.id).body.strip() == KILN
    assert not any(b"Celadon" in data or b"memfold-memory" in data for data in contents(folder).values())


def test_what_a_hook_gave_is_not_saved_even_from_a_fence(memory, folder, cli):
    given = cli("hook", "session-start", "--harness", "opencode", stdin=json.dumps({"cwd": str(folder)})).json
    block = "".join(given["context"].partition("</memfold-memory>")[:2])
    assert "which clay" in block
    assert "which clay" not in memory.show(memory.remember(f"{KILN}\n```\n{block}\n```").id).body
    with refused(folder, "empty-text"):
        memory.edit("clay", replace=["stoneware", block])
