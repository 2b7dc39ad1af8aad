"""What a merge makes of two machines' changes."""

import re
import shlex
import unicodedata

import pytest
from support import lay_out
from sync.machines import sync_all
from traits import traits_of
from two_copies import Machine, converge

from memfold.notices import collecting_warnings
from memfold.sync.merge import Conflict

INDEXES = {"claude": "MEMORY.md", "agent-vault": "index.md", "okf": "index.md"}


def only(*layouts):
    return pytest.mark.parametrize("layout", layouts)


@pytest.fixture
def machines(tmp_path, layout):
    remote = {}
    pair = [Machine(tmp_path.resolve() / name, layout, remote) for name in "ab"]
    yield pair
    for machine in pair:
        machine.memory.close()


@pytest.fixture
def save(layout):
    """Save a fact as a note of its own, and give its id."""
    options = traits_of(layout).own_note
    return lambda machine, text, title, **more: machine.memory.remember(text, title=title, **options, **more).id


@pytest.fixture
def kiln(machines, save):
    """The id of a note that both machines have."""
    id = save(machines[0], "The kiln is electric.\n\nIt fires to cone six.\n\nIt stands in the shed.", "Kiln")
    converge(*machines)
    return id


def test_a_first_sync_merges_two_stores_without_a_conflict(machines, save):
    a, b = machines
    ids = [save(a, "Glazes are in the cellar.", "Glazes"), save(b, "Clay comes on Mondays.", "Clay")]
    assert converge(a, b) == []
    assert a.found("cellar") + a.found("Mondays") == ids
    assert a.problems() == []


@only("agent-vault", "okf", "plain")
def test_the_same_fact_saved_at_two_times_is_one_fact(machines, save, stop_clock):
    a, b = machines
    move_clock = stop_clock("2031-03-04T10:00:00")
    id = save(a, "Glazes are in the cellar.", "Glazes")
    move_clock("2031-03-06T10:00:00")
    save(b, "Glazes are in the cellar.", "Glazes")
    assert converge(a, b) == []
    times = re.findall(r"(\w+): (2031-03-0\d)", a.text(f"{id}.md"))
    assert times
    assert all(day == ("2031-03-04" if key == "created" else "2031-03-06") for key, day in times)
    assert a.problems() == []


def test_different_lines_and_keys_both_change(machines, kiln):
    a, b = machines
    a.memory.edit(kiln, replace=("cone six", "cone ten"), set={"maker": "Acme"})
    b.memory.edit(kiln, replace=("the shed", "the yard"), set={"owner": "Ada"})
    a.memory.edit(kiln, append="Vent it first.")
    b.memory.edit(kiln, append="Wear gloves.")
    assert converge(a, b) == []
    text = a.text(f"{kiln}.md")
    assert text.endswith("cone ten.\n\nIt stands in the yard.\n\nWear gloves.\n\nVent it first.\n")
    assert "maker: Acme\n" in text
    assert "owner: Ada\n" in text
    assert a.problems() == []


def test_lists_in_a_header_gain_and_lose_the_items_of_both(machines, kiln):
    a, b = machines
    a.memory.edit(kiln, set={"tags": ["hot", "old"]})
    converge(a, b)
    a.memory.edit(kiln, set={"tags": ["hot", "big"]})
    b.memory.edit(kiln, set={"tags": ["hot", "old", "loud"]})
    assert converge(a, b) == []
    assert "tags: [hot, loud, big]\n" in a.text(f"{kiln}.md")


def disagree(machines, kiln):
    a, b = machines
    a.memory.edit(kiln, replace=("electric", "woodfired"))
    b.memory.edit(kiln, replace=("electric", "propane"))
    b.memory.edit(kiln, append="Wear gloves.")
    [conflict] = converge(a, b)
    assert conflict.id == kiln
    return conflict.other


