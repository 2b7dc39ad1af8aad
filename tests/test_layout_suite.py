"""What every layout promises. The layouts come from their entry points, so a plug-in is tested as it is installed."""

import os
import shutil
from contextlib import nullcontext
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path

import pytest
from example_layout import EXAMPLE, plugged_in
from support import LAYOUTS, contents, ids, refused, said
from traits import traits_of, unstamped

import memfold

INSTALLED = sorted({point.name for point in entry_points(group="memfold.layouts")} | {EXAMPLE})


@pytest.fixture(params=INSTALLED)
def layout(request):
    return request.param


@pytest.fixture
def memory(folder, layout):
    with plugged_in() if layout == EXAMPLE else nullcontext():
        memfold.init(folder, layout=layout)
        with memfold.open(folder) as memory:
            yield memory


@pytest.fixture
def traits(layout):
    return traits_of(layout)


@pytest.fixture
def remember(memory, traits):
    """Write a note of its own."""
    return partial(memory.remember, **traits.own_note)


@pytest.fixture
def kiln(remember):
    return remember("The kiln fires to cone six.", title="Kiln setting")


def changed_since(before, folder):
    after = contents(folder)
    return sorted(str(folder / name) for name in before | after if before.get(name) != after.get(name))


def test_built_in_layouts_register_as_a_plug_in_would():
    assert {*LAYOUTS, "memorb", "tiered"} <= set(INSTALLED)


def test_a_new_store_has_only_its_own_pages_and_is_recognised_from_inside(memory, folder, layout, traits, monkeypatch):
    monkeypatch.chdir(folder)
    assert memfold.open().where().layout == layout
    assert ids(memory.list().notes) == list(traits.pages)
    assert memory.recall("kiln").hits == []


def test_init_again_changes_nothing(kiln, folder, layout):
    before = contents(folder)
    assert memfold.init(folder, layout=layout).changed == []
    assert contents(folder) == before


def test_a_fact_is_listed_recalled_shown_and_in_the_context(memory, kiln, traits):
    assert kiln.action == "created"
    assert [(note.id, note.title) for note in traits.added(memory.list().notes)] == [(kiln.id, "Kiln setting")]
    assert ids(memory.recall("what cone does the kiln fire to?").hits) == [kiln.id]
    assert memory.context().included == traits.context(kiln.id)
    for name in (kiln.id, kiln.path, "Kiln setting", "KILN_SETTING"):
        shown = memory.show(name)
        assert (shown.path, shown.body.strip()) == (
            kiln.path,
            traits.body("Kiln setting", "The kiln fires to cone six."),
        )


def test_a_fact_given_no_options_is_recalled_shown_and_forgotten_by_its_id(memory):
    fact = memory.remember("Glaze dries overnight.")
    assert ids(memory.recall("overnight").hits) == [fact.id]
    assert "Glaze dries overnight." in memory.show(fact.id).body
    memory.forget(fact.id)
    assert fact.id not in ids(memory.recall("overnight").hits)
    assert "overnight" not in memory.context().text


def test_an_update_replaces_the_text_in_the_same_file(memory, remember, kiln, folder, traits):
    overwrite = partial(remember, "The kiln fires to cone ten.", title="Kiln setting", overwrite=True)
    if traits.events:
        with refused(folder, "bad-usage", "Use `edit`"):
            overwrite()
        updated = memory.edit(kiln.id, replace=("six", "ten"))
    else:
        updated = overwrite()
    assert (updated.action, updated.path) == ("updated", kiln.path)
    assert memory.show(kiln.id).body.strip() == traits.body("Kiln setting", "The kiln fires to cone ten.")
    assert ids(traits.added(memory.list().notes)) == [kiln.id]
    assert "cone six" not in memory.context().text


def test_the_same_fact_twice_is_one_note_or_two_events(remember, folder, traits):
    first = remember("Glaze dries overnight.")
    before = contents(folder)
    again = remember("Glaze dries overnight.")
    if traits.events:
        assert again.action == "created"
        assert again.path != first.path
        assert first.path not in changed_since(before, folder)
    else:
        assert (again.action, again.id) == ("unchanged", first.id)
        assert contents(folder) == before


def test_a_forgotten_fact_is_gone_and_the_store_keeps_its_layout(memory, kiln, folder, layout, traits):
    memory.forget(kiln.id)
    assert not os.path.exists(kiln.path)
    assert ids(memory.list().notes) == list(traits.pages)
    kept = traits.added(memory.list(archived=True).notes)
    assert [note.title for note in kept] == (["Kiln setting"] if traits.archives else [])
    assert {kiln.id, *ids(kept)}.isdisjoint(ids(memory.recall("kiln cone").hits))
    assert "Kiln setting" not in memory.context().text
    assert memfold.open(folder).where().layout == layout


