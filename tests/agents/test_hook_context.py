"""Which store a hook answers from, what it searches for, and what it tells the agent about the store's state."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest
from support import lay_out

import memfold
from memfold.agents.hooks.request import HookCommand, read_call

KILN = "what temperature does the kiln reach for a bisque firing?"
FACTS = {
    "MEMORY.md": "- [Kiln](kiln.md) — bisque firing schedule\n",
    "kiln.md": "---\nname: kiln\n---\nA bisque firing takes the kiln to 1,000 degrees.\n",
}


def conflict(ours, theirs):
    return f"<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> topic\n"


def indexed(folder, files):
    with memfold.open(lay_out(folder, files)) as memory:
        memory.list()
    return folder


@pytest.fixture
def hook(cli):
    def run(event, harness, cwd, *flags, **sent):
        sent = {"session_id": "one", "cwd": str(cwd)} | sent
        done = cli("hook", event, "--harness", harness, *flags, stdin=json.dumps(sent))
        assert (done.status, done.err) == (0, "")
        (reply,) = json.loads(done.out or "{}").values() or [""]
        return reply["additionalContext"] if isinstance(reply, dict) else reply

    return run


@pytest.fixture
def claudes_own():
    """Lay out Claude Code's memory for the working directory."""
    with memfold.open() as memory:
        root = Path(memory.where().path)
    return lambda files: indexed(root, files)


def test_a_hub_is_not_offered_beside_the_note_that_it_lists(hook, folder):
    hub = "- [Kiln](kiln.md) — temperature of the kiln for a bisque firing\n- [Clay](clay.md) — suppliers\n"
    indexed(folder, FACTS | {"hub.md": hub, "clay.md": "Stoneware comes from the quarry.\n"})
    assert re.findall(r"(?m)^- (\w+) \(", hook("prompt", "claude-code", folder, prompt=KILN)) == ["kiln"]


class TestGemini:
    def test_the_start_waits_for_the_first_prompt_so_that_resume_keeps_it(self, hook, folder):
        indexed(folder, FACTS)
        assert hook("session-start", "gemini", folder, source="startup") == ""
        first = hook("prompt", "gemini", folder, prompt="say hello")
        assert ("[Kiln]" in first, "`recall`" in first, "1,000 degrees" in first) == (True, True, False)
        assert hook("prompt", "gemini", folder, prompt="say hello") == ""

    @pytest.mark.parametrize(
        "shape",
        [
            "<hook_context>{other}</hook_context>\n\n{typed}",
            "{typed} @a.md\n--- Content from referenced files ---\n{other}\n--- End of content ---",
            "<memfold-memory>\n{other}\n</memfold-memory>\n{typed}",
        ],
    )
    def test_only_the_persons_words_are_searched(self, hook, folder, shape):
        indexed(folder, FACTS)
        assert hook("prompt", "gemini", folder, prompt=shape.format(other=KILN, typed="say hello")) == ""
        assert "1,000" in hook("prompt", "gemini", folder, prompt=shape.format(other="hello", typed=KILN))


@pytest.mark.parametrize(
    ("settings", "variable", "is_injected"),
    [
        ({"~/.claude/settings.json": False}, None, True),
        ({".claude/settings.json": False}, None, True),
        ({".claude/settings.json": True, ".claude/settings.local.json": False}, None, True),
        ({"~/.claude/settings.json": False, ".claude/settings.json": True}, None, False),
        ({"~/.claude/settings.json": False}, "0", False),
        ({"~/.claude/settings.json": False}, "false", True),
        ({}, "false", False),
        ({}, "1", True),
        ({"~/.claude/settings.json": True}, "TRUE", True),
    ],
)
def test_the_index_is_injected_where_claude_code_does_not_load_it(
    hook, claudes_own, monkeypatch, settings, variable, is_injected
):
    claudes_own(FACTS)
    lay_out(Path(), {Path(file).expanduser(): json.dumps({"autoMemoryEnabled": on}) for file, on in settings.items()})
    if variable:
        monkeypatch.setenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", variable)
    assert ("[Kiln]" in hook("session-start", "claude-code", Path.cwd())) == is_injected


def test_claude_codes_hooks_keep_to_the_project_after_a_cd(hook, claudes_own, folder, monkeypatch):
    claudes_own(FACTS)
    elsewhere = indexed(folder, FACTS | {".git/HEAD": "", "kiln.md": FACTS["kiln.md"].replace("1,000", "950")})
    Path("sub").mkdir()
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(Path.cwd()))
    for cwd in (Path.cwd() / "sub", elsewhere):
        assert "1,000 degrees" in hook("prompt", "claude-code", cwd, prompt=KILN, session_id=str(cwd))
    # Codex does not set the variable, so there it is left over from another program.
    assert "950 degrees" in hook("prompt", "codex", elsewhere, prompt=KILN)


@pytest.mark.parametrize(("platform", "expected"), [("win32", "c:/src/app"), ("linux", "/c:/src/app")])
def test_cursors_windows_roots_are_paths(monkeypatch, platform, expected):
    sent = json.dumps({"workspace_roots": ["/c:/src/app", "//server/share"]}).encode()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        folders = read_call(HookCommand("session-start", "cursor"), sent).folders
    assert folders == [expected, "//server/share"]


