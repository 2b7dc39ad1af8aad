"""The command as a process: what it prints, on which stream, and how it exits."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from support import contents, lay_out

import memfold
from memfold.cli.services import SERVICES
from memfold.commands.table import NAMES as COMMANDS

PORT = "---\ntitle: Staging port\ntype: fact\ndate: 2021-03-04\n---\n\nStaging runs on port 8443.\n"
MEMFOLD = (sys.executable, "-m", "memfold")

# A clock that gains a second whenever the progress line looks at it, so that any work seems slow.
SEEMING_SLOW = (
    sys.executable,
    "-c",
    "import itertools, runpy, time; time.monotonic = itertools.count(0, 5).__next__; runpy.run_module('memfold')",
)


@pytest.fixture
def store(folder, monkeypatch):
    monkeypatch.setenv("MEMFOLD_STORE", str(lay_out(folder, {"port.md": PORT})))
    return folder


def on_terminal(*command, **env):
    """All that a command writes to a real pseudo-terminal."""
    ours, theirs = pytest.importorskip("pty").openpty()
    output = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"} | env):
        os.close(theirs)
        with suppress(OSError):  # how Linux ends a terminal's output
            while chunk := os.read(ours, 4096):
                output += chunk
    os.close(ours)
    return output.decode().replace("\r\n", "\n")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("recall which port", "port  Staging port  fact · 2021-03-04\n  7: Staging runs on port 8443.\n"),
        ("recall zeppelin", "no hits\n"),
        ("list", "port  Staging port  fact\n1 note\n"),
        ("show port", "port  Staging port\ntype: fact\ndate: 2021-03-04\nhash: {hash}\n\nStaging runs on port 8443.\n"),
        ("remember 'Tag first.'", "created tag-first\n  {store}{sep}tag-first.md\n"),
        ("edit port --replace 8443 -1", "updated port\n  {store}{sep}port.md\n"),
        ("forget port", "deleted port\n  {store}{sep}port.md\n"),
        ("where", "{store}\nlayout: plain\nbecause MEMFOLD_STORE names it, and it has no other layout's marker\n"),
        ("reindex", "indexed 1 note in {store}\n"),
    ],
)
def test_output_for_people_is_short(cli, store, command, expected):
    with memfold.open() as memory:
        hash = memory.show("port").hash
    run = cli(*shlex.split(command))
    assert (run.status, run.out, run.err) == (0, expected.format(store=store, sep=os.sep, hash=hash), "")


@pytest.mark.parametrize(
    ("command", "within", "keys"),
    [
        ("recall port", "hits", "id path store title type date score snippet line"),
        ("list", "notes", "id path title type"),
        ("show port", None, "id path title description type frontmatter body hash"),
        ("edit port --set a=1", None, "id path action changed"),
        ("forget port", None, "id path action changed"),
        ("context", None, "text included omitted"),
        ("where", None, "path layout reason"),
    ],
)
def test_json_is_one_object_even_on_a_first_run_with_broken_notes(cli, store, command, within, keys):
    lay_out(store, {"broken.md": b"---\ntitle: [oops\n---\n\xff"})
    (store / "dangling.md").symlink_to("gone.md")
    result = cli.json(*command.split())
    assert set(keys.split()) <= set(result[within][0] if within else result)
    assert len([warning for warning in result["warnings"] if "dangling.md" in warning]) == (command != "where")


def test_warnings_go_to_stderr(cli, store):
    (store / "dangling.md").symlink_to("gone.md")
    run = cli("list")
    assert run.out == "port  Staging port  fact\n1 note\n"
    assert run.err.startswith("warning: skipped dangling.md")


@pytest.mark.parametrize(
    ("command", "status", "next_step"),
    [
        ("list --store nowhere", 1, "memfold init"),
        ("show prot", 1, "Did you mean `port`?"),
        ("remember Text --name ../out", 1, "Give a name inside it."),
        ("edit port --set a=1 --if-hash 0123", 1, "Run `memfold show` again"),
        ("remember ''", 2, "Give the fact"),
        ("remember -", 2, "Give the fact"),
        ("recall", 2, "memfold recall --help"),
        ("recall port -k many", 2, "memfold recall --help"),
        ("list --colour", 2, "memfold list --help"),
        ("list --layout wiki", 2, "Choose one of: agent-vault, basic-memory, claude, cline, codex, logseq"),
        ("orb", 2, "memfold orb --help"),
        ("orb triag", 2, "triage"),
        ("recal port", 2, "Did you mean `recall`?"),
        ("--json list", 2, "after the command's name"),
    ],
)
def test_a_mistake_gets_one_line_with_the_next_step(cli, store, command, status, next_step):
    run = cli(*shlex.split(command))
    assert run.status == status
    assert re.fullmatch(r"memfold: .+\n", run.err)
    assert next_step in run.err
    assert contents(store.parent) == {"notes/port.md": PORT.encode()}


@pytest.mark.parametrize(("command", "status", "code"), [("show gone", 1, "not-found"), ("show", 2, "bad-usage")])
def test_a_failure_is_json_too(cli, store, command, status, code):
    run = cli(*command.split(), "--json")
    assert (run.status, run.json["error"]["code"]) == (status, code)
    assert run.err == f"memfold: {run.json['error']['message']}\n"


def test_a_read_only_store_is_read_and_refuses_writes(store, unprivileged_cli):
    store.chmod(0o500)
    found, saved = unprivileged_cli("recall", "port"), unprivileged_cli("remember", "Tag first.")
    store.chmod(0o700)
    assert (found.status, found.err) == (0, "")
    assert "8443" in found.out
    assert saved.status == 1
    assert re.fullmatch(r"memfold: .*(read-only|not writable).*\n", saved.err)
    assert contents(store) == {"port.md": PORT.encode()}


def test_a_cp1252_console_carries_any_text_unharmed(cli, store):
    console = {"PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "0"}
    assert cli("remember", "-", "--name", "done", stdin="✅ 完了", env=console).status == 0
    assert (store / "done.md").read_text(encoding="utf-8").endswith("\n✅ 完了\n")
    assert "✅ 完了" in cli("recall", "完了", env=console).out


def test_input_that_is_not_utf8_is_refused(cli, store):
    run = cli("remember", "-", stdin=b"Caf\xe9")
    assert run.status == 2
    assert "not UTF-8" in run.err


def test_a_closed_pipe_is_no_error(store):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*MEMFOLD, "list"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


class TestTerminal:
    def test_output_is_coloured_unless_no_color_is_set(self, store):
        coloured, bare = on_terminal(*MEMFOLD, "recall", "8443"), on_terminal(*MEMFOLD, "recall", "8443", NO_COLOR="1")
        assert bare == "port  Staging port  fact · 2021-03-04\n  7: Staging runs on port 8443.\n"
        assert "\x1b[33m8443\x1b[0m" in coloured
        assert re.sub(r"\x1b\[\d+m", "", coloured) == bare

    def test_json_is_never_coloured(self, store):
        assert "\x1b" not in on_terminal(*MEMFOLD, "recall", "8443", "--json")

    def test_a_notes_control_characters_do_not_reach_it(self, store):
        lay_out(store, {"pasted.md": "Log: \x1b[2J cleared\n"})
        assert on_terminal(*MEMFOLD, "show", "pasted", NO_COLOR="1").endswith("\nLog: \ufffd[2J cleared\n")


class TestProgress:
    @pytest.fixture(autouse=True)
    def three_notes(self, store):
        lay_out(store, {"a.md": "A.\n", "b.md": "B.\n"})

    def test_a_slow_first_index_reports_on_stderr_and_the_next_run_does_not(self):
        first, second = (subprocess.run([*SEEMING_SLOW, "list"], capture_output=True, text=True) for _ in range(2))
        assert (first.stderr, second.stderr) == ("Indexing 1 of 3\nIndexing 2 of 3\nIndexing 3 of 3\n", "")
        assert first.stdout == second.stdout

    def test_a_log_gets_nothing_for_a_wait_of_a_few_seconds(self):
        slightly_slow = [word.replace("count(0, 5)", "count(0, 0.5)") for word in SEEMING_SLOW]
        assert subprocess.run([*slightly_slow, "list"], capture_output=True, text=True).stderr == ""

    def test_a_terminal_gets_one_line_that_is_wiped_afterwards(self):
        assert on_terminal(*SEEMING_SLOW, "recall", "zeppelin", NO_COLOR="1") == (
            "\rIndexing [######              ] 1 of 3\x1b[K"
            "\rIndexing [#############       ] 2 of 3\x1b[K\r\x1b[Kno hits\n"
        )


def for_a_common_example(store, command):
    if command != "remember":
        lay_out(store, {"staging-port.md": PORT + "\n## Rollback\n\nRevert the tag.\n", "kiln.md": "Cone six.\n"})
        lay_out(store, {"projects/shed.md": "A shed.\n"})
    memfold.open().stores(add=memfold.init(Path.home() / "old-notes", layout="plain").path)
    with memfold.open(store) as memory:
        if command == "token revoke":
            memory.token_create(scope="read", name="dashboard")
        for number in range(12 if command == "undo" else 0):
            memory.remember(f"Fact {number}.")


def for_a_memorb_example(store, command):
    memfold.init(store, layout="memorb")
    lay_out(store, {f"memorbs/HQ/OrbTrack/2031-03-04-0915-Kiln-{name}.md": "900.\n" for name in ("quote", "call")})
    lay_out(Path.cwd(), {"call.txt": "Hello?\n", "scan.png": b"\x89PNG\r\n\x1a\n"})
    with memfold.open(store) as memory:
        if command == "orb triage":
            memory.orb_island("Pottery")
            memory.orb_entity("Acme Kilns", kind="org")
        if command == "orb relink":
            lay_out(store, {"memorbs/Long-Term/Orgs/AcmeKilns-North.md": "Kilns.\n"})
        Path("dream.json").write_text(json.dumps({"basis": memory.orb_dream().basis}))


def for_a_tiered_example(store, command):
    memfold.init(store, layout="tiered")
    lay_out(store, {"memory/60-daily/2031-03-04.md": "- Relined the kiln.\n"})
    with memfold.open(store) as memory:
        Path("week.json").write_text(json.dumps({"basis": memory.weekly(week="2031-10").basis, "summary": "Repairs."}))


def for_an_import_example(store, command):
    with zipfile.ZipFile("bundle.zip", "w") as archive:
        archive.writestr("kiln.md", "---\ntype: note\n---\nCone six.\n")


def for_a_project_example(store, command):
    memfold.init(store, layout="okf")
    lay_out(Path.cwd(), {".git/HEAD": "", "issues.yaml": "issues:\n- identifier: KILN-7\n"})


def for_a_sync_example(store, command):
    """The example's address leads to a local repository, and git may use no network."""
    if sys.platform == "win32" and not shutil.which("git"):
        pytest.skip("needs git")
    subprocess.run(["git", "init", "--quiet", "--bare", "memory.git"], check=True)
    local = f'[url "{Path.cwd().as_posix()}/"]\ninsteadOf = git@example.org:me/\n[protocol "ssh"]\nallow = never\n'
    lay_out(Path.home(), {".gitconfig": local})