WRITES = {
    "default": lambda memory, remember: partial(memory.remember, "Glaze dries overnight."),
    "create": lambda memory, remember: partial(remember, "Glaze dries overnight.", title="Glaze"),
    "update": lambda memory, remember: partial(remember, "Cone ten.", title="Kiln setting", overwrite=True),
    "edit": lambda memory, remember: partial(memory.edit, "Kiln setting", append="Vent it first."),
    "forget": lambda memory, remember: partial(memory.forget, "Kiln setting"),
}
POSSIBLE_WRITES = [
    (name, kind) for name in INSTALLED for kind in WRITES if kind != "update" or not traits_of(name).events
]


@pytest.mark.parametrize(("layout", "kind"), POSSIBLE_WRITES)
def test_a_write_reports_the_paths_it_changed_and_a_dry_run_foretells_them(memory, remember, kiln, folder, kind):
    write, before = WRITES[kind](memory, remember), contents(folder)
    planned = write(dry_run=True)
    assert contents(folder) == before
    assert Path(planned.path).name in planned.diff
    done = write()
    assert done.path in done.changed
    assert sorted(done.changed) == changed_since(before, folder)
    assert sorted(map(unstamped, planned.changed)) == sorted(map(unstamped, done.changed))  # the minute may turn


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


def test_one_broken_note_never_stops_the_rest(memory, remember, kiln):
    Path(kiln.path).with_name("broken.md").write_bytes(b"---\ntitle: [oops\n---\n\nA cracked \xff saggar.\n")
    glaze = remember("Glaze dries overnight.", title="Glaze")
    assert [Path(hit.path).name for hit in memory.recall("saggar").hits] == ["broken.md"]
    assert {kiln.id, glaze.id} < set(ids(memory.list().notes))


def test_yaml_punctuation_survives_in_a_title_and_a_description(memory, remember):
    shown = memory.show(remember("Tag, then push.", title="Rule: tag first", description="Broke in #41").id)
    assert (shown.title, shown.description) == ("Rule: tag first", "Broke in #41")


def test_text_with_its_own_header_gives_a_note_with_one_header(memory, remember, traits):
    note = remember("---\nowner: ops\n---\n\nThe pager rotates weekly.\n")
    assert Path(note.path).read_text().splitlines().count("---") == (0 if traits.outline else 2)
    assert memory.show(note.id).frontmatter["owner"] == "ops"


def test_titles_without_latin_letters_stay_distinct(memory, remember, traits):
    titles = ["備份計畫", "值班名單", "🦉", "🦊"]
    for number, title in enumerate(titles):
        remember(f"Fact {number}.", title=title)
    bodies = [traits.body(title, f"Fact {number}.") for number, title in enumerate(titles)]
    assert [memory.show(title).body.strip() for title in titles] == bodies


def test_long_titles_stay_whole_in_files_with_short_names(memory, remember):
    titles = ["очень длинное название " * 13 + last for last in ("один", "два")]
    notes = [remember(f"Fact {number}.", title=title) for number, title in enumerate(titles)]
    assert [memory.show(note.id).title for note in notes] == titles
    assert max(len(Path(note.path).name.encode()) for note in notes) < 255


def test_titles_never_give_a_reserved_or_unusable_file_name(memory, remember, traits):
    titles = ["Aux", "Index", "Log", "Memory", "v2."]
    stems = {Path(remember(f"About {title}", title=title).path).stem.lower() for title in titles}
    assert sorted(note.title for note in traits.added(memory.list().notes)) == titles
    assert stems.isdisjoint({"aux", "index", "log", "memory", "v2."})


def test_a_slash_in_a_title_makes_no_folder(memory, remember, kiln):
    note = remember("Reads go to the replica.", title="Read/write split?")
    assert Path(note.path).parent == Path(kiln.path).parent
    assert memory.show(note.id).title == "Read/write split?"


def test_a_name_cannot_leave_the_store(remember, tmp_path):
    for name in ("../out", "a/../../out", "..\\out", str(tmp_path / "out")):
        with refused(tmp_path, "outside-store"):
            remember("Stray.", name=name)


def test_a_superseded_fact_is_kept_but_no_longer_offered(memory, remember, kiln, traits):
    new = remember("The kiln now fires to cone ten.", supersedes=kiln.id)
    assert ids(memory.recall("kiln").hits) == [new.id]
    assert memory.context().included == traits.context(new.id)
    assert sorted(ids(traits.added(memory.list(archived=True).notes))) == sorted([kiln.id, new.id])


def test_an_expired_fact_is_no_longer_offered(memory, remember):
    note = remember("The studio is shut for repairs.", title="Closure", expires="2021-03-01")
    assert memory.recall("studio").hits == []
    assert ids(memory.recall("studio", archived=True).hits) == [note.id]


def test_the_context_never_passes_off_an_expired_fact_as_current(memory, kiln, traits):
    memory.remember("The studio is shut for repairs.", title="Closure", expires="2021-03-01")
    context = memory.context()
    assert context.included == traits.context(kiln.id)
    assert "Closure" not in context.text or "expired" in said(context)
