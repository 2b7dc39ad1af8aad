import logging
import threading
import time
from contextlib import ExitStack
from datetime import date

import pytest
from project.services import (
    GITHUB_TOKEN,
    LINEAR_TOKEN,
    REPOSITORY,
    Answer,
    Checkout,
    Server,
    linear_error,
    program,
    serving,
)
from support import refused

from memfold.notices import collecting_warnings, progress_listener
from memfold.project.sources.collector import open_sources
from memfold.project.sources.settings import SourceSettings, github_token

ISSUE = f"{REPOSITORY}#7"
PULL = f"https://github.com/{REPOSITORY}/pull"


@pytest.fixture(autouse=True)
def services(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path / "bin") as both:
        yield both


@pytest.fixture
def linear(services):
    return services[0]


@pytest.fixture
def github(services):
    return services[1]


@pytest.fixture(params=["Linear", "GitHub"])
def either(request, linear, github):
    """A service's name, its server, and the key of an issue that it holds."""
    linear.add("ENG-7")
    github.add_issue(7)
    return (request.param, linear, "ENG-7") if request.param == "Linear" else (request.param, github, ISSUE)


@pytest.fixture(autouse=True)
def slept(monkeypatch):
    """The pauses that were asked for. None is really taken."""
    monkeypatch.setattr(time, "sleep", (pauses := []).append)
    return pauses


@pytest.fixture
def warnings():
    with collecting_warnings() as collected:
        yield collected


@pytest.fixture
def sources():
    with ExitStack() as stack:

        def opened(folder=None, source=None, **settings):
            settings = settings if folder else {"github_repository": REPOSITORY} | settings
            return stack.enter_context(open_sources(folder, settings, source_file=None, tracker=source))

        yield opened


def comment(number, **fields):
    return {"id": f"c{number}", "body": f"Note {number}", "createdAt": f"2026-03-0{number}T00:00:00.000Z", **fields}


def mention(url):
    return {"event": "cross-referenced", "source": {"issue": {"html_url": url}}}


def test_a_linear_issue_is_read_through_every_page(sources, linear):
    linear.page_size = 2
    others = [linear.add(f"ENG-{number}") for number in (10, 9, 8)]
    others[0]["archivedAt"] = "2026-03-05T00:00:00.000Z"
    linear.add(
        "ENG-7",
        description="Reconnect.",
        project={"name": "Gateway"},
        projectMilestone={"id": "m1", "name": "Beta"},
        parent=linear.add("ENG-1"),
        children=others,
        labels=[{"name": name} for name in "cab"],
        inverseRelations=[
            {"type": kind, "issue": issue}
            for kind, issue in zip(("related", "duplicate", "blocks"), others, strict=True)
        ],
        comments=[comment(3, user={"name": "Tester"}), comment(2, botActor={"name": "Bot"}), comment(1)],
    )
    issue = sources().evidence("eng-7").issue
    assert (issue.description, issue.project, issue.milestone, issue.state) == ("Reconnect.", "Gateway", "Beta", "Done")
    assert (issue.labels, issue.parent.identifier) == (["a", "b", "c"], "ENG-1")
    assert [child.identifier for child in issue.children] == ["ENG-8", "ENG-9", "ENG-10"]
    assert [blocker.identifier for blocker in issue.blocked_by] == ["ENG-8"]
    assert [(each.id, each.author) for each in issue.comments] == [("c1", None), ("c2", "Bot"), ("c3", "Tester")]


def test_a_moved_issue_comes_under_its_new_key(sources, linear):
    linear.add("OPS-2", previousIdentifiers=["ENG-7"])
    assert sources().evidence("ENG-7").issue.identifier == "OPS-2"


