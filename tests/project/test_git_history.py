"""Project memory from git alone: which commits belong to which issue, and what capsules, briefs and docs then say."""

import re
import subprocess

import pytest
from project.services import Checkout, serving
from support import contents, lay_out, refused, said

import memfold

FORM = """## Description
<!-- Say what changed. -->
{}

Please read the guide for contributors first.

## Type of change
- [x] Bug fix
- [ ] Breaking change

## How was this tested?
{}

## Screenshots
N/A

Co-authored-by: Glazer <glazer@example.com>
"""
REASON = "The reader blocked the loop, so it now has a thread of its own."


class History:
    """Commits that are written in one run of git. Each changes the lock file too, and is a day after the last."""

    def __init__(self, folder):
        self.checkout, self.script, self.count, self.head = Checkout(folder, "git@github.com:studio/kiln.git"), "", 0, 0

    def commit(self, message, *files, author="Potter", parents=None, lands=True):
        self.count += 1
        self.script += f"commit refs/heads/main\nmark :{self.count}\n"
        self.script += f"committer {author} <a@example.com> {1767225600 + 86400 * self.count} +0000\n"
        self.script += f"data {len(message.encode())}\n{message}\n"
        for word, parent in zip(("from", "merge"), filter(None, parents or [self.head]), strict=False):
            self.script += f"{word} :{parent}\n"
        self.script += "".join(f"M 644 inline {path}\ndata <<E\n{self.count}\nE\n" for path in (*files, "uv.lock"))
        self.head = self.count if lands else self.head
        return self.count

    def merge(self, message, commit, *files):
        self.commit(message, *files, parents=[self.head, self.commit(commit, *files, lands=False)])

    def capture(self, *keys, **options):
        if self.script:
            command = ["git", "fast-import", "--quiet"]
            subprocess.run(command, cwd=self.checkout.folder, input=self.script.encode(), check=True)
            self.script = ""
        return self.memory.capture(keys, since=None if keys else "2026-01-01", **options)

    def areas(self, **options):
        return {each.key: each.areas for each in self.capture(**options).capsules}


@pytest.fixture
def history(folder, store, monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path / "bin"):
        monkeypatch.delenv("LINEAR_API_KEY")
        history = History(folder)
        history.commit("Start", "src/kiln/main.py", "src/kiln/cards/print.py", "src/kiln/door/latch.py")
        store.mkdir(parents=True)
        with memfold.open(folder) as history.memory:
            yield history


@pytest.fixture
def checkout(folder):
    return folder


@pytest.mark.slow
def test_a_commit_claims_a_key_in_the_usual_ways(history):
    messages = [
        *("ENG-1: Retry", "[ENG-2] Retry", "Retry (ENG-3)", "fix(ENG-4): retry", "fix(feed): ENG-5 retry"),
        *("Retry\n\nThis fixes ENG-6 and ENG-7.", "Retry\r\n\r\nRefs: ENG-8\r\n", "eng-9: retry", "Retry - ENG-10"),
        *("Retry\n\nCloses https://linear.app/studio/issue/ENG-11/retry", "Retry\n\nJira: ENG-12"),
        *("Fix #1", "Retry (#2) (#30)", "Retry\n\nResolves: https://github.com/Studio/kiln/issues/3", "#4 Retry"),
    ]
    for message in messages:
        history.commit(message)
    history.merge("Merge pull request #31 from studio/potter/eng-13-retry\n\nRetry", "Try")
    history.merge("Merge pull request #32 from studio/fix/5-retry\n\nRetry", "Try")
    history.merge("Merge branch 'ENG-14-retry'", "Retry")
    history.merge("Merge branch 'retry' into 'main'\n\nRetry\n\nCloses #6\n\nSee merge request studio/kiln!2", "Try")
    history.merge("Merged in ENG-15 (pull request #3)\n\nRetry", "Try")
    keys = history.areas().keys()
    assert keys == {f"ENG-{n}" for n in range(1, 16)} | {f"#{n}" for n in range(1, 7)}
    assert {history.memory.show(f"issues/ENG-{n}").title for n in range(1, 16)} == {
        f"ENG-{n}: Retry" for n in range(1, 16)
    }


