"""`review` and `remember` compare sentences: inside long notes, by words, and by meaning if the model is there."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import lay_out, said

PORT = "The glaze mixer's controller listens on port 8443."
THAW = "Frozen slip must thaw overnight before anyone pours it into moulds."
THAW_REWORDED = "Slip that was frozen has to defrost for a night ahead of being poured in the moulds."
ONE_OF_EACH = ["contradiction", "duplicate"]


def page(title, *sentences, topic="gauge"):
    """A note of about 5 KB, with the sentences in the middle of a paragraph on line 45."""
    steps = [f"- Step {step} reads {topic} {topic}{step} and then logs {topic}{step}x." for step in range(80)]
    middle = " ".join([f"Mind the {topic} cables.", *sentences, f"Wipe each {topic} dry."])
    return "\n".join([f"# {title}", "", *steps[:41], "", middle, "", *steps[41:], ""])


def sides(memory, **options):
    found = memory.review(code=ONE_OF_EACH, **options).diagnostics
    return [(each.code, *sorted((claim.id, claim.line, claim.text) for claim in each.claims)) for each in found]


@pytest.mark.parametrize(
    ("other", "code"),
    [
        ("Port 9443 is where the controller of the glaze mixer listens.", "contradiction"),
        ("The glaze mixer's controller does not listen on port 8443.", "contradiction"),
        ("Port 8443 is where the controller of the glaze mixer listens.", "duplicate"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_one_sentence_is_found_inside_two_long_notes(memory_of, other, code, newline):
    notes = {"a.md": page("Workshop", PORT), "b.md": page("Yard", other, topic="valve")}
    memory = memory_of({name: text.replace("\n", newline) for name, text in notes.items()})
    assert sides(memory) == [(code, ("a", 45, PORT), ("b", 45, other))]
    assert memory.review(code=code).diagnostics[0].command.startswith("memfold show ")  # neither page may be retired


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        ("An unsigned build fails the release check.", "An unsigned build passes the release check.", "contradiction"),
        (
            "An unsigned build fails the release check.",
            "An unsigned build does not pass the release check.",
            None,
        ),
        ("The lease on the yard ends on 2031-03-04.", "The lease on the yard ends on 4 March 2031.", "duplicate"),
        ("The lease on the yard ends on 2031-03-04.", "The lease on the yard ends on March 5, 2031.", "contradiction"),
        ("Odile Marsh reports to Tobin.", "Tobin reports to Odile Marsh.", "contradiction"),
        ("Pack the mugs in 4 layers.", "Pack the mugs in 2 layers.", "contradiction"),
        ("Shelf 4 holds the mugs.", "Shelf 2 holds the jugs.", None),
        ("Use code 1 for gold and 2 for tin.", "The code is 2 for gold, and 1 for tin.", "contradiction"),
        ("Skip the kiln's warm-up with `--cold`.", "Skip the kiln's warm-up with `--quick`.", "contradiction"),
        ("Avoid lead glazes on the cafe's mugs.", "Odile avoids lead glazes on the cafe's mugs.", "duplicate"),
        ("The kiln sends its readings to the shed.", "The shed sends its readings to the kiln.", None),
    ],
)
def test_what_makes_a_contradiction(memory_of, first, second, code):
    assert [each[0] for each in sides(memory_of({"a.md": first, "b.md": second}))] == ([code] if code else [])


def test_a_row_and_an_item_take_their_subject_from_the_page(memory_of):
    table = "| Column | Meaning |\n|---|---|\n| `cooled_at` | When the kiln was cold. It is in UTC. |\n"
    notes = {
        "firings.md": f"# Firings\n\n## Columns\n\n{table}\n## Limits\n\n- Keeps 90 days of history\n",
        "zone.md": "`cooled_at` is in PST.",
        "history.md": "Firings keeps 30 days of history.",
    }
    assert sorted(side[:2] for each in sides(memory_of(notes)) for side in each[1:]) == [
        *[("firings", 7), ("firings", 11), ("history", 1), ("zone", 1)]
    ]


def test_pages_from_one_template_are_left_alone(memory_of):
    def service(name, port):
        facts = f"- Owner: {name.title()}son\n- The port is {port}.\n\nIt restarts every night at {port % 10}:00."
        return (
            f"# {name}\n\n## Facts\n\n{facts}\n\n## Support\n\nPage the engineer on call before any manual restart.\n"
        )

    assert sides(memory_of({"kiln.md": service("kiln", 81), "wheel.md": service("wheel", 82)})) == []


def test_a_sentence_that_links_to_its_source_is_no_duplicate_but_may_contradict_it(memory_of, folder):
    memory = memory_of({"a.md": page("Workshop", PORT), "b.md": page("Yard", PORT, "See [[a]].", topic="valve")})
    assert sides(memory) == []
    lay_out(folder, {"a.md": page("Workshop", PORT.replace("8443", "9443"))})
    assert [each[0] for each in sides(memory)] == ["contradiction"]


def test_code_comments_and_questions_state_nothing(memory_of):
    other = PORT.replace("8443", "9443")
    assert sides(memory_of({"a.md": PORT, "b.md": f"```\n{other}\n```\n\n<!-- {other} -->\n\n{other[:-1]}?\n"})) == []


def test_a_note_that_a_page_already_states_is_advised_to_go(memory_of, cli, folder):
    memory = memory_of({"a.md": page("Workshop", PORT), "port.md": PORT})
    run = cli("review", "--store", folder, "--code", "duplicate")
    assert f"it repeats `a`, line 45\n    here:  {PORT}\n    there: {PORT}\n    memfold forget port " in run.out
    assert cli(*shlex.split(memory.review().diagnostics[0].command)[1:]).status == 0
    assert sides(memory) == []


def test_a_secret_that_only_its_table_reveals_is_not_quoted(memory_of):
    table = "| Host | Port | Password |\n|---|---|---|\n| glaze mixer controller | {} | Tr0ub4dor-x9Qz |\n"
    result = memory_of({"a.md": table.format(8443), "b.md": table.format(9443)}).review(code=ONE_OF_EACH)
    assert (len(result.diagnostics), "Tr0ub4dor" in repr(result)) == (1, False)


def test_a_secret_that_only_the_header_reveals_is_not_quoted(memory_of):
    note = "---\npassword: Tr0ub4dor-x9Qz\n---\nThe glaze mixer's controller takes Tr0ub4dor-x9Qz on port {}.\n"
    result = memory_of({"a.md": note.format(8443), "b.md": note.format(9443)}).review(code=ONE_OF_EACH)
    assert (len(result.diagnostics), "Tr0ub4dor" in repr(result)) == (1, False)


def test_remember_names_the_sentence_of_a_page_and_does_not_advise_retiring_the_page(memory_of):
    [similar] = memory_of({"a.md": page("Workshop", PORT)}).remember(PORT.replace("8443", "9443")).similar
    assert (similar.id, similar.kind, similar.command.split()[1]) == ("a", "update", "show")
    assert f"line 45 says “{PORT}”" in similar.evidence


def test_a_fact_in_the_index_becomes_a_note(memory_of, cli, folder):
    index = "# Memory\n\n- [Gate](gate.md) — the gate code\n  - It changes each spring.\n- Staging is on port 8443.\n"
    memory = memory_of({"MEMORY.md": index, "gate.md": "Ask Odile."}, "claude")
    [item] = memory.review(code="fact-in-index").diagnostics
    assert (Path(item.path).name, item.line, cli(*shlex.split(item.command)[1:]).status) == ("MEMORY.md", 5, 0)
    [item] = memory.review(code="fact-in-index").diagnostics  # until the line is deleted
    assert ("has too" in item.message, item.remedy) == (True, None)
    assert memory.show(memory.recall("staging").hits[0].id).body.strip() == "Staging is on port 8443."


def test_a_link_in_a_header_does_not_make_a_note_wanted(memory_of):
    memory = memory_of({f"{n}.md": f'---\nstatus: "[[Published]]"\n---\nw{n}\n' for n in range(4)})
    assert memory.review(code="wanted-note").diagnostics == []


ROWS = "| Measure | Time |\n|---|---|\n| {} | {} |\n"
CODES = "| Code | Meaning |\n|---|---|\n| `no-thaw` | Frozen slip was not thawed overnight in the mould room. |\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (ROWS.format("glaze firing of 40 pots", "9 h"), ROWS.format("slow glaze firing of 40 pots", "7 h")),
        (CODES, "Frozen slip is thawed overnight in the mould room."),
        ("The glaze mixer exits with status 0.", "If its paddle has jammed, the glaze mixer exits with status 1."),
        ("Glaze recipes are kept in `recipes/`.", "Glaze recipes are kept in `recipes/glazes.toml`."),
        ("Undo restores the glaze recipe that changed.", "Undo restores the glaze recipe if it has not changed."),
    ],
)
def test_sentences_of_two_pages_that_can_both_hold_are_no_contradiction(memory_of, first, second):
    notes = {"a.md": f"{page('Workshop')}\n{first}\n", "b.md": f"{page('Yard', topic='valve')}\n{second}\n"}
    assert memory_of(notes).review(code="contradiction").diagnostics == []


def test_two_rows_with_one_first_cell_may_contradict(memory_of):
    notes = {f"{hours}.md": ROWS.format("cold glaze firing, gas kiln", f"{hours} h") for hours in (7, 9)}
    assert [each[0] for each in sides(memory_of(notes))] == ["contradiction"]


def test_two_facts_on_one_topic_are_no_duplicates(memory_of):
    notes = {
        "a.md": "Odile is hosting a glazing contest next month to showcase local potters and promote her studio.",
        "b.md": "Odile is preparing for a glazing contest next month to showcase her skills.",
    }
    assert sides(memory_of(notes)) == []


def test_a_table_of_options_may_repeat_a_page(memory_of):
    table = "| Option | Meaning |\n|---|---|\n| `--cold` | Skip the warm-up of the glaze kiln. |\n"
    notes = {"a.md": page("Workshop", "`--cold` skips the warm-up of the glaze kiln, and the gauge logs that.")}
    assert sides(memory_of(notes | {"b.md": f"{page('Yard', topic='valve')}\n{table}"})) == []


def test_two_sentences_that_announce_one_change_do_not_contradict(memory_of):
    said = "The glaze mixer's firmware is no longer updated"
    assert [each[0] for each in sides(memory_of({"a.md": said, "b.md": f"{said} by its maker."}))] == ["duplicate"]


NEW_PORT = PORT.replace("8443", "9443")


@pytest.mark.parametrize(
    ("older", "newer", "command"),
    [
        (PORT, NEW_PORT, "edit"),
        (f"{PORT}\n\n**Why:** The firewall allows it.", NEW_PORT, "edit"),
        (f"{PORT} Odile has the spare key.", NEW_PORT, "show"),
        (f"{PORT[:-1]} and reboots every night.", NEW_PORT, "show"),
        (f"{PORT[:-1]} and reboots every night.", f"{NEW_PORT[:-1]} and has a blue lid.", "show"),
        (f"{PORT[:-1]} (Odile has the spare key).", NEW_PORT, "show"),
        (f"{PORT}\n\nKey holders:\n\n- Odile\n- Tobin\n", NEW_PORT, "show"),
        (f"{PORT}\n\n[Runbook](https://example.test/mixer)\n", NEW_PORT, "show"),
        (f"{PORT}\n\n<!-- Odile has the spare key. -->\n", NEW_PORT, "show"),
        (f"{PORT} Odile is allergic to nuts and sesame.", f"{NEW_PORT} Odile is allergic to nuts.", "show"),
        ("The shop opens at 9:00.", "On Sundays the shop opens at 11:00.", "show"),
        ("Backups are kept for 30 days.", "Audit backups are kept for 90 days.", "show"),
        ("Audit backups are kept for 90 days.", "Backups are kept for 30 days.", "show"),
    ],
)
def test_a_note_is_superseded_only_if_nothing_in_it_may_still_hold(memory_of, older, newer, command):
    memory = memory_of({"a.md": older})
    found = [*memory.remember(newer).similar, *memory.review().diagnostics]
    assert [each.command.split()[1] for each in found] == [command, command]


def test_a_lasting_fact_is_not_superseded_by_one_that_expires(memory_of):
    memory = memory_of({"a.md": PORT})
    similar = memory.remember(NEW_PORT, expires="2099-01-01").similar
    assert [each.command.split()[1] for each in (*similar, *memory.review().diagnostics)] == ["show", "show"]


def test_a_note_is_not_superseded_by_one_whose_title_names_another_subject(memory_of):
    memory = memory_of({"a.md": "---\ntitle: Billing service\n---\nThe request timeout is 30 seconds."})
    similar = memory.remember("The request timeout is 60 seconds.", title="Search service").similar
    assert [each.command.split()[1] for each in (*similar, *memory.review().diagnostics)] == ["show", "show"]


def test_a_new_fact_is_newer_than_an_undated_note_of_the_same_day(memory_of):
    memory = memory_of({"a.md": PORT})
    memory.remember(PORT.replace("8443", "9443"), name="b")
    assert memory.review().diagnostics[0].command.startswith("memfold edit b --supersedes a ")


def test_of_two_notes_of_one_day_the_one_that_announces_a_change_is_not_retired(memory_of):
    notes = {"a.md": PORT.replace("listens on port 8443", "now listens on port 9443"), "b.md": PORT}
    memory = memory_of({name: f"---\ndate: 2031-03-04\n---\n{text}\n" for name, text in notes.items()})
    assert [each.command.split()[1] for each in memory.review().diagnostics] == ["show"]


@pytest.mark.parametrize(
    ("name", "text", "layout"),
    [
        ("a.md", "<<<<<<< ours\n\n{0}\n\n=======\n\nIt is unplugged.\n\n>>>>>>> theirs\n", "plain"),
        ("MEMORY.md", "<<<<<<< ours\n- {0}\n\n=======\n- It is unplugged.\n>>>>>>> theirs\n", "tiered"),
        ("a.md", "%%\n\n" + "Draft text.\n\n" * 500 + "{0}\n\n%%\n", "plain"),
    ],
    ids=["conflict", "conflict among entries", "long comment"],
)
def test_a_conflict_or_a_comment_is_not_compared_or_quoted(memory_of, name, text, layout):
    memory = memory_of({name: text.format(PORT)}, layout)
    assert (memory.remember(PORT.replace("8443", "9443")).similar, sides(memory)) == ([], [])


def cached_vectors(home):
    return [path for path in home.parent.rglob("*-sentences-*") if path.is_dir()]


@pytest.mark.models
class TestWithTheModel:
    @pytest.fixture
    def memory(self, model, memory_of):
        return memory_of({"a.md": page("Workshop", THAW)})

    def test_a_rewording_is_found_unless_the_model_is_turned_off(self, memory):
        assert memory.remember(THAW_REWORDED, semantic=False, dry_run=True).similar == []
        assert [each.kind for each in memory.remember(THAW_REWORDED).similar] == ["repeat"]
        assert ([each[0] for each in sides(memory)], sides(memory, semantic=False)) == (["duplicate"], [])

    def test_a_purge_erases_the_vectors(self, memory, home):
        memory.review()
        assert cached_vectors(home)
        memory.forget("a", purge=True)
        assert not cached_vectors(home)

    def test_a_review_embeds_only_so_much_and_the_next_goes_on(self, memory, monkeypatch):
        monkeypatch.setattr("memfold.health.comparison._MAX_EMBEDDED", 30)
        assert "53 sentences had no vector" in said(memory.review())
        assert "23 sentences had no vector" in said(memory.review())
        monkeypatch.setattr("memfold.health.comparison._MAX_EMBEDDED", 1)
        assert memory.review(semantic=True).warnings == memory.review().warnings == []

    @pytest.mark.parametrize(
        ("text", "loads"), [("Rent is due monthly.", False), (THAW[:-1] + " here.", False), (THAW_REWORDED, True)]
    )
    def test_remember_loads_the_model_only_in_doubt(self, memory, folder, text, loads):
        script = (
            "import sys, memfold; memfold.open(sys.argv[1]).remember(sys.argv[2]); print('onnxruntime' in sys.modules)"
        )
        run = subprocess.run([sys.executable, "-c", script, folder, text], capture_output=True, text=True, check=True)
        assert run.stdout.strip() == str(loads)
