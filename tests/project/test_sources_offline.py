import json
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
from support import refused

from memfold.notices import collecting_warnings
from memfold.project.sources.collector import open_sources

CLEAN = """\
issues:
  - identifier: COE-12
    title: "1.10"
    labels: [transport]
    linked_prs: [31]
    completed_at: "2026-03-01"
    parent: {identifier: COE-1}
prs:
  - number: 31
    merge_sha: "0123e45"
    changed_files: [{path: src/socket.py}]
"""
TYPED = """\
issues:
  - Identifier: coe-12
    title: 1.10
    description:
    labels: transport
    linked_prs: "#31"
    completed_at: 2026-03-01
    parent: coe-1
    children: ~
    comments: [null]
prs:
  number: 31
  merge_sha: 0123e45
  changed_files: src/socket.py
  checks: null
overrides:
"""
AS_JSON = {
    "issues": [
        {
            "identifier": "coe-12",
            "title": "1.10",
            "url": None,
            "labels": "transport",
            "linked_prs": 31,
            "completed_at": "2026-03-01",
            "parent": "COE-1",
        }
    ],
    "prs": [{"number": "31", "merge_sha": "0123e45", "changed_files": ["src/socket.py"]}],
}


@pytest.fixture
def warnings():
    with collecting_warnings() as collected:
        yield collected


