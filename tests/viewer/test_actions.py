"""The commands behind the viewer's buttons: saving, previewing, applying and the remedies of findings."""

import re
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import time_machine
from support import contents, lay_out, refused, said, texts
from viewing import PEAR, fact, facts

import memfold
from memfold.server.viewer.actions import apply, preview
from memfold.server.viewer.health import health
from memfold.server.viewer.page import page
from memfold.server.viewer.save import save
from memfold.store.session import Call, Caller, Session

LINES = "One.\nTwo.\nThree.\nFour.\n"


@pytest.fixture
def call_on(folder):
    with ExitStack() as opened:
        yield lambda files, **caller: Call(
            opened.enter_context(closing(Session(None if files is None else lay_out(folder, files)))), Caller(**caller)
        )


def carry_out(call, command, arguments, within=None):
    shown = preview(call, command, arguments, within=within)
    done = apply(call, command, arguments, within=within, preview=shown.preview)
    assert (done.preview, bool(done.change)) == (None, True)
    return done


@pytest.mark.parametrize(
    ("on_disk", "typed", "expected"),
    [
        ("\ufeffOne.\r\nTwo.\nThree.\r\nFour.", "Uno.\nTwo.\nThree.\nFour!\n", "\ufeffUno.\r\nTwo.\nThree.\r\nFour!"),
        ("One.\r\nTwo.\nThree.\r\nFour.\r\n", "One.\nDos.\nTres.\nFour.\n", "One.\r\nDos.\nTres.\r\nFour.\r\n"),
        ("One.\nDos.\nThree.\nFour.\n", "One.\nTwo.\nTres.\nFour.\n", "One.\nDos.\nTres.\nFour.\n"),
        ("One.\nDos.\nThree.\nFour.\n", "Uno.\nTwo.\nTres.\nFour.\n", "Uno.\nDos.\nTres.\nFour.\n"),
        (LINES + "Theirs.\n", LINES + "Mine.\n", LINES + "Mine.\nTheirs.\n"),
        (LINES, "Four.\nOne.\n", "Four.\nOne.\n"),
    ],
)
def test_a_save_keeps_both_changes_and_every_other_byte(call_on, folder, on_disk, typed, expected):
    save(call_on({"a.md": on_disk}), "a", LINES, typed)
    assert contents(folder) == {"a.md": expected.encode()}


@pytest.mark.parametrize("mine", ["Zwei.\n", ""], ids=["edited", "removed"])
def test_where_both_changed_a_line_nothing_is_saved(call_on, folder, mine):
    theirs = "One.\nDos.\nThree.\nCuatro.\n"
    saved = save(call_on({"a.md": theirs}), "a", LINES, LINES.replace("Two.\n", mine))
    rest = "Three.\nCuatro.\n"
    assert [(each.mine, each.theirs) for each in saved.parts] == [("One.\n",) * 2, (mine, "Dos.\n"), (rest, rest)]
    assert (saved.current, contents(folder)) == (theirs, {"a.md": theirs.encode()})


def test_headers_merge_by_key_and_may_not_be_broken(call_on, folder):
    call = call_on({"pear.md": PEAR.replace("[fruit]", "[fruit, tall]")})
    save(call, "pear", PEAR, PEAR.replace("[fruit]", "[fruit, old]"))
    now = page(call, "pear")
    assert set(now.tags) == {"fruit", "tall", "old"}
    with refused(folder, "unsafe-edit"):
        save(call, "pear", now.text, now.text.replace("type: tree", "type: [tree"))


def test_a_save_writes_what_edit_would(memory, folder, call_on, stop_clock):
    stop_clock("2031-03-05T09:30:00")
    id = memory.remember("Staging runs on port 8443.", title="Staging").id
    shown = page(call := call_on({}), id)
    head, _, tail = shown.text.rpartition("8443")
    saved = save(call, id, shown.text, f"{head}9443{tail}", dry_run=True)
    assert saved.diff == memory.edit(id, replace=("8443", "9443"), dry_run=True).diff


