"""The agent vault: `facts/<slug>.md`, an index that only lists, and a log by day."""

import os
import shlex
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters, stdio_client
from mcp.types import Implementation
from support import ids, refused, said, text_of, texts

import memfold

HEAD = '---\nokf_version: "0.1"\n---\n\n# Agent memory\n'
INDEX = HEAD + "\n- [Editor](facts/editor.md) — Which editor Ana uses\n"
OLD_DAY = "## 2021-03-04\n\n- **Create** [Editor](facts/editor.md) — she said so (09:30:00Z)\n"
EDITOR = (
    "---\ntype: user\ntitle: Editor\ndescription: Which editor Ana uses\n"
    "created: 2021-03-04T09:30:00Z\nupdated: 2021-03-04T09:30:00Z\nsource: chat\n---\n\nAna uses Helix.\n"
)
VAULT = {"agent/index.md": INDEX, "agent/log.md": "# Log\n\n" + OLD_DAY, "agent/facts/editor.md": EDITOR}


def log_with(*entries):
    return "# Log\n\n## <today>\n\n" + "".join(f"- {entry} (<time>)\n" for entry in entries) + "\n" + OLD_DAY


@pytest.fixture
def memory(memory_of):
    return memory_of(VAULT)


def test_init_makes_an_index_a_log_and_the_facts_folder(folder):
    memfold.init(folder, layout="agent-vault")
    assert texts(folder) == {"agent/index.md": HEAD, "agent/log.md": "# Log\n"}
    assert (folder / "agent" / "facts").is_dir()


@pytest.mark.parametrize("zone", ["UTC", "EAST-14", "WEST+12"])
def test_remember_writes_six_fields_an_index_line_and_a_log_entry_in_utc(memory, folder, timezone, zone):
    timezone(zone)
    memory.remember(
        "Deploy on Tuesdays.", title="Deploy day", description="When to ship", source="standup", reason="agreed"
    )
    timezone("UTC")
    assert texts(folder) == {
        "agent/facts/editor.md": EDITOR,
        "agent/facts/deploy-day.md": "---\ntype: project\ntitle: Deploy day\ndescription: When to ship\n"
        "created: <now>\nupdated: <now>\nsource: standup\n---\n\nDeploy on Tuesdays.\n",
        "agent/index.md": INDEX + "- [Deploy day](facts/deploy-day.md) — When to ship\n",
        "agent/log.md": log_with("**Create** [Deploy day](facts/deploy-day.md) — agreed"),
    }


def test_text_alone_is_enough_for_all_six_fields(memory):
    fields = memory.show(memory.remember("Deploy on Tuesdays.").id).frontmatter
    assert list(fields) == ["type", "title", "description", "created", "updated", "source"]
    assert (fields["title"], fields["description"]) == ("Deploy on Tuesdays", "Deploy on Tuesdays.")


def test_an_update_keeps_created(memory, folder):
    memory.remember("Ana uses Zed.", title="editor", reason="she switched")
    assert texts(folder) == {
        "agent/facts/editor.md": EDITOR.replace("Helix", "Zed").replace(
            "2021-03-04T09:30:00Z\nsource", "<now>\nsource"
        ),
        "agent/index.md": INDEX,
        "agent/log.md": log_with("**Update** [Editor](facts/editor.md) — she switched"),
    }


def test_forget_removes_the_fact_and_its_line_and_tells_the_log(memory, folder):
    memory.forget("editor", reason="out of date")
    assert list(texts(folder / "agent" / "facts")) == []
    assert text_of(folder / "agent" / "index.md").rstrip() == HEAD.rstrip()
    assert text_of(folder / "agent" / "log.md") == log_with("**Delete** [Editor](facts/editor.md) — out of date")


def test_a_days_entries_share_one_heading_newest_first(memory, folder):
    memory.edit("editor", append="With a dark theme.", reason="first")
    memory.edit("editor", set="description=Her editor", reason="second\nthought")
    assert text_of(folder / "agent" / "log.md") == log_with(
        "**Update** [Editor](facts/editor.md) — second thought", "**Update** [Editor](facts/editor.md) — first"
    )
    assert text_of(folder / "agent" / "index.md") == HEAD + "\n- [Editor](facts/editor.md) — Her editor\n"


def test_files_saved_on_windows_keep_their_line_ends(memory_of, folder):
    memory_of({name: text.replace("\n", "\r\n") for name, text in VAULT.items()}).remember(
        "Ana uses Zed.", title="Editor", description="Zed now", reason="switched"
    )
    log = log_with("**Update** [Editor](facts/editor.md) — switched")
    assert text_of(folder / "agent" / "log.md") == log.replace("\n", "\r\n")
    assert [name for name, text in texts(folder).items() if "\n" in text.replace("\r\n", "")] == []


@pytest.mark.parametrize(
    "header", ["", "---\ntitle: Plan: phase two\n---\n", "---\ntype: user\n", "---\n- a list\n---\n"]
)
def test_a_malformed_fact_is_still_read(memory_of, header):
    memory = memory_of({**VAULT, "agent/facts/odd.md": header + "Ana keeps bees.\n"})
    assert ids(memory.recall("bees").hits) == ["facts/odd"]
    assert "Ana keeps bees." in memory.show("odd").body


def test_the_vault_and_its_agent_folder_are_one_store_without_the_other_notes(memory_of, folder):
    memory = memory_of({**VAULT, "Journal/monday.md": "Helix crashed.\n"})
    assert memory.where().path == memfold.open(folder / "agent").where().path == str(folder / "agent")
    assert ids(memory.recall("helix").hits) == ["facts/editor"]


