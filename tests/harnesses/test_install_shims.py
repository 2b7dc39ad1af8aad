"""The JavaScript that install gives OpenCode and OpenClaw, run by node as those call it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import lay_out

import memfold

pytestmark = pytest.mark.skipif(not shutil.which("node") or sys.platform == "win32", reason="needs node and sh")

SHIMS = {"opencode": ".opencode/plugins/memfold.js", "openclaw": ".openclaw/extensions/memfold/index.js"}
PRELUDES = {
    "opencode": """
        const plugin = await shim.Memfold({ directory: process.cwd() });
        const say = async (text) => {
          const parts = [{ id: "prt_1", type: "text", text }];
          await plugin["chat.message"]({ sessionID: "s1" }, { message: { id: "msg_1" }, parts });
          const system = [];
          await plugin["experimental.chat.system.transform"]({ sessionID: "s1" }, { system });
          return [...system, ...parts.slice(1).map((part) => part.text)];
        };
    """,
    "openclaw": """
        const on = {}, config = {}, pluginConfig = {};
        shim.default.register({ config, pluginConfig, on: (name, handler) => (on[name] = handler) });
        const say = async (prompt, sessionKey = "agent:main:main") => {
          const context = { sessionId: "s1", sessionKey, workspaceDir: process.cwd() };
          return Object.values(await on.before_prompt_build({ prompt }, context));
        };
    """,
}
BOTH = pytest.mark.parametrize("harness", SHIMS)
RECORDER = r"""
    printf '{"verb": "%s", "input": %s}\n' "$2" "$(cat)" >> calls
    printf '{"context": "%s"}' "$2"
"""


@pytest.fixture
def drive(folder):
    """Install a shim, run the body of a function beside it, and give what that returns."""
    memfold.init(folder, layout="claude")

    def run(harness, body):
        with memfold.open(folder) as memory:
            memory.install(harness, scope="project")
        # Bun, which OpenCode runs on, needs no such file.
        lay_out(Path.cwd(), {"package.json": '{"type": "module"}'})
        script = f"""
            const wait = setTimeout;
            if (process.env.HURRY) globalThis.setTimeout = (then, ms) => wait(then, ms / 50);
            const shim = await import("./{SHIMS[harness]}");
            {PRELUDES[harness]}
            console.log(JSON.stringify(await (async () => {{ {body} }})() ?? null));
        """
        done = subprocess.run(
            ["node", "--input-type=module", "-e", script], capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def stand_in(monkeypatch, tmp_path):
    """Install a shell script in memfold's place."""

    def use(script):
        program = lay_out(tmp_path / "my bin", {"memfold": f"#!/bin/sh\n{script}\n"}) / "memfold"
        program.chmod(0o755)
        monkeypatch.setattr(sys, "argv", [str(program)])
        return program

    return use


def calls():
    return [json.loads(line) for line in Path("calls").read_text().splitlines()]


def events():
    return [(call["verb"], call["input"]["hook_event_name"], call["input"].get("source")) for call in calls()]


@BOTH
def test_the_agent_is_given_its_memory(drive, folder, harness):
    with memfold.open(folder) as memory:
        memory.remember("The kiln fires to cone six.", title="Kiln firing")
    assert "Kiln firing" in drive(harness, 'return say("Hello");')[0]


def test_opencode_events(drive, stand_in):
    stand_in(RECORDER)
    body = """
        const emit = (type, properties) => plugin.event({ event: { type, properties } });
        const first = await say("完了 `$(x)`");
        await emit("session.error", { sessionID: "s1", error: { name: "MessageAbortedError" } });
        await emit("session.error", { sessionID: "s1", error: { name: "APIError" } });
        await plugin["experimental.session.compacting"]({ sessionID: "s1" });
        await emit("session.compacted", { sessionID: "s1" });
        const second = await say("again");
        await emit("session.deleted", { info: { id: "s1" } });
        await plugin.event(undefined);
        return [first, second];
    """
    assert drive("opencode", body) == [["session-start", "prompt"], ["session-start", "prompt"]]
    assert calls()[1]["input"] == {
        "hook_event_name": "prompt",
        "session_id": "s1",
        "cwd": os.getcwd(),
        "prompt": "完了 `$(x)`",
    }
    assert events() == CONVERSATION


