"""Running the harnesses' own programs. HARNESS_BIN names the folder that holds them.

No account is needed. OpenClaw needs Node 24 on PATH.
"""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import lay_out

_BIN = os.environ.get("HARNESS_BIN") and os.path.abspath(os.environ["HARNESS_BIN"])
needs_harnesses = pytest.mark.skipif(not _BIN, reason="HARNESS_BIN is not set")

_QUIET = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "npm_config_offline": "true",  # OpenCode would fetch its plugin types, which the shim does not use
}


def _invocation(program, *words, **variables):
    """With none of the caller's keys or settings."""
    found = shutil.which(program, path=_BIN) or pytest.skip(f"{program} is not in HARNESS_BIN")
    env = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR", "MEMFOLD_HOME")} | _QUIET | variables
    env |= {name: value for name, value in os.environ.items() if name.startswith("XDG_")}
    return {"args": [found, *words], "env": env, "text": True, "stdout": subprocess.PIPE}


def run(*words, **variables):
    invocation = _invocation(*words, **variables)
    return subprocess.run(**invocation, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT, timeout=240).stdout


@contextmanager
def codex_server():
    """Give a function that calls a method of Codex's app server, and that can wait for a notification after it."""
    with subprocess.Popen(**_invocation("codex", "app-server"), stdin=subprocess.PIPE) as server:

        def ask(method, until=None, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
            answers = map(json.loads, server.stdout)
            answer = next(each for each in answers if each.get("id") == method)
            assert "result" in answer, answer
            if until:
                next(each for each in answers if each.get("method") == until)
            return answer["result"]

        ask("initialize", clientInfo={"name": "test", "version": "1"}, capabilities={"experimentalApi": True})
        yield ask


def trust_codex_hooks():
    """Do what the user does in /hooks."""
    with codex_server() as ask:
        [listed] = ask("hooks/list", cwds=[str(Path.cwd())])["data"]
    with (Path.home() / ".codex/config.toml").open("a") as config:
        for hook in listed["hooks"]:
            config.write(f'\n[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n')


# Each of these sets a harness up to use the stand-in model. It returns a function that has the agent answer one prompt
# in the working directory, and gives the program's output.


def claude_code(model):
    env = {"ANTHROPIC_BASE_URL": model.address, "ANTHROPIC_API_KEY": "none"}
    return lambda prompt, *flags: run("claude", "--allowedTools", "mcp__memfold", *flags, "-p", prompt, **env)


def codex(model):
    config = [
        'model = "m"',
        'model_provider = "local"',
        f'model_providers.local = {{ name = "local", base_url = "{model.address}/v1", wire_api = "responses" }}',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "features.plugins = false",
    ]
    lay_out(Path.home(), {".codex/config.toml": "".join(f"{line}\n" for line in config)})
    return lambda prompt, *words: run("codex", "exec", "--skip-git-repo-check", *words, prompt)


def gemini(model, /, **settings):
    settings |= {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    files = {
        "settings.json": settings,
        "trustedFolders.json": {str(Path.cwd()): "TRUST_FOLDER"},
    }
    lay_out(Path.home() / ".gemini", {name: json.dumps(content) for name, content in files.items()})
    env = {"GOOGLE_GEMINI_BASE_URL": model.address, "GEMINI_API_KEY": "none"}
    return lambda prompt, *flags: run("gemini", "-m", "m", *flags, "-p", prompt, **env)


def opencode(model):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{model.address}/v1"}, "models": {"m": {}}}
    lay_out(Path.cwd(), {"opencode.json": json.dumps({"model": "local/m", "provider": {"local": provider}})})
    return lambda prompt, *flags: run("opencode", "run", *flags, prompt)


def openclaw(model):
    provider = {"baseUrl": f"{model.address}/v1", "apiKey": "none", "api": "openai-completions"}
    provider["models"] = [{"id": "m", "name": "m"}]
    config = {"agents": {"defaults": {"model": {"primary": "local/m"}}}, "models": {"providers": {"local": provider}}}
    config["memory"] = {"search": {"enabled": False}}  # it would look for an embedding service
    lay_out(Path.home(), {".openclaw/openclaw.json": json.dumps(config)})
    return lambda prompt, *flags: run("openclaw", "agent", "--local", "--agent", "main", "--message", prompt, *flags)
