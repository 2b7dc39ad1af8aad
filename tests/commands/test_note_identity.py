"""A name is not a note's identity: destructive commands and history follow the note itself."""

import pytest
from leftovers import SECRET, copies
from reliability.harness import new_store
from support import LAYOUTS, contents, ids, lay_out, refused, said, text_of

import memfold

TOKEN = "ghp_" + "Zq7xW9kV3jB5nM8cT2rY6pL4dF1gH0sA9eUi"
LINE = "The studio is locked every evening at nine."


def kept(memory, folder):
    return str(contents(folder)) + "".join(change.diff for change in memory.history(k=100).changes)


def change_of(memory, operation):
    return next(change.change for change in memory.history().changes if change.operation == operation)


@pytest.fixture
def twins(memory_of):
    return memory_of({"deploy.md": f"Use {TOKEN}.\n", "ops/deploy.md": "Deploy on Tuesdays.\n"}, "plain")


@pytest.mark.parametrize("purge", [True, False])
def test_the_id_of_a_forgotten_note_never_means_its_namesake(twins, folder, purge):
    twins.forget("deploy")
    with refused(folder, "ambiguous", "`ops/deploy`.*`deploy@1`"):
        twins.forget("deploy", purge=purge)
    twins.forget("deploy@1", purge=True)
    assert TOKEN not in kept(twins, folder)
    assert ids(twins.list().notes) == ["ops/deploy"]


@pytest.mark.parametrize(
    "write",
    [
        lambda memory: memory.edit("deploy", append="More."),
        lambda memory: memory.move("deploy", "elsewhere"),
        lambda memory: memory.forget("deploy"),
        lambda memory: memory.forget("Deploy", purge=True),
        lambda memory: memory.remember("On Fridays.", supersedes="deploy"),
    ],
)
def test_the_id_of_a_moved_note_never_means_its_namesake(twins, folder, write):
    twins.move("deploy", "old/release")
    with refused(folder, "ambiguous", "`ops/deploy`.*`old/release`"):
        write(twins)
    assert twins.show("deploy").id == "old/release"


def test_a_title_that_a_forgotten_note_had_too_purges_neither(memory_of, folder):
    memory = memory_of({"a.md": "---\ntitle: Gate code\n---\nOne.\n", "b.md": "---\ntitle: Gate code\n---\nTwo.\n"})
    memory.forget("a")
    with refused(folder, "ambiguous", "`b`.*`a@1`"):
        memory.forget("Gate code", purge=True)


def test_part_of_a_forgotten_notes_name_purges_nothing(memory_of, folder):
    memory = memory_of({"garden-gate.md": "Red.\n"})
    memory.forget("garden-gate")
    with refused(folder, "not-found"):
        memory.forget("gate", purge=True)


def test_an_id_that_was_used_again_leads_to_no_earlier_owner(memory_of, folder):
    memory = memory_of({"kiln.md": "First.\n"})
    memory.move("kiln", "oven")
    memory.forget(memory.remember("Second.", name="kiln").id)
    with refused(folder, "not-found"):
        memory.show("kiln")


@pytest.mark.parametrize("layout", LAYOUTS)
class TestAnIdUsedTwice:
    @pytest.fixture
    def memory(self, folder, layout):
        with memfold.open(new_store(folder, layout)) as memory:
            memory.forget(memory.remember(f"The gate opens to {SECRET}.", name="gate").id)
            self.id = memory.remember("The hinge needs zebraoil.", name="gate").id
            yield memory

    def test_each_note_has_its_own_history(self, memory):
        assert [change.change for change in memory.history(self.id).changes] == [4]
        assert [change.change for change in memory.history(f"{self.id}@3").changes] == [3, 2]

    def test_purging_the_present_note_leaves_the_earlier_one_restorable(self, memory, folder):
        assert f"`{self.id}@3`" in said(memory.forget(self.id, purge=True))
        assert "zebraoil" not in kept(memory, folder)
        memory.undo(3)
        assert SECRET in memory.show("gate").body

    @pytest.mark.parametrize("moves", [0, 2])
    def test_purging_the_earlier_note_leaves_the_present_one_and_its_log(self, memory, folder, moves):
        id = self.id
        for number in range(moves):
            id = memory.move(id, f"door{number}").id
        mentions = str(contents(folder)).count("zebraoil")
        memory.forget(f"{self.id}@3", purge=True)
        assert (copies(folder), str(contents(folder)).count("zebraoil")) == (set(), mentions)
        assert memory.history(id).total == 1 + moves


def test_a_secret_in_the_earlier_note_of_that_id_makes_a_purge_ambiguous(twins, folder):
    twins.forget("deploy")
    lay_out(folder, {"deploy.md": "Ask the lead.\n"})
    with refused(folder, "ambiguous", "`deploy@1`.*`deploy.md`"):
        twins.forget("deploy", purge=True)
    assert twins.forget("deploy.md", purge=True).changed == [str(folder / "deploy.md")]


