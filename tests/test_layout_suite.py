"""What every layout promises. The layouts come from their entry points, so a plug-in is tested as it is installed."""

import os
import shutil
from importlib.metadata import entry_points
from pathlib import Path

import pytest
from support import LAYOUTS, contents, ids, refused, said

import memfold

INSTALLED = sorted({point.name for point in entry_points(group="memfold.layouts")})


@pytest.fixture(params=INSTALLED)
def layout(request):
    return request.param


@pytest.fixture
def memory(folder, layout):
    memfold.init(folder, layout=layout)
    with memfold.open(folder) as memory:
        yield memory


@pytest.fixture
def kiln(memory):
    return memory.remember("The kiln fires to cone six.", title="Kiln setting")


def changed_since(before, folder):
    after = contents(folder)
    return sorted(str(folder / name) for name in before | after if before.get(name) != after.get(name))


def test_built_in_layouts_register_as_a_plug_in_would():
    assert set(LAYOUTS) <= set(INSTALLED)


def test_a_new_store_is_empty_and_is_recognised_from_inside(memory, folder, layout, monkeypatch):
    monkeypatch.chdir(folder)
    assert memfold.open().where().layout == layout
    assert memory.list().notes == []
    assert memory.recall("kiln").hits == []


def test_init_again_changes_nothing(kiln, folder, layout):
    before = contents(folder)
    assert memfold.init(folder, layout=layout).changed == []
    assert contents(folder) == before


def test_a_fact_is_listed_recalled_shown_and_in_the_context(memory, kiln):
    assert kiln.action == "created"
    assert [(note.id, note.title) for note in memory.list().notes] == [(kiln.id, "Kiln setting")]
    assert ids(memory.recall("what cone does the kiln fire to?").hits) == [kiln.id]
    assert memory.context().included == [kiln.id]
    for name in (kiln.id, kiln.path, "Kiln setting", "KILN_SETTING"):
        shown = memory.show(name)
        assert (shown.path, shown.body.strip()) == (kiln.path, "The kiln fires to cone six.")


def test_an_update_replaces_the_text_in_the_same_file(memory, kiln):
    updated = memory.remember("The kiln fires to cone ten.", title="Kiln setting", overwrite=True)
    assert (updated.action, updated.path) == ("updated", kiln.path)
    assert memory.show(kiln.id).body.strip() == "The kiln fires to cone ten."
    assert ids(memory.list().notes) == [kiln.id]
    assert "cone six" not in memory.context().text


def test_the_same_fact_twice_is_one_note(memory, folder):
    first = memory.remember("Glaze dries overnight.")
    before = contents(folder)
    again = memory.remember("Glaze dries overnight.")
    assert (again.action, again.id) == ("unchanged", first.id)
    assert contents(folder) == before


def test_a_forgotten_fact_is_gone_and_the_store_keeps_its_layout(memory, kiln, folder, layout):
    memory.forget(kiln.id)
    assert not os.path.exists(kiln.path)
    assert memory.list().notes == []
    assert kiln.id not in ids(memory.recall("kiln cone").hits)
    assert "Kiln setting" not in memory.context().text
    assert memfold.open(folder).where().layout == layout