def test_the_same_line_changed_twice_keeps_both_versions(machines, kiln, layout):
    a, _ = machines
    copy = disagree(machines, kiln)
    assert (a.found("woodfired"), a.found("propane"), a.found("gloves")) == ([kiln], [copy], [kiln, copy])
    for machine in machines:
        assert machine.problems() == []
        assert len(machine.open_conflicts()) == 1
    if layout in INDEXES:
        lines = [line for line in a.text(INDEXES[layout]).splitlines() if "kiln" in line]
        assert [("woodfired" in line, "propane" in line) for line in lines] == [(True, False), (False, True)]


@pytest.mark.parametrize("choice", range(3))
def test_each_command_that_review_gives_settles_a_conflict_everywhere(machines, kiln, cli, choice):
    a, b = machines
    disagree(machines, kiln)
    [item] = a.open_conflicts()
    command = [item.command, *re.findall(r"`(memfold [^`]+)`", item.message)][choice]
    assert cli(*shlex.split(command)[1:]).status == 0
    assert converge(a, b) == []
    assert (a.open_conflicts(), b.open_conflicts(), b.problems()) == ([], [], [])
    assert (bool(b.found("woodfired")), bool(b.found("propane"))) == (choice != 2, choice != 1)


@only("claude", "okf")
def test_a_conflict_stays_open_when_a_version_is_renamed(machines, kiln):
    disagree(machines, kiln)
    machines[0].memory.move(kiln, "oven")
    assert len(machines[0].open_conflicts()) == 1


@only("claude", "agent-vault")
def test_a_conflict_can_be_previewed_and_undone(machines, kiln):
    a, b = machines
    a.memory.edit(kiln, replace=("electric", "woodfired"))
    b.memory.edit(kiln, replace=("electric", "propane"))
    a.sync()
    before = b.files()
    b.sync(dry_run=True)
    assert "+The kiln is woodfired." in b.written.diff
    b.sync()
    b.memory.undo(b.memory.history().changes[0].change)
    assert b.files() == before


@only("claude", "agent-vault")
@pytest.mark.parametrize("word", ["woodfired", "propane"])
@pytest.mark.parametrize("side", [0, 1])
def test_a_purge_of_either_version_erases_its_text(machines, kiln, word, side):
    machine, copy = machines[side], disagree(machines, kiln)
    # The copy is an edit of the first version, and a purge wins over an edit.
    purged, kept = (copy, [kiln]) if word == "propane" else (kiln, [])
    machine.memory.forget(purged, purge=True)
    assert [path for path, data in machine.files().items() if word.encode() in data] == []
    assert [each.diff for each in machine.memory.history().changes if word in each.diff] == []
    assert (machine.found("gloves"), machine.problems()) == (kept, [])


@only("okf")
def test_both_versions_are_private_if_one_is(machines, save):
    a, b = machines
    id = save(a, "The door code is in the safe.", "Door", visibility="public")
    save(b, "The door is never locked.", "Door", visibility="private")
    [conflict] = converge(a, b)
    assert all("visibility: private\n" in a.text(f"{each}.md") for each in (id, conflict.other))


@pytest.mark.parametrize("editor", [0, 1])
def test_an_edit_survives_forgetting(machines, kiln, editor):
    machines[editor].memory.edit(kiln, append="Wear gloves.")
    machines[1 - editor].memory.forget(kiln)
    assert converge(*machines) == []
    assert (machines[0].found("gloves"), machines[0].problems()) == ([kiln], [])


@pytest.mark.parametrize("mover", [0, 1])
def test_an_edit_and_a_new_link_follow_a_move(machines, kiln, save, mover, layout):
    editor = machines[1 - mover]
    new = machines[mover].memory.move(kiln, kiln[:-4] + "Oven").id
    editor.memory.edit(kiln, append="Wear gloves.")
    link = f"[it](/{kiln}.md)" if layout == "okf" else f"[[{kiln}]]"
    shed = save(editor, f"The roof leaks on {link}.", "Roof")
    assert converge(*machines) == []
    assert editor.found("gloves") == [new]
    assert link.replace(kiln, new) in editor.text(f"{shed}.md")
    assert editor.problems() == []


