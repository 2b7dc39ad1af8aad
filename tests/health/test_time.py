"""Facts that change: repeats, supersession, expiry, and what held on a day."""

import os
import shlex
import shutil

import pytest
from support import contents, ids, refused, said

OF_FACTS = pytest.mark.parametrize("layout", ["claude", "agent-vault", "okf", "plain", "tiered"])


def answers(memory, query, **options):
    return " ".join(hit.snippet for hit in memory.recall(query, **options).hits)


class TestRepeats:
    @OF_FACTS
    @pytest.mark.parametrize("title", [None, "Staging port"])
    def test_the_same_text_writes_nothing(self, memory, folder, title):
        first = memory.remember("Staging runs on port 8443.", title=title)
        before = contents(folder)
        for text in ("Staging runs on port 8443.", "staging  runs on\nport 8443"):
            for again in (memory.remember(text), memory.remember(text, title=title)):
                assert (again.action, again.id, again.similar) == ("unchanged", first.id, [])
        assert contents(folder) == before

    @OF_FACTS
    def test_a_new_field_is_written(self, memory):
        memory.remember("Staging runs on port 8443.")
        tagged = memory.remember("Staging runs on port 8443.", tag="ops")
        assert "ops" in memory.show(tagged.id).tags

    @pytest.mark.parametrize("layout", ["claude", "agent-vault"])
    def test_new_fields_cost_the_note_nothing(self, memory):
        body = "The kiln is hot.\n\n**Why:** Gas.\n\n## Log\n\nFired."
        first = memory.remember(body, tag="a", source="Ada")
        assert memory.remember("the kiln is hot", tag="b", source="Bo").id == first.id
        shown = memory.show(first.id)
        assert (shown.body.strip(), shown.tags, "['Ada', 'Bo']" in str(shown.frontmatter)) == (body, ["a", "b"], True)

    @pytest.mark.parametrize("layout", ["tiered"])
    @pytest.mark.parametrize("fields", [{"name": "van"}, {"type": "state"}, {"section": "Van"}])
    def test_an_entry_elsewhere_does_not_stand_for_the_one_asked_for(self, memory, fields):
        twin, _ = memory.remember("It is sold."), memory.remember("It is old.", name="van")
        saved = memory.remember("It is sold.", **fields)
        assert (saved.id != twin.id, "It is sold." in memory.show(saved.id).body) == (True, True)

    @pytest.mark.parametrize(("layout", "type"), [("memorb", None), ("tiered", "daily"), ("okf", "event")])
    def test_an_event_is_never_a_repeat(self, memory, type):
        first, second = (memory.remember("Fired the kiln.", type=type) for _ in range(2))
        assert (second.action, second.similar) == ("created", [])
        assert first.id != second.id

    @OF_FACTS
    def test_nor_is_a_retired_fact(self, memory):
        old = memory.remember("Standup is at 9.")
        new = memory.remember("Standup is at 10.", supersedes=old.id)
        back = memory.remember("Standup is at 9.")
        assert (back.action, ids(back.similar)) == ("created", [new.id])

    @OF_FACTS
    def test_another_value_is_another_fact_with_a_command_that_retires_the_first(self, memory, cli):
        old, new = (memory.remember(f"Staging runs on port {port}.") for port in (8443, 9443))
        [similar] = new.similar
        assert (new.action, similar.id, similar.kind) == ("created", old.id, "update")
        assert cli(*shlex.split(similar.command)[1:]).status == 0
        assert ["port 9443" in hit.snippet for hit in memory.recall("staging port").hits] == [True]


