"""A server's advice hides its paths, keeps the user's, and can act on the served store only."""

import shlex

import pytest
from servers import serving
from support import contents, lay_out

import memfold

EXPIRED = "---\nexpires: 2020-01-01\n---\nThe clay coupon is valid.\n"


@pytest.fixture
def api(server_command, folder, tmp_path):
    memfold.init(folder, layout="tiered")
    with serving(server_command, folder, tmp_path / "log", "serve") as server:
        yield server.client("write")


def test_a_command_acts_on_the_served_store_or_fails(api, folder, tmp_path, cli):
    note = "memory/40-domains/coupon.md"
    lay_out(folder, {note: EXPIRED})
    other = lay_out(tmp_path / "other", {".memfold.toml": "", note: EXPIRED})
    before, reply = contents(other), api.get("/review", params={"code": "expired"})
    assert str(folder.parent) not in reply.text
    words = shlex.split(reply.json()["diagnostics"][0]["command"])[1:]
    assert cli(*words, cwd=other, env={"MEMFOLD_HOME": str(tmp_path / "another-user")}).status == 1
    assert cli(*words, cwd=other).status == 0
    assert ((folder / note).exists(), contents(other)) == (False, before)


@pytest.mark.parametrize(
    "text", ["Logs go to /var/log/shop on port {}.", "The “shop” logs go to /var/log/shop --store 'a' on port {}."]
)
def test_commands_and_quotations_keep_a_facts_paths(api, text):
    api.post("/notes", json={"text": text.format(8443), "scope": "shared"})
    [similar] = api.post("/notes", json={"text": text.format(9443)}).json()["similar"]
    [found] = api.get("/review", params={"code": "contradiction"}).json()["diagnostics"]
    assert all(text.format(9443) in shlex.split(each["command"]) for each in (similar, found))
    assert all(text.format(port) in found["message"] for port in (8443, 9443))