def test_a_note_that_both_moved_takes_the_path_that_was_pushed_first(machines, kiln):
    a, b = machines
    new = a.memory.move(kiln, kiln[:-4] + "Oven").id
    b.memory.edit(b.memory.move(kiln, kiln[:-4] + "Furnace").id, append="Wear gloves.")
    assert converge(a, b) == []
    assert (a.found("electric"), a.found("gloves"), a.problems()) == ([new], [new], [])


@only("claude", "okf")
def test_a_move_does_not_bring_back_a_forgotten_note(machines, kiln):
    a, b = machines
    a.memory.forget(kiln)
    b.memory.move(kiln, "oven")
    assert (converge(a, b), a.found("electric"), a.problems()) == ([], [], [])


@only(*INDEXES)
def test_a_superseded_note_stays_out_of_the_index(machines, kiln, save, layout):
    a, b = machines
    save(a, "The oven burns gas.", "Oven", supersedes=kiln)
    b.memory.edit(kiln, replace=("electric", "quiet"))
    assert converge(a, b) == []
    assert "kiln" not in a.text(INDEXES[layout])
    assert "quiet" in a.text(f"{kiln}.md")


@only(*INDEXES)
@pytest.mark.parametrize("has_incoming", [False, True])
def test_an_index_rewritten_from_an_old_copy_is_repaired(machines, kiln, save, layout, has_incoming):
    a, b = machines
    index = INDEXES[layout]
    gone = [save(b, "Sand is cheap.", "Sand"), save(b, "Wax is dear.", "Wax")]
    old = b.text(index)
    save(a, "Glazes are in the cellar.", "Glazes")
    b.memory.forget(gone[0])
    converge(a, b)
    b.memory.forget(gone[1])
    b.memory.move(kiln, "oven")
    lay_out(b.root, {index: old})
    save(b, "Clay comes on Mondays.", "Clay")
    if has_incoming:
        save(a, "Brushes hang by the sink.", "Brushes")
    assert converge(a, b) == []
    assert sorted(re.findall(r"(\w+)\.md", a.text(index))) == ["brushes"] * has_incoming + ["clay", "glazes", "oven"]
    assert a.problems() == []


@only("claude", "agent-vault")
def test_a_deleted_index_comes_back(machines, kiln, layout):
    a, b = machines
    before = a.files()
    (a.root / INDEXES[layout]).unlink()
    converge(a, b)
    assert b.files() == before


@only("claude")
def test_index_lines_keep_their_groups_and_their_order(machines):
    a, b = machines

    def write_index(machine, tools, people, more=""):
        groups = {"Tools": tools, "People": people, "Places": more}
        lines = {name: "".join(f"- [{each}]({each}.md) — x\n" for each in group) for name, group in groups.items()}
        text = "# Memory\n" + "".join(f"\n## {name}\n\n{each}" for name, each in lines.items() if each)
        lay_out(machine.root, {"MEMORY.md": text} | {f"{each}.md": each for each in tools + people + more})
        return text

    write_index(a, "aehk", "zy")
    converge(a, b)
    write_index(a, "abehk", "zyx")
    write_index(b, "acehkm", "zy", "p")
    converge(a, b)
    assert a.text("MEMORY.md") == write_index(b, "abcehkm", "zyx", "p")


@only("claude")
def test_a_line_that_both_reworded_says_both(machines, kiln):
    a, b = machines
    a.replace("MEMORY.md", "The kiln is electric.", "read before firing")
    b.replace("MEMORY.md", "The kiln is electric.", "safety notes")
    converge(a, b)
    assert a.text("MEMORY.md") == "- [Kiln](kiln.md) — read before firing / safety notes\n"