@pytest.mark.slow
def test_a_year_of_changing_facts(memory, folder, layout, stop_clock):
    move_to = stop_clock("2031-01-10T12:00:00")
    subjects = {"standup": "Standup is in room {}.", "glaze": "The house glaze is recipe {}."}
    latest, every = {}, []
    for month in range(1, 13):
        move_to(f"2031-{month:02}-10T12:00:00")
        for subject, text in subjects.items():
            latest[subject] = memory.remember(text.format(f"R{month}x"), supersedes=latest.get(subject)).id
        every.append(latest["standup"])
        memory.remember(f"The coupon is C{month}x.", expires=f"2031-{month:02}-20")

    def check():
        for subject in subjects:
            assert ids(memory.recall(subject).hits) == [latest[subject]]
            for month in (1, 2, 7, 11):
                then = answers(memory, subject, as_of=f"2031-{month:02}-25")
                assert [number for number in range(1, 13) if f"R{number}x" in then] == [month]
        assert "C7x" in answers(memory, "coupon", as_of="2031-07-15")
        assert "C7x" not in answers(memory, "coupon")
        assert memory.show(every[0]).current == memory.show(every[6]).current == latest["standup"]
        assert not any(f"R{month}x" in memory.context().text for month in range(1, 12))
        assert memory.lint().errors == 0

    check()
    for index in (folder / "MEMORY.md", folder / "agent/index.md"):
        assert not index.exists() or len(index.read_text().splitlines()) < 30
    memory.close()
    shutil.rmtree(os.environ["MEMFOLD_HOME"])
    check()


@pytest.mark.parametrize("layout", ["tiered"])
def test_a_superseded_daily_entry_held_until_then(memory, folder, stop_clock):
    move_to = stop_clock("2031-03-04T12:00:00")
    old = memory.remember("The kiln is cold.", type="daily")
    move_to("2031-03-06T12:00:00")
    new = memory.remember("The kiln is hot.", supersedes=old.id)
    assert (ids(memory.recall("kiln").hits), ids(memory.recall("kiln", as_of="2031-03-05").hits)) == (
        [new.id],
        [old.id],
    )
    with refused(folder, "superseded"):
        memory.remember("The kiln is warm.", supersedes=old.id)


@pytest.mark.parametrize("layout", ["tiered"])
class TestEntries:
    def test_a_successor_overwrites_no_other_entry(self, memory, folder):
        memory.remember("Keep me.", title="Van")
        old = memory.remember("Cold.")
        with refused(folder, "exists"):
            memory.remember("Hot.", title="Van", supersedes=old.id)

    def test_a_whole_file_of_them_is_not_superseded(self, memory, folder):
        memory.remember("Cold.")
        with refused(folder, "many-facts"):
            memory.remember("Hot.", type="decision", supersedes="MEMORY")

    @pytest.mark.parametrize("type", ["fact", "domain"])
    def test_a_corrected_successor_keeps_its_id_and_its_start(self, memory, stop_clock, type):
        move_to = stop_clock("2031-03-04T12:00:00")
        old = memory.remember("The kiln is cold.", type=type).id
        move_to("2031-03-06T12:00:00")
        new = memory.remember("The kiln is hot.").id
        assert memory.edit(new, supersedes=old).id == memory.edit(new, append="Very.").id == new
        assert memory.remember("The kiln is warm.", name=new.partition("#^")[2]).id == new
        assert (memory.show(old).current, ids(memory.recall("kiln").hits)) == (new, [new])
        assert ["cold" in hit.snippet for hit in memory.recall("kiln", as_of="2031-03-05").hits] == [True]

    def test_show_tells_a_lost_successor_from_an_expiry(self, memory):
        old = memory.remember("Cold.").id
        new = memory.remember("Hot.", supersedes=old).id
        memory.edit(new, append="Very.")
        assert memory.show(old).current == new
        memory.forget(new)
        assert f"superseded by {new}, which is not there" in said(memory.show(old))


def test_superseding_a_fact_that_had_ended_does_not_prolong_it(memory_of):
    memory = memory_of({"a.md": "---\nvalid_until: 2021-01-01\n---\nThe kiln.\n"})
    memory.remember("The van.", supersedes="a")
    assert memory.recall("kiln", as_of="2022-01-01").hits == []


def test_as_of_warns_of_what_it_cannot_know(memory_of):
    memory = memory_of(
        {"a.md": "The kiln.\n", "b.md": "---\ncreated: 2021-01-01\nupdated: 2021-06-01\n---\nThe kiln.\n"}
    )
    warnings = memory.recall("kiln", as_of="2021-03-01").warnings
    assert [(each.partition(",")[0], each[-3:]) for each in warnings] == [
        ("these have no start date", " a."),
        ("these were updated after 2021-03-01", " b."),
    ]