def for_an_install_example(store, command):
    (Path.home() / ".claude").mkdir()


PREPARATIONS = {
    "install": for_an_install_example,
    "sync": for_a_sync_example,
    "orb": for_a_memorb_example,
    "import-okf": for_an_import_example,
    **dict.fromkeys(("checkpoint", "weekly"), for_a_tiered_example),
    **dict.fromkeys(("capture", "sync-docs"), for_a_project_example),
}


class TestHelp:
    def test_it_lists_the_commands(self, cli):
        def listed(*group):
            return re.findall(r"^ {4}([\w-]+)\s", cli(*group, "--help").out, re.MULTILINE)

        verbs = [f"{group} {verb}" for group in ("orb", "token") for verb in listed(group)]
        assert {*listed(), *verbs} == {*COMMANDS, *SERVICES, "orb", "token", "completion"}

    def test_it_gives_the_version(self, cli):
        assert cli("--version").out == f"memfold {memfold.__version__}\n"

    @pytest.mark.parametrize("command", COMMANDS)
    def test_each_command_has_an_example_that_runs(self, cli, store, command):
        (store / "port.md").unlink()
        PREPARATIONS.get(command.split()[0], for_a_common_example)(store, command)
        usage = cli(*command.split(), "--help").out
        example, _, piped = usage.partition("\nexample:\n")[2].strip().partition(" < ")
        assert f"{example} ".startswith(f"memfold {command} ")
        assert all(flag in usage for flag in ("--store", "--layout", "--json"))
        run = cli(*shlex.split(example)[1:], stdin=Path(piped).read_bytes() if piped else b"")
        assert run.status == 0, run.err


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_commands_flags_layouts_and_folders(cli, folder):
    lay_out(folder, {"garden/a.md": "", "gate.md": ""})
    expected = {
        "reca": ["recall"],
        "remember --sup": ["--supersedes"],
        "recall --a": ["--all", "--archived", "--as-of"],
        "init --layout a": ["agent-vault"],
        "init --layout m": ["memorb"],
        "list --layout t": ["tiered"],
        "check": ["checkpoint"],
        "checkpoint --tr": ["--trigger"],
        "orb tr": ["triage"],
        "orb triage --e": ["--emotion", "--entity"],
        "orb dream --store ga": ["garden"],
        "list --store ga": ["garden"],
    }
    press_tab = """
        function=$(complete -p memfold | sed 's/.*-F \\([^ ]*\\).*/\\1/')
        for typed; do
            COMP_LINE="memfold $typed"; COMP_POINT=${#COMP_LINE}; COMP_WORDS=($COMP_LINE); COMPREPLY=()
            COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            $function memfold "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
            echo "${COMPREPLY[@]}"
        done
    """
    script = cli("completion", "bash").out + press_tab
    done = subprocess.run(["bash", "-c", script, "bash", *expected], capture_output=True, text=True, cwd=folder)
    assert [sorted(line.split()) for line in done.stdout.splitlines()] == list(expected.values())
