import shutil
from datetime import date

import pytest
from project.services import Checkout, program, serving
from support import refused

from memfold.project.sources.collector import open_sources


@pytest.fixture(autouse=True)
def no_tokens(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path / "bin"):
        monkeypatch.delenv("LINEAR_API_KEY")
        yield


@pytest.fixture
def checkout(folder):
    return Checkout(folder, "git@github.com:Example/Lantern.git")


def sources_in(folder, source=None):
    with open_sources(folder, {}, source_file=None, tracker=source) as sources:
        return sources


def paths(change):
    return [file.path for file in change.changed_files]


def test_an_issue_is_derived_from_the_commits_that_name_it(checkout):
    first = checkout.commit("coe-12: Retry the socket\n\nIt dropped.\n\nSigned-off-by: A <a@example.com>", "sö cket.py")
    checkout.commit("COE-123: Something else", "other.py")
    last = checkout.commit("Add jitter\n\nFor COE-12.", "sö cket.py", "A", day="2026-03-04")
    evidence = sources_in(checkout.folder).evidence("Coe-12")
    issue = evidence.issue
    assert (issue.identifier, issue.title, issue.description) == ("COE-12", "Retry the socket", "It dropped.")
    assert issue.completed_at == "2026-03-04T12:00:00Z"
    assert [(commit.sha, paths(commit)) for commit in evidence.commits] == [
        (first, ["sö cket.py"]),
        (last, ["A", "sö cket.py"]),
    ]
    assert (evidence.kind, evidence.repository) == ("git_history", "example/lantern")
    assert evidence.warnings == ["LINEAR_API_KEY is not set, so this issue was derived from the git history."]
    assert sources_in(checkout.folder, "git").evidence("COE-12").warnings == []


def test_any_word_is_a_key(checkout):
    checkout.commit("Read memOrb's index")
    checkout.commit("Tidy memorbs")
    assert [commit.summary for commit in sources_in(checkout.folder).evidence("memorb").commits] == [
        "Read memOrb's index"
    ]


def test_merges_and_squashes_become_pull_requests(checkout):
    checkout.commit("Start", "README.md")
    checkout.git("switch", "-qc", "topic")
    checkout.commit("Back off", "socket.py")
    checkout.git("switch", "-q", "main")
    checkout.commit("Unrelated", "other.py")
    message = "Merge pull request #30 from example/coe-12-retry\n\nRetry the socket"
    checkout.git("merge", "--no-ff", "topic", "-m", message, day="2026-03-02")
    squash = checkout.commit("COE-12: Cap the delay (#31)", "delay.py", day="2026-03-03")
    evidence = sources_in(checkout.folder).evidence("COE-12")
    merged, squashed = evidence.prs
    assert (merged.number, merged.title, merged.branch) == (30, "Retry the socket", "coe-12-retry")
    assert ([commit.summary for commit in merged.commits], paths(merged)) == (["Back off"], ["socket.py"])
    assert (squashed.number, squashed.merge_sha, paths(squashed)) == (31, squash, ["delay.py"])
    assert evidence.commits == []


def test_a_number_is_a_key_of_this_repository_only(checkout):
    for message in ("Fix #7", "Fix #77", "See other/repo#7", "Close example/lantern#7"):
        checkout.commit(message)
    commits = sources_in(checkout.folder, "git").evidence("example/lantern#7").commits
    assert [commit.summary for commit in commits] == ["Fix #7", "Close example/lantern#7"]


def test_since_finds_keys_and_not_standards(checkout):
    checkout.commit("COE-1: Too old", day="2026-02-01")
    checkout.commit("Read UTF-8, hash with SHA-256, date as ISO-8601, list the top-10", day="2026-03-01")
    checkout.commit("Merge branch 'coe-9-fix'", day="2026-03-02")
    checkout.commit("COE-2: Retry (#31)", day="2026-03-03")
    checkout.commit("Tidy up (#32)", day="2026-03-04")
    checkout.commit("Stop the leak (#33)\n\nFixes #5, after #31.", day="2026-03-05")
    found = sources_in(checkout.folder).finished_since(date(2026, 3, 1))
    assert found == [("COE-9", None), ("COE-2", None), ("#32", None), ("#5", None)]


def test_the_log_is_read_once(checkout, tmp_path):
    for number in range(3):
        checkout.commit(f"COE-{number}: Work", "a.py")
    program(tmp_path / "bin/git", f'echo "$@" >> "{tmp_path}/calls"; exec "{shutil.which("git")}" "$@"')
    sources = sources_in(checkout.folder)
    assert len([sources.evidence(key) for key, _ in sources.finished_since(date(2026, 1, 1))]) == 3
    assert (tmp_path / "calls").read_text().count("rev-list") == 1


def test_a_shallow_clone_says_so_and_claims_no_files(checkout, tmp_path):
    checkout.commit("Start", "README.md")
    checkout.commit("COE-1: Work", "a.py")
    checkout.git("clone", "-q", "--depth=1", checkout.folder.as_uri(), str(tmp_path / "clone"))
    evidence = sources_in(tmp_path / "clone", "git").evidence("COE-1")
    assert "shallow" in evidence.warnings[0]
    assert (paths(evidence.commits[0]), evidence.repository) == ([], "clone")


@pytest.mark.parametrize("messages", [[], ["COE-123: Work"]])
def test_a_miss_names_both_the_token_and_git(checkout, messages):
    for message in messages:
        checkout.commit(message)
    with refused(checkout.folder, "unknown-issue", "no commit in .* mentions COE-12.* LINEAR_API_KEY is not set"):
        sources_in(checkout.folder).evidence("COE-12")


def test_with_no_token_and_no_checkout_both_are_named(folder):
    with refused(folder, "unknown-issue", "LINEAR_API_KEY is not set, and this is not a git checkout"):
        sources_in(None).evidence("COE-12")


def test_a_folder_that_git_cannot_read_is_refused(folder):
    (folder / ".git").write_text("gitdir: gone")
    with refused(folder, "git-failed", "git cannot read"):
        sources_in(folder).evidence("COE-12")