def test_okfs_status_and_stale_after_are_honoured(memory_of):
    fields = {"old": "status: deprecated", "due": "stale_after: 2021-03-04", "odd": "stale_after: soon"}
    fields["fresh"] = "stale_after: 2999-01-01T00:00:00+02:00"
    memory = memory_of({f"{id}.md": f"---\ntype: a\n{line}\n---\nKiln {id}.\n" for id, line in fields.items()}, "okf")
    found = memory.recall("kiln")
    assert sorted(ids(found.hits)) == ["due", "fresh", "odd"]
    assert sorted(said(found).rstrip(".").partition("before use: ")[2].split(", ")) == ["due", "odd"]
    assert "stale_after" in said(memory.show("due"))
    assert "old" in ids(memory.recall("kiln", archived=True).hits)


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ("The freeze starts next Tuesday.", True),
        ("We moved two weeks ago.", True),
        ("下週五要交件。", True),
        ("The freeze starts next Tuesday, 2031-03-11.", False),
        ("Run `date -d tomorrow` in the last week of a month.", False),
        ("We deploy on Tuesdays.", False),
    ],
)
def test_a_relative_date_draws_a_warning_and_stays(memory_of, text, warns):
    memory = memory_of({})
    result = memory.remember(text)
    assert ("will not know which date" in said(result), memory.show(result.id).body.strip()) == (warns, text)


@pytest.mark.parametrize("layout", ["claude", "agent-vault", "tiered"])
def test_text_that_a_title_replaces_is_quoted(memory):
    results = [memory.remember(f"It is on port {port}.", title="Staging") for port in (8443, 8443, 9443)]
    assert ["replaced “It is on port 8443.”" in said(each) for each in results] == [False, False, True]


@pytest.mark.parametrize("layout", ["tiered"])
def test_a_checkpoint_is_checked_as_remember_is(memory):
    first = memory.checkpoint(trigger="directive", fact="The kiln is on circuit 4.", shared="Lunch is at noon.")
    again = memory.checkpoint(
        trigger="directive", fact="The kiln is on circuit 9 from next week.", shared="Lunch is at noon"
    )
    assert (ids(again.similar), again.saved[-1].action) == ([first.saved[1].id], "unchanged")
    assert "next week" in said(again)


@pytest.mark.parametrize("layout", ["claude", "okf"])
def test_purging_the_middle_of_a_chain_joins_its_ends(memory):
    chain = [memory.remember("Standup is at 9.").id]
    for hour in (10, 11):
        chain.append(memory.remember(f"Standup is at {hour}.", supersedes=chain[-1]).id)
    memory.forget(chain[1], purge=True)
    assert (ids(memory.recall("standup").hits), memory.show(chain[0]).current) == ([chain[2]], chain[2])


@pytest.mark.parametrize("layout", ["tiered"])
@pytest.mark.parametrize(
    "types", ["fact fact fact", "daily daily daily", "fact decision decision", "fact daily fact", "daily fact decision"]
)
def test_purging_the_middle_of_a_chain_of_entries_joins_its_ends(memory, folder, types):
    chain = [None]
    for word, type in zip(("alder", "quillwort", "cedar"), types.split(), strict=True):
        chain.append(memory.remember(f"The gate opens to {word}.", title=word, type=type, supersedes=chain[-1]).id)
    # A superseded entry of MEMORY.md has a new id, in the archive.
    first, middle, last = (memory.show(id).id for id in chain[1:])
    memory.forget(middle, purge=True)
    assert (ids(memory.recall("gate").hits), memory.show(first).current) == ([last], last)
    assert [name for name, data in contents(folder).items() if b"quillwort" in data] == []


@pytest.mark.parametrize("layout", ["tiered"])
@pytest.mark.parametrize("type", ["fact", "daily"])
def test_a_purge_joins_entries_whose_ids_come_from_their_text(memory, type):
    chain = [memory.remember("Standup is at 9.", type=type).id]
    for hour in (10, 11):
        chain.append(memory.remember(f"Standup is at {hour}.", supersedes=chain[-1]).id)
    memory.forget(chain[1], purge=True)
    assert (ids(memory.recall("standup").hits), memory.show(chain[0]).current) == ([chain[2]], chain[2])
    assert "stays retired" in said(memory.forget(chain[2], purge=True))