def test_the_same_fact_saved_again_is_purged_with_its_first_saving(memory_of, folder):
    memory = memory_of({}, "claude")
    memory.forget(memory.remember(f"The gate opens to {SECRET}.", name="gate").id)
    memory.forget(memory.remember(f"The gate opens to {SECRET}.", name="gate").id, purge=True)
    assert copies(folder) == set()


def test_a_purge_names_the_other_notes_that_hold_its_secret(memory_of):
    memory = memory_of({"a.md": f"Use {TOKEN}.\n", "b.md": f"Or else {TOKEN}.\n"})
    memory.forget("b")
    assert "the same secret is also in `b@1`" in said(memory.forget("a", purge=True))


def test_a_merged_notes_past_goes_with_the_note_that_took_it_in(memory_of, folder):
    memory = memory_of({}, "agent-vault")
    memory.remember(f"The gate opens to {SECRET}.", name="gate")
    memory.remember("The door is red.", name="door")
    memory.merge("door", "gate")
    assert memory.edit("gate", append="It creaks.").id == "facts/door"
    with refused(folder, "ambiguous", "`facts/door`.*`facts/gate@3`"):
        memory.forget("gate", purge=True)
    memory.forget("door", purge=True)
    assert copies(folder) == set()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_shared_line_does_not_cost_another_note_its_undo(folder, layout):
    with memfold.open(new_store(folder, layout)) as memory:
        memory.remember(LINE, name="kiln")
        memory.remember(f"The gate opens to {SECRET}.\n{LINE}", name="gate")
        memory.forget("kiln")
        memory.forget("gate", purge=True)
        memory.undo(change_of(memory, "forget"))
        assert (memory.show("kiln").body.strip(), copies(folder)) == (LINE, set())


def test_a_change_to_many_notes_keeps_the_part_that_is_not_purged(memory_of, folder):
    memory = memory_of({"MEMORY.md": "", "gate.md": f"It opens to {SECRET}.\n", "kiln.md": "It is hot.\n"}, "claude")
    memory.lint(fix=True)
    memory.forget("gate", purge=True)
    assert copies(folder) == set()
    memory.undo(1)
    assert "kiln" not in text_of(folder / "MEMORY.md")


def test_a_note_keeps_its_undo_though_the_purged_one_had_changed_its_link(memory_of, folder):
    memory = memory_of({"kiln.md": "Cone six.\n\nBy the [[gate]].\n", "gate.md": f"{SECRET}\n"})
    memory.edit("kiln", replace=("six", "ten"))
    memory.edit("kiln", replace=("ten", "two"))
    memory.forget(memory.move("gate", "door").id, purge=True)
    memory.undo(2)
    memory.undo(1)
    assert text_of(folder / "kiln.md") == "Cone six.\n\nBy the [[door]].\n"


def test_a_title_that_only_the_log_still_has_can_be_purged(memory_of, folder):
    log = f"# Log\n\n## 2031-03-04\n\n- **Delete** [Gate {SECRET}](facts/gate.md) — forgotten\n"
    memory_of({"log.md": log, "facts/kiln.md": "Hot.\n"}, "agent-vault").forget("gate", purge=True)
    assert copies(folder) == set()


def test_forget_says_that_the_log_keeps_the_title(memory_of):
    memory = memory_of({}, "agent-vault")
    forgotten = memory.forget(memory.remember("The user has asthma.").id)
    assert "log.md is append-only, and keeps the note's title. `forget(purge=True)`" in said(forgotten)


