"""What people wrote by hand, in a note or an index, outlives the writes around it."""

import pytest
from support import contents, ids, said, text_of

import memfold

FACT = "---\nname: {0}\ndescription: about {0}\nmetadata:\n  type: project\n---\n\nOld text.\n"


@pytest.fixture
def store(memory_of):
    def make(index, **files):
        notes = {f"{name}.md": FACT.format(name) for name in "ab"} | {
            f"{name}.md": text for name, text in files.items()
        }
        return memory_of({"MEMORY.md": index, **notes}, "claude")

    return make


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- [A](a.md) and [B](b.md) — both\n", "- [B](b.md) — both\n"),
        ("- [B](b.md)\n- [A](a.md)\n  - a remark\n    - and more\n", "- [B](b.md)\n- a remark\n  - and more\n"),
        ("- [[a]]\n- [[old/a]]\n", "- [[old/a]]\n"),
    ],
)
def test_forget_takes_only_its_own_part_of_the_index(store, folder, before, after):
    store(before, **{"old/a": "Older."}).forget("a")
    assert text_of(folder / "MEMORY.md") == after


def test_a_link_by_name_belongs_to_the_note_at_that_very_path(store, folder):
    store("- [[a]]\n- [[old/a]]\n", **{"old/a": "Older."}).forget("old/a")
    assert text_of(folder / "MEMORY.md") == "- [[a]]\n"


def test_forget_names_a_link_that_remains_in_the_indexs_prose(store):
    assert "remain in MEMORY" in said(store("- [B](b.md) — see [A](a.md)\n").forget("a"))


def test_a_store_whose_index_keeps_only_prose_is_still_recognised(memory_of, folder):
    memory_of({"MEMORY.md": "Keep it short.\n- [A](a.md)\n", "a.md": "Text."}).forget("a")
    assert memfold.open(folder).where().layout == "claude"


def test_a_new_hook_keeps_the_remarks_around_it(store, folder):
    memory = store(
        "- [A](a.md) (pinned) — old,\n  wrapped <!-- x -->\n- [B](b.md): old <!-- keep -->\n  Never delete.\n"
    )
    for name in "ab":
        memory.edit(name, set={"description": "new"})
    assert (
        text_of(folder / "MEMORY.md") == "- [A](a.md) (pinned) — new\n- [B](b.md): new <!-- keep -->\n  Never delete.\n"
    )


def test_a_new_line_stays_out_of_the_archive(store, folder):
    store("## Now\n- [A](a.md)\n\n## Archived\n- [B](b.md)\n").remember("See the wiki.", title="C", type="reference")
    assert text_of(folder / "MEMORY.md").startswith("## Now\n- [A](a.md)\n- [C](c.md)")


def test_a_title_never_updates_a_file_that_is_no_fact(store, folder):
    memory = store("- [A](a.md)\n", CLAUDE="Doctrine.", **{"drafts/deploy": "A draft."})
    assert [memory.remember("New.", title=title).action for title in ("Claude", "Deploy")] == ["created"] * 2
    assert (text_of(folder / "CLAUDE.md"), text_of(folder / "drafts/deploy.md")) == ("Doctrine.", "A draft.")


def test_an_update_keeps_a_long_why_and_says_what_it_replaced(store):
    why = "**Why:** two reasons:\n\n- one\n- two"
    memory = store("- [A](a.md)\n", a=f"{FACT.format('a')}\n{why}\n\n## History\nLong.\n")
    assert "`History`" in said(memory.remember("New text.", name="a"))
    assert memory.show("a").body == f"\nNew text.\n\n{why}\n"


def test_indentation_is_a_change_and_a_missing_why_is_not(store):
    memory = store("")
    memory.remember("if hot:\n    vent()\n    wait()", name="c")
    assert memory.remember("if hot:\n    vent()\nwait()", name="c").action == "updated"
    memory.remember("Never slam the lid.", why="It cracked.")
    assert memory.remember("Never slam the lid.").action == "unchanged"


@pytest.mark.parametrize("name", ["log", "Sam's port"])
def test_a_name_that_had_to_be_respelled_still_updates(store, name):
    memory = store("")
    assert memory.remember("One.", name=name).id == memory.remember("Two.", name=name).id


def test_a_name_outlives_its_retired_fact(store):
    memory = store("")
    newer = memory.remember("Standup is at ten.", supersedes="a")
    assert memory.remember("Standup is at eleven.", name="a").id == newer.id
    memory.remember("Shut.", name="door", expires="2020-01-01")
    memory.remember("Open again.", name="door")
    assert ids(memory.recall("open").hits) == ["door"]


def test_a_header_in_the_text_is_kept_as_typed(store, folder):
    store("").remember("---\nver: 1.10\nsource:\n  by: hand\n---\nRun `--config <path>` in __main__.", name="c")
    assert "ver: 1.10\nsource:\n  by: hand\n" in text_of(folder / "c.md")


def test_a_new_source_joins_the_old_ones(memory_of):
    concept = "---\ntype: Rule\nsources:\n- id: s1\n  resource: https://a.example\n---\nOld.\n"
    memory = memory_of({"index.md": '---\nokf_version: "0.2"\n---\n', "a.md": concept})
    memory.remember("New.", name="a", source="https://b.example", overwrite=True)
    assert memory.show("a").frontmatter["sources"] == [
        {"id": "s1", "resource": "https://a.example"},
        {"resource": "https://b.example"},
    ]


def test_a_move_rewrites_html_and_leaves_what_only_looks_like_a_link(memory_of, folder):
    text = '<a href="kiln.md">it</a> <code>[[kiln]]</code> [site](www.example.com)\n'
    memory_of({"kiln.md": "Hot.", "page.md": text}).move("kiln", "shed/furnace")
    assert text_of(folder / "page.md") == text.replace("kiln.md", "shed/furnace.md")


@pytest.mark.parametrize("flags", [("--append", "one", "--append", "two"), ("--append", "--dry-run")])
def test_a_flag_is_never_dropped_or_taken_for_text(store, cli, folder, flags):
    store("")
    before = contents(folder)
    assert cli("edit", "a", *flags, "--store", folder).status == 2
    assert contents(folder) == before