def test_a_projects_store_is_found_from_any_of_its_folders(hook, folder):
    indexed(folder / "notes", FACTS)
    lay_out(folder, {".git/HEAD": "", "src/notes/MEMORY.md": "- [Decoy](decoy.md)\n"})
    assert "[Kiln]" in hook("session-start", "codex", folder / "src", "--project-store", "./notes")
    roots = [str(Path.cwd()), str(folder)]
    assert "[Kiln]" in hook("session-start", "cursor", folder, "--project-store", "./notes", workspace_roots=roots)


class TestFullIndex:
    def store(self, lines, width=1):
        index = "".join(f"- [Pot {number}](pot.md) — {'x' * width}\n" for number in range(lines))
        return {"MEMORY.md": index, "pot.md": "A pot.\n", "kiln.md": FACTS["kiln.md"]}

    @pytest.mark.parametrize("harness", ["claude-code", "codex"])
    @pytest.mark.parametrize(("lines", "width"), [(200, 1), (100, 228)])
    def test_the_agent_is_told_of_notes_that_have_no_line(self, hook, claudes_own, harness, lines, width):
        root = claudes_own(self.store(lines, width))
        assert "MEMORY.md is full, and has no line for 1 note." in hook("session-start", harness, Path.cwd())
        (root / "kiln.md").unlink()
        assert "is full" not in hook("session-start", harness, Path.cwd())

    def test_the_advised_command_names_the_store(self, hook, folder):
        text = hook("session-start", "codex", indexed(folder, self.store(200)))
        assert shlex.split(re.findall("`(memfold lint .*)`", text)[0])[-2:] == ["--store", str(folder)]

    def test_an_index_with_room_is_not_called_full(self, hook, folder):
        assert "is full" not in hook("session-start", "codex", indexed(folder, self.store(199)))


class TestUnfinishedMerge:
    def assert_settled(self, text, file):
        assert not re.search("<<<|‹‹|===|>>>|HEAD|OURS|THEIRS", text)
        assert f"merge is unfinished in {file}" in text

    @pytest.mark.parametrize("harness", ["claude-code", "codex", "cursor"])
    @pytest.mark.parametrize("newline", ["\n", "\r\n"])
    def test_in_the_index(self, hook, claudes_own, harness, newline):
        index = FACTS["MEMORY.md"] + conflict("- [OURS](a.md) — a", "- [THEIRS](b.md) — b")
        root = claudes_own(FACTS | {"MEMORY.md": index.replace("\n", newline)})
        text = hook("session-start", harness, Path.cwd())
        self.assert_settled(text, "MEMORY.md")
        assert ("[Kiln]" in text) == (harness != "claude-code")
        lay_out(root, FACTS)
        assert "merge" not in hook("session-start", harness, Path.cwd(), session_id="two")

    def test_in_a_note(self, hook, folder):
        indexed(folder, FACTS | {"kiln.md": FACTS["kiln.md"] + conflict("OURS: cone 4.", "THEIRS: cone 6.")})
        text = hook("prompt", "codex", folder, prompt=KILN)
        self.assert_settled(text, "kiln.md")
        assert "1,000 degrees" in text
        assert hook("prompt", "codex", folder, prompt=KILN) == ""
        lay_out(folder, {"kiln.md": FACTS["kiln.md"] + "Use cone 6.\n"})
        assert "cone 6" in hook("prompt", "codex", folder, prompt=KILN)

    def test_in_the_line_that_names_a_note(self, hook, folder):
        index = conflict("- [Kiln OURS](kiln.md) — OURS", "- [Kiln THEIRS](kiln.md) — THEIRS")
        text = hook("prompt", "codex", indexed(folder, FACTS | {"MEMORY.md": index}), prompt=KILN)
        assert ("1,000 degrees" in text, "OURS" in text, "THEIRS" in text) == (True, False, False)

    def test_in_a_note_of_an_overview(self, hook, folder):
        indexed(folder, {".memfold.toml": "", "a.md": conflict("OURS.", "THEIRS."), "b.md": "Wedge the clay.\n"})
        text = hook("session-start", "codex", folder)
        self.assert_settled(text, "a.md")
        assert "Wedge the clay" in text

    def test_around_entries(self, hook, folder):
        sides = (
            f"- Sweep.\n- A bisque firing takes the kiln to {side} degrees.\n- Mop." for side in ("OURS", "THEIRS")
        )
        memory = f"# Memory\n\n- Cones are in bin 4.\n\n{conflict(*sides)}\n- Clay is in bin 5.\n"
        indexed(folder, {"MEMORY.md": memory, "memory/2020-01-01.md": "- Wedged.\n"})
        assert not re.search("OURS|THEIRS", hook("prompt", "codex", folder, prompt=KILN))
        text = hook("session-start", "codex", folder)
        self.assert_settled(text, "MEMORY.md")
        assert ("bin 4" in text, "bin 5" in text) == (True, True)
        self.assert_settled(hook("session-start", "openclaw", folder, chat_type="direct"), "MEMORY.md")

    def test_an_example_in_a_code_block_is_no_conflict(self, hook, folder):
        indexed(folder, FACTS | {"kiln.md": f"{FACTS['kiln.md']}\n```\n{conflict('a', 'b')}```\n"})
        assert "merge" not in hook("session-start", "codex", folder) + hook("prompt", "codex", folder, prompt=KILN)