def test_a_name_that_is_only_mentioned_is_passed_over_unless_it_is_asked_for(history):
    for message in ("Add the SMA-50 line", "Tidy\n\nSee ADR-7", "Make it priority #1", "Tidy\n\nFiled #9", "ENG-1: Go"):
        history.commit(message)
    history.commit("Fix EMA-20 smoothing\n\nThis does not fix #8. It was reported in\n#7")
    result = history.capture()
    assert [each.key for each in result.capsules] == ["ENG-1"]
    assert all(
        text in said(result) for text in ("6 commits with no issue", "6 names that commits only mention: SMA-50")
    )
    assert "those that mention it were used" in said(history.capture("SMA-50"))


def test_releases_and_dependency_updates_get_no_capsule_and_claim_nothing(history):
    history.commit("Retry (#11)\n\nCloses #4", author="coding-agent[bot]")
    history.commit("Update httpx (#12)\n\nFixes #3012", author="dependabot[bot]")
    history.commit("chore(release): 1.2.0 (#13)\n\n* Retry, closes #4")
    history.commit("Bump ruff from 0.1 to 0.2 (#14)")
    result = history.capture()
    assert ([each.key for each in result.capsules], "3 routine changes" in said(result)) == (["#4"], True)
    assert [pr["number"] for pr in history.memory.show("issues/issue-4").frontmatter["prs"]] == [11]


@pytest.mark.parametrize("mention", ["Next up: #4", "Refs #4"])
def test_an_issue_has_only_the_work_that_claims_it_and_cites_that(history, mention):
    history.commit(f"Move the reader (#11)\n\n{REASON}\n\nCloses #4", "feed/reader.py")
    history.commit(f"Print cards (#14)\n\nCard stock jams.\n\n{mention}", "cards/print.py")
    history.capture()
    shown = history.memory.show("issues/issue-4")
    [pr], site = shown.frontmatter["prs"], "https://github.com/studio/kiln"
    assert (pr["url"], shown.frontmatter["completed_at"]) == (f"{site}/pull/11", "2026-01-03T00:00:00Z")
    assert all(text in shown.body for text in (f"({site}/pull/11)", f"({site}/commit/{pr['merge_sha']})", REASON))
    assert ("Mentioned in: PR #14" in shown.body, "ard" in shown.body) == (True, False)


def test_a_branch_that_collects_finished_work_is_no_pull_request_of_its_own(history):
    first = history.commit("ENG-1: Latch", "door.py", lands=False)
    second = history.commit("ENG-2: Print", "cards.py", parents=[first], lands=False)
    history.commit("Merge pull request #9 from studio/develop\n\nShip it", "door.py", parents=[history.head, second])
    assert list(history.areas()) == ["ENG-1", "ENG-2"]
    assert "door.py" not in history.memory.show("issues/ENG-2").body


def test_areas_come_from_scopes_or_folders_and_get_docs_as_they_grow(history, checkout):
    for number, type in enumerate(("feat", "fix", "perf"), 1):
        history.commit(f"{type}(billing): step {number}\n\nCloses #{number}", f"pay{number}.py")
        history.commit(f"ENG-{number}: Latch {number}", "src/kiln/door/latch.py", f"tests/test_{number}.py")
    history.commit("chore(ci): cache wheels\n\nCloses #4", ".github/ci.yml")
    history.commit("cards: trim the edge (#5)", "src/kiln/cards/print.py", "src/kiln/door/a.py", "src/kiln/door/b.py")
    history.commit("ENG-4: Name the glazes", "src/kiln/glaze/names.py", "src/kiln/glaze/mix.py")
    expected = {f"#{n}": ["billing"] for n in (1, 2, 3)} | {f"ENG-{n}": ["door"] for n in (1, 2, 3)}
    assert history.areas() == expected | {"#4": ["general"], "#5": ["cards"], "ENG-4": ["glaze"]}
    lay_out(checkout, {"docs/door.md": "# Our own page\n"})
    result = history.memory.sync_docs()
    assert ([doc.area for doc in result.docs], "left alone docs/door.md" in said(result)) == (["billing"], True)
    lay_out(checkout, {".opensymphony/memory/memory.yaml": "areas: {door: {title: Door}}\n"})
    assert [doc.area for doc in history.memory.sync_docs().docs] == ["billing", "door"]


