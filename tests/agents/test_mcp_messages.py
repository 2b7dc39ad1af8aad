"""What an MCP server says names only the tools and arguments that it has, and leaves the user's words alone."""

import ast
import json
import re
from functools import cache
from pathlib import Path

import pytest
from mcp_clients import tools_of
from support import lay_out

import memfold
from memfold.agents.mcp.tools import Offer, Toolbox
from memfold.commands import table
from memfold.commands.requests import parameters_of
from memfold.store.command import Permission
from memfold.store.discovery import layout_named

SOURCE = Path(memfold.__file__).parent
BEHIND_THE_TOOLS = (
    "catalog commands health layout layouts markdown notes okf opensearch project search sql storage store"
)
COMMANDS = "|".join(name.replace("-", "[-_]") for name in table.NAMES)
FLAG = r"(?<![\w-])(?:--[a-z]|-k\b)"
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


@cache
def messages():
    """Every sentence in the source that names a command or a flag, with `x` for each value."""
    found = []
    for file in sorted(file for package in BEHIND_THE_TOOLS.split() for file in (SOURCE / package).rglob("*.py")):
        tree, skipped = ast.parse(file.read_text(encoding="utf-8")), set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                skipped.add(node.value)
            if isinstance(node, ast.FunctionDef) and node.name.startswith("_render"):
                skipped.update(ast.walk(node))
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("command", "Argument"):
                skipped.update(node.args)
            if node in skipped or not isinstance(node, ast.JoinedStr | ast.Constant):
                continue
            parts = getattr(node, "values", [node])
            skipped.update(parts)
            text = "".join(str(part.value) if isinstance(part, ast.Constant) else "x" for part in parts)
            if text.endswith(".") and "\n" not in text and re.search(rf"{FLAG}|`(?:memfold )?(?:{COMMANDS})\b", text):
                found.append(text)
    return found


def accepts(toolbox, tool, name):
    verbs = [{"verb": verb.split()[1]} for verb in table.NAMES if tool == "orb" and verb.startswith("orb ")]
    for verb in verbs or [{}]:
        try:
            toolbox.call(tool, {name: "true", **verb})
        except memfold.MemfoldError as error:
            if error.code in ("unknown-tool", "unknown-argument", "forbidden") or "`verb`" in error.message:
                continue
        return True
    return False


@pytest.mark.parametrize("layout", ["claude", "okf", "memorb", "tiered"])
@pytest.mark.parametrize("offer", [{}, {"read_only": True}, {"everything": True}])
def test_every_message_in_the_source_names_only_what_is_offered(layout, offer):
    toolbox = Toolbox(layout_named(layout), Offer(**offer, granted=Permission.ALL & ~Permission.OTHER_STORES))
    tools = {tool.name for tool in toolbox.tools}
    arguments = {"store", "layout", "index_url"}.union(*map(parameters_of, map(table.load, table.NAMES)))
    lacking = {name for name in arguments - tools if not any(accepts(toolbox, tool, name) for tool in tools)}
    assert len(messages()) > 150
    for message in messages():
        said = toolbox.rewording.advice(message, "recall")
        assert not re.search(rf"{FLAG}|`memfold |\0", re.sub("`git [^`]*`", "", said)), (message, said)
        for tool, call in re.findall(rf"`({COMMANDS}|orb)(\([^`]*\))?`", said):
            assert tool in tools, (message, said)
            names = set(re.findall(r"[( ](\w+)=", call)) - {"verb"}
            assert all(accepts(toolbox, tool, name) for name in names), (message, said)
        flags = {flag.replace("-", "_") for flag in re.findall(r"--([a-z-]+)", message)}
        assert not any(f"`{name}`" in said and f"`{name}`" not in message for name in flags & lacking), (message, said)


def test_where_the_first_choice_is_lacking_the_user_is_asked_before_a_note_is_forgotten():
    [advice] = [each for each in messages() if "memfold move`" in each and "shelf or an island" in each]
    said = Toolbox(layout_named("memorb"), Offer()).rewording.advice(advice, "review")
    assert said == "Ask the user, or `forget` it."


def test_no_description_names_a_flag():
    for tool in Toolbox(layout_named("okf"), Offer(everything=True)).tools:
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
    for everything in (False, True):
        lay_out(folder, {"deploy.md": f"Deploy with {TOKEN}.\n"})
        with tools_of(folder, everything=everything) as call:
            refusal = call("remember", text=f"Use {TOKEN}.")["error"]["message"]
            warnings = " ".join(call("forget", id="deploy")["warnings"])
        assert ("allow_secret" in refusal, "purge" in warnings) == (everything, everything)
        assert ("the user" in refusal, "the user" in warnings) == (not everything, not everything)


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
    assert ("`--purge`" in headings, "Run --force" in headings, "; or --store" in headings) == (True, True, True)
