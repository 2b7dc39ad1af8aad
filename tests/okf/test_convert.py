"""`migrate --to`: any store to any layout."""

import errno
import os
from itertools import pairwise, product
from pathlib import Path

import pytest
from support import contents, ids, lay_out, refused, slow_except

import memfold

LAYOUTS = ("okf", "plain", "claude", "agent-vault", "tiered", "memorb")
WORKSPACE = {
    "MEMORY.md": "# Studio\n\n## Decisions\n\n- **Clay:** we throw stoneware, see [[glazes]]. ^clay\n"
    "- Fridays are for firing.\n\n## State\n\n- [x] Mend the shelf.\n",
    "memory/2025-03-01.md": "# 2025-03-01\n\n- The kiln reached cone six. ^cone\n- Retracts entry `cone`: misread\n\n"
    "<!-- ask about the thermocouple -->\n",
    "memory/glazes.md": "# Glazes\n\nCeladon is pale green.\n",
    "memory/archive/old.md": "# Old\n\nEarthenware cracked.\n",
    "memory/firing.mp3": b"ID3",
    "AGENTS.md": "Be brief.\n",
}


def converted(source, layout, output, **options):
    with memfold.open(source) as memory:
        return memory.migrate(to=layout, output=output, **options)


def text_in(folder):
    return b"\n".join(contents(folder).values()).decode(errors="replace")


def reasons(result):
    return "\n".join(f"{Path(each.path).name}: {each.reason}" for each in result.omitted)


@pytest.mark.parametrize(("source", "target"), slow_except([*product(LAYOUTS, LAYOUTS)], *pairwise(LAYOUTS)))
def test_every_layout_converts_to_every_other_and_back(folder, tmp_path, source, target):
    memfold.init(folder, layout=source)
    kind = "domain" if source == "tiered" else None
    with memfold.open(folder) as memory:
        old = memory.remember("The glaze was lead white.", title="Old glaze", type=kind)
        new = memory.remember("The glaze is celadon.", title="New glaze", type=kind, supersedes=old.id)
        memory.remember(f"The kiln fires [[{new.id}|our glaze]] overnight.", title="Kiln", type=kind)
        memory.remember("Fridays are for sweeping.")
    before = contents(folder)

    there = converted(folder, target, tmp_path / "there")
    converted(tmp_path / "there", source, tmp_path / "back")

    assert contents(folder) == before
    assert (there.layout, there.action) == (target, "converted")
    for output, layout in ((tmp_path / "there", target), (tmp_path / "back", source)):
        with memfold.open(output) as memory:
            assert memory.where().layout == layout
            assert [found.message for found in memory.lint().diagnostics if found.level == "error"] == []
            assert all(words in text_in(output) for words in ("was lead white.", "is celadon.", "are for sweeping."))
            assert memory.show("New glaze").id in ids(memory.links("Kiln").outgoing)
            retired = memory.show("Old glaze").id
            assert retired not in ids(memory.recall("lead white").hits)
            assert retired in ids(memory.recall("lead white", archived=True).hits)


@pytest.mark.parametrize("layout", ["claude", "agent-vault"])
def test_each_entry_becomes_a_note_where_a_note_is_one_fact(folder, tmp_path, layout):
    result = converted(lay_out(folder, WORKSPACE), layout, tmp_path / "out")
    with memfold.open(tmp_path / "out") as memory:
        clay = memory.show("Clay")
        assert clay.body.strip() == "**Clay:** we throw stoneware, see [[glazes]]."
        assert (clay.frontmatter["original_type"], clay.frontmatter["section"]) == ("decision", "Studio > Decisions")
        assert memory.show(memory.recall("fridays").hits[0].id).body.strip() == "Fridays are for firing."
        for retired in ("mend shelf", "earthenware", "misread"):
            assert memory.recall(retired, archived=True).hits
            assert memory.recall(retired).hits == []
    assert "thermocouple" in text_in(tmp_path / "out")
    assert "MEMORY.md: this layout keeps one fact per note, so it became 3 notes" in reasons(result)
    assert "no type `decision`" in reasons(result)
    assert "AGENTS.md: it is not part of the store's memory" in reasons(result)


@pytest.mark.parametrize("way", [["claude"], ["agent-vault"], ["tiered"], ["claude", "okf"]], ids="-".join)
def test_pages_return_to_their_folders(folder, tmp_path, way):
    memfold.init(folder, layout="memorb")
    pages = {
        "memorbs/HQ/persona.md": "Speak plainly of [[memorbs/Islands/Pottery/kiln|the kiln]].\n",
        "memorbs/HQ/Core/patience.md": "Wait for the kiln to cool.\n",
        "memorbs/Long-Term/People/Ann.md": "She throws bowls.\n",
        "memorbs/Islands/Pottery/kiln.md": "It fires overnight.\n",
    }
    store = lay_out(folder, pages)
    for layout in [*way, "memorb"]:
        store = Path(converted(store, layout, tmp_path / layout).path)

    assert all(text in (store / path).read_text() for path, text in pages.items())
    assert "\ntype: person\n" in (store / "memorbs/Long-Term/People/Ann.md").read_text()
    assert "Speak plainly" not in text_in(store / "memorbs/HQ/OrbTrack")
    assert "migrated_from: memorb" not in text_in(store)


def test_an_old_place_outside_the_store_is_passed_over(folder, tmp_path):
    lay_out(folder, {"pot.md": "---\nmigrated_from: okf:../../pot\n---\nA pot.\n"})
    converted(folder, "okf", tmp_path / "out")
    assert (tmp_path / "out/pot.md").is_file()


def test_an_attachment_with_no_place_is_reported(folder, tmp_path):
    result = converted(lay_out(folder, WORKSPACE), "memorb", tmp_path / "out")
    assert "firing.mp3: this layout does not keep attachments of this kind" in reasons(result)


def test_a_full_index_is_reported(folder, tmp_path):
    lay_out(folder, {f"pot{number}.md": f"Pot {number}.\n" for number in range(203)})
    result = converted(folder, "claude", tmp_path / "out")
    assert (result.note_count, reasons(result).count("which is full")) == (203, 3)


def test_its_own_layout_keeps_every_byte(folder, tmp_path):
    memfold.init(folder, layout="memorb")
    lay_out(folder, {"Diary/monday.md": "Rain.\r\n", "memorbs/Templates/Own.md": "{Name}\n"})
    assert converted(folder, "memorb", tmp_path / "out").omitted == []
    assert contents(tmp_path / "out") == contents(folder)


def test_a_dry_run_makes_nothing(folder, tmp_path):
    result = converted(lay_out(folder, WORKSPACE), "okf", tmp_path / "new" / "out", dry_run=True)
    assert "+Celadon is pale green." in result.diff
    assert not (tmp_path / "new").exists()


def test_the_output_is_new_or_empty_and_outside_the_store(folder, tmp_path):
    lay_out(folder, WORKSPACE)
    lay_out(tmp_path / "full", {"a.txt": "mine"})
    cases = {folder / "out": "bad-output", tmp_path / "full": "exists", tmp_path / "full/a.txt": "exists"}
    for output, code in cases.items():
        with refused(tmp_path, code):
            converted(folder, "okf", output)
    with refused(tmp_path, "unknown-layout"):
        converted(folder, "cards", tmp_path / "out")


def test_a_failure_leaves_nothing(folder, tmp_path, monkeypatch):
    lay_out(folder, WORKSPACE)

    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with refused(tmp_path, "write-failed"):
        converted(folder, "agent-vault", tmp_path / "new" / "out")
    assert not (tmp_path / "new").exists()
