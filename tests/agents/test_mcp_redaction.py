"""A secret that is in a note reaches no model, whole or in part."""

import base64
import json
import random

import pytest
from mcp_clients import tools_of
from support import contents, lay_out

import memfold
from memfold.adapters.anthropic import MemoryTool, ToolError

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
PASSWORD = "tr0ub4" + "dor7x"
MATERIAL = [base64.b64encode(random.Random(seed).randbytes(48)).decode() for seed in range(6)]
KEY = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", *MATERIAL, "-----END RSA " + "PRIVATE KEY-----"])


def leaked(answer):
    said = json.dumps(answer)
    pieces = (secret[at : at + 10] for secret in (TOKEN, PASSWORD, *MATERIAL) for at in range(len(secret) - 9))
    return [piece for piece in pieces if piece in said]


def test_no_field_of_any_tool_holds_it(folder):
    header = f"title: Deploy {TOKEN}\ndescription: Use {TOKEN}\npassword: {PASSWORD}\nkeys: {{{TOKEN}: [{TOKEN}]}}"
    lay_out(folder, {"deploy.md": f"---\n{header}\n---\n# With {TOKEN}\n\nDeploy with {TOKEN}. [[b]]\n", "b.md": "B\n"})
    with tools_of(folder, all_tools=True) as call:
        answers = [
            call("recall", query="deploy"),
            call("show", id="deploy"),
            call("show", id="deploy", section="Nowhere"),
            call("show", id=TOKEN),
            *(call(tool) for tool in ("list", "context", "lint", "review")),
            *(call(tool, id="b") for tool in ("links", "related")),
            call("sql", query="SELECT title, description FROM notes"),
            call("forget", id="deploy", dry_run=True),
            call("forget", id="deploy"),
            call("history"),
        ]
    assert leaked(answers) == []
    assert "Deploy with [redacted GitHub token]." in answers[1]["body"]
    assert answers[1]["frontmatter"]["password"] == "[redacted password]"


def test_no_range_of_lines_holds_part_of_a_key(folder):
    lay_out(folder, {"ssh.md": f"Before.\n{KEY}\nAfter.\n"})
    with tools_of(folder) as call:
        lines = [call("show", id="ssh", lines=f"{line}:{line}")["body"] for line in range(1, 11)]
    assert lines == ["Before.\n", *["[redacted private key]\n"] * 8, "After.\n"]
    with memfold.open(folder) as memory:
        assert memory.show("ssh", lines="3:3").body.strip() == MATERIAL[0]


def test_no_snippet_holds_part_of_a_secret(folder):
    lines = {f"{width}.md": f"{'Words ' * 60}password: {PASSWORD} {'x ' * width}kiln.\n" for width in range(20)}
    lay_out(folder, {"ssh.md": f"{KEY.replace(MATERIAL[3], MATERIAL[3] + '/kiln')}\nThe glaze.\n", **lines})
    with tools_of(folder) as call:
        hits = call("recall", query="kiln", k=30)["hits"]
        assert (len(hits), leaked(hits)) == (21, [])
        assert call("recall", query="glaze")["hits"][0]["line"] == 9


def test_no_page_holds_part_of_a_secret(folder):
    lay_out(folder, {"long.md": f"{KEY}\n\nUse {TOKEN} here.\n" * 600})
    with tools_of(folder) as call:
        pages = [call("show", id="long")]
        while "next_start" in pages[-1]:
            pages.append(call("show", id="long", start=pages[-1]["next_start"]))
        assert leaked([call("show", id="long", start=start) for start in (10, 70, 480)]) == []
    assert pages[1:]
    assert "".join(page["body"] for page in pages) == (
        "[redacted private key]\n\nUse [redacted GitHub token] here.\n" * 600
    )


def test_a_shortened_title_or_description_holds_no_start_of_one(folder):
    memfold.init(folder, layout="tiered")
    lay_out(folder, {"MEMORY.md": "".join(f"- Deploy {'x' * width} by {TOKEN}\n" for width in range(1, 40))})
    with tools_of(folder, all_tools=True) as call:
        assert leaked(call("list")) == []


def test_a_mark_is_never_written_over_the_secret(folder):
    lay_out(folder, {"deploy.md": f"---\ndescription: Use {TOKEN}\n---\nUse {TOKEN} on port 80.\n", "b.md": "B.\n"})
    before = contents(folder)
    with tools_of(folder) as call:
        shown = call("show", id="deploy")
        changed = shown["body"].replace("80", "443")
        refused = [
            call("edit", id="deploy", replace=[shown["body"], changed]),
            call("edit", id="deploy", set={"description": f"{shown['description']} daily"}),
            call("remember", text=changed, name="deploy", overwrite=True),
            call("merge", first="deploy", second="b", text=changed),
        ]
        assert all("stands for a secret" in each["error"]["message"] for each in refused)
        assert contents(folder) == before
        call("edit", id="deploy", replace=["port 80", "port 443"])
    assert f"Use {TOKEN} on port 443." in (folder / "deploy.md").read_text()


def test_the_memory_tool_redacts_and_keeps_line_numbers(folder):
    lay_out(folder, {"ssh.md": f"Use {TOKEN}.\n{KEY}\nPort 80.\n"})
    tool, path = MemoryTool(folder), "/memories/ssh.md"
    answers = [
        tool.call({"command": "view", "path": path}),
        tool.call({"command": "view", "path": path, "view_range": [4, 6]}),
        tool.call({"command": "str_replace", "path": path, "old_str": "Port 80", "new_str": "Port 443"}),
    ]
    assert leaked(answers) == []
    assert "    10\tPort 443." in answers[2]
    with pytest.raises(ToolError, match="stands for a secret"):
        tool.call({"command": "str_replace", "path": path, "old_str": "Use [redacted GitHub token].", "new_str": "A"})
    assert (folder / "ssh.md").read_text() == f"Use {TOKEN}.\n{KEY}\nPort 443.\n"


@pytest.mark.parametrize("layout", ["claude", "tiered"])
@pytest.mark.parametrize("start", [TOKEN[:30], f"postgres://kim:{PASSWORD}"])
def test_context_holds_no_start_of_one_that_was_cut_in_an_index(folder, layout, start):
    memfold.init(folder, layout=layout)
    lines = f"- [A](a.md) — Use {start}…\n- [B](b.md) — See http://kiln:8080/a…\n"
    lay_out(folder, {"MEMORY.md": lines, "a.md": "A.\n", "b.md": "B.\n"})
    with tools_of(folder) as call:
        text = call("context")["text"]
    assert leaked(text) == []
    assert "http://kiln:8080/a…" in text


def test_a_title_that_is_cut_within_a_url_holds_no_password(folder):
    memfold.init(folder, layout="tiered")
    lines = (f"- Deploy {'x' * width} postgres://kim:{PASSWORD}Qz9Lm@db.example/shop\n" for width in range(15, 23))
    lay_out(folder, {"MEMORY.md": "".join(lines)})
    with tools_of(folder) as call:
        hits = call("recall", query="deploy", k=30)["hits"]
    assert (len(hits), leaked(hits)) == (8, [])


def test_a_header_in_a_row_is_read_with_its_keys(folder):
    lay_out(folder, {"db.md": f"---\npassword: {PASSWORD}\n---\nThe database.\n"})
    with tools_of(folder, all_tools=True) as call:
        assert call("sql", query="SELECT frontmatter FROM notes")["rows"] == [[{"password": "[redacted password]"}]]
