"""A note that lists other notes extends the index that leads to it."""

import json

import pytest
from support import contents, lay_out, refused, said, text_of

INDEX = "- [Kiln](hub-kiln.md) — all about firing\n"
CONES = "---\nname: cone-chart\ndescription: Fire to cone six.\ntype: project\n---\n\nFire to cone six.\n"
HEAD = "# Kiln\n\nWhat we know about firing.\n\n- [Shelves](shelves.md) — how to wash them\n"
LINE = "- [Cones](cones.md) — Fire to cone six.\n"
FILES = {"MEMORY.md": INDEX, "hub-kiln.md": HEAD + LINE, "cones.md": CONES, "shelves.md": "Wash them yearly.\n"}


def unlisted(memory):
    return [each.path.rpartition("notes")[2][1:] for each in memory.lint(code="index-missing-line").diagnostics]


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"hub-kiln.md": HEAD + "- [[cones]]\n"},
        {"hub-kiln.md": HEAD + "* [[cone-chart|Cones]]: which to use\n"},
        {"hub-kiln.md": "\ufeff" + (HEAD + LINE).replace("\n", "\r\n")},
        {"hub-kiln.md": HEAD + "- [[hub-heat]]\n", "hub-heat.md": f"- [[hub-kiln]]\n{LINE}"},
        {"hub-kiln.md": HEAD + "- [Heat](heat/all.md)\n", "heat/all.md": "1. [Cones](../cones.md)\n"},
        {"MEMORY.md": "Older notes are in [the archive](hub-kiln.md).\n"},
        {"MEMORY.md": INDEX + "- [[cone-chart]]\n", "hub-kiln.md": HEAD},
    ],
    ids=["link", "wikilink", "by-name", "windows", "nested-with-a-cycle", "subfolder", "from-prose", "index-by-name"],
)
def test_a_note_that_a_hub_lists_gets_no_index_line_and_loses_the_hubs_when_forgotten(memory_of, folder, files):
    memory = memory_of(FILES | files, "claude")
    before = contents(folder)
    assert unlisted(memory) == memory.lint(fix=True).changed == []
    assert "cones" not in memory.context().omitted
    assert memory.remember("Fire to cone ten.", name="cones").action == "updated"
    assert contents(folder)["MEMORY.md"] == before["MEMORY.md"]
    assert memory.forget("cones").warnings == []
    assert not any(b"cone" in data.lower() for data in contents(folder).values())
    assert "[Shelves](shelves.md)" in text_of(folder / "hub-kiln.md")
    memory.undo(), memory.undo()
    assert contents(folder) == before


@pytest.mark.parametrize(
    "text",
    [
        "The kiln is electric. See [[cones]].\n",
        "The kiln is electric.\n\n## Related\n\n- [[cones]]\n- [[shelves]]\n",
        "The kiln is electric.\n\n- See also: [[cones]], [[shelves]]\n",
        "- Never open it hot: [[cones]]\n",
        "- [[cones]] bend when it is hot\n",
    ],
)
def test_a_fact_that_only_refers_to_a_note_neither_lists_it_nor_loses_text(memory_of, folder, text):
    memory = memory_of(FILES | {"hub-kiln.md": text})
    assert unlisted(memory) == ["cones.md", "shelves.md"]
    memory.forget("cones")
    assert text_of(folder / "hub-kiln.md") == text


def test_fix_lists_a_hub_that_nothing_reaches_and_not_its_notes(memory_of, folder):
    memory = memory_of(FILES | {"MEMORY.md": ""})
    assert unlisted(memory) == ["cones.md", "hub-kiln.md", "shelves.md"]
    memory.lint(fix=True)
    assert text_of(folder / "MEMORY.md") == "- [Kiln](hub-kiln.md) — What we know about firing.\n"
    assert unlisted(memory) == []


@pytest.mark.parametrize(
    ("write", "line"),
    [
        (lambda memory: memory.remember("Fire to cone ten.", name="cones"), LINE.replace("six", "ten")),
        (lambda memory: memory.move("cones", "heat"), LINE.replace("cones.md", "heat.md")),
        (lambda memory: memory.merge("shelves", "cones"), ""),
        (
            lambda memory: memory.remember("Use a pyrometer.", title="Heat", supersedes="cones"),
            "- [Heat](heat.md) — Use a pyrometer.\n",
        ),
    ],
    ids=["update", "move", "merge", "supersede"],
)
def test_a_write_keeps_the_hubs_line_true(memory_of, folder, write, line):
    write(memory_of(FILES))
    assert (text_of(folder / "MEMORY.md"), text_of(folder / "hub-kiln.md")) == (INDEX, HEAD + line)


def test_a_purge_leaves_the_hubs_line_nowhere(memory_of, folder, home):
    memory = memory_of(FILES)
    memory.remember("Fire to cone zanzibar.", name="cones")
    memory.forget("cones", purge=True)
    assert text_of(folder / "hub-kiln.md") == HEAD
    assert [name for name, data in contents(home.parent).items() if b"zanzibar" in data] == []


def test_forgetting_a_hub_names_the_notes_that_only_it_listed(memory_of):
    [warning] = memory_of(FILES | {"MEMORY.md": INDEX + LINE}).forget("hub-kiln").warnings
    assert "listed shelves." in warning


def test_merging_two_hubs_leaves_their_notes_listed(memory_of):
    memory = memory_of(FILES | {"MEMORY.md": INDEX + "- [Heat](heat.md)\n", "hub-kiln.md": HEAD, "heat.md": LINE})
    assert (memory.merge("hub-kiln", "heat").warnings, unlisted(memory)) == ([], [])


