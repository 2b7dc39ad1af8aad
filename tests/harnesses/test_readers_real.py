"""The readers understand the logs that the harnesses' own programs write, with memfold's hooks installed."""

import json
from pathlib import Path

import pytest
import real_harnesses
from real_harnesses import codex_server, needs_harnesses, trust_codex_hooks

import memfold
from memfold.conversations.readers import readers

pytestmark = needs_harnesses
QUESTION = "Which cone does the kiln fire to?"


@pytest.fixture
def memory(folder):
    """A note for the hooks to offer, and a file for the agent to read."""
    Path("kiln.txt").write_text("zqnoise file\n")
    memfold.init(folder, layout="claude")
    with memfold.open(folder) as opened:
        opened.remember("The kiln fires to cone six, zqnoise.", title="Kiln firing")
        yield opened


def conversations(harness):
    reader = readers()[harness]
    found = [(Path(path), each) for path, _ in reader.files() for each in reader.conversations_in(Path(path))]
    return sorted(found, key=lambda pair: pair[1].started)


def assert_said(harness, prompts, *, count, folder=None):
    """These prompts and a reply to each are found once, in so many conversations, and nothing else is."""
    turns = {}
    for file, conversation in conversations(harness):
        reading = readers()[harness].read(file, conversation, "")
        assert (conversation.folder, reading.skipped, reading.has_partial_line) == (str(folder or Path.cwd()), 0, False)
        turns |= {turn.key: (turn.role, turn.text) for turn in reading.turns}
    expected = [turn for prompt in prompts for turn in (("user", prompt), ("assistant", "Done."))]
    assert (sorted(turns.values()), len(conversations(harness))) == (sorted(expected), count)


def assert_noise_reached(model):
    sent = json.dumps(model.last_turn())
    assert ("zqnoise file" in sent, "cone six" in sent) == (True, True)


def test_claude_code(memory, model):
    ask = real_harnesses.claude_code(model)
    memory.install("claude-code")
    model.will_call("Read", {"file_path": str(Path("kiln.txt").resolve())})
    ask(QUESTION)
    assert_noise_reached(model)
    [(_, first)] = conversations("claude-code")
    resume = readers()["claude-code"].resume_command(first)[1:]
    ask("go on", *resume)
    ask("try another way", *resume, "--fork-session")
    ask("/compact", *resume)
    assert_said("claude-code", [QUESTION, "go on", "try another way"], count=2)


def test_codex(memory, model):
    ask = real_harnesses.codex(model)
    memory.install("codex")
    trust_codex_hooks()
    model.will_call("exec_command", {"cmd": "printf 'zqnoise %s' file"})  # its sandbox cannot see /dev/shm
    ask(QUESTION)
    assert_noise_reached(model)
    [(_, first)] = conversations("codex")
    ask("go on", *readers()["codex"].resume_command(first)[1:])
    ask(QUESTION, "fork", first.id)
    assert_said("codex", [QUESTION, "go on", QUESTION], count=2)


def test_codex_in_its_older_format(model):
    real_harnesses.codex(model)
    with codex_server() as ask:

        def say(thread, text):
            ask("turn/start", until="turn/completed", threadId=thread, input=[{"type": "text", "text": text}])

        parent = ask("thread/start", historyMode="legacy")["thread"]["id"]
        say(parent, QUESTION)
        ask("thread/compact/start", until="turn/completed", threadId=parent)
        fork = ask("thread/fork", threadId=parent)["thread"]["id"]
        say(parent, "go on")
        say(fork, "go on")
    assert all('"type":"user_message"' in file.read_text() for file, _ in conversations("codex"))
    assert_said("codex", [QUESTION, "go on", "go on"], count=2)


def test_gemini(memory, model):
    # It compacts the conversation before each prompt.
    ask = real_harnesses.gemini(model, model={"compressionThreshold": 0.0001})
    memory.install("gemini")
    model.will_call("read_file", {"file_path": "kiln.txt"})
    ask(QUESTION)
    assert "cone six" in json.dumps(model.requests)
    [(file, first)] = conversations("gemini")
    ask("see @kiln.txt too", *readers()["gemini"].resume_command(first)[1:])
    assert ("zqnoise file" in file.read_text(), "Got it. Thanks" in file.read_text()) == (True, True)
    ask("try another way", "--session-file", str(file))
    assert_said("gemini", [QUESTION, "see @kiln.txt too", "try another way"], count=2)


def test_opencode(memory, model):
    ask = real_harnesses.opencode(model)
    memory.install("opencode")
    model.will_call("read", {"filePath": str(Path("kiln.txt").resolve())})
    ask(QUESTION)
    assert_noise_reached(model)
    [(_, first)] = conversations("opencode")
    resume = readers()["opencode"].resume_command(first)[1:]
    ask('say "go on"', *resume)
    assert conversations("opencode")[0][1].version != first.version
    ask("try another way", *resume, "--fork")
    assert_said("opencode", [QUESTION, 'say "go on"', "try another way"], count=2)


def test_openclaw(memory, model, home):
    ask = real_harnesses.openclaw(model)
    memory.install("openclaw")
    compressed = " ".join([QUESTION] * 60)
    model.will_call("read", {"path": str(Path("kiln.txt").resolve())})
    ask(compressed)
    assert_noise_reached(model)
    assert "Done." in ask("zqnoise in a group", "--session-key", "agent:main:irc:group:7")
    assert_said("openclaw", [compressed], count=1, folder=home / ".openclaw/workspace")
