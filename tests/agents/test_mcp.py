"""`memfold mcp`, driven as a subprocess by the SDK's own client."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from support import contents, lay_out

import memfold
from memfold.agents.mcp.connection import Connection
from memfold.agents.mcp.tools import Toolbox, ToolPolicy
from memfold.commands import table
from memfold.commands.requests import parameters_of
from memfold.store.discovery import layout_named

CORE = {"recall", "remember", "show", "context", "edit", "forget"}


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def begin(self, tool, /, **arguments):
        return self.portal.start_task_soon(self.client.call_tool, tool, arguments)

    def __call__(self, tool, /, **arguments):
        result = self.begin(tool, **arguments).result(120)
        content = result.structured_content
        assert json.loads(result.content[0].text) == content
        assert len(content.get("warnings", ())) == len(content.get("warning_codes", ()))
        assert result.is_error == ("error" in content)
        return content


@pytest.fixture
def connect(folder, server_command):
    with ExitStack() as running:
        portal = running.enter_context(start_blocking_portal())

        def start(*flags):
            program, *arguments = *server_command, "mcp", "--store", str(folder), *flags
            server = StdioServerParameters(command=program, args=arguments, env=dict(os.environ))
            return Agent(portal, running.enter_context(portal.wrap_async_context_manager(Client(server))))

        yield start


@pytest.mark.parametrize(
    ("layout", "own"),
    [
        ("claude", ()),
        ("agent-vault", ()),
        ("okf", ["related"]),
        ("memorb", ["orb"]),
        ("tiered", ["checkpoint", "weekly"]),
    ],
)
def test_a_day_of_work_with_few_small_tools(folder, connect, layout, own):
    memfold.init(folder, layout=layout)
    agent = connect()
    tools = agent.tools()
    assert {*CORE, *own} <= tools.keys()
    assert len(tools) <= 10
    assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools.values()])) < 8000
    assert (tools["recall"].annotations.read_only_hint, tools["forget"].annotations.destructive_hint) == (True, True)
    assert tools["show"].annotations.read_only_hint == (layout != "memorb")
    assert {name for name in CORE if tools[name].annotations.open_world_hint} == {"context"}  # a brief asks a tracker
    assert ("`identity`" in tools["remember"].description) == (layout == "memorb")
    assert ("overwrite" in tools["remember"].input_schema["properties"]) == (layout != "memorb")

    id = agent("remember", text="Staging runs on port 8443.", title="Staging port")["id"]
    assert agent("recall", query="staging port")["hits"][0]["id"] == id
    id = agent("edit", id=id, replace=["8443", "9443"], if_hash=agent("show", id=id)["hash"])["id"]
    assert "9443" in agent("show", id=id)["body"]
    assert agent("context")["text"]
    assert "error" not in agent("forget", id=id)
    assert all(
        "9443" not in str(hit["passages"]) + hit["snippet"] for hit in agent("recall", query="staging port")["hits"]
    )


def test_one_tool_has_all_of_memorbs_verbs(folder, connect):
    memfold.init(folder, layout="memorb")
    agent = connect()
    orb = agent("remember", text="Quoted 900 for the kiln.")["id"]
    assert agent("orb", verb="entity", name="Acme Kilns", kind="org")["action"] == "created"
    assert "Projects" in agent("orb", verb="triage", id=orb, to="Projects", entity="Acme Kilns")["id"]
    assert "island(name, section, description" in agent.tools()["orb"].description
    assert "triage, entity" in agent("orb", verb="sleep")["error"]["message"]
    assert agent("orb", verb="dream", to="x")["error"]["code"] == "unknown-argument"


def test_a_tool_lists_only_arguments_that_its_command_has():
    for name in table.NAMES:
        command = table.load(name)
        assert command.tool.arguments.keys() <= parameters_of(command).keys(), name


def test_arguments_are_read_as_meant_or_named(folder, connect):
    lay_out(folder, {f"{number}.md": "The kiln.\n" for number in range(9)})
    agent = connect()
    for number, tags in enumerate(['["a","b"]', "a, b", ["a", "b"]]):
        id = agent("remember", text=f"Fact {number}.", title=2031 + number, tags=tags, source=None)["id"]
        assert agent("show", id=id)["tags"] == ["a", "b"]
    assert len(agent("recall", query="kiln", k="5", archived="False")["hits"]) == 5
    assert agent("edit", id="1", set='{"cone": 6}')["action"] == "updated"
    before = contents(folder)
    assert "`titel`. Did you mean `title`?" in agent("remember", text="A.", titel="B")["error"]["message"]
    assert "`query` is missing" in agent("recall")["error"]["message"]
    assert "whole number" in agent("recall", query="a", k="many")["error"]["message"]
    assert "or pass `overwrite`" in agent("remember", text="Other.", title="2031")["error"]["message"]
    assert "recall, remember" in agent("search", query="a")["error"]["message"]
    assert contents(folder) == before


def test_a_long_result_is_cut_and_can_be_read_on(folder, connect):
    body = "窯 word " * 9000
    lay_out(folder, {"long.md": body, **{f"many/{number:03}.md": "Short.\n" for number in range(300)}})
    agent = connect()
    for tool, arguments, key in (("show", {"id": "long"}, "body"), ("list", {}, "notes")):
        pages = [agent(tool, **arguments)]
        assert "call again with start=" in pages[0]["warnings"][-1]
        while "next_start" in pages[-1]:
            pages.append(agent(tool, **arguments, start=pages[-1]["next_start"]))
        assert all(
            len(json.dumps(page, ensure_ascii=False, separators=(",", ":")).encode()) <= 24_000 for page in pages
        )
        assert sum(len(page[key]) for page in pages) == (len(body) if tool == "show" else 301)


def test_only_what_was_asked_for_is_paged(folder, connect):
    lay_out(folder, {f"many/shelf-number-{number:04}.md": "Short.\n" for number in range(1200)})
    agent = connect()
    overview = agent("context")
    assert "1,200 notes" in overview["text"]
    assert len(json.dumps(overview)) < 4000
    whole, rest = (agent("show", id="many/shelf-number-0001", start=start) for start in (0, 3))
    assert rest == whole | {"body": "rt.\n"}
    assert all("start" in agent.tools()[name].input_schema["properties"] for name in ("context", "recall", "list"))


def test_a_busy_week_is_read_to_its_end_with_its_schema_whole(folder, connect):
    memfold.init(folder, layout="tiered")
    lay_out(folder, {"memory/2021-03-02.md": "".join(f"- Pot {n} is {'very ' * 30}dry.\n" for n in range(300))})
    with memfold.open(folder) as memory:
        week = memory.weekly(week="2021-09")
    agent = connect()
    pages = [agent("weekly", week="2021-09")]
    while "next_start" in pages[-1]:
        pages.append(agent("weekly", week="2021-09", start=pages[-1]["next_start"]))
    assert len(pages) > 1
    assert [entry for page in pages for entry in page["entries"]] == [vars(entry) for entry in week.entries]
    assert all(page["schema"] == week.schema for page in pages)


def test_a_long_month_keeps_its_schema_and_a_long_orb_is_counted_once(folder, connect):
    memfold.init(folder, layout="memorb")
    page = "memorbs/Long-Term/Projects/Kiln.md"
    lay_out(folder, {page: "---\nrecall_count: 0\n---\n" + "Fired.\n" * 5000})
    with memfold.open(folder) as memory:
        lay_out(folder, {f"memorbs/HQ/Core/{number}.md": "A good firing. " * 100 for number in range(80)})
        schema = memory.orb_dream().schema
    agent = connect()
    month = agent("orb", verb="dream")
    assert (month["schema"], "next_start" in month) == (schema, True)
    agent("show", id="Kiln", start=agent("show", id="Kiln")["next_start"])
    assert "recall_count: 1\n" in (folder / page).read_text()


def test_a_bug_is_a_tool_error_and_the_log_has_its_cause(caplog):
    def broken(command, request):
        raise KeyError("a private word")

    connection = Connection(Toolbox(layout_named("plain"), ToolPolicy()), broken)
    failure = connection.answer("recall", {"query": "kiln"})
    assert (failure.is_error, failure.structured_content["error"]["code"]) == (True, "internal")
    assert ("private" in failure.model_dump_json(), "private" in caplog.text) == (False, True)
    assert "no argument" in connection.answer("recall", {"\ud83d": 1}).model_dump_json()


def test_read_only_offers_no_write_and_counts_no_reading(folder, connect):
    memfold.init(folder, layout="memorb")
    with memfold.open(folder) as memory:
        memory.orb_entity("Acme Kilns", kind="org")
    before, agent = contents(folder), connect("--read-only", "--tools", "all")
    tools = agent.tools()
    assert {"recall", "show", "lint", "sql", "history"} <= tools.keys()
    assert not {"remember", "edit", "forget", "orb", "undo", "export_okf", "reindex", "capture"} & tools.keys()
    assert all(tool.annotations.read_only_hint for tool in tools.values())
    assert agent("show", id="Acme Kilns")["title"] == "Acme Kilns"
    refusals = [agent("remember", text="A."), agent("lint", fix=True), agent("show", id="Acme Kilns", peek=False)]
    assert all("error" in each for each in refusals)
    assert contents(folder) == before


def test_two_clients_write_at_once_and_see_each_other_and_an_editor(folder, connect):
    memfold.init(folder, layout="agent-vault")
    first, second = connect(), connect()
    calls = [
        agent.begin("remember", text=f"Shelf {name}{n} is full.")
        for n in range(8)
        for name, agent in zip("ab", (first, second), strict=True)
    ]
    assert len({call.result(120).structured_content["id"] for call in calls}) == 16
    assert first("list")["total"] == second("list")["total"] == 16
    with memfold.open(folder) as memory:
        assert memory.lint().diagnostics == []
    lay_out(folder, {"agent/facts/new.md": "A pyrometer.\n"})
    assert first("recall", query="pyrometer")["hits"][0]["id"] == "facts/new"


def test_the_command_line_the_api_and_mcp_give_the_same_results(folder, connect, cli):
    memfold.init(folder, layout="okf")
    lay_out(folder, {"kiln.md": "---\ntype: tool\ndate: 2031-03-04\n---\nFire the kiln. See [[glaze]].\n"})
    lay_out(Path.cwd(), {"bundle/glaze.md": "---\ntype: recipe\n---\nAsh.\n"})
    agent, out = connect("--tools", "all"), Path("out.zip").resolve()
    requests = [
        ("recall", ["kiln"], {"query": "kiln"}),
        ("show", ["kiln"], {"id": "kiln"}),
        ("context", [], {}),
        ("lint", ["--okf"], {"okf": True}),
        ("export-okf", ["--visibility=private", f"--output={out}"], {"visibility": "private", "output": str(out)}),
        ("import-okf", ["bundle"], {"path": "bundle"}),
        ("reindex", ["--from-okf"], {"from_okf": True}),
    ]
    with memfold.open(folder) as memory:
        for command, words, arguments in requests:
            name, results = command.replace("-", "_"), []
            for way in ("cli", "api", "mcp"):
                if way == "cli":
                    results.append(cli.json(command, *words, "--store", folder))
                elif way == "api":
                    results.append(json.loads(json.dumps(getattr(memory, name)(**arguments), default=vars)))
                else:
                    results.append(agent(name, **arguments))
                out.unlink(missing_ok=True)
                if command == "import-okf":
                    memory.undo()
            for result in results:
                result["warnings"] = len(result["warnings"])  # a model is told of arguments, and not of flags
                for finding in result.get("diagnostics", ()):
                    finding["message"] = finding["message"].removesuffix(finding.pop("advice"))
            for hit in (*results[0].get("hits", ()), *results[1].get("hits", ())):
                hit["snippet"] = ""  # a model is not sent the text of a passage again
            assert results[0] == results[1] == results[2], command


def test_only_protocol_goes_to_standard_output(folder):
    lay_out(folder, {"broken.md": "---\ntitle: a: b\n---\nThe kiln.\n", "x.md/y.txt": ""})
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "recall", "arguments": {"query": "kiln"}}},
    ]
    command = [sys.executable, "-m", "memfold", "mcp", "--store", folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages).encode())
        server.stdin.flush()
        replies = [json.loads(server.stdout.readline()) for _ in range(2)]
        assert (server.communicate(timeout=60)[0], server.returncode) == (b"", 0)
    assert "broken" in replies[1]["result"]["content"][0]["text"]


def test_a_missing_store_is_an_error_at_the_start(cli):
    run = cli("mcp", "--store", "nowhere")
    assert (run.status, run.out, "does not exist" in run.err) == (1, "", True)