def test_the_variable_names_the_vault_and_the_first_write_furnishes_it(folder, monkeypatch):
    monkeypatch.setenv("AGENT_MEMORY_VAULT", str(folder))
    memfold.open().remember("Deploy on Tuesdays.", title="Deploy day")
    assert sorted(texts(folder)) == ["agent/facts/deploy-day.md", "agent/index.md", "agent/log.md"]
    assert text_of(folder / "agent" / "index.md") == (
        HEAD + "\n- [Deploy day](facts/deploy-day.md) — Deploy on Tuesdays.\n"
    )


def test_a_missing_vault_is_said_and_never_invented(cli, folder, home):
    run = cli("remember", "Deploy on Tuesdays.", env={"AGENT_MEMORY_VAULT": str(folder / "unmounted")})
    assert run.status == 1
    assert f"AGENT_MEMORY_VAULT names {folder / 'unmounted'}, which does not exist" in run.err
    assert list(folder.iterdir()) == list(home.iterdir()) == []


def test_asking_for_the_layout_with_no_vault_is_refused():
    with refused(Path.cwd(), "no-store", "AGENT_MEMORY_VAULT is not set"):
        memfold.open(layout="agent-vault")


def test_a_full_index_still_gets_the_fact_and_its_log_entry(memory_of, folder):
    full = INDEX + "".join(f"- [F{number}](facts/f{number}.md) — hook\n" for number in range(193))
    saved = memory_of({**VAULT, "agent/index.md": full}).remember("Deploy on Tuesdays.", title="Deploy day")
    assert sorted(saved.changed) == [str(folder / "agent" / name) for name in ("facts/deploy-day.md", "log.md")]
    assert "cap" in said(saved)


@pytest.mark.parametrize(
    "name",
    [
        "2031-03-04-0915",
        "20310304T091500Z",
        "2031_03_04_standup",
        "1930381200",
        "dec-31-2031",
        "4th March 2031",
        "04-03-2031",
    ],
)
def test_a_timestamp_is_refused_as_a_name(memory, folder, name):
    with refused(folder, "bad-name", "timestamp"):
        memory.remember("Ship on Tuesdays.", name=name)
    with refused(folder, "bad-name", "timestamp"):
        memory.move("editor", name)


@pytest.mark.parametrize(
    ("given", "id"),
    [
        ({"name": "Ship_Day"}, "facts/ship-day"),
        ({"name": "outage-2031-03-04"}, "facts/outage-2031-03-04"),
        ({"title": "2031-03-04 standup"}, "facts/standup"),
        ({"title": "2031-03-04 09:15"}, "facts/ship-on-tuesdays"),
        ({"title": "發布日"}, "facts/發布日"),
    ],
)
def test_a_new_fact_is_named_for_its_subject_in_kebab_case_and_can_be_updated(memory_of, given, id):
    memory = memory_of({**VAULT, "agent/facts/Old_Kiln.md": "Sold.\n", "agent/facts/Old_Wheel.md": "Kept.\n"})
    assert memory.remember("Ship on Tuesdays.", **given).id == memory.remember("Ship on Fridays.", **given).id == id


def test_a_fact_that_is_already_named_by_a_timestamp_can_be_updated(memory_of):
    memory = memory_of({**VAULT, "agent/facts/2021-03-04-0930.md": "Ship on Tuesdays.\n"})
    assert memory.remember("Ship on Fridays.", name="2021-03-04-0930").action == "updated"


def test_a_move_keeps_a_fact_in_facts_and_in_kebab_case(memory, folder):
    with refused(folder, "bad-name", "facts/"):
        memory.move("editor", "notes/editor")
    assert memory.move("editor", "Text Editor").id == "facts/text-editor"
    assert memory.lint().diagnostics == []


@pytest.mark.parametrize("path", ["facts/2031-03-04-0915.md", "facts/Editor.md", "notes/editor.md", "editor.md"])
def test_lint_names_a_badly_named_fact_and_its_command_repairs_it(memory_of, folder, cli, path):
    memory = memory_of({"agent/index.md": INDEX.replace("facts/editor.md", path), f"agent/{path}": EDITOR})
    [finding] = memory.lint().diagnostics
    assert (finding.code, finding.path) == ("bad-name", str(folder / "agent" / path))
    assert cli.json(*shlex.split(finding.command)[1:])["id"] == "facts/editor"
    assert memory.lint().diagnostics == []


@pytest.mark.slow
def test_over_mcp_the_source_is_the_clients_name_unless_one_is_given(memory, folder, server_command):
    command, *words = (*server_command, "mcp", "--store", str(folder))
    server = StdioServerParameters(command=command, args=words, env=dict(os.environ))

    async def converse():
        async with Client(stdio_client(server), client_info=Implementation(name="studio-bot", version="1")) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert "source" in tools["remember"].input_schema["properties"]
            await client.call_tool("remember", {"text": "Ship on Tuesdays.", "title": "Ship"})
            await client.call_tool("remember", {"text": "Ana keeps bees.", "title": "Bees", "source": "Ana"})
            await client.call_tool("remember", {"text": "Ana uses Zed.", "title": "Editor"})

    anyio.run(converse)
    sources = [memory.show(name).frontmatter["source"] for name in ("ship", "bees", "editor")]
    assert sources == ["studio-bot", "Ana", "chat"]