@only("claude")
def test_the_index_cap_holds(machines, save):
    a, b = machines
    notes = {f"n{number}.md": f"Fact {number}.\n" for number in range(199)}
    lay_out(a.root, notes | {"MEMORY.md": "".join(f"- [{name}]({name})\n" for name in notes)})
    converge(a, b)
    save(a, "Glazes are in the cellar.", "Glazes")
    clay = save(b, "Clay comes on Mondays.", "Clay")
    converge(a, b)
    assert (len(a.text("MEMORY.md").splitlines()), a.found("Mondays")) == (200, [clay])
    assert "glazes.md" in a.text("MEMORY.md")
    a.replace("MEMORY.md", "- [n0.md](n0.md)\n", "")
    a.replace("MEMORY.md", "- [n1.md]", "- [Clay](clay.md)\n- [n1.md]")
    converge(a, b)
    assert ["n0.md" in b.text("MEMORY.md"), "clay.md" in b.text("MEMORY.md")] == [False, True]


@only("agent-vault")
def test_two_facts_with_one_title_conflict_whatever_their_files_are_called(machines, save):
    a, b = machines
    first = save(a, "Clay comes on Mondays.", "Clay", name="delivery")
    save(b, "Clay comes on Fridays.", "Clay")
    [conflict] = converge(a, b)
    assert (a.found("Mondays"), a.found("Fridays"), a.problems()) == ([first], [conflict.other], [])


@only("agent-vault", "memorb")
def test_a_log_has_the_entries_of_both_newest_first(machines, save, stop_clock, layout):
    a, b = machines
    move_clock = stop_clock("2031-03-01T08:00:00")
    converge(a, b)
    moments = ["01T09", "02T09", "02T10", "02T11", "03T09", "04T09"]
    for number, moment in enumerate(moments):
        move_clock(f"2031-03-{moment}:00:00")
        save(machines[number % 2], f"Fact number {number}.", f"Entry{number}")
    converge(a, b)
    log = a.text("memorbs/log.md" if layout == "memorb" else "log.md")
    assert re.findall(r"(?:\[|\| )Entry(\d)", log) == list("543210")
    assert "\n\n\n" not in log
    assert a.problems() == []


@only("memorb")
def test_reads_add_up_and_do_not_keep_a_page_from_being_forgotten(machines):
    a, b = machines
    ada, bob = (a.memory.orb_entity(name, kind="person").id for name in ("Ada Quill", "Bob Stone"))
    a.memory.show(ada)
    converge(a, b)
    for machine in machines:
        machine.memory.show(ada)
    b.memory.show(bob)
    archived = a.memory.forget(bob).id
    assert converge(a, b) == []
    assert "recall_count: 3\n" in a.text(f"{ada}.md")
    assert "recall_count: 1\n" in a.text(f"{archived}.md")


@only("memorb")
def test_the_glossary_and_the_maps_gain_the_items_of_both(machines, save):
    a, b = machines
    for machine, word in zip(machines, ("Bisque", "Slip"), strict=True):
        machine.memory.orb_island("Pottery")
        machine.memory.orb_island(f"{word}s")
        machine.memory.orb_glossary(word, definition=f"What {word} means.")
        machine.memory.orb_triage(save(machine, f"Made {word}.", word), to="Pottery")
    assert converge(a, b) == []
    for page in ("HQ/glossary", "HQ/identity", "Islands/Pottery/000-MOC"):
        text = a.text(f"memorbs/{page}.md")
        assert [sum(word in line for line in text.splitlines()) for word in ("Bisque", "Slip")] == [1, 1]
    assert a.problems() == []
    for machine, meaning in zip(machines, ("Liquid clay.", "A mistake."), strict=True):
        machine.memory.orb_glossary("Slip", definition=meaning)
    assert [each.id for each in converge(a, b)] == ["memorbs/HQ/glossary"]
    assert (len(a.open_conflicts()), a.problems()) == (1, [])


