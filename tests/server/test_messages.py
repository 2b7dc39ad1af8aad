"""The JSON API's messages name requests that the token may send, and never the command line's commands or flags."""

import json
import re

import pytest
from source_messages import command_line_in, messages
from support import lay_out

import memfold
from memfold.server.access import Client
from memfold.server.routes import ROUTES
from memfold.server.wording import RouteRewording

REQUEST = re.compile(r"`(GET|POST|PATCH|DELETE) /api/v1(/[^` ]+)(?: (\{[^`]*\}))?`")
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
EXPIRED = "---\nexpires: 2020-01-01\n---\nThe clay coupon is valid.\n"


def send_advised_request(api, message, id=""):
    method, path, body = REQUEST.search(message).groups()
    return api.request(method, path.replace("{id}", id), content=body)


def error_of(reply):
    return reply.json()["error"]["message"]


@pytest.mark.slow
@pytest.mark.parametrize("scope", ["public", "read", "write", "admin"])
def test_every_message_in_the_source_names_only_requests_that_the_scope_allows(scope):
    client = Client("", scope)
    allowed = {(route.method, route.path): route for route in ROUTES if client.may_run(route.command)}
    reworded = [RouteRewording(client).message(message, "recall") for message in messages()]
    assert [each for each in reworded if command_line_in(each)] == []
    requests = [found for each in reworded for found in REQUEST.findall(each)]
    assert len(requests) > 15
    for method, url, body in requests:
        path, _, query = url.partition("?")
        parameters = allowed[method, re.sub("(?<=^/notes/).+", "{id}", path)].parameters()
        names = [*re.findall(r"(\w+)=", query), *json.loads(body.replace("…", "0") or "{}")]
        assert all(client.may_pass(parameters[name]) for name in names), (method, url, body)


def test_the_requests_that_messages_advise_can_be_sent_as_written(serve, folder):
    memfold.init(folder, layout="claude")
    note = "---\nname: deploy\ndescription: Deploys\ntype: project\n---\n"
    lay_out(folder, {"deploy.md": f"{note}Deploy with {TOKEN}.\n"})
    api = serve().client("admin")
    missing = error_of(api.get("/notes/zzzzzz"))
    assert missing.endswith("Find it with `GET /api/v1/recall` or `list` (`GET /api/v1/notes`).")
    assert send_advised_request(api, error_of(api.post("/undo", json={"change": 99}))).json()["changes"]
    [warning] = api.delete("/notes/deploy").json()["warnings"]
    assert send_advised_request(api, warning, "deploy").json()["action"] == "purged"


def test_advice_that_needs_a_wider_scope_names_it(serve, folder):
    lay_out(folder, {"deploy.md": f"Deploy with {TOKEN}.\n"})
    server = serve()
    [warning] = server.client("write").delete("/notes/deploy").json()["warnings"]
    assert ("purge" in warning, warning.endswith("needs a token with the `admin` scope.")) == (False, True)
    refusal = error_of(server.client("read").post("/lint", json={"fix": True}))
    assert refusal.startswith("`fix` needs a token with the `write` scope, and this one has `read`.")


def test_findings_are_reworded_but_their_commands_stay_shell_lines(serve, folder):
    lay_out(folder, {"coupon.md": EXPIRED})
    [finding] = serve().client("write").get("/review", params={"code": "expired"}).json()["diagnostics"]
    assert "`forget` (`DELETE /api/v1/notes/{id}`)" in finding["advice"]
    assert finding["message"].endswith(finding["advice"])
    assert finding["command"].startswith("memfold forget ")


def test_only_the_viewers_own_user_is_told_of_flags(serve, folder):
    lay_out(folder, {"coupon.md": EXPIRED})
    url, _, key = (viewer := serve("view", "--no-open")).url.partition("/#token=")
    local, remote = viewer._replace(url=url).client(token=key), serve().client("read")
    for api, flag in ((local, "--archived"), (remote, "`archived`")):
        listed = api.get("/notes").json()
        [warning] = listed["warnings"]
        assert (flag in warning, listed["warning_codes"]) == (True, ["retired-left-out"])
        assert ("--as-of" in error_of(api.get("/recall", params={"query": "a", "as_of": "soon"}))) == (api is local)


def test_the_openapi_description_names_no_flag(serve):
    description = serve().client("read").get("/openapi.json").json()
    assert command_line_in(json.dumps(description, ensure_ascii=False)) == []