class TestEntries:
    @pytest.fixture
    def memory(self, folder):
        with memfold.open(new_store(folder, "tiered")) as memory:
            yield memory

    def test_purging_one_keeps_the_others_history_and_undo(self, memory, folder):
        kiln = memory.remember(f"The kiln is hot.\n{LINE}").id
        gate = memory.remember(f"The gate opens to {SECRET}.\n{LINE}").id
        memory.remember("Clay dries slowly.")
        memory.forget(kiln)
        memory.forget(gate, purge=True)
        assert copies(folder) == set()
        assert [change.change for change in memory.history().changes] == [6, 5, 4, 2, 1]
        memory.undo(5)
        memory.undo(4)
        assert f"- The kiln is hot.\n  {LINE}\n" in text_of(folder / "MEMORY.md")
        assert "Clay" not in text_of(folder / "MEMORY.md")

    @pytest.mark.parametrize("whole_file", [False, True])
    def test_its_earlier_wordings_are_erased(self, memory, folder, whole_file):
        gate = memory.remember(f"The gate opens to {SECRET}.").id
        for old, new in ((SECRET, "a knock"), ("a knock", "a whistle")):
            memory.edit("MEMORY" if whole_file else gate, replace=(old, new))
            gate = memory.recall("gate").hits[0].id
        memory.forget(gate, purge=True)
        assert "knock" not in kept(memory, folder)
        assert copies(folder) == set()

    def test_a_checkpoint_keeps_its_other_facts(self, memory, folder):
        memory.checkpoint(trigger="task-complete", fact=[f"The gate opens to {SECRET}.", "The kiln is hot."])
        memory.forget(memory.recall("gate").hits[0].id, purge=True)
        assert copies(folder) == set()
        memory.undo(change_of(memory, "checkpoint"))
        assert "kiln" not in text_of(folder / "MEMORY.md")

    def test_a_forgotten_one_is_purged_apart_from_the_entry_that_took_its_name(self, memory, folder):
        memory.forget(memory.remember(f"The gate opens to {SECRET}.", name="gate").id)
        memory.remember("The hinge needs oil.", name="gate")
        memory.forget("MEMORY#^gate@3", purge=True)
        assert (copies(folder), ids(memory.recall("hinge").hits)) == (set(), ["MEMORY#^gate"])
        assert [change.change for change in memory.history().changes] == [5, 4, 1]


PAGE = "\n".join(f"Shelf {n} of the kiln holds {item}." for n, item in enumerate(["mugs", "bowls", "tiles"] * 5))


class TestTheSameName:
    @pytest.fixture(params=["claude", "agent-vault"])
    def memory(self, request, folder):
        with memfold.open(new_store(folder, request.param)) as memory:
            yield memory

    @pytest.mark.parametrize("naming", [{"name": "notes"}, {"title": "Notes"}, {"name": "Notes", "title": "Pay"}])
    def test_a_short_text_does_not_replace_a_page(self, memory, folder, naming):
        memory.remember(PAGE, name="notes", title="Notes", why="Space is short.", visibility="public")
        with refused(folder, "exists", "would drop 15 statements"):
            memory.remember("Pay review is in May.", **naming)

    def test_a_revision_of_a_page_updates_it(self, memory):
        memory.remember(PAGE, name="notes", why="Space is short.", visibility="public")
        assert memory.remember(PAGE.replace("tiles", "vases"), name="notes").warnings == []
        assert "Space is short" in memory.show("notes").body

    def test_a_short_fact_is_updated_and_the_result_has_the_old_text(self, memory, folder, cli):
        memory.remember("Staging runs on port 8443.", name="port", why="The proxy has 443.", visibility="public")
        updated = memory.remember("Staging runs on port 9443.", name="port")
        assert updated.replaced.startswith("Staging runs on port 8443.")
        assert "The proxy has 443." in memory.show("port").body
        assert "visibility: public" in text_of(updated.path)
        assert "port 9443" in cli("remember", "Staging runs on port 7443.", "--name", "port", "--store", folder).out

    @pytest.mark.parametrize(("old", "overwrite"), [("Code review needs two approvals.", False), (PAGE, True)])
    def test_another_subject_inherits_no_reason_and_is_not_public(self, memory, old, overwrite):
        memory.remember(old, name="notes", why="Space is short.", how="Count.", visibility="public")
        updated = memory.remember("Pay review is in May.", name="notes", overwrite=overwrite)
        assert memory.show("notes").body.strip() == "Pay review is in May."
        assert "visibility: private" in text_of(updated.path)
        assert "Space is short." in updated.replaced

    @pytest.mark.parametrize(
        ("old", "new"),
        [
            ("The user prefers tea.", "The user prefers not to discuss the divorce."),
            ("The user likes tea.", "The user has asthma."),
            ("Code review needs two approvals.", "Pay review: 90000."),
        ],
    )
    def test_one_shared_word_is_not_the_same_subject(self, memory, old, new):
        memory.remember(old, name="notes", why="Space is short.", visibility="public")
        assert "visibility: private" in text_of(memory.remember(new, name="notes").path)
        assert memory.show("notes").body.strip() == new

    @pytest.mark.parametrize("page", [PAGE.lower().replace(".", ""), f"Stock.\n\n**Why:** Space.\n\n{PAGE}"])
    def test_a_page_without_full_stops_or_below_its_reason_is_still_a_page(self, memory, folder, page):
        memory.remember(page, name="notes")
        with refused(folder, "exists", "would drop"):
            memory.remember("Pay review is in May.", name="notes")

    def test_a_short_text_does_not_replace_a_long_entry(self, tmp_path):
        with memfold.open(new_store(tmp_path / "workspace", "tiered")) as memory:
            memory.remember(PAGE, name="notes")
            with refused(tmp_path / "workspace", "exists", "would drop"):
                memory.remember("Pay review is in May.", name="notes")
            assert memory.remember("Pay review is in May.", name="notes", overwrite=True).replaced == PAGE