@pytest.mark.slow
def test_every_kind_of_write_applies_as_previewed_and_can_be_undone(memory, layout, folder, call_on):
    type = "domain" if layout == "tiered" else None  # a note, and not an entry
    first, second = (memory.remember(text, type=type).id for text in ("Pears need warmth.", "The well is deep."))
    call, before = call_on({}), contents(folder)
    writes = {
        "remember": {"text": "The pump is new.", "supersedes": first},
        "edit": {"id": first, "supersedes": second},
        "move": {"id": first, "new": f"{first}2"},
        "merge": {"first": first, "second": second},
        "forget": {"id": first},
        "dismiss": {"code": "stale", "file": "a [1].md"},
    }
    if layout == "memorb":  # its captures are events
        del writes["merge"]
    for command, arguments in writes.items():
        done = carry_out(call, command, arguments)
        assert contents(folder) != before
        carry_out(call, "undo", {"change": done.change})
        assert contents(folder) == before, command


def test_a_change_after_the_preview_gives_a_new_preview(call_on, folder):
    call, fix = call_on(facts(pear="Pears.") | {"plum.md": fact("plum", "Plums.")}), ("lint", {"fix": True})
    shown = preview(call, *fix)
    before = contents(lay_out(folder, {"fig.md": fact("fig", "Figs.")}))
    again = apply(call, *fix, preview=shown.preview)
    assert ("fig.md" in again.result.diff, again.change, contents(folder)) == (True, None, before)
    assert apply(call, *fix, preview=again.preview).change
    assert "fig.md" in (folder / "MEMORY.md").read_text()


@pytest.mark.parametrize("name", ["codex", "memorb", "tiered", "agent-vault"])
def test_a_preview_still_holds_some_minutes_later(call_on, folder, cli, stop_clock, name):
    cli.json("init", folder, "--layout", name)
    move_clock, call, request = stop_clock("2031-03-05T09:30:10"), call_on({}), ("remember", {"text": "A new pump."})
    shown = preview(call, *request)
    move_clock("2031-03-05T09:34:20")
    assert apply(call, *request, preview=shown.preview).change


def test_a_time_that_a_note_states_is_part_of_the_preview(call_on, folder, stop_clock):
    stop_clock("2031-03-05T09:30:10")
    call, fix = call_on(facts(pear="Pears.") | {"gate.md": fact("gate", "It opens at 06:05.")}), ("lint", {"fix": True})
    shown = preview(call, *fix)
    before = contents(lay_out(folder, {"gate.md": fact("gate", "It opens at 07:05.")}))
    assert (apply(call, *fix, preview=shown.preview).change, contents(folder)) == (None, before)


def test_a_change_between_the_last_check_and_the_write_is_taken_back(call_on, folder, monkeypatch):
    call = call_on({"pear.md": "Pears.\n"})
    shown, history = preview(call, "forget", {"id": "pear"}), call.session.history
    late = [{"pear.md": "Pears.\nAnd a line that nobody has previewed.\n"}]
    # `apply` reads the history just before it writes.
    monkeypatch.setattr(call.session, "history", lambda: (late and lay_out(folder, late.pop()), history())[1])
    assert "nobody has previewed" in apply(call, "forget", {"id": "pear"}, preview=shown.preview).result.diff
    assert "nobody has previewed" in (folder / "pear.md").read_text()


@pytest.mark.parametrize(
    ("command", "arguments", "code"),
    [
        ("forget", {"id": "pear", "purge": True}, "unknown-argument"),
        ("lint", {"fix": True, "all": True}, "unknown-argument"),
        ("forget", {"id": "../pear"}, "outside-store"),
        ("sql", {}, "bad-usage"),
        ("forget", ["pear"], "bad-usage"),
    ],
)
def test_applying_allows_no_more_than_a_write_token_has(call_on, folder, command, arguments, code):
    call = call_on({"pear.md": PEAR}, is_hosted=True, is_remote=True)
    with refused(folder, code):
        apply(call, command, arguments)


def test_a_finding_of_both_lint_and_review_is_listed_once(call_on, folder, cli):
    call = call_on(facts(pear="The dome is kept at 21 degrees.", plum="The dome is kept at 21 degrees."))
    for command in ("lint", "review"):
        assert [each["code"] for each in cli.json(command, "--store", folder)["diagnostics"]] == ["duplicate"]
    assert [each.code for each in health(call).findings] == ["duplicate"]


