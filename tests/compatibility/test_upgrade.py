"""A person who used release 0.1.0 upgrades, and loses nothing. `make_samples.py` had that release write the samples."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from compatibility import samples
from servers import serving
from support import contents, ids, lay_out, needs_git, said, slow_except

import memfold

pytestmark = [needs_git, pytest.mark.skipif(sys.platform == "win32", reason="the samples have POSIX paths and modes")]

STORES = ["claude", "agent-vault", "okf", "plain", "memorb", "tiered", "project-memory"]
HARNESSES = ["claude-code", "codex", "gemini", "cursor", "opencode", "openclaw"]
# The folder that holds the lock is made before the first write, and so outlasts its undo.
LOCKED_FOLDERS = {
    "agent-vault": ["agent"],
    "memorb": ["memorbs"],
    "project-memory": [".opensymphony", ".opensymphony/memory"],
}
PROGRAM = Path(sys.executable).with_name("memfold")


@pytest.fixture
def upgrade(home, monkeypatch):
    """Lay out a sample as this user's folders, go to where they worked, and give the sample's facts."""

    def load(name, program=PROGRAM):
        facts = samples.load(f"release-0.1.0/{name}", home.parent.resolve(), program)
        subprocess.run(["git", "init", "-q", home / "shop"], check=True)
        monkeypatch.chdir(home / facts.get("cwd", "shop"))
        monkeypatch.setenv("PATH", str(PROGRAM.parent), prepend=os.pathsep)
        return facts | {"area": next(home.glob(facts.get("area", "shop")))}

    return load


def problems(cli):
    return [each for each in cli.json("doctor")["diagnostics"] if each["level"] != "info"]


@pytest.mark.parametrize("sample", STORES)
def test_a_store_opens_whole_and_reading_changes_nothing(sample, upgrade, cli):
    old = upgrade(sample)
    before = samples.checksum(old["area"])
    with memfold.open() as memory:
        listed, changes = memory.list(archived=True, k=100), memory.history(k=100).changes
        assert (memory.where().layout, sorted(ids(listed.notes)), listed.warnings) == (old["layout"], old["notes"], [])
        assert [f"{each.change} {each.operation}" for each in changes] == old["history"]
        assert [each for each in memory.lint().diagnostics if each.level == "error"] == []
        assert memory.recall("kiln").hits
        assert str(memory.where().path) in [str(each.path) for each in memory.stores().stores]
    assert problems(cli) == []
    assert samples.checksum(old["area"]) == before


@pytest.mark.parametrize("sample", STORES)
def test_undo_takes_back_every_old_write_byte_for_byte(sample, upgrade):
    old = upgrade(sample)
    latest = samples.checksum(old["area"])
    with memfold.open(memfold.open().where().path, layout=old["layout"]) as memory:
        undos = []
        for write in reversed(old["writes"]):
            memory.undo()
            undos.append(memory.history(k=1).changes[0].change)
            kept = LOCKED_FOLDERS.get(sample, ()) if write is old["writes"][0] else ()
            assert samples.checksum(old["area"], kept) == write["before"], write["command"]
        for number in reversed(undos):
            memory.undo(number)
    assert samples.checksum(old["area"]) == latest


@pytest.mark.parametrize("sample", STORES)
def test_a_new_write_and_then_an_old_one_are_undone_with_no_store_named(sample, upgrade):
    old = upgrade(sample)
    with memfold.open() as memory:
        memory.remember("The wheel is from Delft.", title="Wheel origin")
        memory.undo()
        memory.undo()
    assert samples.checksum(old["area"]) == old["writes"][-1]["before"]


@pytest.mark.parametrize("sample", ["claude", "agent-vault", "okf", "plain", "tiered"])
def test_a_purge_erases_the_old_history_of_a_note_under_all_its_names(sample, upgrade, home):
    upgrade(sample)
    with memfold.open() as memory:
        memory.forget("firing", purge=True)
        past = "".join(each.diff for each in memory.history(k=100).changes)
    assert ("Celadon" in past, re.findall("Fridays|Mondays", past)) == (True, [])
    assert [name for name, data in contents(home.parent).items() if re.search(b"Fridays|Mondays", data)] == []


def test_history_follows_a_store_that_is_renamed_before_this_version_first_opens_it(upgrade, home):
    old = upgrade("plain")
    with memfold.open(old["area"].rename(home / "renamed")) as memory:
        memory.undo()
    assert samples.checksum(home / "renamed") == old["writes"][-1]["before"]


def test_the_old_catalog_and_vectors_are_deleted_once_a_new_catalog_is_made(upgrade, home):
    """They hold the text of notes that may since have been forgotten, and nothing would ever update them."""
    key = samples.key_of(upgrade("plain")["area"].resolve())
    old = [f"{key}-{each}" for each in ("plain-9", "plain-9-vectors-f41a29986c08", "agent-vault-9", "plain+engine-9")]
    kept = [f"{key}-plain-999", f"{key}-vectors-000000000009", f"{'0' * 20}-plain-9"]
    catalogs = lay_out(home.parent / "memfold/cache/catalogs", {f"{each}/tables.sqlite": "" for each in old + kept})
    with memfold.open() as memory:
        assert memory.recall("kiln").hits
    assert [each for each in old + kept if (catalogs / each).exists()] == kept


def test_topic_docs_are_checked_in_a_clone_without_trusting_it(upgrade, cli):
    """As the old manual told a CI job to. The text of the block has changed, so it is behind until it is synced."""
    upgrade("project-memory")
    for words in (["remote", "add", "origin", "https://git.example/pottery/shop"], ["add", "."]):
        subprocess.run(["git", *words], check=True)
    assert [doc["action"] for doc in cli("sync-docs", "--check", "--json").json["docs"]] == ["behind"]
    assert cli("sync-docs", "--json").json["error"]["code"] == "untrusted"
    cli.json("sync-docs", "--store", ".opensymphony/memory")
    assert cli.json("sync-docs", "--check")["errors"] == 0


def test_settings_and_dismissed_findings_still_apply(upgrade):
    upgrade("plain")
    with memfold.open() as memory:
        assert [each.path for each in memory.lint().diagnostics if re.match("old|drafts", each.path)] == []


@pytest.mark.parametrize("sample", slow_except(STORES, "claude"))
def test_an_old_token_works_beside_a_new_one_until_it_is_revoked(sample, upgrade, server_command, tmp_path):
    old = upgrade(sample)
    with serving(server_command, memfold.open().where().path, tmp_path / "log", "serve") as server:
        client = server.client(token=old["token"])
        assert server.client("read").get("/notes").status_code == 200
        assert client.post("/notes", json={"text": "The wheel is from Delft."}).is_success
        with memfold.open(server.store) as memory:
            memory.token_revoke("dashboard")
        assert client.get("/notes").status_code == 401


def test_an_interrupted_write_to_two_folders_is_finished_and_can_be_undone(upgrade, cli):
    old = upgrade("interrupted")
    assert {each["code"] for each in problems(cli)} == {"interrupted-write"}
    with memfold.open() as memory:
        assert "finished an interrupted `remember`" in said(memory.lint(fix=True))
        assert "Masks" in Path("MEMORY.md").read_text(encoding="utf-8").title()
        memory.undo()
    assert samples.checksum(old["area"]) == old["writes"][-1]["before"]


def test_langgraph_finds_its_items_and_updates_them_in_place(upgrade):
    adapter, old = pytest.importorskip("memfold.adapters.langgraph"), upgrade("langgraph-items")
    with memfold.open(old["area"]) as memory:
        store = adapter.MemfoldStore(memory)
        for item in old["items"]:
            assert store.get(tuple(item["namespace"]), item["key"]).value == item["value"]
            store.put(tuple(item["namespace"]), item["key"], {"text": "New."})
        assert [each.value for each in store.search(())] == [{"text": "New."}] * 2


# Installations


def settings_in(home):
    """The files and folders of the harnesses, in the home folder and the project."""
    found = samples.entries(home)
    names = (name for name in found if not re.match(r"notes|\.claude/projects|shop/README", name))
    return {name: found[name].is_file() and found[name].read_bytes().decode() for name in names}


def commands_in(home, verb):
    """The arguments of each entry that starts this verb, once each."""

    def search(value):
        if isinstance(value, dict) and "command" in value:
            command = value["command"]
            words = [*(shlex.split(command) if isinstance(command, str) else command), *value.get("args", ())]
            yield from [tuple(words[1:])] * (words[:2] == [str(PROGRAM), verb])
        elif isinstance(value, dict | list):
            for each in value.values() if isinstance(value, dict) else value:
                yield from search(each)

    parsers = {".json": json.loads, ".toml": tomllib.loads}
    files = [parse(text) for name, text in settings_in(home).items() if (parse := parsers.get(Path(name).suffix))]
    return sorted(set(search(files)))


def install_again(cli):
    """The first step of the changelog."""
    return [cli.json("install", *flags) for flags in ((), ("--scope", "project"))]


def test_the_old_hook_entries_run(upgrade, home, cli):
    upgrade("installs")
    cli.json("reindex")
    cli.json("reindex", "--store", home / "notes")
    entries = commands_in(home, "hook")
    assert len(entries) == 17
    for number, flags in enumerate({words[2:] for words in entries}):
        event = {"session_id": str(number), "cwd": os.getcwd(), "prompt": "Which day does the kiln fire?"}
        runs = [
            cli("hook", hook, *flags, stdin=json.dumps(event | {"hook_event_name": name}))
            for hook, name in (("session-start", "SessionStart"), ("prompt", ""), ("checkpoint", "SessionEnd"))
            if ("hook", hook, *flags) in entries
        ]
        assert {(run.status, run.err) for run in runs} == {(0, "")}, flags
        assert any("Fridays" in run.out for run in runs), flags


@pytest.mark.slow
def test_the_old_mcp_entries_run(upgrade, home, server_command):
    upgrade("installs")
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "recall", "arguments": {"query": "kiln"}}},
    ]
    entries = commands_in(home, "mcp")
    assert len(entries) == 3
    for words in entries:
        command = [*server_command, *(word.replace("${workspaceFolder}", os.getcwd()) for word in words)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
            print(
                *(json.dumps({"jsonrpc": "2.0"} | each) for each in messages), sep="\n", file=server.stdin, flush=True
            )
            assert "Fridays" in [server.stdout.readline() for _ in range(2)][1], words


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.slow
def test_the_old_plugins_run(upgrade, home, tmp_path):
    upgrade("installs")
    script = """
        const [system, hooks] = [[], {}];
        const opencode = await (await import("./opencode.mjs")).Memfold({ directory: process.cwd() });
        await opencode["experimental.chat.system.transform"]({ sessionID: "1" }, { system });
        (await import("./openclaw.mjs")).default.register({ config: {}, on: (name, run) => (hooks[name] = run) });
        const context = { sessionKey: "agent:main:main", workspaceDir: process.cwd() };
        console.log(JSON.stringify([system, await hooks.before_prompt_build({ prompt: "Hello" }, context)]));
    """
    plugins = {"opencode": ".config/opencode/plugins/memfold.js", "openclaw": ".openclaw/extensions/memfold/index.js"}
    lay_out(tmp_path, {"run.mjs": script} | {f"{name}.mjs": (home / at).read_bytes() for name, at in plugins.items()})
    answers = json.loads(subprocess.run(["node", tmp_path / "run.mjs"], capture_output=True, check=True).stdout)
    assert ["Fridays" in str(answer) for answer in answers] == [True, True]


def test_doctor_lists_the_old_entries_until_they_are_installed_again(upgrade, home, cli):
    upgrade("installs")
    listed = [re.match(r"(\S+) \((\w+)\)", each["message"]).groups() for each in problems(cli)]
    assert listed == [(harness, scope) for scope in ("user", "project") for harness in HARNESSES]
    install_again(cli)
    assert problems(cli) == []
    for name in (".codex/config.toml", ".codex/hooks.json", ".openclaw/openclaw.json", "shop/.gemini/settings.json"):
        assert str(home.resolve() / "notes") in settings_in(home)[name]


@pytest.mark.slow
def test_installing_again_gives_what_a_first_installation_does(upgrade, home, cli):
    def words():
        """In any order, since a list that the user may have added to is only extended."""
        return {name: text and sorted(re.findall(r"[\w/.-]+", text)) for name, text in settings_in(home).items()}

    upgrade("installs", program="/opt/old/bin/memfold")
    install_again(cli)
    upgraded = words()
    for scope in ("user", "project"):
        cli.json("uninstall", "--scope", scope)
    for harness in HARNESSES:
        cli.json("install", harness, *["--store", home / "notes"] * (harness in ("codex", "openclaw")))
        cli.json("install", harness, "--scope", "project", *["--store", home / "notes"] * (harness == "gemini"))
    assert words() == upgraded


@pytest.mark.parametrize("is_installed_again", [False, True])
def test_uninstall_leaves_just_the_settings_that_were_there_before(is_installed_again, upgrade, home, cli):
    old = upgrade("installs")
    results = install_again(cli) if is_installed_again else []
    results += [cli.json("uninstall", "--scope", scope) for scope in ("user", "project")]
    folders = {str(folder): False for name in old["settings"] for folder in Path(name).parents[:-1]}
    assert settings_in(home) == old["settings"] | folders


@pytest.mark.slow
def test_what_the_user_changed_after_the_old_installation_survives(upgrade, home, cli):
    upgrade("installs")
    edits = {
        ".codex/config.toml": ('"mcp",', '"mcp", "--read-only",'),
        ".claude/settings.json": ('"timeout": 30', '"timeout": 77'),
        ".claude.json": ('"numStartups": 3', '"numStartups": 44'),
        ".claude/skills/memfold/SKILL.md": ("## Pruning", "## Tidying up"),
    }
    lay_out(home, {name: settings_in(home)[name].replace(*edit) for name, edit in edits.items()})
    install_again(cli)
    assert [name for name, (_, new) in edits.items() if new.split()[-1].strip(",") not in settings_in(home)[name]] == []
    cli.json("uninstall")
    left = {name: text for name, text in settings_in(home).items() if text and not name.startswith("shop")}
    assert [name for name, text in left.items() if "memfold" in text] == [".claude/skills/memfold/SKILL.md"]
    assert json.loads(left[".claude.json"]) == {"numStartups": 44, "mcpServers": {"kiln": {"command": "kiln-server"}}}