def test_openclaw_events(drive, stand_in):
    stand_in(RECORDER)
    body = """
        const context = { sessionId: "s1" }, first = await say("one");
        await on.agent_end({ success: true }, context);
        await on.agent_end({ success: false }, context);
        await on.before_compaction({}, context);
        await on.after_compaction({}, context);
        await say("two");
        await on.session_end({}, context);
        await on.session_end(undefined, undefined);
        return first;
    """
    assert drive("openclaw", body) == ["session-start", "prompt"]
    assert events() == CONVERSATION
    assert {call["input"]["cwd"] for call in calls()} == {os.getcwd()}


CONVERSATION = [
    ("session-start", "session-start", "startup"),
    ("prompt", "prompt", None),
    ("checkpoint", "failure", None),
    ("checkpoint", "compaction", None),
    ("session-start", "session-start", "compact"),
    ("prompt", "prompt", None),
    ("checkpoint", "session-end", None),
]


@pytest.mark.parametrize(
    ("key", "config", "kind"),
    [
        ("agent:main:main", {}, "direct"),
        ("agent:main:telegram:direct:42", {}, "direct"),
        ("agent:main:telegram:group:-7:topic:4", {}, "group"),
        ("agent:main:discord:channel:12", {}, "group"),
        ("agent:main:cron:nightly", {}, None),
        ("agent:main:main", {"session": {"groupScope": "main"}}, None),
        ("agent:main:main", {"bindings": [{"session": {"groupScope": "main"}}]}, None),
    ],
)
def test_openclaw_calls_a_chat_direct_only_when_sure(drive, stand_in, key, config, kind):
    stand_in(RECORDER)
    drive("openclaw", f'Object.assign(config, {json.dumps(config)}); await say("Hello", "{key}");')
    assert [call["input"].get("chat_type") for call in calls()] == [kind, kind]


def test_openclaw_blocks_the_tools_unless_the_chat_is_private(drive):
    body = """
        const blocked = (toolName, sessionKey) => on.before_tool_call({ toolName }, { sessionKey })?.block ?? false;
        const group = "agent:main:telegram:group:-7", cron = "agent:main:cron:nightly";
        const usual = {
          main: blocked("memfold__recall", "agent:main:main"),
          direct: blocked("memfold__recall", "agent:main:telegram:direct:42"),
          group: blocked("memfold__recall", group),
          write: blocked("memfold__remember", group),
          codex: blocked("mcp__memfold__show", group),
          other: blocked("web_search", group),
          cron: blocked("memfold__recall", cron),
          unknown: blocked("memfold__recall", undefined),
        };
        pluginConfig.privateSessions = ["agent:main:cron", "agent:main:tele"];
        const listed = { listedCron: blocked("memfold__recall", cron), stillGroup: blocked("memfold__recall", group) };
        return Object.entries({ ...usual, ...listed }).filter(([, is]) => is).map(([name]) => name);
    """
    assert drive("openclaw", body) == ["group", "write", "codex", "cron", "unknown", "stillGroup"]


def test_openclaws_hooks_get_the_servers_variables(drive, stand_in):
    stand_in("""printf '{"context": "%s"}' "$XDG_STATE_HOME" """)
    body = 'config.mcp = { servers: { memfold: { env: { XDG_STATE_HOME: "/state" } } } }; return say("Hello");'
    assert drive("openclaw", body) == ["/state", "/state"]


@BOTH
@pytest.mark.parametrize("script", ["exit 3", "echo not json", "echo '{\"context\": 5}'", "exec sleep 600", 'rm "$0"'])
def test_a_broken_memfold_never_stops_the_agent(drive, stand_in, monkeypatch, harness, script):
    monkeypatch.setenv("HURRY", "1")
    stand_in(script)
    assert drive(harness, 'return say("long ".repeat(100_000));') == []