@pytest.mark.slow
def test_every_remedy_of_every_finding_removes_it(call_on, folder):
    files = facts(
        old="Staging runs on port 8443.",
        new="Staging runs on port 9443.",
        pear="The dome is kept at 21 degrees.",
        plum="The dome is kept at 21 degrees.",
        soon="The harvest starts next week.",
    )
    files["due.md"] = fact("due", "The pump works.", stale_after="2020-01-01")
    files["gone [1].md"] = fact("gone", "A coupon.", expires="2020-01-01")
    files["well.md"] = fact("well", "The well is deep.", sync_conflict="ab12")
    files["well-conflict-ab12.md"] = fact("well-conflict-ab12", "It has run dry.", sync_conflict="ab12")
    call = call_on(files)
    found = health(call).findings
    assert {"contradiction", "duplicate", "relative-date", "stale", "expired", "sync-conflict"} <= {
        each.code for each in found
    }
    for finding in found:
        for remedy in (*finding.remedies, *(remedy for side in finding.sides for remedy in side.remedies)):
            done = carry_out(call, remedy.command, remedy.arguments, remedy.within)
            remaining = [(each.code, each.file) for each in health(call).findings]
            assert (finding.code, finding.file) not in remaining, remedy
            apply(call, "undo", {"change": done.change})


@pytest.mark.slow
def test_a_pair_across_scopes_is_settled_or_dismissed(shop, call_on):
    shop.remember("Staging runs on port 9443.", title="Staging", type="reference", scope="project")
    [finding] = health(call := call_on(None)).findings
    assert {each.id for each in finding.sides} == {"local:staging", "project:staging"}
    for remedy in (*finding.remedies, *(each.remedies[0] for each in finding.sides)):
        done = carry_out(call, remedy.command, remedy.arguments, remedy.within)
        assert health(call).findings == []
        apply(call, "undo", {"change": done.change})


def test_no_remedy_removes_a_long_note_for_one_of_its_sentences(call_on):
    dome, rest = (
        "The pear dome is kept at 21 degrees all year.",
        "The well is deep. Voles eat the roots. Figs need sun.",
    )
    files = facts(short=dome, long="Notes on the orchard.")
    files["long.md"] += f"\n{rest}\n\n{dome}\n\n" + "".join(
        f"Bed {n} has its own kind of soil.\n\n" for n in "ABCDEFGH"
    )
    [finding] = health(call_on(files)).findings
    offered = [(each.command, each.arguments) for side in finding.sides for each in side.remedies]
    assert offered == [("forget", {"id": "short"})]


@pytest.mark.slow
def test_a_store_that_is_not_trusted_has_findings_but_no_remedies(call_on, tmp_path, monkeypatch):
    files = facts(old="Staging runs on port 8443.", new="Staging runs on port 9443.")
    files |= {"fig.md": fact("fig", "Figs."), "lime.md": fact("lime", "Limes.")}
    monkeypatch.chdir(lay_out(tmp_path / "clone", {f".agents/memory/{name}": text for name, text in files.items()}))
    for words in (["init", "-q"], ["remote", "add", "origin", "../upstream"], ["add", "."]):
        subprocess.run(["git", *words], check=True)
    found = health(call_on(None))
    places = [place for each in found.findings for place in (each, *each.sides)]
    assert [(each.remedies, each.is_editable) for each in places] == [([], False)] * 5
    assert (found.repairs, "`memfold trust`" in said(found)) == ([], True)