def test_a_pull_request_is_read_through_every_page(sources, linear, github):
    github.page_size = 1
    linear.add("ENG-7", attachments=[{"url": f"{PULL}/31/files"}, {"url": "https://designs.example/1"}])
    github.add_pull(
        31,
        files=["a.py", "b.py"],
        commits=[("c1", "First\n\nWhy."), ("c2", "Second")],
        checks=[{"name": "test", "conclusion": "success"}, {"name": "lint", "conclusion": None}],
        statuses=[{"context": "ci/old", "state": "failure"}],
        reviews=[
            {"user": None, "state": "APPROVED", "body": ""},
            {"user": {"login": "tester"}, "state": "COMMENTED", "body": ""},
            {"user": {"login": "tester"}, "state": "PENDING", "body": "A draft"},
        ],
        on_the_diff=[{"id": 1, "path": "a.py", "body": "Cap this.", "user": None}],
        conversation=[{"id": 2, "body": "Risky at scale.", "user": {"login": "tester"}}],
    )
    evidence = sources().evidence("ENG-7")
    [pr] = evidence.prs
    assert (pr.number, pr.branch, pr.merge_sha[-3:]) == (31, "branch-31", "a31")
    assert [file.path for file in pr.changed_files] == ["a.py", "b.py"]
    assert [(commit.summary, commit.body) for commit in pr.commits] == [("First", "Why."), ("Second", None)]
    assert {check.name: check.conclusion for check in pr.checks} == {
        "ci/old": "failure",
        "lint": None,
        "test": "success",
    }
    assert [review.disposition for review in pr.reviews] == [None, "a.py: Cap this.", "Risky at scale."]
    assert (evidence.repository, evidence.warnings) == (REPOSITORY, [])


def test_pull_requests_are_found_by_link_search_and_git(sources, linear, github, folder):
    checkout = Checkout(folder, f"https://user:secret@github.com/{REPOSITORY}.git")
    checkout.commit("Merge pull request #3 from example/eng-7-retry")
    rebased, loose = checkout.commit("ENG-7: Rebased"), checkout.commit("ENG-7: Pushed directly")
    linear.add("ENG-7", attachments=[{"url": "https://github.com/example/other/pull/1"}])
    github.add_pull(1, "example/other")
    github.add_pull(2, body="Closes eng-7.", commits=[(rebased, "ENG-7: Rebased")], merged_at=None)
    github.add_pull(3)
    github.add_pull(4, title="ENG-77: Not this one")
    evidence = sources(folder).evidence("ENG-7")
    assert [pr.url for pr in evidence.prs] == [f"{PULL}/2", f"{PULL}/3", "https://github.com/example/other/pull/1"]
    assert evidence.prs[0].merge_sha is None
    assert [commit.sha for commit in evidence.commits] == [loose]


def test_a_pull_request_that_only_mentions_an_issue_is_not_its_work(sources, linear, github, folder):
    Checkout(folder, f"https://github.com/{REPOSITORY}.git")
    linear.add("ENG-7")
    github.add_pull(11, body="Closes ENG-7.")
    github.add_pull(14, body="Next up: ENG-7")
    evidence = sources(folder).evidence("ENG-7")
    assert ([pr.number for pr in evidence.prs], evidence.mentions) == ([11], ["PR #14"])


def test_a_github_issue_has_its_tree_comments_and_own_pull_requests(sources, github):
    github.page_size = 1
    github.add_pull(31)
    github.paths[f"/repos/{REPOSITORY}/issues/7/parent"] = github.add_issue(1)
    github.add_issue(
        7,
        body="Reconnect.",
        labels=[{"name": "area:transport"}, "bug"],
        milestone={"id": 4, "title": "Beta"},
        parent_issue_url="given",
        sub_issues=[github.add_issue(8), github.add_issue(2, "Example/Other", state_reason="not_planned")],
        blocked_by=[github.add_issue(6, state="open")],
        comments=[{"id": 1, "body": "One", "user": None}, {"id": 2, "body": "Two"}],
        timeline=[{"event": "closed"}, mention(f"{PULL}/31"), mention("https://github.com/stranger/fork/pull/5")],
    )
    evidence = sources().evidence("Example/Lantern#7")
    issue = evidence.issue
    assert (issue.identifier, issue.milestone, issue.labels) == (ISSUE, "Beta", ["area:transport", "bug"])
    assert [(link.identifier, link.state) for link in (issue.parent, *issue.children, *issue.blocked_by)] == [
        (f"{REPOSITORY}#1", "Done"),
        (f"{REPOSITORY}#8", "Done"),
        ("example/other#2", "Canceled"),
        (f"{REPOSITORY}#6", "Open"),
    ]
    assert [each.body for each in issue.comments] == ["One", "Two"]
    assert (evidence.kind, [pr.number for pr in evidence.prs], evidence.warnings) == ("github_issue", [31], [])


