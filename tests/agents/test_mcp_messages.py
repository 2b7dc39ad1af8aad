"""What an MCP server says names only the tools and arguments that it has, and leaves the user's words alone."""

import json
import re

import pytest
from mcp_clients import tools_of
from source_messages import COMMANDS, FLAG, command_line_in, messages
from support import lay_out

import memfold
from memfold.agents.mcp.connection import Connection
from memfold.agents.mcp.tools import Toolbox, ToolPolicy
from memfold.commands import table
from memfold.commands.requests import parameters_of
from memfold.store.command import Permission
from memfold.store.discovery import layout_named

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


def accepts(toolbox, tool, name):
    verbs = [{"verb": verb.split()[1]} for verb in table.NAMES if tool == "orb" and verb.startswith("orb ")]
    for verb in verbs or [{}]:
        try:
            toolbox.parse_call(tool, {name: "true", **verb})
        except memfold.MemfoldError as error:
            if error.code in ("unknown-tool", "unknown-argument", "forbidden") or "`verb`" in error.message:
                continue
        return True
    return False


@pytest.mark.parametrize("layout", ["claude", "okf", "memorb", "tiered"])
@pytest.mark.parametrize("policy", [{}, {"read_only": True}, {"all_tools": True}])
def test_every_message_in_the_source_names_only_what_is_offered(layout, policy):
    toolbox = Toolbox(layout_named(layout), ToolPolicy(**policy, granted=Permission.ALL & ~Permission.OTHER_STORES))
    tools = {tool.name for tool in toolbox.tools}
    arguments = {"store", "layout", "index_url"}.union(*map(parameters_of, map(table.load, table.NAMES)))
    lacking = {name for name in arguments - tools if not any(accepts(toolbox, tool, name) for tool in tools)}
    assert len(messages()) > 150
    for message in messages():
        said = toolbox.rewording.advice(message, "recall")
        assert command_line_in(said) == [], (message, said)
        for tool, call in re.findall(rf"`({COMMANDS}|orb)(\([^`]*\))?`", said):
            assert tool in tools, (message, said)
            names = set(re.findall(r"[( ](\w+)=", call)) - {"verb"}
            assert all(accepts(toolbox, tool, name) for name in names), (message, said)
        flags = {flag.replace("-", "_") for flag in re.findall(r"--([a-z-]+)", message)}
        assert not any(f"`{name}`" in said and f"`{name}`" not in message for name in flags & lacking), (message, said)


def test_where_the_first_choice_is_lacking_the_user_is_asked_before_a_note_is_forgotten():
    [advice] = [each for each in messages() if "memfold move`" in each and "archive it with" in each]
    said = Toolbox(layout_named("memorb"), ToolPolicy()).rewording.advice(advice, "review")
    assert said == "Ask the user, or archive it with `forget`."


def test_no_description_names_a_flag():
    for tool in Toolbox(layout_named("okf"), ToolPolicy(all_tools=True)).tools:
        assert not re.search(rf"{FLAG}|`stores`", json.dumps([tool.description, tool.input_schema])), tool.name


def test_an_error_keeps_its_cause_and_the_advice_that_can_be_taken(folder, tmp_path):
    memfold.init(folder, layout="tiered")
    with tools_of(folder) as call:
        outside = call("show", id=str(tmp_path / "other.md"))["error"]["message"]
        assert ("is outside the store" in outside, "`store`" in outside, "--store" in outside) == (True, False, False)
        assert call("show", id="zzzzzz")["error"]["message"].endswith("Find it with `recall`.")
        assert call("recall", query="a", as_of="soon")["error"]["message"].startswith("`as_of`: `soon` is not a date")
        [warning] = call("review", code="dead-url")["warnings"]
        assert ("was not checked" in warning, "check_urls" in warning, "check-urls" in warning) == (True, False, False)


def test_purging_and_saving_a_secret_are_advised_only_where_they_are_offered(folder):
    for all_tools in (False, True):
        lay_out(folder, {"deploy.md": f"Deploy with {TOKEN}.\n"})
        with tools_of(folder, all_tools=all_tools) as call:
            refusal = call("remember", text=f"Use {TOKEN}.")["error"]["message"]
            warnings = " ".join(call("forget", id="deploy")["warnings"])
        assert ("allow_secret" in refusal, "purge" in warnings) == (all_tools, all_tools)
        assert ("the user" in refusal, "the user" in warnings) == (not all_tools, not all_tools)


def test_a_findings_advice_is_reworded_too(folder):
    lay_out(folder, {"old.md": "---\nexpires: 2020-01-01\n---\nGone.\n"})
    with tools_of(folder, read_only=True) as call:
        [finding] = call("review", code="expired")["diagnostics"]
    assert "2020-01-01" in finding["message"]
    assert finding["message"].endswith(finding["advice"])
    assert "`forget`" not in finding["message"]


def test_the_users_own_words_are_never_reworded(folder):
    lay_out(folder, {"history.md": "# Run --force\n\nA.\n\n# Use `lint --fix`; or --store\n\nB.\n"})
    with tools_of(folder) as call:
        assert "Did you mean `history`?" in call("show", id="histori")["error"]["message"]
        assert "`migrate --to okf`" in call("show", id="migrate --to okf")["error"]["message"]
        headings = call("show", id="history", section="--purge")["error"]["message"]
    assert ("“--purge”" in headings, "Run --force" in headings, "; or --store" in headings) == (True, True, True)


def test_each_warning_has_its_code_when_a_result_is_cut(folder):
    lay_out(folder, {"long.md": "---\ntitle: a: b\n---\n" + "word " * 9000})
    with tools_of(folder) as call:
        first = call("show", id="long")
        last = call("show", id="long", start=first["next_start"])
    assert (first["warning_codes"], last["warning_codes"]) == (["bad-header", "truncated"], ["bad-header"])
    assert (len(first["warnings"]), first["warnings"][:1]) == (2, last["warnings"])


def test_each_warning_keeps_its_code_when_the_warnings_are_cut():
    codes = [f"code-{number}" for number in range(900)]
    result = {"text": "word " * 9000, "warnings": [f"{code} applies." for code in codes], "warning_codes": codes}
    connection = Connection(Toolbox(layout_named("plain"), ToolPolicy()), lambda command, request: result)
    page = connection.answer("context", {}).structured_content
    *kept, cut, paged = zip(page["warning_codes"], page["warnings"], strict=True)
    assert 0 < len(kept) < 900
    assert all(warning == f"{code} applies." for code, warning in kept)
    assert (cut, paged[0]) == (("truncated", "`warnings` was cut short."), "truncated")
