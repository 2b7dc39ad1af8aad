"""An advised command, run as given from any folder, acts on what it is about or fails."""

import os
import re
import shlex
import subprocess

import pytest
from support import contents, lay_out

import memfold

EXPIRED = "---\nexpires: 2020-01-01\n---\nThe clay coupon is valid.\n"
PORT = "Staging runs on port {}."


@pytest.fixture
def other(tmp_path):
    """Another store, with the same ids."""
    files = {".memfold.toml": "", "coupon.md": EXPIRED, "old.md": PORT.format(1), "new.md": PORT.format(2)}
    return lay_out(tmp_path / "other", files)


@pytest.fixture
def run(cli, other):
    """Give a line to a real shell, in the other store."""
    if os.name == "nt":
        pytest.skip("needs a POSIX shell")

    def run(line):
        script = f'memfold() {{ {shlex.join(cli.command)} "$@"; }}\n{line}'
        before = contents(other)
        done = subprocess.run(["sh", "-c", script], cwd=other, input=b"", capture_output=True, check=False)
        assert contents(other) == before
        return done.returncode

    return run


@pytest.mark.parametrize("way", ["nearest", "variable"])
def test_commands_name_a_store_that_the_caller_did_not(folder, cli, run, way):
    lay_out(folder, {".memfold.toml": "", "coupon.md": EXPIRED, "old.md": PORT.format(8443)})
    found = {"cwd": folder} if way == "nearest" else {"env": {"MEMFOLD_STORE": str(folder)}}
    [similar] = cli.json("remember", PORT.format(9443), "--name", "new", **found)["similar"]
    [expired] = cli.json("review", "--code", "expired", **found)["diagnostics"]
    assert [run(similar["command"]), run(expired["command"])] == [0, 0]
    assert cli.json("review", **found)["diagnostics"] == []


def test_a_command_keeps_a_layout_that_was_named(memory_of, run):
    memory = memory_of({"MEMORY.md": f"- [Kiln](kiln.md)\n- {PORT.format(8443)}\n", "kiln.md": "Hot."}, "tiered")
    [similar] = memory.remember(PORT.format(9443)).similar
    assert run(similar.command) == 0
    assert ["9443" in hit.snippet for hit in memory.recall("staging port").hits] == [True]


def test_a_note_that_was_renewed_since_the_review_is_not_forgotten(memory_of, folder, run):
    memory = memory_of({"coupon.md": EXPIRED})
    [expired] = memory.review().diagnostics
    lay_out(folder, {"coupon.md": EXPIRED.replace("2020", "2999")})
    assert (run(expired.command), (folder / "coupon.md").exists()) == (1, True)


@pytest.mark.parametrize("id", ["-x", "--purge", "-a b", "it's $HOME; `id` &"])
def test_any_id_is_an_id(memory_of, folder, run, id):
    memory = memory_of({f"{id}.md": EXPIRED, f"{id}1.md": PORT.format(1), f"{id}2.md": PORT.format(2)})
    assert [run(each.command) for each in memory.review().diagnostics] == [0, 0]
    assert memory.review().diagnostics == []


@pytest.fixture
def tiered(tmp_path):
    memfold.init(tmp_path / "team/ada", layout="tiered")
    with memfold.open(tmp_path / "team/ada") as memory:
        yield memory


@pytest.mark.parametrize(
    "text",
    [
        "Logs go to /var/log/shop on port {}.",
        "The hook is in /srv/__init__.py and it's on port {}, with $HOME and `id`.",
        "--verbose logs go to port {}.",
        "Logs go to port {} #ops",
    ],
)
def test_an_advised_remember_and_a_quotation_carry_the_text_exactly(tiered, run, text):
    tiered.remember(text.format(8443), scope="shared")
    [similar] = tiered.remember(text.format(9443)).similar
    [found] = tiered.review(code="contradiction").diagnostics
    assert all(text.format(9443) in shlex.split(each.command) for each in (similar, found))
    assert text.format(9443) in found.message
    assert run(similar.command) == 0


@pytest.mark.parametrize("more", [" Ask first." * 50, "\nAsk first.", " \x1b[2J"], ids=["long", "lines", "control"])
def test_a_text_that_a_command_cannot_carry_is_read_from_standard_input(tiered, run, more):
    tiered.remember(PORT.format(8443) + more, scope="shared")
    [similar] = tiered.remember(PORT.format(9443) + more).similar
    assert similar.command.startswith("memfold remember - ")
    assert run(similar.command) != 0


def test_lints_hint_repairs_only_the_store_and_the_findings_shown(folder, cli, run):
    note = "---\nname: kiln\ndescription: Hot\ntype: reference\n---\nHot.\n"
    lay_out(folder, {".memfold.toml": 'layout = "claude"', "MEMORY.md": "- [Gone](gone.md)\n", "kiln.md": note})
    run(re.search("`(memfold .*)` can repair", cli("lint", "--code", "index-dead-line", cwd=folder).out)[1])
    assert not re.search("gone|kiln", (folder / "MEMORY.md").read_text())


def test_doctors_command_names_the_store(folder, home, cli, run):
    lay_out(folder, {".memfold.toml": "", "kiln.md": "Hot."})
    cli.json("list", cwd=folder)
    [catalog] = [each["path"] for each in cli.json("doctor", cwd=folder)["diagnostics"] if each["code"] == "catalog"]
    for file in (home / catalog).glob("*.*"):
        file.write_bytes(b"damaged" * 999)
    [damaged] = [each for each in cli.json("doctor", cwd=folder)["diagnostics"] if each["code"] == "catalog-damaged"]
    assert run(re.search("`(.*)`", damaged["advice"])[1]) == 0
    assert "catalog-damaged" not in cli("doctor", cwd=folder).out


def test_a_full_index_draws_no_advice_to_forget_the_oldest_fact(memory_of):
    memory = memory_of({"MEMORY.md": "- [Nuts](nuts.md)\n" + "-\n" * 180, "nuts.md": "Allergic to nuts."}, "claude")
    assert memory.review(code="index-near-cap").diagnostics[0].command.startswith("memfold show nuts ")
