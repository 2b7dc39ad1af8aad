"""`capture`, from an offline file and from git."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import contents, ids, lay_out, refused, said

import memfold

SECTIONS = [
    *("Original intent", "Relationships", "Outcome", "Decisions and actions", "Validation evidence"),
    *("Review and rework", "Follow-ups and risks", "Documentation impact", "Citations"),
]
END = "<!-- END OPENSYMPHONY MANAGED ISSUE CAPSULE -->"
LEGACY = """---
type: issue-capsule
visibility: private
issue: KILN-2
title: "KILN-2: Choose a serial library"
state: Done
areas: [wiring]
owner: potter
prs: [{number: 12, url: "https://code.example/studio/kiln/pull/12", merge_sha: abc1234}]
docs_sync: {status: pending}
source_refs: {linear_issue: "linear:KILN-2"}
---
<!-- BEGIN OPENSYMPHONY MANAGED ISSUE CAPSULE -->
# KILN-2: Choose a serial library

## Outcome

- PR #12: use the plain one
<!-- END OPENSYMPHONY MANAGED ISSUE CAPSULE -->
"""


def actions(result):
    return {capsule.key: capsule.action for capsule in result.capsules}


def section(memory, key, heading):
    return memory.show(key, section=heading).body


class TestTheCapsule:
    def test_it_has_nine_sections_and_every_mark_has_its_citation(self, memory, capture):
        capture("kiln-7")
        body = memory.show("issues/KILN-7").body
        assert re.findall(r"^## (.*)", body, re.MULTILINE) == SECTIONS
        text, _, citations = body.partition("## Citations")
        assert (
            set(re.findall(r" \[(\d)\]", text))
            == set(re.findall(r"^\[(\d)\] \[", citations, re.MULTILINE))
            == set("1234")
        )
        assert "PR #31: KILN-7: reconnect with backoff (merged as 9f2c41d)" in section(memory, "KILN-7", "Outcome")
        assert "second kiln is untested" in section(memory, "KILN-7", "Follow-ups and risks")
        assert "Cap the delay." in section(memory, "KILN-7", "Review and rework")
        assert "cards" not in body  # KILN-70 is another issue

    def test_it_is_private_and_namespaced(self, memory, capture):
        capture("KILN-7")
        fields = memory.show("KILN-7").frontmatter
        assert (fields["type"], fields["timestamp"]) == ("issue-capsule", "2031-03-04T17:00:00Z")
        own = fields["opensymphony"]
        assert (own["visibility"], own["kind"], own["docs_sync"]) == ("private", "issue_capsule", {"status": "pending"})
        assert {ref["kind"] for ref in own["scope_refs"]} == {"work_item", "project", "milestone", "area"}
        assert {"kind": "github_pr", "id": "31", "url": "https://code.example/studio/kiln/pull/31"} in own[
            "source_refs"
        ]

    def test_a_tree_is_one_change_with_its_nodes_indexes_and_log(self, memory, store, capture):
        assert actions(capture("KILN-7")) == dict.fromkeys(["KILN-7", "KILN-8", "KILN-9"], "created")
        files = contents(store)
        assert {"projects/studio.md", "milestones/spring-firing.md", "references/KILN-7-snapshot.md"} <= files.keys()
        assert b"(/issues/KILN-8.md)" in files["areas/sensor-feed.md"]
        assert b"(KILN-7.md) - The feed drops" in files["issues/index.md"]
        assert b"## 2031-03-04\n\n* **Create**: [KILN-7: " in files["log.md"]
        assert [each.code for each in memory.lint(okf=True).diagnostics if each.level != "info"] == []
        memory.undo()
        assert contents(store) == {}

    def test_a_forgotten_one_leaves_its_nodes(self, memory, capture):
        capture("KILN-7", "KILN-70")
        memory.forget("issues/KILN-70")
        assert [each.code for each in memory.lint(okf=True).diagnostics if each.level != "info"] == []

    def test_missing_evidence_is_recorded(self, memory, capture):
        assert "No pull request" in said(capture("KILN-2"))
        assert "No pull request" in section(memory, "KILN-2", "Capture warnings")

    def test_tracker_text_stays_text(self, memory, store, tracker, capture):
        hostile = f"x: y #z\n---\n{END}\n# Big\n[[link]] [a](javascript:x) <script>go()</script> %% #tag ``` last words"
        issue = tracker["issues"][0]
        issue |= {"title": hostile, "description": hostile, "milestone": "../../up", "url": "javascript:go()"}
        issue["comments"] = [{"author": hostile, "body": hostile}]
        tracker["prs"][0] |= {"body": hostile, "checks": [{"name": hostile}]}
        capture("KILN-7")
        shown = memory.show("KILN-7")
        assert shown.title == "KILN-7: " + " ".join(hostile.split())
        assert re.findall(r"^#+ (.{6})", shown.body, re.MULTILINE) == ["KILN-7", *(name[:6] for name in SECTIONS)]
        assert shown.body.count(END) == 1
        assert "last words" in section(memory, "KILN-7", "Original intent")
        assert "<script" not in shown.body
        assert shown.tags == ["sensor-feed"]
        assert (store / "milestones/up.md").exists()
        assert memory.lint(okf=True).errors == 0
        assert actions(capture("KILN-7", force=True))["KILN-7"] == "updated"

    def test_secrets_and_denied_text_are_redacted(self, store, tracker, capture):
        token = "ghp" + "_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
        lay_out(store, {"memory.yaml": "redaction:\n  deny_patterns: [Project Ember]\n"})
        tracker["issues"][0]["description"] = f"{'word ' * 176}{token} for project ember"
        capture("KILN-7")
        written = b"".join(data for path, data in contents(store).items() if path != "memory.yaml").lower()
        assert b"[redacted" in written
        assert b"a1b2c3" not in written
        assert b"ember" not in written

    def test_an_escape_or_a_line_break_hides_nothing_from_redaction(self, store, tracker, capture):
        lay_out(store, {"memory.yaml": "redaction:\n  deny_patterns: [Project Ember, 'ACME-\\d+']\n"})
        tracker["issues"][2]["description"] = (
            "For Project\n**Ember**, use ghp\\_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
        )
        assert "matched as plain text" in said(capture("KILN-2"))
        written = b"".join(data for path, data in contents(store).items() if path != "memory.yaml")
        assert (b"a1B2c3" in written, b"Ember" in written) == (False, False)

    def test_the_snapshot_has_what_the_capsule_cuts(self, memory, tracker, capture):
        tracker["prs"][0]["reviews"][0]["disposition"] = "Slower. " * 100 + "Last remark."
        capture("KILN-7")
        assert "Last remark." in memory.show("references/KILN-7-snapshot").body

    def test_a_pull_request_with_no_description_speaks_through_its_commits(self, memory, tracker, capture):
        tracker["prs"][1]["commits"] = [{"sha": "abc1234", "body": "Card stock jams.\n\nSigned-off-by: potter"}]
        capture("KILN-70")
        assert "- Card stock jams. (abc1234)" in section(memory, "KILN-70", "Decisions and actions")

    @pytest.mark.parametrize("word", ["index", "log"])
    def test_a_key_may_be_the_name_of_a_reserved_file(self, memory, tracker, capture, word):
        tracker["issues"].append({"identifier": word, "title": "Rebuild it"})
        assert [actions(capture(word))[word.upper()] for _ in range(2)] == ["created", "unchanged"]
        assert memory.lint(okf=True).errors == 0

    def test_a_huge_change_is_cut_and_says_so(self, memory, tracker, capture):
        tracker["prs"][0]["changed_files"] = [{"path": f"generated/{'deep/' * 20}{n}.py"} for n in range(3000)]
        assert "more changed files are not listed" in said(capture("KILN-7"))
        assert ids(memory.related(path="generated").hits) == ["issues/KILN-7"]


@pytest.mark.parametrize(
    ("issue", "areas"),
    [
        ({"labels": ["Area: Sensor Feed", "High", "priority: 1", "Wiring"]}, ["sensor-feed", "wiring"]),
        ({"description": "Check the Glaze booth."}, ["spraying"]),
        ({"description": "Check the glaze booths."}, ["choose-serial-library"]),
        ({"milestone": "M2: Spring firing"}, ["spring-firing"]),
        ({"title": "fix(Billing): round up", "labels": ["refactor"]}, ["billing"]),
        ({"title": "feat: fix the shelf gauge"}, ["shelf-gauge"]),
        ({"milestone": "Sprint 12", "title": "The"}, ["general"]),
    ],
)
def test_areas_come_from_labels_configuration_milestone_or_title(store, tracker, capture, issue, areas):
    lay_out(store, {"memory.yaml": "\ufeffareas:\r\n  spraying:\r\n    aliases: glaze booth\r\n"})
    tracker["issues"][2] |= issue
    assert capture("KILN-2").capsules[0].areas == areas


class TestCapturingAgain:
    def test_the_same_evidence_changes_nothing(self, store, capture, stop_clock):
        move_to = stop_clock("2031-04-01T00:00:00")
        capture("KILN-7")
        before = contents(store)
        move_to("2031-05-01T00:00:00")
        result = capture("KILN-7")
        assert (set(actions(result).values()), result.changed, contents(store)) == ({"unchanged"}, [], before)

    def test_new_evidence_keeps_what_people_wrote(self, memory, store, tracker, capture):
        capture("KILN-7")
        memory.edit("KILN-7", set={"owner": "potter", "visibility": "public"}, append="## Lessons\n\nOil the hinge.")
        file = store / "issues/KILN-7.md"
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n").replace(b"state: Done", b"state: Done # sure", 1))
        tracker["issues"][0] |= {"title": "Reconnect at once", "labels": ["area:doors"]}
        assert actions(capture("KILN-7"))["KILN-7"] == "updated"
        text = file.read_bytes().decode()
        assert text.endswith(f"{END}\r\n\r\n## Lessons\r\n\r\nOil the hinge.\r\n")
        assert all(
            kept in text for kept in ("owner: potter", "visibility: public", "# sure", "# KILN-7: Reconnect at once")
        )
        assert "\n" not in text.replace("\r\n", "")
        assert "KILN-7" not in memory.show("areas/sensor-feed").body
        assert "[KILN-7: Reconnect at once]" in (store / "issues/index.md").read_text()

    def test_an_index_line_that_someone_reworded_is_kept(self, store, tracker, capture):
        capture("KILN-70")
        index = store / "issues/index.md"
        index.write_text(index.read_text().replace("Each recipe prints on one card.", "Read this first."))
        tracker["issues"][3] |= {"title": "Print labels", "description": "Smaller now."}
        capture("KILN-70")
        assert "[KILN-70: Print labels](KILN-70.md) - Read this first." in index.read_text()

    def test_a_line_that_someone_marked_private_stays_so(self, store, tracker, capture):
        capture("KILN-7")
        file, line = store / "issues/KILN-7.md", "block the control loop. [2]"
        file.write_text(file.read_text().replace(line, f"{line} <!-- private -->"))
        tracker["prs"][0]["checks"][0]["conclusion"] = "failure"
        capture("KILN-7")
        assert all(text in file.read_text() for text in ("tests: failure", f"{line} <!-- private -->\n"))

    def test_a_text_that_is_denied_later_goes(self, store, capture):
        capture("KILN-70")
        lay_out(store, {"memory.yaml": "redaction: {deny_patterns: [one card]}\n"})
        assert actions(capture("KILN-70")) == {"KILN-70": "updated"}
        assert [path for path, data in contents(store).items() if b"one card" in data] == ["memory.yaml"]

    def test_a_page_that_someone_wrote_needs_force_and_is_kept(self, memory, store, capture):
        lay_out(store, {"issues/KILN-70.md": "My own page.\n"})
        with refused(store, "unmanaged"):
            capture("KILN-2", "KILN-70")
        capture("KILN-70", force=True)
        assert memory.show("KILN-70").body.startswith("My own page.\n\n<!-- BEGIN")

    def test_a_lost_marker_is_refused(self, store, capture):
        capture("KILN-2")
        (store / "issues/KILN-2.md").write_text((store / "issues/KILN-2.md").read_text().replace(END, "Mine."))
        with refused(store, "bad-markers"):
            capture("KILN-2", force=True)

    def test_an_unknown_key_changes_nothing(self, store, capture):
        with refused(store, "unknown-issue"):
            capture("KILN-7", "KILN-999")


def test_a_backfill_takes_what_was_finished_since_and_resumes(capture):
    assert actions(capture(since="5 March 2031")) == {"KILN-70": "created"}
    again = actions(capture(since="2031-03-04"))
    assert (again["KILN-70"], again["KILN-7"], "KILN-2" in again) == ("unchanged", "created", False)


def test_work_that_was_not_finished_says_so_and_is_no_part_of_a_backfill(memory, tracker, capture):
    tracker["issues"][3]["state"] = "Cancelled"
    assert "KILN-70" not in actions(capture(since="2031-01-01"))
    assert "Not finished when captured: Todo" in memory.context(issue="KILN-8").text


@pytest.mark.parametrize("completed_at", [None, "2031-03-01"], ids=["new", "reopened"])
def test_an_unfinished_issue_gives_a_warning_and_is_no_recent_change(memory, checkout, tracker, capture, completed_at):
    tracker["issues"][4] |= {"labels": ["area:sensor-feed"], "completed_at": completed_at}
    for _ in range(2):
        assert "KILN-9: it is unfinished (its state is Todo)" in said(capture("KILN-7"))
    memory.sync_docs()
    recent = (checkout / "docs/sensor-feed.md").read_text().split("## Recent changes")[1].split("##")[0]
    assert recent.split() == ["-", "KILN-7", "-", "KILN-8"]


@pytest.mark.parametrize(("policy", "is_kept"), [("disabled", False), ("Hashes", False), ("private_snapshots", True)])
def test_the_settings_say_whether_there_is_a_snapshot(memory, store, capture, policy, is_kept):
    lay_out(store, {"memory.yaml": f"source_snapshots: {policy}\n"})
    capture("KILN-7")
    body = memory.show("issues/KILN-7").body
    assert ((store / "references").exists(), "snapshot" in body) == (is_kept, is_kept)
    assert "capped backoff" in body
    assert [each.code for each in memory.lint(okf=True).diagnostics if each.level != "info"] == []


def test_a_new_snapshot_setting_counts_as_a_change_and_a_misspelt_one_is_refused(store, capture):
    capture("KILN-2")
    lay_out(store, {"memory.yaml": "source_snapshots: disabled\n"})
    assert actions(capture("KILN-2")) == {"KILN-2": "updated"}
    lay_out(store, {"memory.yaml": "source_snapshots: disable\n"})
    with refused(store, "bad-config", "disabled, hashes or private_snapshots"):
        capture("KILN-2")


def test_what_a_file_loses_by_its_spelling_is_told(memory):
    Path("f.yaml").write_text("issues:\n- identifier: A-1\n  title: Café crash in #41\n  completed_at: 03/04/2031\n")
    warnings = said(memory.capture("A-1", source_file="f.yaml"))
    assert all(text in warnings for text in ("line 3: `title` ends at ` #`", "03/04/2031` is not a clear date"))


def test_a_legacy_folder_works_in_place(memory, store, checkout, capture):
    config = "areas:\n  wiring: {status: stable, confidence: 80, docs_target: manual/wiring.md}\n"
    lay_out(
        store, {"memory.yaml": config, "issues/KILN-2.md": LEGACY, "indexes/index.md": "- [KILN-2](issues/KILN-2.md)\n"}
    )
    assert ids(memory.related(area="wiring").hits) == ["issues/KILN-2"]
    memory.sync_docs()
    assert "pull/12> merged as abc1234" in (checkout / "manual/wiring.md").read_text()
    assert memory.show("KILN-2").frontmatter["docs_sync"] == {"status": "synced"}
    capture("KILN-7")
    assert "use the plain one" in memory.context(issue="KILN-7").text
    assert actions(capture("KILN-2", visibility="public")) == {"KILN-2": "updated"}
    assert memory.show("KILN-2").frontmatter["owner"] == "potter"
    assert memory.sql("SELECT visibility FROM issues WHERE issue_key = 'KILN-2'").rows == [["public"]]


class TestTheStore:
    def test_the_first_capture_makes_one_in_the_checkout_and_leaves_personal_memory(
        self, cli, home, checkout, source_file
    ):
        run = cli("capture", "KILN-2", "--source-file", source_file(), cwd=checkout)
        assert "created issues/KILN-2" in run.out
        assert (checkout / ".opensymphony/memory/issues/KILN-2.md").exists()
        assert contents(home) == {}

    def test_outside_a_checkout_there_is_none(self, cli, source_file):
        run = cli("capture", "KILN-2", "--source-file", source_file())
        assert (run.status, "--store" in run.err) == (1, True)

    def test_another_layout_is_refused(self, memory_of, folder, source_file):
        memory = memory_of({"a.md": "A.\n"})
        with refused(folder, "other-layout"):
            memory.capture("KILN-2", source_file=source_file())


class TestAcceptance:
    def test_a_captured_issue_exports_in_a_conforming_bundle(self, memory, capture):
        capture(since="2031-01-01")
        memory.export_okf(visibility="private", output="out")
        with memfold.open("out") as bundle:
            assert bundle.lint(okf=True).errors == 0
            assert ids(bundle.related(path="feed/reader.py").hits) == ["issues/KILN-7"]

    def test_a_public_export_has_no_private_capsule_comment_or_snapshot(self, memory, capture):
        capture(since="2031-01-01")
        memory.edit("KILN-7", set="visibility=public")
        memory.export_okf(visibility="public", output="out")
        files = contents(Path("out"))
        assert sorted(files) == ["index.md", "issues/KILN-7.md", "issues/index.md", "log.md"]
        text = b"".join(files.values()).decode()
        assert all(
            kept in text for kept in ("Child: KILN-8\n", "never block the control loop", "sensor-feed", "pull/31")
        )
        assert not any(gone in text for gone in ("Buffer readings", "serial", "capped backoff", "untested", "napshot"))

    def test_a_public_capsule_names_its_nodes_and_loses_what_was_denied_later(self, memory, store, capture):
        capture("KILN-7", visibility="public")
        lay_out(store, {"memory.yaml": "redaction: {deny_patterns: [thermocouple, Spring firing]}\n"})
        memory.export_okf(visibility="public", output="out")
        capsule = Path("out/issues/KILN-7.md").read_text()
        assert "- Project: Studio\n- Milestone: (private)\n- Area: sensor-feed\n" in capsule
        text = b"".join(contents(Path("out")).values()).lower()
        assert (b"thermocouple" in text, b"spring" in text) == (False, False)

    def test_queries_answer_alike_from_the_files_alone(self, memory, capture):
        def answers():
            tables = ("issues", "issue_areas", "pull_requests", "changed_files", "checks", "reviews")
            rows = [memory.sql(f"FROM {table} ORDER BY ALL").rows for table in tables]
            return rows, memory.context(issue="KILN-9").text, ids(memory.recall("thermocouple").hits)

        capture(since="2031-01-01")
        memory.sync_docs()
        before = answers()
        memory.close()
        shutil.rmtree(Path.home().parent / "memfold")
        memory.reindex(from_okf=True)
        assert answers() == before
        assert before[0][5] == [
            [
                "issues/KILN-7",
                "KILN-7",
                31,
                "https://code.example/studio/kiln/pull/31",
                "glazer",
                "CHANGES_REQUESTED",
                "Cap the delay.",
            ]
        ]
        assert before[2][0] == "issues/KILN-7"


class TestOtherConcepts:
    def test_each_attempt_is_a_run_summary_of_its_own(self, memory, capture):
        capture("KILN-2")
        runs = [
            memory.remember(f"Try {n} timed out.", type="run-summary", issue="kiln-2", title="Attempt") for n in (1, 2)
        ]
        assert [run.id[:12] for run in runs] == ["runs/KILN-2-"] * 2
        brief = memory.context(issue="KILN-2")
        assert set(brief.included) == {run.id for run in runs}
        assert "Try 2 timed out." in brief.text

    def test_every_kind_of_concept_conforms_and_none_stops_a_public_export(self, memory, checkout, store, capture):
        lay_out(checkout, {"feed/reader.py": "def poll(): ...\n"})
        capture("KILN-7", visibility="public")
        memory.capture(code="feed/reader.py")
        memory.remember("The shelves are numbered from the top.")
        run = memory.remember("It timed out.", type="run-summary", issue="KILN-9")
        assert [each.code for each in memory.lint(okf=True).diagnostics if each.level != "info"] == []
        assert "It timed out" in (store / "runs/index.md").read_text()
        assert "(runs/index.md)" in (store / "index.md").read_text()
        assert memory.show(run.id).frontmatter["opensymphony"]["scope_refs"] == [{"kind": "work_item", "id": "KILN-9"}]
        memory.export_okf(visibility="public", output="out")

    def test_code_context_lists_files_symbols_and_issues(self, memory, checkout, store, capture):
        source = "class Reader:\n    def inner(self): ...\ndef _hidden(): ...\nasync def poll(): ...\n"
        lay_out(checkout, {"feed/reader.py": source, "feed/ui.ts": "export const gauge = 1\n", "feed/.env": "x"})
        capture("KILN-7")
        assert memory.capture(code="feed").capsules[0].id == "code/feed"
        body = memory.show("code/feed").body
        assert "\n- feed/reader.py: `Reader`, `poll`\n- feed/ui.ts: `gauge`\n\n" in body
        assert "(/issues/KILN-7.md)" in body
        assert memory.capture(code="feed").changed == []
        with refused(store, "outside-repository"):
            memory.capture(code="../elsewhere")


def test_git_history_alone_gives_a_capsule(folder, cli):
    def git(*words):
        subprocess.run(["git", "-c", "user.name=A", "-c", "user.email=a@example.org", *words], cwd=folder, check=True)

    git("init", "-q")
    lay_out(folder, {"door.py": "def latch(): ...\n"})
    git("add", ".")
    git("commit", "-qm", "KILN-3: Latch the door\n\nA magnet failed when hot, so it is a hook.")
    assert cli("capture", "KILN-3", cwd=folder, env={"LINEAR_API_KEY": ""}).status == 0
    assert "A magnet failed when hot" in cli("context", "--path", "door.py", cwd=folder).out
    assert list((folder / ".opensymphony/memory/repositories").glob("notes.md"))
