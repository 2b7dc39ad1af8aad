"""`migrate` in place: a legacy capsule folder becomes a bundle."""

import os
from datetime import UTC, datetime

import pytest
import yaml
from support import contents, ids, refused, said

CAPSULE = """\
---
type: issue-capsule
visibility: private
issue: POT-7
title: "Retry the kiln's [hot] probe"
milestone: "M1: Firing"
linear_url: https://tracker.example/POT-7
# kept by hand
cone: 06
prs:
- number: 31
  url: https://forge.example/acme/kiln/pull/31
  merge_sha: 1234567abcdef
areas:
- firing
captured_at: 2031-03-04T09:15:00.123456+00:00
docs_sync:
  status: synced
source_refs:
  linear_issue: linear:POT-7
  github_prs:
  - github:pr:31
---

<!-- BEGIN OPENSYMPHONY MANAGED ISSUE CAPSULE -->

# POT-7: Retry the kiln's probe

## Original intent

The thermocouple drops out above cone six. Retry it.

## Relationships

- Parent: [[POT-6|POT-6: Probes]]
- Blocked by: [[POT-2|POT-2: Wiring]]
- Milestone: [[milestones/m1-firing|M1: Firing]]

<!-- END OPENSYMPHONY MANAGED ISSUE CAPSULE -->

My own remark, with `[[code]]`.
"""
LEGACY = {
    "memory.yaml": "visibility: private\n",
    "issues/POT-7.md": CAPSULE,
    "capsules/2031/POT-6.md": (
        "---\ntype: issue-capsule\nissue: POT-6\ntitle: POT-6: Probes\naliases: sensors\ncaptured_at: 2031-03-09\n---\n"
        "\nEach thermocouple is named. See [the retry](../../issues/POT-7.md).\n"
    ),
    "milestones/m1-firing.md": (
        '---\ntype: milestone-memory-node\nmilestone: "M1: Firing"\nupdated_at: 2031-03-09T10:00:00+00:00\n---\n'
        "\n# M1: Firing\n\n## Issues\n\n- [[POT-7|POT-7: Retry]]\n"
    ),
    "indexes/index.md": (
        "# OpenSymphony Memory Index\n\n"
        "- [POT-6: Probes](capsules/2031/POT-6.md) ()\n- [POT-7: Retry](issues/POT-7.md) (firing)\n"
    ),
    "indexes/log.md": "# OpenSymphony Memory Log\n\n- POT-7: Retry [synced]\n- POT-6: Probes [pending]\n",
}


def header_of(file):
    return yaml.safe_load(file.read_text().split("---\n")[1])


@pytest.fixture
def migrated(memory_of):
    memory = memory_of(LEGACY)
    result = memory.migrate()
    assert (result.action, result.note_count, result.warnings) == ("migrated", 3, [])
    return memory


def test_the_folder_becomes_a_bundle(migrated, folder):
    assert set(contents(folder)) == {
        *("memory.yaml", "index.md", "log.md", "issues/index.md", "issues/POT-6.md", "issues/POT-7.md"),
        *("milestones/index.md", "milestones/m1-firing.md"),
    }
    assert not (folder / "indexes").exists()
    assert not (folder / "capsules").exists()
    assert header_of(folder / "index.md") == {"okf_version": "0.1"}
    assert (folder / "log.md").read_text() == (
        "# OpenSymphony Memory Log\n\n## 2031-03-09\n\n- POT-6: Probes [pending]\n"
        "\n## 2031-03-04\n\n- POT-7: Retry [synced]\n"
    )
    problems = [each.message.partition(". ")[0] for each in migrated.lint(okf=True).diagnostics if each.level != "info"]
    assert problems == ["nothing is at `/issues/POT-2.md`", "the header has no `tags`"]
    assert migrated.lint().errors == 0