def test_a_brief_has_decisions_and_risks_and_none_of_the_form(history):
    for number in range(1, 6):
        history.commit(f"Add gauge{number} (#{number})\n\n{FORM.format('', '')}", f"gauge{number}.py", "settings.py")
    text = FORM.format(
        f"{REASON}\nFollow-up: the second kiln is untested.\n\n* wip\n* Address review comments",
        "Fired the test kiln twice.",
    )
    history.commit(f"Move the reader (#6)\n\n{text}", "reader.py", "settings.py")
    history.merge("Merge pull request #7 from studio/x\n\nRename it\n\n# Conflicts:\n#\tuv.lock", "Go", "reader.py")
    history.commit("Add a timeout (#8)", "reader.py", "settings.py")
    history.capture()
    sha = history.memory.show("issues/issue-6").frontmatter["prs"][0]["merge_sha"][:7]
    assert history.memory.context(issue="#8").text.partition("instructions.\n\n")[2].splitlines() == [
        "## #6: Move the reader",
        "",
        "Why: changed reader.py. 2026-01-08, `issues/issue-6`.",
        "",
        f"- Decision: {REASON}",
        "- Follow-up: the second kiln is untested.",
        "- Check: Fired the test kiln twice.",
        f"- Where: PR #6 (merged as {sha}); 3 files changed: reader.py, settings.py and 1 more",
        "",
        "## Also related",
        "",
        "- #7: Rename it. Why: changed reader.py. 2026-01-10, `issues/issue-7`.",
    ]
    assert len(history.memory.related(path="uv.lock").hits) == 8


@pytest.mark.parametrize("is_put_back", [False, True])
def test_a_revert_is_told_with_the_work_that_it_undid(history, checkout, is_put_back):
    history.commit("perf(feed): cache readings (#1)", "feed.py")
    history.commit("fix(feed): round readings (#2)", "feed.py")
    history.commit('Revert "perf(feed): cache readings (#1)" (#3)\n\nThe alarm saw old values.', "feed.py")
    if is_put_back:
        history.commit('Reapply "perf(feed): cache readings (#1)" (#4)\n\nReverts studio/kiln#3', "feed.py")
    assert list(history.areas(visibility="public")) == ["#1", "#2"]
    assert "- Reverted: The alarm saw old values." in history.memory.context(path="feed.py").text
    history.memory.sync_docs()
    gotchas, _, rest = (checkout / "docs/feed.md").read_text().partition("## Recent changes")
    assert "Reverted “cache readings”: The alarm saw old values." in gotchas
    assert ("Cache readings" in rest) == is_put_back


@pytest.mark.parametrize("has_issues", [False, True])
def test_commits_that_explain_themselves_stand_in_for_issues(history, has_issues):
    history.commit(f"Move the reader\n\n{REASON}", "reader.py")
    history.commit("ENG-1: Tidy" if has_issues else "Tidy", "cards.py")
    if has_issues:
        assert "To capture the 1 whose message explains the change" in said(history.capture())
    key = next(iter(history.areas(commits=has_issues)))
    assert key == "@" + history.checkout.git("rev-parse", "HEAD~")[:10]
    assert REASON in history.memory.context(path="reader.py").text
    assert [each.action for each in history.capture(key[:8]).capsules] == ["unchanged"]
    assert [each.code for each in history.memory.lint(okf=True).diagnostics if each.level != "info"] == []


def test_commits_needs_since(history, checkout):
    with refused(checkout, "bad-usage", "reads the git history"):
        history.memory.capture("ENG-1", commits=True)


def test_the_title_of_a_private_pull_request_stops_a_public_export(history, checkout):
    history.commit("Buy the rival pottery outright (#1)\n\nIt is cheap.", "a.py")
    history.commit("Print cards (#2)\n\nThese are for when we buy the rival pottery outright.", "b.py")
    history.capture("#1")
    history.capture("#2", visibility="public")
    with pytest.raises(memfold.MemfoldError, match="the name of the private `issues/issue-1`"):
        history.memory.export_okf(visibility="public", output="out")


def test_a_long_list_of_keys_is_no_decision(history):
    keys = ", ".join(f"#{number}" for number in range(100, 150))
    history.commit(f"Tidy (#1)\n\nSee {keys}.\n\n{keys} were too slow.")
    history.capture()
    decisions = history.memory.show("issues/issue-1", section="Decisions and actions").body
    assert ("#149 were too slow" in decisions, "See" in decisions) == (True, False)


