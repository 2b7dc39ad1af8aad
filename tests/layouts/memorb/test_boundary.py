"""memfold reads the whole vault, and writes only inside `memorbs/`."""

import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import contents, lay_out, refused

import memfold

ADA = "memorbs/Long-Term/People/Ada"
OWN = {
    "Diary.md": f"---\ntitle: Diary\n---\n[[{ADA}]], [[Ada]], [Ada]({ADA}.md), [[Quote]] and [[Nowhere]].\n",
    "Long-Term/People/Bo.md": "# Bo\r\n",
    "memorbs-old/Cy.md": "[[memorbs/Islands/Pottery/000-MOC]]\n",
    "index.md": f"- [Ada]({ADA}.md)\n",
    "log.md": "# Log\n\n## 2031-01-01\n- Met [[Ada]].\n",
    "CLAUDE.md": "Be brief.\n",
    "scan.png": b"\x89PNG",
}
NAMES = [
    "Ada",
    "Quote",
    "Pottery",
    "000-MOC",
    "Diary",
    "Bo",
    "Cy",
    "Dump",
    "../../../Diary",
    "memorbs/../Out",
    "memorbs-old/",
]
COMMANDS = {
    "remember": lambda memory, a, b, scan: memory.remember(f"About [[{b}]].", title=a),
    "name": lambda memory, a, b, scan: memory.remember("A fact.", name=a),
    "supersede": lambda memory, a, b, scan: memory.remember("A newer fact.", supersedes=a),
    "show": lambda memory, a, b, scan: memory.show(a),
    "edit": lambda memory, a, b, scan: memory.edit(a, append=b),
    "move": lambda memory, a, b, scan: memory.move(a, b),
    "shelve": lambda memory, a, b, scan: memory.move(a, f"memorbs/Long-Term/Orgs/{b}"),
    "forget": lambda memory, a, b, scan: memory.forget(a),
    "purge": lambda memory, a, b, scan: memory.forget(a, purge=True),
    "triage": lambda memory, a, b, scan: memory.orb_triage(a, to=b),
    "entity": lambda memory, a, b, scan: memory.orb_entity(a, kind="person", org=b, card=scan),
    "island": lambda memory, a, b, scan: memory.orb_island(a, section=b),
    "link": lambda memory, a, b, scan: memory.orb_island(b, linked_from=a),
    "glossary": lambda memory, a, b, scan: memory.orb_glossary(b, definition="A word.", entity=a),
    "attach": lambda memory, a, b, scan: memory.orb_attach(a, scan, name=b),
    "dream": lambda memory, a, b, scan: memory.orb_dream(
        plan={
            "basis": memory.orb_dream().basis,
            "beliefs": [{"title": b, "statement": "I do.", "derived_from": [a, ADA]}],
        }
    ),
    "relink": lambda memory, a, b, scan: memory.orb_relink("Nowhere", a),
    "fix": lambda memory, a, b, scan: memory.lint(fix=True),
    "init": lambda memory, a, b, scan: memory.init(scan.parent),
    "undo": lambda memory, a, b, scan: memory.undo(),
}
STEPS = st.tuples(st.sampled_from(list(COMMANDS)), st.sampled_from(NAMES), st.sampled_from(NAMES))


def outside(around):
    """Every file and folder in and beside the vault, but for `memorbs/`."""
    paths = []
    for parent, folders, files in os.walk(around):
        if parent == str(around / "vault"):
            folders.remove("memorbs")
        paths += [Path(parent, name) for name in folders + files]
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


@pytest.mark.slow
def test_no_sequence_of_commands_changes_a_byte_outside(memory, folder, tmp_path_factory):
    memory.orb_entity("Ada", kind="person")
    memory.orb_island("Pottery")
    memory.remember("See [[Diary]].", title="Quote")
    start, worked = contents(folder) | OWN, set()

    @settings(max_examples=8)
    @given(st.lists(STEPS, min_size=8, max_size=16))
    @example([(command, "Diary", "Out") for command in COMMANDS])
    @example([(command, "Ada", "Pottery") for command in reversed(COMMANDS)])
    @example(
        [("triage", "Quote", "Pottery"), ("dream", "Quote", "Bo"), ("shelve", "Ada", "Cy"), ("forget", "Quote", "")]
    )
    def check(steps):
        around = tmp_path_factory.mktemp("around").resolve()
        root = lay_out(around / "vault", start)
        before = outside(around)
        with memfold.open(root) as opened:
            for command, a, b in steps:
                with suppress(memfold.MemfoldError):
                    COMMANDS[command](opened, a, b, root / "scan.png")
                    worked.add(command)
                assert outside(around) == before, command

    check()
    assert set(COMMANDS) - worked <= {"move"}


@pytest.mark.parametrize(
    ("command", "a", "b"),
    [
        *(
            (command, "Diary", "Out")
            for command in ("edit", "shelve", "forget", "purge", "attach", "link", "supersede")
        ),
        ("move", "Ada", "memorbs-old/Ada"),
    ],
)
def test_a_note_outside_is_refused(memory, folder, command, a, b):
    memory.orb_entity("Ada", kind="person")
    lay_out(folder, OWN)
    with refused(folder, "outside-store"):
        COMMANDS[command](memory, a, b, folder / "scan.png")
