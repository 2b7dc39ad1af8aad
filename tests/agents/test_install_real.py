"""The harnesses' own programs read what install wrote. HARNESS_BIN names the folder that holds them.

No account is needed. OpenClaw needs Node 24 on PATH.
"""

import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support import lay_out

import memfold

BIN = os.environ.get("HARNESS_BIN")
pytestmark = pytest.mark.skipif(not BIN, reason="HARNESS_BIN is not set")
SCOPES = pytest.mark.parametrize("scope", ["user", "project"])
QUESTION = "Which cone does the kiln fire to?"
QUIET = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "npm_config_offline": "true",  # OpenCode would fetch its plugin types, which the shim does not use
}


def invocation(program, *words):
    """With none of the caller's keys or settings."""
    found = shutil.which(program, path=BIN) or pytest.skip(f"{program} is not in HARNESS_BIN")
    env = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR", "MEMFOLD_HOME")} | QUIET
    return {"args": [found, *words], "env": env, "text": True, "stdout": subprocess.PIPE}


def run(*words):
    return subprocess.run(**invocation(*words), stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT, timeout=240).stdout


@pytest.fixture
def memory(tmp_path):
    store = tmp_path / "my notes"
    memfold.init(store, layout="claude")
    lay_out(Path.cwd(), {".git/HEAD": "ref: refs/heads/main\n"})
    with memfold.open(store) as opened:
        opened.remember("The kiln fires to cone six.", title="Kiln firing")
        yield opened


@pytest.fixture
def model():
    """A chat model on loopback that always says "Done." Gives its address, and the requests that it has had."""
    requests = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            chunk = {
                "choices": [{"index": 0, "delta": {"role": "assistant", "content": "Done."}, "finish_reason": "stop"}]
            }
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", requests
        server.shutdown()


def assert_given_memory(requests):
    """The index is in the system prompt, and the recalled note beside the user's words."""
    messages = [request for request in requests if request.get("tools")][-1]["messages"]
    system, user = (json.dumps([each for each in messages if each["role"] == role]) for role in ("system", "user"))
    assert "Kiln firing" in system
    assert "cone six" in user


@SCOPES
def test_claude_code(memory, home, scope):
    trust = {"projects": {str(Path.cwd()): {"hasTrustDialogAccepted": True}}}
    approval = {"enabledMcpjsonServers": ["memfold"]}
    lay_out(home, {".claude.json": json.dumps(trust), ".claude/settings.json": json.dumps(approval)})
    memory.install("claude-code", scope=scope)
    assert "Connected" in run("claude", "mcp", "list")
    run("claude", "--init-only", "--debug-file", str(home / "debug.log"))
    assert "Kiln firing" in (home / "debug.log").read_text()
    memory.uninstall("claude-code", scope=scope)
    assert "No MCP servers" in run("claude", "mcp", "list")


@SCOPES
def test_codex(memory, home, scope):
    lay_out(home, {".codex/config.toml": f'[projects."{Path.cwd()}"]\ntrust_level = "trusted"\n'})
    memory.install("codex", scope=scope)
    assert '"name": "memfold"' in run("codex", "mcp", "list", "--json")
    prompt = run("codex", "debug", "prompt-input")
    assert "BEGIN memfold" in prompt
    assert "memfold-tiered" in prompt

    with subprocess.Popen(**invocation("codex", "app-server"), stdin=subprocess.PIPE) as server:

        def ask(method, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
            return next(answer for answer in map(json.loads, server.stdout) if answer.get("id") == method)["result"]

        ask("initialize", clientInfo={"name": "test", "version": "1"})
        [listed] = ask("hooks/list", cwds=[str(Path.cwd())])["data"]
    assert (len(listed["hooks"]), listed["warnings"], listed["errors"]) == (4, [], [])


@SCOPES
def test_gemini(memory, home, scope):
    lay_out(home, {".gemini/trustedFolders.json": json.dumps({str(Path.cwd()): "TRUST_FOLDER"})})
    memory.install("gemini", scope=scope)
    assert "- Connected" in run("gemini", "mcp", "list")  # it waits only 5 s, so a busy machine can fail this
    assert "memfold-tiered" in run("gemini", "skills", "list")


@SCOPES
def test_opencode(memory, scope):
    memory.install("opencode", scope=scope)
    assert "connected" in run("opencode", "mcp", "list")
    assert "memfold-tiered" in run("opencode", "debug", "skill")
    assert "plugins/memfold.js" in run("opencode", "debug", "config")
    memory.uninstall("opencode", scope=scope)
    assert "No MCP servers" in run("opencode", "mcp", "list")


def test_opencode_gives_the_model_its_memory(memory, model):
    address, requests = model
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": address}, "models": {"m": {}}}
    lay_out(Path.cwd(), {"opencode.json": json.dumps({"model": "local/m", "provider": {"local": provider}})})
    memory.install("opencode")
    assert "Done." in run("opencode", "run", QUESTION)
    assert_given_memory(requests)


def test_openclaw_gives_the_model_its_memory(memory, model, home):
    address, requests = model
    provider = {"baseUrl": address, "apiKey": "none", "api": "openai-completions", "models": [{"id": "m", "name": "m"}]}
    config = {"agents": {"defaults": {"model": {"primary": "local/m"}}}, "models": {"providers": {"local": provider}}}
    lay_out(home, {".openclaw/openclaw.json": json.dumps(config)})
    memory.install("openclaw")
    assert "Done." in run("openclaw", "agent", "--local", "--agent", "main", "--message", QUESTION)
    assert_given_memory(requests)


def test_openclaw(memory):
    memory.install("openclaw")
    assert "Config valid" in run("openclaw", "config", "validate")
    assert "memfold: ok" in run("openclaw", "mcp", "doctor", "memfold", "--probe")
    plugin = run("openclaw", "plugins", "inspect", "memfold", "--runtime", "--json")
    assert '"status": "loaded"' in plugin
    assert '"name": "before_prompt_build"' in plugin
    assert "memfold-tiered" in run("openclaw", "skills", "list", "--json")