@only("memorb")
@pytest.mark.parametrize("dreamers", [1, 2])
def test_each_event_is_in_one_journal_after_a_dream(machines, kiln, save, dreamers):
    a, b = machines
    save(a, "Glazes are in the cellar.", "Glazes")
    save(b, "Clay comes on Mondays.", "Clay")
    for machine in machines[:dreamers]:
        machine.memory.orb_dream(plan={"basis": machine.memory.orb_dream().basis})
    assert converge(a, b) == []
    journals = "".join(data.decode() for path, data in a.files().items() if path.startswith("memorbs/log"))
    assert sorted(re.findall(r"ingest \| (\w+)", journals)) == ["Clay", "Glazes", "Kiln"]
    assert a.problems() == []


@only("tiered")
def test_entries_are_merged_one_by_one(machines):
    a, b = machines
    ids = {name: a.memory.remember(f"The {name} is blue.", title=name).id for name in ("van", "door", "mug")}
    converge(a, b)
    a.memory.edit(ids["van"], replace=("blue", "green"))
    b.memory.forget(ids["van"])
    b.memory.forget(ids["door"])
    a.memory.remember("The mug is broken.", supersedes=ids["mug"])
    for machine, word in zip(machines, ("Wax", "Sand"), strict=True):
        machine.memory.remember(f"{word} is on order.", type="state")
        machine.memory.remember(f"Bought {word}.", type="daily")
    assert converge(a, b) == []
    assert re.sub(r" \(since.*", "", a.text("MEMORY.md")) == (
        "# Memory\n\n## Durable facts\n- **van:** The van is green. ^van\n- **mug:** The mug is broken.\n\n"
        "## Operating state\n- Sand is on order.\n- Wax is on order.\n"
    )
    assert (len(a.found("bought")), a.problems()) == (2, [])


@only("tiered")
@pytest.mark.parametrize("title", ["Van", None])
def test_an_entry_that_both_edited_is_kept_twice(machines, cli, title):
    a, b = machines
    id = a.memory.remember("The old van is blue.", title=title).id
    converge(a, b)
    a.memory.edit(id, replace=("blue", "green"))
    b.memory.edit(id, replace=("blue", "yellow"))
    [conflict] = converge(a, b)
    assert (a.found("green"), a.found("yellow"), a.problems()) == ([conflict.id], [conflict.other], [])
    [item] = a.open_conflicts()
    assert cli(*shlex.split(item.command)[1:]).status == 0
    assert (converge(a, b), b.open_conflicts(), len(b.found("green yellow"))) == ([], [], 1)


@only("tiered")
@pytest.mark.parametrize("title", ["Van", None])
@pytest.mark.parametrize("word", ["green", "yellow"])
def test_a_purge_of_either_version_of_an_entry_erases_its_text(machines, title, word):
    a, b = machines
    id = a.memory.remember("The old van is blue.", title=title).id
    converge(a, b)
    a.memory.edit(id, replace=("blue", "green"))
    b.memory.edit(id, replace=("blue", "yellow"))
    converge(a, b)
    b.memory.forget(b.found(word)[0], purge=True)
    assert word not in b.text("MEMORY.md") + repr(b.memory.history())
    assert len(b.found("van")) == 1


@only("plain")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_files_keep_their_encoding_and_line_ends(machines, encoding):
    a, b = machines

    def encoded(first, last):
        return f"{first} café\r\nmiddle\nline\r\n{last}".encode(encoding)

    lay_out(a.root, {"note.md": encoded("one", "two"), "photo.png": b"\x89PNG\r\n\0\xff"})
    converge(a, b)
    assert b.files() == {"note.md": encoded("one", "two"), "photo.png": b"\x89PNG\r\n\0\xff"}
    lay_out(a.root, {"note.md": encoded("ONE", "two")})
    lay_out(b.root, {"note.md": encoded("one", "TWO")})
    assert converge(a, b) == []
    assert a.files()["note.md"] == encoded("ONE", "TWO")