@pytest.mark.parametrize(
    ("origin", "message", "url"),
    [
        (
            "https://oauth2:hunter2@gitlab.com/studio/ovens/kiln.git",
            "Merge branch '4-retry' into 'main'\n\nRetry\n\n{}\n\nSee merge request studio/ovens/kiln!9",
            "https://gitlab.com/studio/ovens/kiln/-/merge_requests/9",
        ),
        (
            "ssh://git@gitlab.example.com:2222/studio/kiln.git",
            "Retry (#4)\n\n{}\n\nSee merge request studio/kiln!9",
            "https://gitlab.example.com/studio/kiln/-/merge_requests/9",
        ),
        (
            "git@gitlab.com:studio/kiln.git",
            "Retry (!9)\n\n{}\n\nCloses https://gitlab.com/studio/kiln/-/issues/4",
            "https://gitlab.com/studio/kiln/-/merge_requests/9",
        ),
        (
            "https://hunter2@codeberg.org/studio/kiln",
            "Merge pull request 'Retry' (#9) from 4-retry into main\n\n{}\n\nReviewed-on: https://codeberg.org/x/pulls/9",
            "https://codeberg.org/studio/kiln/pulls/9",
        ),
        ("https://a@dev.azure.com/studio/ovens/_git/kiln", "Merged PR 9: Retry\n\n{}\n\nRelated work items: #4", None),
        (
            "git@ssh.dev.azure.com:v3/studio/ovens/kiln",
            "Merge pull request 9 from 4-retry into main\n\nRetry\n\n{}",
            None,
        ),
        ("https://a:hunter2/x@bitbucket.org/studio/kiln", "Merged in 4-retry (pull request #9)\n\nRetry\n\n{}", None),
    ],
    ids=["GitLab subgroup", "GitLab template", "GitLab squash", "Gitea", "Azure", "Azure merge", "Bitbucket"],
)
def test_each_host_has_its_own_wording_and_links(history, store, origin, message, url):
    history.checkout.git("remote", "set-url", "origin", origin)
    history.merge(message.format(REASON), "wip", "reader.py")
    assert list(history.areas()) == ["#4"]
    shown = history.memory.show("issues/issue-4")
    [pr] = shown.frontmatter["prs"]
    assert (shown.title, pr["number"], pr.get("url")) == ("#4: Retry", 9, url)
    assert (f"/commit/{pr['merge_sha']})" in shown.body) == bool(url)
    decision, where = history.memory.context(path="reader.py").text.splitlines()[-2:]
    assert decision == f"- Decision: {REASON}"
    assert where.startswith("- Where: MR !9" if "gitlab" in origin else "- Where: PR #9")
    assert "hunter2" not in str(contents(store))


def test_on_gitlab_a_number_at_the_end_of_a_subject_is_an_issue(history):
    history.checkout.git("remote", "set-url", "origin", "git@gitlab.com:studio/kiln.git")
    history.commit("Retry (#4)")
    history.capture()
    header = history.memory.show("issues/issue-4").frontmatter
    assert (header["resource"], "prs" in header) == ("https://gitlab.com/studio/kiln/-/issues/4", False)


@pytest.mark.parametrize("keys", [("#4", "studio/kiln#4"), ("studio/kiln#4", "#4")])
def test_the_short_and_the_long_key_of_an_issue_share_a_capsule(history, keys):
    history.commit("Retry\n\nCloses #4\nCloses studio/glaze#4")
    [first], [second], [other] = (history.capture(key, tracker="git").capsules for key in (*keys, "studio/glaze#4"))
    assert (second.key, second.action, other.action) == (first.key, "unchanged", "created")


@pytest.mark.parametrize("visibility", [None, "public"])
def test_a_tracker_takes_over_the_capsule_that_git_made(history, checkout, store, visibility):
    history.commit("Retry\n\nCloses #4")
    history.capture(visibility="public")
    issues = "repository: studio/kiln\nissues: [{identifier: 'studio/kiln#4', title: Reconnect, state: Done}]\n"
    file = lay_out(checkout, {"issues.yaml": issues}) / "issues.yaml"
    result = history.capture("studio/kiln#4", source_file=file, visibility=visibility)
    assert ("was made private" in said(result)) == (not visibility)
    assert [each.action for each in history.capture().capsules] == ["unchanged"]
    shown = history.memory.show("issues/issue-4")
    assert shown.title == "studio/kiln#4: Reconnect"
    assert shown.frontmatter["opensymphony"]["visibility"] == (visibility or "private")
    assert [each.name for each in store.rglob("*-snapshot.md")] == ["issue-4-snapshot.md"]