def test_a_pull_request_can_be_the_issue(sources, github):
    github.add_issue(31, html_url=f"{PULL}/31", pull_request={"merged_at": "2026-03-01T09:00:00Z"})
    github.add_pull(31)
    evidence = sources(source="github").evidence("#31")
    assert (evidence.issue.identifier, [pr.number for pr in evidence.prs]) == (f"{REPOSITORY}#31", [31])


@pytest.mark.parametrize(("pulls", "read"), [(0, 0), (2, 2), (23, 20)])
def test_requests_per_issue_are_bounded(sources, linear, github, pulls, read):
    urls = [github.add_pull(100 + number)["html_url"] for number in range(pulls)]
    linear.add("ENG-7", attachments=[{"url": url} for url in urls])
    github.add_issue(7, timeline=[mention(url) for url in urls])
    evidence = sources().evidence("ENG-7")
    assert (len(evidence.prs), len(linear.requests), len(github.requests)) == (read, 1, 1 + 8 * read)
    assert any("Only 20 pull requests" in warning for warning in evidence.warnings) == (pulls > read)
    github.requests.clear()
    sources().evidence(ISSUE)
    assert len(github.requests) == 3 + 8 * read


def test_the_record_alone_takes_one_request(sources, either, linear, github):
    assert sources().issue(either[2]).state == "Done"
    assert len(linear.requests + github.requests) == 1


def test_finished_linear_issues_come_oldest_first(sources, linear):
    linear.page_size = 1
    for key, day in [("ENG-1", "03-09"), ("ENG-2", "02-28"), ("OPS-3", "03-01"), ("ENG-4", "03-02")]:
        linear.add(key, completedAt=f"2026-{day}T00:00:00.000Z", updatedAt=day)
    linear.add("ENG-5", completedAt=None)
    assert sources().finished_since(date(2026, 3, 1)) == [("OPS-3", "03-01"), ("ENG-4", "03-02"), ("ENG-1", "03-09")]
    assert [key for key, _ in sources(linear_team="ops").finished_since(date(2026, 3, 1))] == ["OPS-3"]


def test_finished_github_issues_leave_out_pull_requests_and_abandoned_work(sources, github):
    github.page_size = 2
    github.add_issue(1, closed_at="2026-03-05T00:00:00Z")
    github.add_issue(2, closed_at="2026-02-01T00:00:00Z")
    github.add_issue(3, pull_request={"merged_at": "2026-03-01T00:00:00Z"})
    github.add_issue(4, state_reason="not_planned")
    github.add_issue(5)
    found = sources(source="github").finished_since(date(2026, 3, 1))
    assert found == [(f"{REPOSITORY}#{number}", "2026-03-09T10:00:00Z") for number in (5, 1)]


@pytest.mark.parametrize(
    ("token", "origin", "warning"),
    [
        ("", f"git@github.com:{REPOSITORY}.git", "There is no GitHub token"),
        (GITHUB_TOKEN, None, "There is no GitHub remote"),
        (GITHUB_TOKEN, f"https://code.example/{REPOSITORY}", "There is no GitHub remote"),
    ],
)
def test_without_github_commits_stand_in(sources, linear, github, folder, monkeypatch, token, origin, warning):
    monkeypatch.setenv("GH_TOKEN", token)
    sha = Checkout(folder, origin).commit("ENG-7: Retry")
    linear.add("ENG-7")
    evidence = sources(folder).evidence("ENG-7")
    assert ([commit.sha for commit in evidence.commits], github.requests) == ([sha], [])
    assert evidence.warnings[0].startswith(warning)