@only("plain")
def test_both_versions_of_a_binary_file_are_kept(machines):
    a, b = machines
    lay_out(a.root, {"photo.png": b"\0one"})
    lay_out(b.root, {"photo.png": b"\0two"})
    [conflict] = converge(a, b)
    assert a.files() == {"photo.png": b"\0one", conflict.other: b"\0two"}
    assert len(a.open_conflicts()) == 1


@only("plain")
@pytest.mark.parametrize("other", ["Café.md", unicodedata.normalize("NFD", "café.md")])
def test_two_spellings_of_a_name_are_one_name(machines, other):
    a, b = machines
    lay_out(a.root, {"café.md": "Opens at nine.\n", "tea.md": "Green.\n"})
    lay_out(b.root, {other: "Opens at ten.\n", "Tea.md": "Green.\n"})
    [conflict] = converge(a, b)
    assert sorted(a.files()) == sorted(["café.md", f"{conflict.other}.md", "tea.md"])
    assert (a.found("nine"), a.found("ten")) == (["café"], [conflict.other])


@only("plain")
@pytest.mark.parametrize("order", [1, -1])
def test_a_file_and_a_folder_of_one_name_are_both_kept(machines, order):
    for machine, files in zip(machines[::order], ({"kiln": "A file."}, {"kiln/a.md": "A note."}), strict=True):
        lay_out(machine.root, files)
    machines[0].sync()
    [conflict] = machines[1].sync()
    assert isinstance(conflict, Conflict)
    machines[0].sync()
    machines[1].sync()
    assert machines[0].files() == machines[1].files()
    assert sorted(machines[0].files().values()) == [b"A file.", b"A note."]


def add_to_index(machine, text):
    lay_out(machine.root, {"MEMORY.md": machine.text("MEMORY.md") + text})


@pytest.mark.slow
@only("claude")
@pytest.mark.parametrize("has_incoming", [False, True])
def test_an_old_copy_of_an_index_takes_back_no_plain_line_or_summary(machines, kiln, save, has_incoming):
    a, b = machines
    old = b.text("MEMORY.md")
    add_to_index(a, "\n## Notes\n- Always sweep up.\n")
    converge(a, b)
    add_to_index(b, "- Lock the door.\n")
    a.memory.edit(kiln, replace=("electric", "woodfired"))
    converge(a, b)
    lay_out(b.root, {"MEMORY.md": f"{old}- Prefer stoneware.\n"})
    if has_incoming:
        a.replace("MEMORY.md", "Lock the door", "Lock the back door")
    with collecting_warnings() as warnings:
        assert converge(a, b) == []
    assert "index-restored" in warnings.values()
    assert a.text("MEMORY.md") == (
        "- Prefer stoneware.\n- [Kiln](kiln.md) — The kiln is woodfired.\n\n"
        f"## Notes\n- Always sweep up.\n- Lock the {'back ' * has_incoming}door.\n"
    )


@pytest.mark.slow
@only("claude")
def test_a_plain_line_from_another_machine_can_be_reworded_and_deleted(machines, kiln):
    a, b = machines
    start = a.text("MEMORY.md")
    add_to_index(a, "- Always sweep up.\n- Lock the door.\n")
    converge(a, b)
    b.replace("MEMORY.md", "- Lock the door.\n", "")
    converge(a, b)
    b.replace("MEMORY.md", "sweep up", "sweep up well")
    converge(a, b)
    assert a.text("MEMORY.md") == f"{start}- Always sweep up well.\n"
    for is_restored in (True, False):
        a.replace("MEMORY.md", "- Always sweep up well.\n", "")
        converge(b, a)
        assert ("sweep up well" in b.text("MEMORY.md")) == is_restored


@pytest.mark.slow
@only("claude")
def test_undoing_a_sync_is_not_taken_for_an_old_copy(machines, kiln):
    a, b = machines
    add_to_index(a, "- Always sweep up.\n")
    converge(a, b)
    b.memory.undo(b.memory.history().changes[0].change)
    converge(a, b)
    assert "sweep" not in a.text("MEMORY.md")


