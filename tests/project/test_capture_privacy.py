"""What `capture` keeps private stays so: in git, in topic docs, and when a capsule is captured again."""

import subprocess

import pytest
from support import contents, lay_out, said

import memfold


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    return subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True, text=True).stdout


def staged(folder):
    git(folder, "add", "-A")
    return git(folder, "diff", "--cached", "--name-only").split()


class TestGit:
    @pytest.fixture(autouse=True)
    def repository(self, checkout):
        git(checkout, "init", "-q")

    def test_a_first_capture_stages_nothing(self, checkout, source_file, cli):
        run = cli("capture", "KILN-7", "--source-file", source_file(), cwd=checkout)
        assert (run.status, staged(checkout)) == (0, [])
        assert ".gitignore" in run.err

    def test_the_settings_are_still_staged(self, checkout, store, capture):
        lay_out(store, {"memory.yaml": "visibility: private\n", ".gitignore": "*.duckdb"})
        capture("KILN-7")
        capture("KILN-70")
        assert staged(checkout) == [".opensymphony/memory/memory.yaml"]

    def test_a_bundle_with_other_uses_ignores_only_what_was_captured(self, checkout, source_file):
        lay_out(checkout, {"kb/projects/own.md": "---\ntype: note\n---\n"})
        with memfold.open(checkout / "kb", layout="okf") as memory:
            for key in ("KILN-7", "KILN-70"):
                memory.capture(key, source_file=source_file())
        assert staged(checkout) == ["kb/.gitignore", "kb/projects/own.md"]

    @pytest.mark.parametrize("own_rules", [{}, {".gitignore": "*.duckdb"}])
    def test_undoing_the_first_capture_keeps_the_rules_that_later_files_need(
        self, checkout, store, memory, capture, own_rules
    ):
        lay_out(store, own_rules)
        capture("KILN-70")
        lay_out(store, {"drafts/plan.txt": "Not for git.\n"})
        assert "still keeps drafts/plan.txt out of git" in said(memory.undo())
        assert (staged(checkout), (store / "issues/KILN-70.md").exists()) == ([], False)

    @pytest.mark.parametrize("before", [{}, {".gitignore": "*.duckdb"}, {"memory.yaml": "visibility: private\n"}])
    def test_undoing_it_removes_rules_that_cover_nothing(self, checkout, store, memory, capture, before):
        earlier = contents(lay_out(store, before))
        capture("KILN-70")
        undone = memory.undo()
        assert contents(store) == earlier
        memory.undo(undone.change + 1)
        assert (store / "issues/KILN-70.md").exists()
        assert set(staged(checkout)) <= {".opensymphony/memory/memory.yaml"}

    def test_a_store_that_was_committed_stays_shared(self, checkout, store, capture):
        capture("KILN-7")
        (store / ".gitignore").unlink()
        staged(checkout)
        git(checkout, "commit", "-qm", "Share")
        assert ".gitignore" not in said(capture("KILN-70"))
        assert ".opensymphony/memory/issues/KILN-70.md" in staged(checkout)


@pytest.mark.parametrize(
    ("written", "marked"),
    [
        ("## Outcome", "## Outcome <!-- PRIVATE -->"),
        ("## Outcome", "<private>\n\n## Outcome"),
        ("## Outcome\n", "## Outcome\n\n<!-- private:start -->\n"),
    ],
)
def test_a_private_passage_reaches_no_public_doc_even_after_another_capture(
    memory, store, checkout, capture, written, marked
):
    capture("KILN-7", visibility="public")
    memory.sync_docs()
    doc, capsule = checkout / "docs/sensor-feed.md", store / "issues/KILN-7.md"
    assert "reconnect with backoff" in doc.read_text()
    capsule.write_text(capsule.read_text().replace(written, marked))
    for _ in range(2):
        memory.sync_docs()
        assert "reconnect with backoff" not in doc.read_text()
        assert "Reconnect the thermocouple feed" in doc.read_text()
        capture("KILN-7", force=True)


def test_a_private_pull_request_stays_private_once_it_is_merged(memory, store, checkout, tracker, capture):
    merge = {key: tracker["prs"][0].pop(key) for key in ("merge_sha", "merged_at")}
    capture("KILN-7", visibility="public")
    capsule = store / "issues/KILN-7.md"
    capsule.write_text(capsule.read_text().replace("(not merged)", "(not merged) <!-- private -->"))
    tracker["prs"][0] |= merge
    capture("KILN-7")
    memory.sync_docs()
    assert "reconnect with backoff" not in (checkout / "docs/sensor-feed.md").read_text()


def test_a_doc_that_says_it_is_public_gets_nothing_private_though_it_is_a_draft(memory, store, checkout, capture):
    capture("KILN-7")
    lay_out(store, {"memory.yaml": "docs: {default_visibility: private}\n"})
    lay_out(checkout, {"docs/sensor-feed.md": "---\nvisibility: public\ndraft: true\n---\n"})
    memory.sync_docs()
    assert "thermocouple" not in (checkout / "docs/sensor-feed.md").read_text()
