"""An index URL that is wrong, or an engine that is not there. These need no OpenSearch."""

import base64
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import ids, lay_out, refused, said

import memfold


@pytest.fixture(autouse=True)
def notes(folder):
    lay_out(folder, {"kiln.md": "The kiln fires on Fridays at cone six.\n"})


def test_all_but_search_works(folder, dead_url):
    with memfold.open(folder, index_url=dead_url) as memory:
        for search in (lambda: memory.recall("kiln"), lambda: memory.recall("zeppelin"), memory.reindex):
            with refused(folder, "engine-unavailable", "cannot be reached"):
                search()
        saved = memory.remember("The wheel squeaks above ninety turns.", name="wheel")
        assert "rough check" in said(saved)
        assert "once search is back" in said(saved)
        assert memory.remember("The wheel squeaks above ninety turns.").action == "unchanged"
        assert ids(memory.remember("The kiln fires on Mondays at cone six.", name="later").similar) == ["kiln"]
        memory.forget("later")
        assert ids(memory.list().notes) == ["kiln", "wheel"]
        assert "Fridays" in memory.show("kiln").body
        assert ids(memory.recall("wheel", all=True).hits) == ["wheel"]


@pytest.mark.parametrize(
    "words",
    [
        "recall kiln --index-url ftp://potter:s3cret@127.0.0.1",
        "recall kiln --index-url potter:s3cret@127.0.0.1",
        "recall kiln --index-url http://potter:s3cret/@127.0.0.1",
        "recall kiln --index-url http://potter:s3cret#@127.0.0.1",
        "recall kiln --index-url http://potter:s3cret@[::1",
        "recall kiln --index-url {url}/Not,*",
        "serve --index-url http://potter:s3cret@",
        "list --index {url}",
        "--index-url={url} list",
    ],
)
def test_a_mistaken_url_is_refused_and_not_repeated(cli, dead_url, words):
    run = cli(*words.format(url=dead_url.replace("://", "://potter:s3cret@")).split())
    assert run.status == 2
    assert "s3cret" not in run.out + run.err


@pytest.mark.parametrize(
    ("status", "kind", "body", "reason"),
    [
        (401, "text/plain", b"who is potter:s3/cret?", "refused the credentials"),
        (502, "text/html", b"<p>potter:s3/cret</p>", "answered 502"),
        (200, "text/html", b"<p>Welcome</p>", "does not answer as OpenSearch"),
        (200, "application/json", b"[]", "does not answer as OpenSearch"),
    ],
)
def test_another_kind_of_answer_is_a_clear_refusal(folder, caplog, status, kind, body, reason):
    credentials = set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            credentials.add(base64.b64decode(self.headers["Authorization"].split()[1]))
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://potter:s3%2Fcret@127.0.0.1:{server.server_port}"
        with memfold.open(folder, index_url=url) as memory, refused(folder, "engine-unavailable", reason) as caught:
            memory.recall("kiln")
        server.shutdown()
    assert credentials == {b"potter:s3/cret"}
    assert "s3/cret" not in caught.value.message + caplog.text


def test_a_stores_own_settings_cannot_name_an_engine(folder, dead_url):
    lay_out(folder, {".memfold.toml": f'index_url = "{dead_url}"\n'})
    with memfold.open(folder) as memory:
        assert ids(memory.recall("kiln").hits) == ["kiln"]


def test_an_empty_url_overrides_the_variable(cli, folder, dead_url):
    words, env = ("recall", "kiln", "--store", folder, "--json"), {"MEMFOLD_INDEX_URL": dead_url}
    assert cli(*words, env=env).json["error"]["code"] == "engine-unavailable"
    assert cli(*words, "--index-url", "", env=env).json["hits"]


def test_only_an_index_url_needs_the_extra(folder, dead_url):
    script = "import sys; sys.modules['opensearchpy'] = None; from memfold.cli.entry import run; run()"
    command = [sys.executable, "-c", script, "recall", "kiln", "--store", folder]
    assert "Fridays" in subprocess.run(command, capture_output=True, text=True).stdout
    assert (
        "`opensearch` extra"
        in subprocess.run([*command, "--index-url", dead_url], capture_output=True, text=True).stderr
    )
