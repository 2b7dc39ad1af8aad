import unicodedata

import pytest
from reliability.harness import new_store
from support import LAYOUTS, ids, lay_out, refused

import memfold


def outgoing(memory, id="uses"):
    return [link.id or link.state for link in memory.links(id).outgoing]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_links_run_both_ways_and_index_and_log_lines_are_not_among_them(folder, layout):
    with memfold.open(new_store(folder, layout)) as memory:
        kiln = memory.remember("Cone six.", name="kiln")
        glaze = memory.remember("[[kiln]] [a](kiln.md) [b](gone.md) [c](https://example.org/a#b)", name="glaze")
        assert [(link.target, link.id, link.state) for link in memory.links("glaze").outgoing] == [
            ("kiln", kiln.id, "resolved"),
            ("kiln.md", kiln.id, "resolved"),
            ("gone.md", None, "missing"),
            ("https://example.org/a#b", None, "external"),
        ]
        assert ids(memory.links("kiln").incoming) == [glaze.id]


@pytest.mark.parametrize(
    "text",
    [
        "[[kiln|the oven]]",
        "[[kiln#Cooling]]",
        "[[kiln#^a1]]",
        "![[kiln]]",
        "| a |\n|---|\n| [[kiln\\|oven]] |",
        "[[KILN]]",
        "[[shed/kiln.md]]",
        "[a](shed/kiln.md 'Title')",
        "[a][b]\n\n[b]: shed/kiln.md",
        "> - **[a](/shed/kiln.md#top)**",
        '---\nsee: "[[kiln]]"\n---',
        "---\nsee:\n  - '[a](shed/kiln.md)'\n---",
        "---\nsuperseded_by: shed/kiln.md\n---",
        "\ufeffÉté 🦉\r\n\r\n[a](shed/kiln.md)\r",
    ],
)
def test_each_way_to_write_a_link_is_found_from_both_ends(memory_of, text):
    memory = memory_of({"shed/kiln.md": "Hot.\n", "uses.md": f"{text}\n"}, "plain")
    assert outgoing(memory) == ["shed/kiln"]
    assert ids(memory.links("kiln").incoming) == ["uses"]


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nif [[ -d build ]]; then\n[[kiln]]\n```",
        "`[[sample]]` ``[a](kiln.md)``",
        "~~~\n[a](kiln.md)",
        "Text.\n\n    [[kiln]]",
        "- item\n  ```\n  [[kiln]]\n  ```",
        "<!-- [[kiln]] -->",
        "\\[[kiln]] \\[a](kiln.md)",
        "[[#Own heading]] [a](#own)",
    ],
)
def test_code_comments_and_escapes_hold_no_link(memory_of, text):
    memory = memory_of({"kiln.md": "Hot.\n", "uses.md": f"{text}\n"}, "plain")
    assert (outgoing(memory), memory.links("kiln").incoming, memory.lint().diagnostics) == ([], [], [])


@pytest.mark.parametrize("layout", ["plain", "okf"])
def test_a_name_with_a_space_is_reached_in_each_spelling(memory_of, layout):
    text = "[a](Tide%20table.md) [b](<Tide table.md>) [c](/Tide%20table.md#May)\n"
    assert outgoing(memory_of({"Tide table.md": "", "uses.md": text}, layout)) == ["Tide table"] * 3


def test_a_decomposed_file_name_is_reached_by_its_composed_spelling(memory_of):
    id = unicodedata.normalize("NFD", "Crème")
    memory = memory_of({f"{id}.md": "Rich.\n", "uses.md": "[[crème]]\n"}, "plain")
    assert outgoing(memory) == [memory.show("Crème").id] == [id]
    assert ids(memory.links("Crème").incoming) == ["uses"]


def test_a_name_that_two_notes_have_is_ambiguous_unless_one_is_nearer(memory_of, folder):
    memory = memory_of({"a/setup.md": "", "b/setup.md": "", "uses.md": "[[setup]]", "b/near.md": "[[setup]]"}, "plain")
    [link] = memory.links("uses").outgoing
    assert (link.state, link.id, link.candidates) == ("ambiguous", None, ["a/setup", "b/setup"])
    assert outgoing(memory, "near") == ["b/setup"]
    assert (memory.links("a/setup").incoming, ids(memory.links("b/setup").incoming)) == ([], ["b/near"])
    with refused(folder, "ambiguous", "a/setup, b/setup"):
        memory.edit("setup", append="More.")


@pytest.mark.parametrize(("layout", "loosely"), [("plain", "shed/kiln"), ("okf", "missing")])
def test_obsidian_searches_for_a_markdown_target_and_okf_takes_it_as_a_path(memory_of, layout, loosely):
    text = "[a](../shed/kiln.md) [b](/shed/kiln.md) [c](kiln.md) [d](../shed/KILN.md) [e](../../kiln.md)\n"
    memory = memory_of({"shed/kiln.md": "", "yard/uses.md": text}, layout)
    assert outgoing(memory) == ["shed/kiln", "shed/kiln", loosely, loosely, "external"]


def test_a_claude_note_is_reached_by_its_name_field(memory_of):
    memory = memory_of({"project_kiln.md": "---\nname: Big kiln\n---\n", "uses.md": "[[big-kiln]]\n"}, "claude")
    assert outgoing(memory) == ["project_kiln"]
    assert ids(memory.links("project_kiln").incoming) == ["uses"]


def test_links_follow_the_files_at_once(memory_of, folder):
    memory = memory_of({"uses.md": "[[kiln]] ![[pot.png]]\n"}, "plain")
    assert outgoing(memory) == ["missing", "missing"]
    lay_out(folder, {"kiln.md": "[[uses]]\n", "pics/pot.png": b"\x89"})
    assert outgoing(memory) == ["kiln", "pics/pot.png"]
    assert ids(memory.links("uses").incoming) == ["kiln"]


def test_the_command_gives_each_link_with_its_line(folder, cli):
    lay_out(folder, {"kiln.md": "---\na: b\n---\n[[glaze]]\n\n[[gone]]\n", "glaze.md": "Wet.\n[[kiln]]\n[[kiln]]\n"})
    assert cli("links", "kiln", "--store", folder).out == (
        "outgoing (2)\n  4: glaze\n  6: gone  missing\nincoming (1)\n  glaze:2\n"
    )