@pytest.mark.slow
def test_both_versions_return_if_each_machine_kept_another(machines, kiln):
    a, b = machines
    copy = disagree(machines, kiln)
    a.memory.forget(kiln)
    b.memory.forget(copy)
    assert converge(a, b) == [Conflict(kiln, copy)]
    assert (a.found("woodfired"), a.found("propane"), a.problems()) == ([kiln], [copy], [])
    assert len(a.open_conflicts()) == 1


@pytest.mark.slow
@only("tiered")
def test_both_versions_of_an_entry_return_if_each_machine_kept_another(machines):
    a, b = machines
    id = a.memory.remember("The old van is blue.").id
    converge(a, b)
    a.memory.edit(id, replace=("blue", "green"))
    b.memory.edit(id, replace=("blue", "yellow"))
    [conflict] = converge(a, b)
    a.memory.forget(conflict.id)
    b.memory.forget(conflict.other)
    assert converge(a, b) == [conflict]
    assert (a.found("green"), a.found("yellow")) == ([conflict.id], [conflict.other])
    assert len(a.open_conflicts()) == 1


@pytest.mark.slow
@only("plain", "okf")
@pytest.mark.parametrize(
    ("name", "is_daily"),
    [("2031-03-04", True), ("04.03.2031", True), ("Tuesday, March 4th, 2031", True), ("2031-03-04 budget", False)],
)
def test_a_note_named_for_a_day_gains_the_entries_of_both(machines, name, is_daily):
    a, b = machines
    lay_out(a.root, {f"Daily/{name}.md": "- Fired the kiln.\n"})
    lay_out(b.root, {f"Daily/{name}.md": "- Bought clay.\n"})
    assert len(converge(a, b)) == (not is_daily)
    assert ("- Bought clay.\n- Fired the kiln.\n" in a.text(f"Daily/{name}.md")) == is_daily


@pytest.mark.slow
@pytest.mark.parametrize("purger", [0, 1])
def test_a_purge_wins_when_each_machine_kept_another_version(synced, purger):
    a, b = synced()
    a.remember("The kiln is electric.", title="Kiln")
    sync_all(a, b)
    a.edit("kiln", replace=("electric", "woodfired"))
    b.edit("kiln", replace=("electric", "propane"))
    a.sync()
    [conflict] = b.sync().conflicts
    a.sync()
    (a, b)[purger].forget("kiln", purge=True)
    (b, a)[purger].forget(conflict.other)
    sync_all(a, b, a)
    assert "woodfired" not in a.text + b.text


@pytest.mark.slow
@only("claude", "okf", "memorb", "tiered")
@pytest.mark.parametrize("choice", range(3))
def test_two_successors_of_one_fact_are_a_conflict(machines, cli, choice):
    a, b = machines
    old = a.memory.remember("The kiln is electric.", title="Kiln").id
    converge(a, b)
    first = a.memory.remember("The kiln is woodfired.", title="Wood", supersedes=old).id
    second = b.memory.remember("The kiln is propane.", title="Gas", supersedes=old).id
    assert converge(a, b) == [Conflict(first, second)]
    [item] = a.open_conflicts()
    command = [item.command, *re.findall(r"`(memfold [^`]+)`", item.message)][choice]
    assert cli(*shlex.split(command)[1:]).status == 0
    assert converge(a, b) == []
    assert (b.open_conflicts(), b.problems()) == ([], [])
    assert len(b.found("woodfired propane")) == 1


@pytest.mark.slow
@only("claude")
def test_review_quotes_a_conflict_and_lists_it_once(machines, kiln):
    disagree(machines, kiln)
    [item] = machines[0].memory.review().diagnostics
    assert "“The kiln is woodfired.”" in item.message
    assert "“The kiln is propane.”" in item.message
