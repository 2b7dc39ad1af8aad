"""Departures from a convention that only a hand can make, and what `lint` says of them."""

from pathlib import Path

import pytest
from support import lay_out

import memfold

PAGE = "---\ntitle: Page\ndate: 2031-03-01\nstatus: active\n{}---\n{}"


@pytest.fixture
def orbs(folder):
    memfold.init(folder, layout="memorb", language="en")
    with memfold.open(folder) as memory:
        memory.orb_island("Pottery")
        yield memory


@pytest.mark.parametrize(
    ("code", "file", "text", "place"),
    [
        ("unknown-folder", "HQ/Inbox/Idea.md", PAGE.format("", ""), "HQ/Inbox"),
        ("unknown-folder", "Long-Term/Context/Shed.md", PAGE.format("", ""), "Long-Term/Context"),
        ("island-without-map", "Islands/Sailing/Knots.md", PAGE.format("", ""), "Islands/Sailing"),
        ("misplaced-note", "Islands/Pottery/Bo.md", PAGE.format("type: Person\n", ""), None),
        ("misplaced-note", "MEMORY.md", PAGE.format("", ""), None),
        ("link-grammar", "Islands/Pottery/Clay.md", PAGE.format("", "[[000-MOC|Pottery]]\n"), None),
    ],
    ids=["second inbox", "fourth shelf", "no map", "entity on an island", "index", "short link to a map"],
)
def test_memorbs_tree_is_checked(orbs, folder, code, file, text, place):
    assert orbs.lint().diagnostics == []
    lay_out(folder / "memorbs", {file: text})
    assert [Path(each.path) for each in orbs.lint(code=code).diagnostics] == [folder / "memorbs" / (place or file)]


def test_the_advice_gives_an_island_its_map(orbs, folder):
    lay_out(folder, {"memorbs/Islands/Sailing/Knots.md": PAGE.format("", "")})
    orbs.orb_island("Sailing")
    assert orbs.lint().diagnostics == []


def test_a_vaults_index_declares_only_its_version(memory_of):
    memory = memory_of({"agent/index.md": '---\nokf_version: "0.1"\nowner: ana\n---\n# Memory\n'})
    assert [(each.code, each.line) for each in memory.lint().diagnostics] == [("index-not-a-listing", 3)]


@pytest.mark.parametrize(("type", "similar"), [("area-memory-node", []), ("note", ["feed"])])
def test_a_fact_is_never_taken_for_a_repeat_of_a_node(memory_of, type, similar):
    memory = memory_of({"feed.md": f"---\ntype: {type}\n---\nThe sensor feed is polled each minute.\n"}, "okf")
    saved = memory.remember("The sensor feed is polled once each minute.", title="Polling")
    assert [each.id for each in saved.similar] == similar