def test_a_dismissal_keeps_the_other_settings_as_written(call_on, folder):
    settings = '\ufeff# Mine.\r\nlayout = "plain"\r\ndismiss = "stale"\r\n\r\n[options]\r\n'
    carry_out(
        call_on({".memfold.toml": settings, "a.md": "[b](b.md)\n"}), "dismiss", {"code": "broken-link", "file": "a.md"}
    )
    assert contents(folder)[".memfold.toml"].decode() == settings.replace('"stale"', '["stale", "broken-link a.md"]')
    with memfold.open(folder) as memory:
        assert memory.lint().diagnostics == []


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".sync-conflict-20310304-101010-ABCDEFG", " (conflicted copy 2031-03-04)", " (1)"])
def test_a_sync_tools_copy_is_one_finding_and_every_remedy_keeps_the_note(memory, layout, folder, call_on, suffix):
    saved = memory.remember("Staging runs on port 8443.", type="domain" if layout == "tiered" else None)
    call, note = call_on({}), Path(saved.path)
    known = {each.code for each in health(call).findings}
    note.with_stem(note.stem + suffix).write_text(note.read_text().replace("port 8443.", "port 9443."))
    before = contents(folder)
    [finding] = (each for each in health(call).findings if each.code not in {*known, "bad-name"})
    copy, original = finding.sides
    assert (finding.code, "9443" in copy.text, original.id) == ("sync-conflict", True, saved.id)
    choices = [(copy.remedies[0], ["9443"]), (original.remedies[0], ["8443"]), (finding.remedies[0], ["8443", "9443"])]
    for remedy, ports in choices[: 2 if layout == "memorb" else 3]:  # its captures are events
        done = carry_out(call, remedy.command, remedy.arguments)
        assert [each.id for each in memory.recall("staging").hits if "taging" in each.id] == [saved.id]
        assert re.findall(r"port (\d+)\.", memory.show(saved.id).body) == ports
        assert "sync-conflict" not in {each.code for each in health(call).findings}
        apply(call, "undo", {"change": done.change})
        assert contents(folder) == before


def test_a_preview_made_in_the_second_of_the_last_write_still_applies(call_on, folder):
    memfold.init(folder, layout="agent-vault")
    with time_machine.travel("2031-03-04T10:00:00Z", tick=False) as clock:
        id = apply(call := call_on({}), "remember", {"text": "The well is deep."}).result.id
        shown = preview(call, "edit", change := {"id": id, "append": "It is cold."})
        clock.shift(5)
        assert apply(call, "edit", change, preview=shown.preview).change


def test_keeping_the_second_version_from_a_sync_keeps_the_first_ones_name(call_on, folder):
    files = facts(well="It is deep.", **{"well-conflict-abc123": "It is dry."})
    for name, title in (("well", "Well"), ("well-conflict-abc123", "Well (conflict abc123)")):
        files[f"{name}.md"] = files[f"{name}.md"].replace("type:", f"title: {title}\nsync_conflict: abc123\ntype:")
    [finding] = health(call := call_on(files)).findings
    carry_out(call, finding.sides[0].remedies[0].command, finding.sides[0].remedies[0].arguments)
    kept = files["well.md"].replace("deep", "dry")
    assert texts(folder) == {"MEMORY.md": "- [well](well.md) — It is dry.\n", "well.md": kept}


def test_a_path_is_fixed_wherever_a_note_mentions_it(call_on, folder):
    text = "\ufeff---\r\ndescription: See {0}\r\n---\r\n- `{0}`\r\n- `{0}`\r\n{0}:7, my/src/a.py, src/a.pyi\r\n"
    call = call_on({"note.md": text.format("src/a.py")})
    carry_out(call, "fix_path", {"id": "note", "old": "src/a.py", "new": "lib/b.py"})
    assert contents(folder) == {"note.md": text.format("lib/b.py").encode()}


@pytest.mark.parametrize(
    ("name", "files", "code"),
    [
        ("agent-vault", {"agent/pump.md": fact("pump", "The pump is new.")}, "bad-name"),
        ("memorb", {"memorbs/Long-Term/People/Ana.md": "See [[memorbs/Long-Term/People/Bo|Bo]].\n"}, "broken-link"),
        (
            "memorb",
            {"memorbs/Long-Term/People/Ana.md": "See [[memorbs/Bo]].\n", "memorbs/Long-Term/People/Bo.md": "Bo.\n"},
            "broken-link",
        ),
    ],
)
def test_a_layouts_own_remedy_is_a_button(call_on, folder, name, files, code):
    memfold.init(folder, layout=name)
    call = call_on(files)
    [remedy] = (each.remedies[0] for each in health(call).findings if each.code == code)
    assert remedy.command != "dismiss"
    carry_out(call, remedy.command, remedy.arguments, remedy.within)
    assert code not in {each.code for each in health(call).findings}


def test_a_remedy_that_the_page_cannot_run_is_given_as_a_command(call_on, folder):
    memfold.init(folder, layout="tiered")
    call = call_on({f"memory/2020-03-0{day}.md": f"- Bed {day} was dug.\n" for day in range(2, 7)})
    [finding] = (each for each in health(call).findings if each.code == "week-without-synthesis")
    assert "weekly --week 2020-10" in finding.command
    assert finding.advice