def test_a_vault_has_hubs_too(memory_of):
    files = {f"agent/facts/{name}": text for name, text in FILES.items() if name != "MEMORY.md"}
    assert unlisted(memory_of(files | {"agent/index.md": INDEX.replace("(", "(facts/")})) == []


def test_a_full_index_is_not_said_to_lack_the_notes_of_its_hubs(memory_of, folder, cli):
    def told():
        memory.list()
        return cli("hook", "session-start", "--harness", "codex", stdin=json.dumps({"cwd": str(folder)})).out

    memory = memory_of(FILES | {"MEMORY.md": INDEX + "A line.\n" * 199})
    assert "is full" not in told()
    lay_out(folder, {"clay.md": "Stoneware.\n"})
    assert "has no line for 1 note." in told()


STEPS = "To fire:\n\n1. [[shelves]] — load them while cold\n2. [[cones]] — put one by the spy hole\n"
IN_INDEX = {"MEMORY.md": INDEX + LINE, "hub-kiln.md": STEPS}


@pytest.mark.parametrize(
    ("files", "write"),
    [
        ({"hub-kiln.md": STEPS}, lambda memory: memory.edit("cones", set={"description": "Heat work"})),
        ({"hub-kiln.md": STEPS}, lambda memory: memory.remember("Cone ten.", name="cones", description="Heat work")),
        (IN_INDEX, lambda memory: memory.remember("Use a pyrometer.", supersedes="cones")),
        (IN_INDEX, lambda memory: memory.forget("cones")),
    ],
    ids=["edit", "update", "supersede", "forget"],
)
def test_the_users_own_words_on_a_hubs_line_stay(memory_of, folder, files, write):
    write(memory_of(FILES | files))
    assert text_of(folder / "hub-kiln.md") == STEPS


@pytest.mark.parametrize("line", ["- [Cones]({}.md) — ask Odile first\n", "| [Cones]({}.md) | ask Odile first |\n"])
def test_after_a_merge_the_users_own_words_lead_to_the_kept_note(memory_of, folder, line):
    memory_of(FILES | {"hub-kiln.md": HEAD + line.format("cones")}).merge("shelves", "cones")
    assert text_of(folder / "hub-kiln.md") == HEAD + line.format("shelves")


def test_a_purge_takes_the_users_own_words_too(memory_of, folder):
    memory_of(FILES | IN_INDEX).forget("cones", purge=True)
    assert "spy hole" not in text_of(folder / "hub-kiln.md")


def test_a_comment_passes_to_the_successor_and_is_quoted_when_it_goes(memory_of, folder):
    rest = "  Ask Odile first.\n- [Clay](clay.md)\n"
    memory = memory_of(FILES | {"hub-kiln.md": HEAD + LINE + rest})
    assert memory.remember("Use a pyrometer.", title="Heat", supersedes="cones").warnings == []
    assert text_of(folder / "hub-kiln.md") == f"{HEAD}- [Heat](heat.md) — Use a pyrometer.\n{rest}"
    assert "“Ask Odile first.”" in said(memory.forget("heat"))


def test_a_fact_with_a_hubs_name_does_not_replace_its_list(memory_of, folder):
    memory = memory_of(FILES | {"hub-kiln.md": LINE})
    with refused(folder, "exists", "lists cones"):
        memory.remember("The kiln is electric.", title="Kiln")
    for replacing in ({"name": "hub-kiln", "overwrite": True}, {"supersedes": "hub-kiln"}):
        assert "listed cones." in said(memory.remember("The kiln is electric.", **replacing))
        memory.undo()


def test_a_hub_is_no_fact_to_compare_or_to_give_a_header(memory_of):
    port = "Postgres listens on port 5433."
    memory = memory_of({"MEMORY.md": INDEX, "hub-kiln.md": f"- [DB](db.md) — {port}\n", "db.md": f"{port}\n"}, "claude")
    assert [each.path[-5:] for each in memory.lint(code="missing-field").diagnostics] == ["db.md"]
    assert memory.review().diagnostics == []
    assert [each.id for each in memory.remember(port.replace("33", "34"), name="new").similar] == ["db"]


def test_an_old_hub_is_no_stale_state_to_forget(memory_of):
    old = "---\ntype: project\nupdated: 2001-03-04\n---\n"
    memory = memory_of(FILES | {"hub-kiln.md": old + HEAD + LINE, "shelves.md": f"{old}Two are cracked.\n"}, "claude")
    assert [each.path[-10:] for each in memory.review(code="stale").diagnostics] == ["shelves.md"]


def test_a_new_fact_is_not_listed_among_the_hubs(memory_of, folder):
    hub = f"---\ntype: project\n---\n{HEAD}{LINE}"
    memory = memory_of(FILES | {"MEMORY.md": f"# Memory\n\n## Hubs\n{INDEX}", "hub-kiln.md": hub}, "claude")
    memory.remember("Gate is B."), memory.remember("Van is red.")
    assert text_of(folder / "MEMORY.md").partition(INDEX)[2].count("\n- ") == 2
    assert text_of(folder / "MEMORY.md").partition(INDEX)[2].startswith("\n## Other\n")


def test_a_description_that_lacks_only_the_full_stop_follows_the_text(memory_of, folder):
    files = {"hub-kiln.md": HEAD + LINE.replace("six.", "six"), "cones.md": CONES.replace("six.", "six", 1)}
    saved = memory_of(FILES | files | {"cones.md": files["cones.md"] + "\n**Why:** It melts.\n"}).remember(
        "Fire to cone ten.", name="cones"
    )
    assert saved.replaced == "Fire to cone six."
    assert not any(b"six" in data for data in contents(folder).values())
