"""What `view` serves, and to whom."""

import hmac
import socket
from pathlib import Path

import pytest
from conversation_logs import write_log

pytestmark = pytest.mark.slow


def status_with(viewer, key):
    return viewer.api.get("/notes", headers={"Authorization": f"Bearer {key}"}).status_code


def answer_for(viewer, secret):
    challenge = viewer.api.get(f"{viewer.url}/challenge", headers={"Authorization": ""}).json()["challenge"]
    return hmac.new(secret.encode(), challenge.encode(), "sha256").hexdigest()


def test_view_has_every_scope_and_the_conversations_and_serve_has_neither(shop, home, start_view, start_serve):
    write_log("claude-code", home, Path.cwd(), [("user", "We dropped the message queue because polling was simpler.")])
    local, remote = start_view().api, start_serve(Path.cwd() / ".agents/memory").client("admin")
    assert [each["scope"] for each in local.get("/notes").json()["notes"]] == ["user", "local", "project"]
    assert [each["title"] for each in remote.get("/notes").json()["notes"]] == ["Releases"]
    asked = {"query": "message queue", "conversations": True}
    assert "polling" in local.get("/recall", params=asked).text
    assert remote.get("/recall", params=asked).status_code == 400
    assert remote.get("/viewer/secret").status_code == 404


def test_after_a_restart_the_port_is_the_same_and_only_the_secret_still_opens_it(shop, start_view, servers):
    first = start_view()
    secret = first.api.get("/viewer/secret").json()["secret"]
    old_keys = first.printed.partition("=")[2], answer_for(first, secret)
    assert [status_with(first, key) for key in (*old_keys, secret)] == [200, 200, 401]
    servers.close()
    second = start_view()
    assert second.url == first.url
    assert [status_with(second, key) for key in (*old_keys, answer_for(second, secret))] == [401, 401, 200]
    second.api.delete("/viewer/secret")
    assert status_with(second, answer_for(second, secret)) == 401


def test_if_the_port_is_taken_another_is_used_which_the_secret_does_not_open(shop, start_view, servers, tmp_path):
    first = start_view()
    secret = first.api.get("/viewer/secret").json()["secret"]
    servers.close()
    with socket.create_server(("127.0.0.1", int(first.url.rpartition(":")[2]))):
        second = start_view()
        assert status_with(second, answer_for(second, secret)) == 401
    assert "another program has the usual port" in (tmp_path / "server-1.log").read_text()
