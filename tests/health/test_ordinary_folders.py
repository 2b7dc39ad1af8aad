"""A folder in the state that its owner's tools leave it in gives no warning, and real faults in it still do."""

import pytest
from support import contents, lay_out

import memfold

STAMPS = "created: 2021-03-04T09:30:00Z\nupdated: 2021-03-04T09:30:00Z\nsource: chat\n"
FOLDERS = {
    "claude": {
        "MEMORY.md": "# Studio memory\n\n> One line a note. `README.md` explains.\n\n"
        "<!-- - [Title](file.md) — hook -->\n\n## Feedback\n"
        "- [Short replies](feedback_short_replies.md) — no summaries\n"
        "- [feedback_tests.md](feedback_tests.md) — run them first\n\n## Project\n"
        "- 🔴 [**Queue**](decisions/0001-queue.md) — why there is none\n"
        "- [Design](docs/design.md) — in the repository\n"
        "- **Builds** are slow. See [debugging.md](debugging.md) and [the script](tools/build.sh).\n",
        "README.md": "# Memory\n\nThe agent keeps this folder.\n",
        "feedback_short_replies.md": "---\nname: Short replies, always\n"
        "description: Ana asked on 2021-03-04: no summaries\ntype: feedback\n---\nKeep replies short.\n",
        "feedback_tests.md": '---\nname: tests-first\ndescription: "Run the tests first"\nmetadata: \n'
        "  node_type: memory\n  type: feedback\n---\n\nRun [the suite](tests/run.py#L4) and [setup](setup.py).\n\n"
        "**Why**: [[release-day]](a bad one) and [[debugging]](慢).\n",
        "decisions/0001-queue.md": "---\nname: 0001-queue\ndescription: No queue\nmetadata:\n  type: decision\n---\n\n"
        "# No queue\n\nOne process is enough. Related: [[tests-first]]\n",
        "debugging.md": "# Debugging\n\n## Slow builds\n\nClear the cache.\n",
    },
    "agent-vault": {
        "agent/index.md": '---\nokf_version: "0.1"\n---\n\n# Agent memory\n\n'
        "- [Python](facts/python-3.12.md) — Which Python Ana uses\n",
        "agent/log.md": "# Log\n\n## 2021-03-05\n\n- **Delete** [Desk](facts/desk.md) — sold (10:00:00Z)\n\n"
        "## 2021-03-04\n\n- **Create** [Python](facts/python-3.12.md) — she said so (09:30:00Z)\n",
        "agent/facts/python-3.12.md": f"---\ntype: user\ntitle: Python\ndescription: Which Python Ana uses\n{STAMPS}"
        "---\n\nAna uses Python 3.12 in [[her-editor]].\n",
        "agent/README.md": "Agents write here.\n",
        "Journal/Monday.md": "[[Nowhere]]\n",
    },
    "okf": {
        "index.md": '---\nokf_version: "0.1"\n---\n\n# Studio\n\n* [Tools](tools/index.md) - What we own\n',
        "log.md": "# Log\n\n## 2021-03-04\n\n* Added the kiln, and dropped [the wheel](tools/wheel.md).\n",
        "tools/index.md": "# Tools\n\n* [Kiln](kiln.md) - The electric kiln\n",
        "tools/kiln.md": "---\ntype: Tool\ntitle: Kiln\ntags: [heat]\ntimestamp: 2021-03-04T09:30:00Z\n---\n\n"
        "One of our [tools](/tools/).\n\n# Citations\n\n[1] [Manual](https://example.org/kiln)\n",
    },
    "plain": {
        "README.md": "# Notes\n\nStart at [the kiln](Studio/Big%20Kiln.md).\n",
        "Studio/Big Kiln.md": '---\nmaker: "[[Acme Kilns]]"\ncreated: 2021-03-04\nrating:\n---\n![[kiln.png]]\n',
        "Daily/2021-03-04.md": "Fired [[big kiln#Shelves|it]] with [[Ana]]. #studio\n",
        "Templates/Day.md": "---\ncreated: {{date}}\n---\n[[{{yesterday}}]]\n",
        "Attachments/kiln.png": b"\x89PNG",
    },
}


def serious(memory):
    return [(each.code, each.message) for each in memory.lint().diagnostics if each.level != "info"]


@pytest.mark.parametrize("name", FOLDERS)
def test_an_ordinary_folder_gives_no_warning_however_it_is_saved(memory_of, folder, name):
    memory = memory_of(FOLDERS[name])
    assert memory.where().layout == name
    assert serious(memory) == []
    lay_out(folder, {path: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") for path, data in contents(folder).items()})
    assert serious(memory) == []


def test_fix_keeps_the_index_line_of_a_file_in_the_repository(memory_of, folder):
    assert memory_of(FOLDERS["claude"]).lint(fix=True).changed == [str(folder / "feedback_short_replies.md")]


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("plain", "[[big-kiln]]", "but `Studio/Big Kiln` does"),
        ("plain", "[[Studio/Wheel]]", "`Studio/Wheel` does not exist"),
        ("plain", "![[wheel.png]]", "`wheel.png` does not exist"),
        ("okf", "[[wheel]]", "`wheel` does not exist"),
        ("claude", "[it](decisions/0002-cache.md)", "`decisions/0002-cache.md` does not exist"),
        ("claude", "[it](wheel.md)", "`wheel.md` does not exist"),
    ],
)
def test_a_link_that_was_meant_to_work_is_still_a_warning(memory_of, name, text, problem):
    [finding] = memory_of(FOLDERS[name] | {"new.md": text}).lint(code="broken-link").diagnostics
    assert problem in finding.message


def test_a_real_obsidian_vault_gives_no_warning(vault):
    with memfold.open(vault("kepano")) as memory:
        assert serious(memory) == []


def test_review_leaves_the_form_of_claude_codes_headers_to_lint(memory_of):
    assert [each.code for each in memory_of(FOLDERS["claude"]).review().diagnostics] == ["missing-why"]
