"""Folders that other people wrote. They stay outside this repository, and these tests skip without them."""

import pytest
from support import contents, ids

import memfold

STORES = [
    ("kepano", "plain", 102, "nectarine tart recipe", "References/Brown butter nectarine tart"),
    ("memorb-sample", "memorb", 8, "who is Alex?", "memorbs/Long-Term/People/Alex"),
    ("okf-crlf", "okf", 16, "how does the visualizer cope with scale?", "decisions/scale-guardrails"),
    ("okf-0.1-samples/ga4", "okf", 11, "average pageviews", "references/metrics/avg_pageviews"),
    ("okf-0.1-samples/crypto_bitcoin", "okf", 5, "blocks table", "tables/blocks"),
    ("okf-0.1-samples/stackoverflow", "okf", 49, "which badges did users earn?", "tables/badges"),
    ("okf-0.2-samples/acme_retail", "okf", 9, "revenue recognition policy", "policies/revenue-recognition"),
    ("okf-0.2-samples/ga4", "okf", 9, "events table schema", "tables/events_"),
    ("okf-0.2-samples/crypto_bitcoin", "okf", 9, "blocks table", "tables/blocks"),
    ("okf-0.2-samples/stackoverflow", "okf", 26, "which badges did users earn?", "tables/badges"),
]


@pytest.fixture
def unpacked(vault):
    def unpack(name):
        archive, _, bundle = name.partition("/")
        return vault(archive) / bundle

    return unpack


@pytest.mark.parametrize(("name", "layout", "count", "question", "answer"), STORES, ids=[each[0] for each in STORES])
def test_a_vault_is_read_in_place_and_no_byte_changes(unpacked, name, layout, count, question, answer):
    root = unpacked(name)
    before = contents(root)
    with memfold.open(root) as memory:
        assert memory.where().layout == layout
        notes = memory.list(archived=True).notes
        assert len(notes) == count
        assert [memory.show(note.id, peek=True).path for note in notes] == [note.path for note in notes]
        assert memory.recall(question).hits[0].id == answer
        assert 0 < len(memory.context().text.encode()) <= 25_000
    assert contents(root) == before


def test_the_templates_of_a_memorb_vault_are_left_out(vault):
    root = vault("memorb-sample")
    assert len(contents(root / "memorbs" / "Templates")) == 7
    with memfold.open(root) as memory:
        assert {id.split("/")[1] for id in ids(memory.list(archived=True).notes)} == {"HQ", "Long-Term"}


def test_the_command_finds_another_programs_edit_at_once(vault, cli):
    root = vault("kepano")
    assert cli.json("recall", "thermocouple", "--store", root)["hits"] == []
    with (root / "References" / "Kyoto.md").open("a") as note:
        note.write("\nBought a thermocouple.\n")
    assert [hit["id"] for hit in cli.json("recall", "thermocouple", "--store", root)["hits"]] == ["References/Kyoto"]


@pytest.mark.parametrize("name", ["okf-crlf", "okf-0.1-samples/ga4", "okf-0.2-samples/acme_retail"])
def test_setting_a_key_on_each_note_adds_one_line_that_ends_like_the_others(unpacked, name):
    root = unpacked(name)
    before = contents(root)
    with memfold.open(root) as memory:
        for note in memory.list(archived=True).notes:
            memory.edit(note.id, set="x-seen=1")
            old, new = before[f"{note.id}.md"], (root / f"{note.id}.md").read_bytes()
            line = b"x-seen: 1\r\n" if b"\r\n" in old else b"x-seen: 1\n"
            assert (new.count(line), new.replace(line, b"")) == (1, old)


@pytest.mark.parametrize(
    ("name", "sibling", "index"),
    [
        ("okf-crlf", "decisions/no-hooks", "decisions/index.md"),
        ("okf-0.1-samples/ga4", "references/metrics/day_count", "references/metrics/index.md"),
        ("okf-0.2-samples/acme_retail", "metrics/revenue", "metrics/index.md"),
    ],
)
def test_remember_adds_one_index_line_and_forget_leaves_only_the_log_changed(unpacked, name, sibling, index):
    root = unpacked(name)
    before = contents(root)
    with memfold.open(root) as memory:
        note = memory.remember("Count the walnuts.", title="Walnut count", type=memory.show(sibling).type)
        assert note.id.rpartition("/")[0] == sibling.rpartition("/")[0]
        lines = (root / index).read_bytes().splitlines()
        assert [line for line in lines if b"[Walnut count]" not in line] == before[index].splitlines() != lines
        memory.forget(note.id)
    after = contents(root)
    assert sorted(after) == sorted(before)
    assert {path for path in before if before[path] != after[path]} == {"log.md"} & set(before)