def test_missing_evidence_is_a_warning(sources, linear, github, slept):
    urls = [f"{PULL}/31", f"{PULL}/32", "https://code.example/a/b/pull/1"]
    linear.add("ENG-7", attachments=[{"url": url} for url in urls])
    github.add_pull(31, files=["a.py"], changed_files=3001)
    github.at["/check-runs"] = Answer(403, {"message": "Resource not accessible by personal access token"})
    github.at["/search/issues"] = Answer(200, {"items": [], "incomplete_results": True})
    evidence = sources().evidence("ENG-7")
    said = "\n".join(evidence.warnings)
    for part in ("code.example", "cut short", "only 1 of the 3,001 files", "Resource not", "lantern#32 (HTTP 404"):
        assert part in said
    assert ([pr.number for pr in evidence.prs], slept) == ([31], [])


@pytest.mark.parametrize(("limit", "remaining"), [("Requests", 0), ("Complexity", 0), ("Complexity", 12)])
def test_linear_is_left_alone_until_its_limit_resets(sources, linear, slept, warnings, stop_clock, limit, remaining):
    stop_clock("2026-03-10T12:00:00")
    linear.add("ENG-7")
    linear.throttle(40, limit, remaining)
    token = progress_listener.set(lambda *step: steps.append(step))
    steps = []
    assert sources().issue("ENG-7").title == "Title of ENG-7"
    progress_listener.reset(token)
    assert (sum(slept), steps[-1]) == (40, ("Waiting for Linear", 40, 40))
    assert "Linear's rate limit" in next(iter(warnings))


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        (Answer(429, {}, {"Retry-After": 7, "X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1773144090}), 7),
        (Answer(403, {}, {"Retry-After": "Tue, 10 Mar 2026 12:00:09 GMT"}), 9),
        (Answer(403, {}, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1773144090}), 90),
        (Answer(403, {"message": "You have exceeded a secondary rate limit"}, {"X-RateLimit-Remaining": 9}), 60),
        (Answer(429, b"", {"Retry-After": "nan"}), 60),
        (Answer(503, b"", {"Retry-After": 5}), 5),
    ],
)
def test_github_is_left_alone_for_as_long_as_it_asks(sources, github, slept, stop_clock, answer, seconds):
    stop_clock("2026-03-10T12:00:00")
    github.add_issue(7)
    github.script.append(answer)
    assert (sources().issue(ISSUE).title, sum(slept)) == ("Issue 7", seconds)


def test_a_long_wait_is_refused_at_once(sources, either, slept, folder):
    name, server, key = either
    server.script.append(Answer(429, {}, {"Retry-After": 1800}))
    with refused(folder, "rate-limited", f"{name}'s rate limit is used up. Try again in 30 minutes"):
        sources().issue(key)
    assert (slept, len(server.requests)) == ([], 1)


def test_a_passing_failure_is_retried_and_a_lasting_one_is_not(sources, either, folder):
    name, server, key = either
    server.script += [Answer(502, b"<html>"), Answer(200, b'{"da', {"Content-Length": 99})]
    assert sources().issue(key).state == "Done"
    server.at[""] = Answer(500)
    with refused(folder, "source-failed", f"{name} failed with HTTP 500"):
        sources().issue(key)
    assert len(server.requests) == 3 + 4


@pytest.mark.parametrize("drip", [b"", b" "], ids=["silent", "dripping"])
def test_a_reply_that_never_ends_times_out(sources, either, folder, drip):
    name, server, key = either
    over = threading.Event()

    def stall(connection):
        while not over.wait(0.01):
            connection.write(drip)

    server.script.append(Answer(200, stall))
    with refused(folder, "source-unreachable", f"{name} did not answer within 0.1 s"):
        sources(timeout=0.1, retries=0).issue(key)
    over.set()