@pytest.fixture
def sources_of(folder):
    def read(content):
        (folder / "work.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        with open_sources(None, {}, source_file=folder / "work.yaml", tracker=None) as sources:
            return sources

    return read


@pytest.mark.parametrize(
    "content",
    [
        TYPED,
        "\ufeff" + TYPED.replace("\n", "\r\n"),
        TYPED.encode("utf-16"),
        json.dumps(AS_JSON, separators=(",", ":")),
        "\ufeff" + json.dumps(AS_JSON, indent="\t").replace("\n", "\r\n"),
    ],
    ids=["typed", "bom-crlf", "utf-16", "minified", "tabs"],
)
def test_a_file_as_people_type_it_reads_like_a_clean_one(sources_of, warnings, content):
    clean = sources_of(CLEAN).evidence("COE-12")
    assert (clean.issue.title, clean.prs[0].merge_sha) == ("1.10", "0123e45")
    assert sources_of(content).evidence("coe-12") == clean
    assert not warnings


@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_json_text_stays_as_it_was(sources_of, ensure_ascii):
    title = "null 🏮 \\ud83d \x7f\x85\u2028 a/b: #c"
    content = json.dumps(
        {"issues": [{"identifier": "A-1", "title": title, "state": "null"}]}, ensure_ascii=ensure_ascii
    )
    issue = sources_of(content).issue("A-1")
    assert (issue.title, issue.state) == (title, "null")


def test_pull_requests_match_by_link_override_or_whole_key(sources_of):
    evidence = sources_of("""
issues: [{identifier: COE-12, linked_prs: "1, 99"}]
overrides: {coe-12: {prs: 2, areas: transport}}
prs:
  - {number: 1}
  - {number: 2}
  - {number: 3, title: "[coe-12] Retry"}
  - {number: 4, branch: feature/coe-12_retry}
  - {number: 5, body: "Follows COE-123. Closes COE-12."}
  - {number: 6, title: 修复COE-12的问题}
  - {number: 7, title: COE-123, body: XCOE-12 COE-12a, branch: coe-1-12}
""").evidence("COE-12")
    assert [pr.number for pr in evidence.prs] == [1, 2, 3, 4, 5, 6]
    assert evidence.areas == ["transport"]
    assert evidence.warnings == ["Pull request #99 is linked, but is not in the source file."]


def test_parents_and_children_are_known_from_either_end(sources_of):
    sources = sources_of("""
issues:
  - {identifier: A-1, title: Tree, children: [a-2, a-9]}
  - {identifier: A-2, title: Listed}
  - {identifier: A-3, parent: a-1}
""")
    children = sources.issue("A-1").children
    assert [(child.identifier, child.title) for child in children] == [("A-2", "Listed"), ("A-9", None), ("A-3", None)]
    assert sources.issue("A-2").parent.title == "Tree"
    assert sources.evidence("A-2").warnings == ["No pull request was found for A-2."]


def test_an_unknown_key_names_the_file_and_what_it_holds(sources_of, folder):
    sources = sources_of(CLEAN)
    with refused(folder, "unknown-issue", r"work\.yaml has no issue COE-1; it has COE-12\."):
        sources.evidence("COE-1")


@pytest.mark.parametrize("key", ["../x#1", "a/..#1", "a b", "", "a/b/c#1", 'A-1"'])
def test_what_is_no_key_is_refused(sources_of, folder, key):
    sources = sources_of(CLEAN)
    with refused(folder, "bad-key"):
        sources.issue(key)


def test_finished_issues_come_oldest_first(sources_of, warnings):
    sources = sources_of("""
issues:
  - {identifier: A-1, completed_at: 9 March 2026}
  - {identifier: A-2, completed_at: 2026-02-28T23:30:00-02:00}
  - {identifier: A-3, completed_at: 2026-02-28}
  - {identifier: A-4, state: In Progress, updated_at: 2026-03-05}
  - {identifier: A-5, state: done, updated_at: 2026-03-05}
  - {identifier: A-6, completed_at: 03/04/2026}
""")
    assert sources.finished_since(date(2026, 3, 1)) == [("A-2", None), ("A-5", None), ("A-1", None)]
    assert "skipped A-6" in next(iter(warnings))


def test_an_unknown_field_warns_once(sources_of, warnings):
    sources_of("issues:\n- identifier: A-1\n  lables: x\n- identifier: A-2\n  lables: y\n").issue("A-1")
    [warning] = warnings
    assert warning.endswith("line 3: `lables` is not a field and was ignored. Did you mean `labels`?")


def test_anchors_and_merges_are_read(sources_of):
    sources = sources_of("issues:\n- &a {identifier: A-1, labels: [x], <<: *a}\n- {<<: *a, identifier: A-2}\n")
    assert sources.issue("A-2").labels == ["x"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: the file must have a list named `issues`"),
        ("- identifier: A-1\n", "line 1: the file must have"),
        ("issues:\n- identifier: A-1\n  title: A-1: retry\n", "line 3: it is not valid YAML"),
        ('{"issues": [\n{"identifier": "A-1"}\n{"identifier": "A-2"}]}', "line 3: it is not valid YAML or JSON"),
        ("issues:\n- identifier: A-1\n- title: x\n", "line 3: this entry of `issues` has no `identifier`"),
        ("issues:\n- identifier: two words\n", "line 2: `two words` is not a key"),
        ("issues:\n- identifier: A-1\n- identifier: a-1\n", "line 3: `issues` already has A-1, on line 2"),
        ("issues:\n- identifier: A-1\n  identifier: A-2\n", "line 3: `identifier` is given twice"),
        ("issues:\n- identifier: A-1\n  title: [draft]\n", "line 3: `title` must be a single value"),
        ("issues: []\nprs:\n- number: soon\n", "line 3: `number` takes a pull request's number"),
        ("issues:\n- [A-1]\n", "line 2: `issues` must be written as"),
        ("issues: &a [*a]\n", "line 1: `issues` must be written as"),
        (b"issues:\n- title: caf\xe9\n", "line 2: the text is not UTF-8"),
        ("issues:\n- title: a\x01\n", "line 2: it has a control character"),
        pytest.param("issues: " + "[" * 50_000, "line 1: it is not valid", id="deep"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(sources_of, folder, content, message):
    sources = sources_of(content)
    with refused(folder, "bad-source-file", message):
        sources.evidence("A-1")


def test_a_missing_file_is_refused(folder):
    with (
        refused(folder, "bad-source-file", "none.yaml cannot be read"),
        open_sources(None, {}, source_file=folder / "none.yaml", tracker=None) as sources,
    ):
        sources.issue("A-1")


@pytest.mark.parametrize(("source", "file"), [("jira", None), ("git", "work.yaml")])
def test_a_bad_choice_of_source_is_refused(folder, source, file):
    with refused(folder, "bad-tracker"), open_sources(None, {}, source_file=file and folder / file, tracker=source):
        pass


def test_a_file_needs_no_network_library_and_no_git(sources_of, folder):
    sources_of(CLEAN)
    script = f"""
import pathlib, sys
from memfold.project.sources.collector import open_sources
sys.addaudithook(lambda event, _: event in ("subprocess.Popen", "socket.connect") and print(event))
folder = pathlib.Path({str(folder)!r})
with open_sources(folder, {{}}, source_file=folder / "work.yaml", tracker=None) as sources:
    print(len(sources.evidence("COE-12").prs), *{{"httpx2", "tenacity"}} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "1\n"


def test_the_manuals_example_is_read_without_a_warning(sources_of, warnings):
    manual = (Path(__file__).parents[2] / "docs/sources.md").read_text("utf-8")
    evidence = sources_of(manual.split("```yaml\n")[1].split("```")[0]).evidence("ENG-7")
    assert (evidence.prs[0].commits[0].sha, evidence.issue.labels) == ("0123e45", ["area:transport", "bug"])
    assert [*warnings, *evidence.warnings] == []
