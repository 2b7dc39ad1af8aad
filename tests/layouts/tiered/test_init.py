"""Making a workspace, and which of its files are notes."""

import pytest
from support import contents, ids, lay_out, refused

import memfold


def test_init_makes_the_three_tiers(folder, read):
    memfold.init(folder, layout="tiered")
    assert sorted(path.name for path in (folder / "memory").iterdir()) == [
        *("00-home", "10-maps", "15-specs", "20-domains", "30-decisions"),
        *("40-research", "50-operations", "60-daily", "70-weekly", "99-archive"),
    ]
    assert (folder / "_shared/knowledge").is_dir()
    assert sorted(contents(folder)) == ["MEMORY.md", "memory/00-home/index.md"]
    assert read("MEMORY.md") == "# Memory\n\n## Durable facts\n\n## Operating state\n"


def test_a_new_workspace_is_recognised_and_clean(memory):
    assert memory.where().layout == "tiered"
    assert memory.lint().diagnostics == []


def test_init_overwrites_nothing(folder):
    own = {"MEMORY.md": b"Cones are in bin 4.\n", "memory/00-home/index.md": b"# The pottery\n"}
    assert memfold.init(lay_out(folder, own), layout="tiered").changed == []
    assert contents(folder) == own
    assert (folder / "memory/60-daily").is_dir()


def test_a_dry_run_makes_no_folder(folder):
    assert "+## Durable facts" in memfold.init(folder, layout="tiered", dry_run=True).diff
    assert list(folder.iterdir()) == []


def test_folders_with_other_names_are_followed_by_number(memory_of):
    memory = memory_of({"memory/20-Topics/clay.md": "Stoneware.\n", "memory/60-Journal/2031-03-03.md": "- Swept.\n"})
    assert memory.remember("Fires hot.", type="domain", title="porcelain").id == "memory/20-Topics/porcelain"
    assert memory.checkpoint(trigger="failure").id.startswith("memory/60-Journal/2031-03-04#^")


OTHERS = {"AGENTS.md": "Mind the heron.\n", "skills/fish.md": "Feed the heron.\n", "docs/pond.md": "A heron.\n"}


def test_only_the_three_tiers_are_notes(workspace):
    memory = workspace(OTHERS | {"_shared/knowledge/hours.md": "Nine to five.\n", "_shared/scratch.md": "Heron.\n"})
    assert sorted(ids(memory.list().notes)) == ["MEMORY", "_shared/knowledge/hours", "memory/00-home/index"]
    assert memory.recall("heron").hits == []


def test_include_adds_notes(workspace):
    memory = workspace(OTHERS | {".memfold.toml": 'include = ["docs/"]\n'})
    assert [(hit.id, hit.tier) for hit in memory.recall("heron").hits] == [("docs/pond", "included")]


@pytest.mark.parametrize(
    ("verb", "arguments"), [("edit", {"append": "Two."}), ("forget", {}), ("move", {"new": "memory/20-domains/pond"})]
)
def test_an_included_note_is_not_written(workspace, folder, verb, arguments):
    memory = workspace(OTHERS | {".memfold.toml": 'include = ["docs/"]\n'})
    with refused(folder, "outside-store"):
        getattr(memory, verb)("docs/pond", **arguments)