@pytest.mark.parametrize("body", [b"", b"<html>Sign in</html>", b'{"data": {"iss', b"\xff", [], {}, {"data": 3}, "x"])
def test_an_empty_or_malformed_reply_is_refused(sources, either, folder, body):
    name, server, key = either
    server.script.append(Answer(200, body))
    with refused(folder, "bad-reply", f"{name}'s reply cannot be used"):
        sources().evidence(key)


def test_a_partial_linear_reply_is_refused(sources, linear, folder):
    linear.script.append(Answer(200, {"data": {"issue": {"id": "1"}}, "errors": [{"message": "Project not\nfound"}]}))
    with refused(folder, "bad-reply", r"it is partial \(Project not found\)"):
        sources().evidence("ENG-7")
    linear.add("ENG-7", title=None)
    with refused(folder, "bad-reply", "`title` is malformed"):
        sources().evidence("ENG-7")


def test_pages_that_loop_or_break_off_are_refused(sources, linear, github, folder):
    page = {"nodes": [], "pageInfo": {"hasNextPage": True, "endCursor": "same"}}
    linear.at[""] = Answer(200, {"data": {"issues": page}})
    with refused(folder, "bad-reply", "its pages never end"):
        sources().finished_since(date(2026, 3, 1))
    github.add_issue(7)
    for target, problem in [("?page=2", "its pages never end"), ("/gone", "a page after the first is missing")]:
        github.at["/comments"] = Answer(200, [], {"Link": f'<{target}>; rel="next"'})
        with refused(folder, "bad-reply", problem):
            sources().evidence(ISSUE)


def test_an_unknown_key_names_the_service(sources, either, folder):
    name, _, key = either
    with refused(folder, "unknown-issue", f"{name} .* {key}7"):
        sources().evidence(f"{key}7")


@pytest.mark.parametrize(
    ("token", "code"), [("", "missing-token"), ("expired-one", "bad-token"), ("a\nb", "bad-token")]
)
def test_a_missing_or_refused_token_names_its_variable(sources, either, folder, monkeypatch, token, code):
    name, server, key = either
    variable = {"Linear": "LINEAR_API_KEY", "GitHub": "GH_TOKEN"}[name]
    monkeypatch.setenv(variable, token)
    with refused(folder, code, variable):
        sources(source=name.lower()).evidence(key)
    assert len(server.requests) <= 1


def test_a_token_that_is_echoed_reaches_no_error_record_or_log(sources, linear, github, folder, caplog):
    caplog.set_level(logging.DEBUG)
    linear.add("ENG-7", description=f"Use {LINEAR_TOKEN}")
    github.add_pull(31, title=f"ENG-7 {GITHUB_TOKEN}")
    said = sources().evidence("ENG-7").model_dump_json()
    linear.script.append(linear_error("AUTHENTICATION_ERROR", f"Bad key {LINEAR_TOKEN}"))
    github.script.append(Answer(401, {"message": f"Bad key {GITHUB_TOKEN}"}))
    for key in ("ENG-7", ISSUE):
        with refused(folder, "bad-token") as caught:
            sources().issue(key)
        said += caught.value.message
    assert said.count("[redacted]") == 4
    assert "fictional" not in said + caplog.text


def test_a_redirect_is_followed_on_the_same_host_only(sources, either, folder):
    _, server, key = either
    sources().issue(key)
    server.script.append(Answer(301, b"", {"Location": server.requests[0].path}))
    assert sources().issue(key).state == "Done"
    with Server() as elsewhere, refused(folder, "source-redirected", "where the token is not sent"):
        server.script.append(Answer(307, b"", {"Location": elsewhere.url}))
        sources().issue(key)
    assert elsewhere.requests == []


