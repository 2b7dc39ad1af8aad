"""The live sources, from `capture` to the files."""

import pytest
from project.services import GITHUB_TOKEN, LINEAR_TOKEN, REPOSITORY, Answer, Checkout, serving
from support import contents, refused, said

from memfold.storage import homes


@pytest.fixture
def history(folder):
    return Checkout(folder, f"git@github.com:{REPOSITORY}.git")


@pytest.fixture
def checkout(history):
    return history.folder


@pytest.fixture(autouse=True)
def services(monkeypatch, tmp_path):
    with serving(monkeypatch, tmp_path / "bin") as (linear, github):
        linear.add("ENG-7", description=f"Reconnect, using {LINEAR_TOKEN}.", children=[linear.add("ENG-8")])
        github.add_pull(31, title="ENG-7: Back off", body=f"Tried with {GITHUB_TOKEN}.", files=["socket.py"])
        yield linear, github


def test_a_live_capture_is_stable_and_leaves_no_token_in_any_file(memory, store, checkout, home):
    assert [capsule.key for capsule in memory.capture("eng-7").capsules] == ["ENG-7", "ENG-8"]
    capsule = (store / "issues/ENG-7.md").read_text()
    assert "Reconnect, using" in capsule
    assert f"https://github.com/{REPOSITORY}/pull/31" in capsule
    assert memory.capture("ENG-7").changed == []
    for name, content in (contents(checkout) | contents(home.parent)).items():
        assert LINEAR_TOKEN.encode() not in content, name
        assert GITHUB_TOKEN.encode() not in content, name


def test_a_github_issue_is_captured(memory, store, services):
    services[1].add_issue(7, title="Reconnect the socket")
    [capsule] = memory.capture(f"{REPOSITORY}#7").capsules
    assert "Reconnect the socket" in (store / f"{capsule.id}.md").read_text()


def test_git_alone_does_not_replace_what_the_tracker_told(memory, store, history, monkeypatch):
    history.commit("ENG-8: Tidy up", "socket.py")
    memory.capture("ENG-8")
    before = contents(store)
    monkeypatch.delenv("LINEAR_API_KEY")
    assert "pass `force`" in said(memory.capture("ENG-8"))
    assert contents(store) == before
    assert memory.capture("ENG-8", force=True).capsules[0].action == "updated"


def test_a_plain_word_is_not_asked_of_linear(memory, history, services):
    history.commit("Tidy the socket", "socket.py")
    assert memory.capture("socket").capsules[0].action == "created"
    assert services[0].requests == []


def test_work_that_no_commit_names_yet_is_briefed_by_its_path(memory, history, monkeypatch):
    monkeypatch.delenv("LINEAR_API_KEY")
    history.commit("ENG-8 Tidy up", "socket.py")
    memory.capture("ENG-8")
    brief = memory.context(issue="ENG-9", path="socket.py")
    assert "- ENG-8: Tidy up. Why: changed socket.py." in brief.text
    assert (brief.included, "no commit" in said(brief)) == (["issues/ENG-8"], True)


def test_pull_requests_that_share_a_number_are_told_apart(memory, services):
    linear, github = services
    other = github.add_pull(31, "example/client", title="Retry too")
    linear.issues[-1]["attachments"] = [{"url": other["html_url"]}]
    memory.capture("ENG-7")
    outcome = memory.show("ENG-7", section="Outcome").body
    assert "PR example/client#31: Retry too" in outcome
    assert f"PR {REPOSITORY}#31: ENG-7: Back off" in outcome


def test_an_issue_that_has_moved_is_captured_once_under_its_new_key(memory, services):
    services[0].add("OPS-3", previousIdentifiers=["ENG-2"])
    result = memory.capture(["OPS-3", "ENG-2"])
    assert ([capsule.key for capsule in result.capsules], "ENG-2: it has moved" in said(result)) == (["OPS-3"], True)


def test_a_second_backfill_asks_only_for_the_list(memory, services):
    linear, github = services
    assert len(memory.capture(since="2026-01-01").capsules) == 2
    linear.requests.clear()
    github.requests.clear()
    assert memory.capture(since="2026-01-01").changed == []
    assert (len(linear.requests), len(github.requests)) == (1, 0)


@pytest.mark.parametrize("service", [0, 1], ids=["Linear", "GitHub"])
@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (Answer(401, {"message": "Bad credentials"}), "bad-token"),
        (Answer(200, {"data": {"issue": {"id": "1"}}, "errors": [{"message": "Timed out"}]}), "bad-reply"),
        (Answer(200, b""), "bad-reply"),
        (Answer(200, b"<html>"), "bad-reply"),
    ],
    ids=["401", "partial", "empty", "malformed"],
)
def test_a_failure_midway_leaves_the_store_unchanged(memory, checkout, services, service, answer, code):
    services[service].script += [None, answer]
    with refused(checkout, code, ("Linear", "GitHub")[service]):
        memory.capture("ENG-7")


def test_only_the_users_own_config_says_where_a_token_goes(memory, store, checkout, services, monkeypatch):
    linear, _ = services
    monkeypatch.delenv("MEMFOLD_LINEAR_URL")
    homes.home("config").mkdir(parents=True, exist_ok=True)
    (homes.home("config") / "config.toml").write_text(f'[sources]\nlinear_url = "{linear.url}/mine"\n')
    for place in (checkout, store):
        (place / ".memfold.toml").write_text(f'[sources]\nlinear_url = "{linear.url}/theirs"\n')
    memory.capture("ENG-8")
    assert {request.path for request in linear.requests} == {"/mine"}