def test_a_capsule_gains_its_fields_and_keeps_its_own(migrated, folder):
    file = folder / "issues/POT-7.md"
    assert file.read_text().startswith(CAPSULE.partition("\n---\n")[0])
    header = header_of(file)
    assert [header[key] for key in ("description", "resource", "tags", "timestamp")] == [
        "The thermocouple drops out above cone six.",
        "https://tracker.example/POT-7",
        ["firing"],
        datetime(2031, 3, 4, 9, 15, tzinfo=UTC),
    ]
    assert header["opensymphony"] == {
        "kind": "issue_capsule",
        "schema_version": 1,
        "visibility": "private",
        "scope_refs": [
            {"kind": "work_item", "id": "POT-7", "label": "Retry the kiln's [hot] probe"},
            {"kind": "milestone", "id": "M1: Firing", "label": "M1: Firing"},
            {"kind": "area", "id": "firing"},
        ],
        "source_refs": [
            {"kind": "linear_issue", "id": "POT-7", "url": "https://tracker.example/POT-7"},
            {"kind": "github_pr", "id": "31", "url": "https://forge.example/acme/kiln/pull/31"},
        ],
        "docs_sync": {"status": "synced"},
    }


def test_a_capsule_gets_standard_links_and_citations(migrated, folder):
    assert (folder / "issues/POT-7.md").read_text().partition("## Relationships\n\n")[2] == (
        "- Parent: [POT-6: Probes](/issues/POT-6.md)\n"
        "- Blocked by: [POT-2: Wiring](/issues/POT-2.md)\n"
        "- Milestone: [M1: Firing](/milestones/m1-firing.md)\n\n"
        "## Citations\n\n"
        "[1] [POT-7](https://tracker.example/POT-7)\n\n"
        "[2] [PR #31](https://forge.example/acme/kiln/pull/31)\n\n"
        "[3] [Merge commit 1234567](https://forge.example/acme/kiln/commit/1234567abcdef)\n\n"
        "<!-- END OPENSYMPHONY MANAGED ISSUE CAPSULE -->\n\nMy own remark, with `[[code]]`.\n"
    )


def test_a_moved_concept_answers_to_its_old_path(migrated, folder):
    header = header_of(folder / "issues/POT-6.md")
    assert (header["title"], header["aliases"]) == ("POT-6: Probes", ["sensors", "capsules/2031/POT-6"])
    assert "[the retry](POT-7.md)" in (folder / "issues/POT-6.md").read_text()
    for name in ("capsules/2031/POT-6", "capsules/2031/POT-6.md"):
        shown = migrated.show(name)
        assert (shown.id, shown.warnings) == ("issues/POT-6", [])


def test_it_is_one_change_that_a_second_run_does_not_add_to(memory_of, folder):
    memory = memory_of(LEGACY)
    before, hits = contents(folder), ids(memory.recall("thermocouple").hits)
    assert "+opensymphony:" in memory.migrate(dry_run=True).diff
    assert contents(folder) == before
    memory.migrate()
    found = ids(memory.recall("thermocouple").hits)
    assert sorted(found) == sorted(id.replace("capsules/2031", "issues") for id in hits)
    assert len(found) == 2
    again = memory.migrate()
    assert (again.action, again.changed) == ("unchanged", [])
    memory.undo()
    assert contents(folder) == before


def test_files_saved_on_windows_stay_so_and_come_out_the_same(migrated, folder, memory_of):
    expected = contents(folder)
    migrated.undo()
    memory_of({path: "\ufeff" + text.replace("\n", "\r\n") for path, text in LEGACY.items()}).migrate()
    for path in ("issues/POT-7.md", "issues/POT-6.md", "log.md", "index.md"):
        assert (folder / path).read_bytes() == b"\xef\xbb\xbf" + expected[path].replace(b"\n", b"\r\n")


def test_capsules_need_no_configuration_file(memory_of, folder):
    memory = memory_of({path: text for path, text in LEGACY.items() if path != "memory.yaml"})
    memory.migrate()
    assert memory.lint(okf=True).errors == 0
    assert "(/issues/POT-6.md)" in (folder / "index.md").read_text()
    assert memory.migrate().changed == []