def test_a_shallow_clone_does_not_replace_what_the_whole_history_gave(history, checkout):
    history.commit(f"Retry\n\n{REASON}\n\nPart of #4")
    history.commit("Wait longer\n\nCloses #4")
    history.capture()
    (checkout / ".git/shallow").write_text(history.checkout.git("rev-parse", "main").strip() + "\n")
    assert "this clone is shallow" in said(history.capture())
    assert REASON in history.memory.show("issues/issue-4").body
    history.capture(force=True)
    assert REASON not in history.memory.show("issues/issue-4").body
    assert "was kept" not in said(history.capture())


def test_gitlab_reverts_a_merge_request_by_its_subject(history):
    subject = "Merge branch '4-retry' into 'main'"
    history.merge(f"{subject}\n\nRetry\n\nSee merge request studio/kiln!9", "wip", "reader.py")
    revert = f'Revert "{subject}"\n\nThis reverts merge request !9\n\nThe alarm saw old values.'
    history.merge(f"Merge branch 'revert-9f2c41d7' into 'main'\n\n{revert}\n\nSee merge request studio/kiln!10", "wip")
    assert list(history.areas()) == ["#4"]
    assert "- Reverted: The alarm saw old values." in history.memory.context(path="reader.py").text


def test_a_subject_that_opens_with_a_name_in_another_alphabet_is_captured(history):
    history.commit("İK-9: Move the reader (#1)", "reader.py")
    history.capture()
    assert "İK-9: Move the reader" in history.memory.show("issues/issue-1").title


@pytest.mark.parametrize(
    "text",
    [
        "We moved. <!-- private:start -->Globex buys us.<!-- private:end --> It is faster.",
        "Globex buys us. <!-- private -->\r\n\r\nIt is faster.",
        "It is faster, says <private>Globex</private>.",
        "It is faster.\n\n<!--\n\nGlobex buys us. <!-- private -->\n\nMore follows.",
        "Globex buys us. #private\n\nIt is faster.",
        "It is faster.\n\n> [!private]\n> We are bought\nby Globex.",
    ],
)
def test_a_private_passage_of_a_message_stays_in_the_snapshot(history, store, text):
    history.commit(f"Move the reader (#1)\n\n{text}", "reader.py")
    history.commit(f'Revert "Move the reader (#1)"\n\n{text}', "reader.py")
    assert "marked private in the sources" in said(history.capture(visibility="public"))
    assert [str(path) for path, data in contents(store).items() if "Globex" in str(data)] == [
        "references/issue-1-snapshot.md"
    ]
    assert "It is faster" in history.memory.show("issues/issue-1").body


def test_a_private_field_covers_its_whole_message(history):
    history.commit("Move the reader (#1)\n\nGlobex buys us.\n\n## Checklist\n\n[private:: true]")
    history.capture(visibility="public")
    assert "Globex" not in history.memory.show("issues/issue-1").body


def test_a_secret_is_redacted_before_a_message_is_split(history, store):
    text = "Password:\n  Xk29fjQ81mZpw\n\nSet `DB_PASSWORD=Zq8*xT4*mW9pLk2v` again."
    text += "\n\nThe job sends the header Authorization: Bearer\nq8Zr4Tn7Lw2Xv9Kb5Hd3Fs6Jm1Pc0Ga so it can read."
    history.commit(f"Rotate it (#1)\n\n{text}")
    history.commit(f'Revert "Rotate it (#1)"\n\n{text}')
    history.capture()
    assert [part for part in ("Xk29", "mW9p", "q8Zr") if part in str(contents(store))] == []


def test_a_private_line_stays_private_when_it_is_quoted_differently(history, store):
    history.commit(f"Move the reader (#1)\n\nGlobex is buying the studio. {REASON}\n\nThe door stays as it is.")
    history.capture(visibility="public")
    capsule = store / "issues/issue-1.md"
    earlier = capsule.read_text().replace(f"Globex is buying the studio. {REASON}", "Why: Globex is buying the studio.")
    capsule.write_text(re.sub(r"(?m)^.*Why: .*", r"\g<0> <!-- private -->", earlier))
    history.capture(force=True)
    history.memory.export_okf(visibility="public", output=store.parent / "out")
    exported = str(contents(store.parent / "out"))
    assert ("Globex" in exported, "The door stays" in exported) == (False, True)
