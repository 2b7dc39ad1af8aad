from pathlib import Path

import pytest
from support import lay_out

BO, NOTE = "Long-Term/People/Bo.md", "HQ/OrbTrack/2031-03-01-0900-Note.md"
COUNTS = "aliases: []\norb_emotions: []\nrecall_count: 0\nlast_recalled: null\n"
PERSON = f"---\ntitle: Bo\ntype: person\n{COUNTS}---\n"
ORB = "---\ntitle: Note\ndate: 2031-03-01\nstatus: unprocessed\n---\n"
CORE = "---\ntitle: Firing\nformed_at: 2031-03-01\norb_type: core\n---\n"
BELIEF = '---\ntitle: Slow\nformed_at: 2031-03-01\norb_type: belief\nderived_from: ["[[Bo]]"]\n---\n'
LOG = "# Timeline — since 2031-01-01\n\n"


def recalled(count, day):
    return PERSON.replace("count: 0", f"count: {count}").replace("null", day)


@pytest.fixture
def findings(memory, put, folder):
    put({BO: PERSON, NOTE: ORB + "[[Bo]]\n"})
    return lambda **options: [
        (each.code, each.level, Path(each.path).relative_to(folder / "memorbs").as_posix(), each.line)
        for each in memory.lint(**options).diagnostics
    ]


@pytest.mark.parametrize(
    ("code", "level", "path", "text", "line"),
    [
        ("broken-link", "warning", BO, PERSON + "[[Nowhere]]\n", 9),
        ("link-grammar", "warning", NOTE, ORB + f"[[Bo]]\nSee memorbs/{BO}.\n", 7),
        ("link-grammar", "warning", NOTE, ORB + f"[[Bo]]\nSee memorbs/{BO[:-3]}\n", 7),
        ("link-grammar", "warning", NOTE, ORB + f"[[Bo]]\n[Bo](memorbs/{BO})\n", 7),
        ("link-grammar", "warning", NOTE, ORB + f"[[Bo]]\n[Bo](../../{BO})\n", 7),
        ("missing-field", "warning", NOTE, "---\ntitle: Note\n---\n[[Bo]]\n", 1),
        ("bad-value", "warning", BO, PERSON.replace("person", "org"), 1),
        ("bad-value", "warning", BO, PERSON.replace("emotions: []", "emotions: [glee]"), 1),
        ("bad-value", "warning", BO, recalled("many", "null"), 1),
        ("bad-value", "warning", NOTE, ORB.replace("unprocessed", "pending") + "[[Bo]]\n", 1),
        ("missing-circulation", "info", BO, "---\ntitle: Bo\n---\n", 1),
        ("bad-name", "warning", "HQ/OrbTrack/Idea.md", ORB, 1),
        ("orphan", "info", "HQ/Core/2031-03-01-firing.md", CORE, 1),
        ("seldom-recalled", "info", BO, recalled(1, "2030-09-04"), 1),
        ("seldom-recalled", "info", BO, PERSON.replace("type: person", "created: 2030-01-01"), 1),
        ("media-file", "error", "Islands/Pottery/call.m4a", "sound", 1),
        ("journal-bad-entry", "warning", "log.md", LOG + "## [2031-03-01 09:00] lint | Tidied\n", 3),
        ("journal-bad-entry", "warning", "log.md", LOG + "## Tuesday\n", 3),
        ("journal-gap", "info", "log.md", LOG + "## [2031-02-02] ingest | B\n## [2031-01-01] ingest | A\n", 4),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_one_fault_is_one_finding(findings, put, code, level, path, text, line):
    put({path: text})
    assert findings() == [(code, level, path, line)]


@pytest.mark.parametrize(
    ("code", "file", "text", "place"),
    [
        ("bad-name", "Long-Term/People/cy reed.md", PERSON, None),
        ("bad-name", "HQ/Core/firing.md", CORE, None),
        ("bad-name", "Long-Term/People/Cy_Reed.md", PERSON, None),
        ("misplaced-note", "Long-Term/People/2031-03-01-0900-Call.md", ORB, None),
        ("misplaced-note", "Long-Term/Orgs/2031-03-01-Call/2031-03-01-Call.md", ORB, None),
        ("misplaced-note", "Islands/Pottery/Cy.md", PERSON, None),
        ("misplaced-note", "HQ/context.md", ORB, None),
        ("misplaced-note", "MEMORY.md", ORB, None),
        ("bundle-without-orb", "Long-Term/People/Cy/memorb.md", PERSON, "Long-Term/People/Cy"),
        ("unknown-folder", "Inbox/Idea.md", ORB, "Inbox"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_page_out_of_shape_is_found(findings, put, code, file, text, place):
    put({file: text})
    assert findings(code=code) == [(code, "warning", place or file, 1)]


def test_fix_gives_no_entitys_fields_to_an_event_among_the_people(memory, put):
    put({"Long-Term/People/2031-03-01-0900-Call.md": ORB})
    assert not [path for path in memory.lint(fix=True).changed if "Call" in path]


def test_a_page_comes_before_a_bundle_of_its_name(memory, findings, put):
    put({"Long-Term/People/Bo/Bo.md": PERSON})
    assert memory.orb_entity("Bo").id == f"memorbs/{BO[:-3]}"
    assert findings() == [("page-beside-bundle", "warning", "Long-Term/People/Bo/Bo.md", 1)]


def test_a_belief_with_one_source_is_only_noted(findings, put):
    put({"HQ/Belief/slow.md": BELIEF})
    assert findings(code="weak-belief") == [("weak-belief", "info", "HQ/Belief/slow.md", 1)]


def test_what_is_just_within_the_rules_passes(findings, put, folder):
    lay_out(folder, {"Diary.md": f"---\nbad: [\n---\n[[Nowhere]] memorbs/{BO}\n", "song.mp3": "sound"})
    put(
        {
            BO: recalled(1, "2030-09-05"),
            "Long-Term/People/Cy.md": recalled(2, "2029-01-01").replace("title: Bo", "name: Cy"),
            NOTE: ORB + f"[[Bo]], [[Cy]], `memorbs/{BO}` and [a shop](https://acme.example/a.md)\n",
            "Templates/Org Template.md": "---\nname: {Name}\n---\n[[{Nowhere}]]\n",
            "Islands/Pottery/000-MOC.md": "---\ntitle: Pottery\n---\n",
            **{f"Islands/Pottery/2031-02-0{day}-Class.md": ORB + "Threw bowls for two hours.\n" for day in (1, 8)},
            "Islands/Pottery/Clip/Clip.md": ORB,
            "Islands/Pottery/Clip/page.md": "---\nstatus: draft\n---\n[Next](next.md)\n",
            "Dump/People/Di.md": PERSON + "[[Nowhere]]\n",
            "README.md": "My memory.\n",
            "log.md": LOG + "## [2031-02-01] ingest | B\n## [2031-01-01] ingest | A\n",
        }
    )
    assert findings() == []


def test_the_hot_cache_stays_under_a_hundred_lines(findings, put, read):
    for total, expected in ((99, []), (100, [("hot-cache-too-long", "warning", "HQ/identity.md", 1)])):
        room = total - (read("HQ/persona") + read("HQ/identity")).count("\n")
        put({"HQ/identity.md": read("HQ/identity") + "- A detail.\n" * room})
        assert findings() == expected


def test_fix_backfills_without_counting(memory, findings, put, read):
    put({BO: "---\ntitle: Bo\ntype: person\n---\n"})
    assert memory.lint(fix=True).fixed == 1
    assert read(BO[:-3]) == PERSON