WRITES = {
    "create": lambda memory, **flags: memory.remember("Glaze dries overnight.", title="Glaze", **flags),
    "update": lambda memory, **flags: memory.remember("Cone ten.", title="Kiln setting", overwrite=True, **flags),
    "edit": lambda memory, **flags: memory.edit("Kiln setting", append="Vent it first.", **flags),
    "forget": lambda memory, **flags: memory.forget("Kiln setting", **flags),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_a_write_reports_the_paths_it_changed_and_a_dry_run_foretells_them(memory, kiln, folder, write):
    before = contents(folder)
    planned = write(memory, dry_run=True)
    assert contents(folder) == before
    assert Path(planned.path).name in planned.diff
    done = write(memory)
    assert done.path in done.changed
    assert sorted(planned.changed) == sorted(done.changed) == changed_since(before, folder)


def test_reading_writes_nothing_in_the_store(memory, kiln, folder):
    before = contents(folder)
    memory.reindex()
    for read in (memory.list, memory.context, memory.where, lambda: memory.recall("kiln")):
        read()
    memory.show(kiln.id)
    assert contents(folder) == before


def test_the_files_alone_hold_everything(memory, kiln, folder):
    before = memory.list().notes
    memory.close()
    shutil.rmtree(os.environ["MEMFOLD_HOME"])
    assert memory.list().notes == before
    assert ids(memory.recall("cone").hits) == [kiln.id]


def test_another_programs_edit_is_seen_by_the_very_next_recall(memory, kiln):
    assert memory.recall("thermocouple").hits == []
    with open(kiln.path, "a") as note:
        note.write("\nThe thermocouple reads low.\n")
    assert ids(memory.recall("thermocouple").hits) == [kiln.id]


def test_one_broken_note_never_stops_the_rest(memory, kiln):
    Path(kiln.path).with_name("broken.md").write_bytes(b"---\ntitle: [oops\n---\n\nA cracked \xff saggar.\n")
    glaze = memory.remember("Glaze dries overnight.", title="Glaze")
    assert [Path(hit.path).name for hit in memory.recall("saggar").hits] == ["broken.md"]
    assert {kiln.id, glaze.id} < set(ids(memory.list().notes))


def test_yaml_punctuation_survives_in_a_title_and_a_description(memory):
    shown = memory.show(memory.remember("Tag, then push.", title="Rule: tag first", description="Broke in #41").id)
    assert (shown.title, shown.description) == ("Rule: tag first", "Broke in #41")


def test_text_with_its_own_header_gives_a_note_with_one_header(memory):
    note = memory.remember("---\nowner: ops\n---\n\nThe pager rotates weekly.\n")
    assert Path(note.path).read_text().splitlines().count("---") == 2
    assert memory.show(note.id).frontmatter["owner"] == "ops"


def test_titles_without_latin_letters_stay_distinct(memory):
    titles = ["備份計畫", "值班名單", "🦉", "🦊"]
    for number, title in enumerate(titles):
        memory.remember(f"Fact {number}.", title=title)
    assert [memory.show(title).body.strip() for title in titles] == ["Fact 0.", "Fact 1.", "Fact 2.", "Fact 3."]


def test_long_titles_stay_whole_in_files_with_short_names(memory):
    titles = ["очень длинное название " * 13 + last for last in ("один", "два")]
    notes = [memory.remember(f"Fact {number}.", title=title) for number, title in enumerate(titles)]
    assert [memory.show(note.id).title for note in notes] == titles
    assert max(len(Path(note.path).name.encode()) for note in notes) < 255


def test_titles_never_give_a_reserved_or_unusable_file_name(memory):
    titles = ["Aux", "Index", "Log", "Memory", "v2."]
    stems = {Path(memory.remember(f"About {title}", title=title).path).stem.lower() for title in titles}
    assert sorted(note.title for note in memory.list().notes) == titles
    assert stems.isdisjoint({"aux", "index", "log", "memory", "v2."})


def test_a_slash_in_a_title_makes_no_folder(memory, kiln):
    note = memory.remember("Reads go to the replica.", title="Read/write split?")
    assert Path(note.path).parent == Path(kiln.path).parent
    assert memory.show(note.id).title == "Read/write split?"


def test_a_name_cannot_leave_the_store(memory, tmp_path):
    for name in ("../out", "a/../../out", "..\\out", str(tmp_path / "out")):
        with refused(tmp_path, "outside-store"):
            memory.remember("Stray.", name=name)


def test_a_superseded_fact_is_kept_but_no_longer_offered(memory, kiln):
    new = memory.remember("The kiln now fires to cone ten.", supersedes=kiln.id)
    assert ids(memory.recall("kiln").hits) == memory.context().included == [new.id]
    assert sorted(ids(memory.list(archived=True).notes)) == sorted([kiln.id, new.id])


def test_an_expired_fact_is_no_longer_offered(memory):
    note = memory.remember("The studio is shut for repairs.", title="Closure", expires="2021-03-01")
    assert memory.recall("studio").hits == []
    assert ids(memory.recall("studio", archived=True).hits) == [note.id]


def test_the_context_never_passes_off_an_expired_fact_as_current(memory, kiln):
    memory.remember("The studio is shut for repairs.", title="Closure", expires="2021-03-01")
    context = memory.context()
    assert context.included == [kiln.id]
    assert "Closure" not in context.text or "expired" in said(context)