def test_a_stated_block_is_completed_and_not_overruled(memory_of, folder):
    stated = CAPSULE.replace("visibility: private", "visibility: public\nopensymphony:\n  kind: own\n  extra: 1")
    memory_of(LEGACY | {"issues/POT-7.md": stated}).migrate()
    block = header_of(folder / "issues/POT-7.md")["opensymphony"]
    assert (block["kind"], block["extra"], block["visibility"]) == ("own", 1, "public")


def test_what_cannot_be_upgraded_is_left_and_named(memory_of, folder):
    damaged = {
        "issues/POT-8.md": b"---\ntype: issue-capsule\n---\nCaf\xe9\n",
        "issues/POT-9.md": b"---\ntags: [a\n---\n",
    }
    result = memory_of(LEGACY | damaged | {"old/POT-7.md": CAPSULE}).migrate()
    assert damaged.items() <= contents(folder).items()
    assert all(path in said(result) for path in (*damaged, "old/POT-7.md was not moved"))


def test_an_entry_with_no_capsule_goes_under_the_day_of_the_file(memory_of, folder):
    memory = memory_of(LEGACY | {"indexes/log.md": "# Log\n\n- POT-1: Lost [pending]\n"})
    os.utime(folder / "indexes/log.md", (0, datetime(2021, 5, 6, tzinfo=UTC).timestamp()))
    assert "have no date" in said(memory.migrate())
    assert (folder / "log.md").read_text() == "# Log\n\n## 2021-05-06\n\n- POT-1: Lost [pending]\n"


def test_another_bundle_keeps_its_folders_and_gets_no_namespace(memory_of, folder):
    manual = "---\ntype: Reference\ntitle: Manual\ndescription: Read it.\n---\n"
    memory_of({"index.md": "# Shed\n", "books/manual.md": manual}).migrate()
    assert (folder / "books/manual.md").read_text() == manual
    assert (folder / "books/index.md").exists()


@pytest.mark.parametrize("layout", ["plain", "claude", "agent-vault"])
def test_any_other_store_is_sent_to_conversion(memory_of, folder, layout):
    memory = memory_of({"kiln.md": "Cone six.\n"}, layout)
    with refused(folder, "other-layout", r'migrate\(to="okf"'):
        memory.migrate()


@pytest.mark.parametrize("options", [{"to": "okf"}, {"output": "converted"}])
def test_a_layout_and_an_output_go_together(memory_of, folder, options):
    memory = memory_of(LEGACY)
    with refused(folder, "bad-usage", "must be given together"):
        memory.migrate(**options)


def test_wikilinks_in_a_header_become_standard_links(memory_of, folder):
    header = 'type: note\n# kept\nsee: ["[[POT-7|the retry]]"]\nup: [[POT-7]]\nsupersedes: "[[POT-7]]"\n'
    memory = memory_of(LEGACY | {"plan.md": f"---\n{header}source: https://wiki.example/p\n---\nA plan.\n"})
    memory.migrate()
    assert [header_of(folder / "plan.md")[key] for key in ("see", "up", "supersedes")] == [
        ["[the retry](/issues/POT-7.md)"],
        "[POT-7](/issues/POT-7.md)",
        "/issues/POT-7.md",
    ]
    assert all(kept in (folder / "plan.md").read_text() for kept in ("# kept\n", "[1] [https://wiki.example/p]"))
    assert memory.migrate().action == "unchanged"


def test_an_export_derives_what_a_migration_would(memory_of, tmp_path):
    memory_of(LEGACY).export_okf(visibility="private", output=tmp_path / "out")
    header = header_of(file := tmp_path / "out/issues/POT-7.md")
    assert (header["tags"], header["timestamp"]) == (["firing"], datetime(2031, 3, 4, 9, 15, tzinfo=UTC))
    assert "[Merge commit 1234567](https://forge.example/acme/kiln/commit/1234567abcdef)" in file.read_text()