def test_a_next_page_on_another_host_is_not_fetched(sources, github, folder):
    github.add_issue(7)
    with Server() as elsewhere, refused(folder, "source-redirected"):
        github.at["/comments"] = Answer(200, [], {"Link": f'<{elsewhere.url}/2>; rel="next"'})
        sources().evidence(ISSUE)
    assert elsewhere.requests == []


def test_gh_is_asked_only_for_the_configured_host(sources, github, monkeypatch, tmp_path):
    monkeypatch.delenv("GH_TOKEN")
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "meant-for-another-host")
    asked = '[ "$*" = "auth token --hostname 127.0.0.1" ]'
    program(tmp_path / "bin/gh", f'{asked} && echo "${{GH_ENTERPRISE_TOKEN:-{GITHUB_TOKEN}}}"')
    github.add_issue(7)
    assert sources().issue(ISSUE).title == "Issue 7"


@pytest.mark.parametrize("variable", ["GH_TOKEN", "GITHUB_TOKEN"])
@pytest.mark.parametrize("own", ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "login", None])
def test_an_enterprise_server_gets_only_its_own_token(sources, github, monkeypatch, tmp_path, folder, variable, own):
    monkeypatch.setenv("MEMFOLD_GITHUB_URL", f"{github.url}/api/v3")
    monkeypatch.delenv("GH_TOKEN")
    monkeypatch.setenv(variable, "meant-for-github-com")
    login = "for-the-server" * (own == "login")
    program(tmp_path / "bin/gh", f'echo "${{{variable}:-{login}}}"')
    if own and not login:
        monkeypatch.setenv(own, "for-the-server")
    with refused(folder, "bad-token" if own else "missing-token", "Set GH_ENTERPRISE_TOKEN"):
        sources().issue(ISSUE)
    assert [each.headers["authorization"] for each in github.requests] == ["Bearer for-the-server"] * bool(own)


@pytest.mark.parametrize(
    ("url", "variable"),
    [
        ("https://API.github.com", "GH_TOKEN"),
        ("https://api.example.ghe.com", "GH_TOKEN"),
        ("https://code.example/api/v3", "GH_ENTERPRISE_TOKEN"),
        ("https://api.github.com.example", "GH_ENTERPRISE_TOKEN"),
        ("https://api.notghe.com", "GH_ENTERPRISE_TOKEN"),
    ],
)
def test_a_token_variable_belongs_to_a_kind_of_host(monkeypatch, url, variable):
    for name in ("GH_TOKEN", "GH_ENTERPRISE_TOKEN"):
        monkeypatch.setenv(name, name)
    assert github_token(SourceSettings(github_url=url)) == variable


def test_addresses_come_from_the_settings(sources, linear, monkeypatch, warnings):
    monkeypatch.delenv("MEMFOLD_LINEAR_URL")
    linear.add("ENG-7")
    assert sources(linear_url=f"{linear.url}/other/", timeuot=3).issue("ENG-7").state == "Done"
    assert linear.requests[0].path == "/other"
    assert "`timeuot` is not a [sources] setting" in next(iter(warnings))


@pytest.mark.parametrize(
    "setting",
    [
        {"linear_url": "http://linear.invalid"},
        {"github_url": "https://user:secret@github.invalid"},
        {"github_url": "https://github.invalid:port"},
        {"github_url": 3},
        {"github_repository": "a/.."},
        {"timeout": 0},
        {"timeout": "30"},
        {"retries": 1.5},
    ],
    ids=str,
)
def test_a_bad_setting_is_refused(sources, folder, setting):
    with refused(folder, "bad-config", f"`{next(iter(setting))}` under") as caught:
        sources(**setting).issue("ENG-7")
    assert "secret" not in caught.value.message


def test_a_proxy_that_cannot_be_used_is_refused(sources, linear, folder, monkeypatch):
    monkeypatch.setenv("MEMFOLD_LINEAR_URL", linear.url.replace("http:", "https:"))
    monkeypatch.setenv("https_proxy", linear.url.replace("http:", "unknown:"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with refused(folder, "bad-config", "Check HTTPS_PROXY"):
        sources().issue("ENG-7")
