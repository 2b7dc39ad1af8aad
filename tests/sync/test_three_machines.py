"""Three machines write, edit, move, forget and sync in a random order, and end alike with every fact."""

import re
from random import Random

import pytest
from support import ids
from sync.machines import sync_all

import memfold
from memfold.markdown.entries import entries_of
from memfold.markdown.note import Note

pytestmark = pytest.mark.slow

STEPS = 60
# Few names, so that machines often choose the same one.
NAMES = ("kiln", "glaze", "clay", "wheel", "slip", "bisque", "wedge", "trim")
# What a machine may rightly refuse to do with a note that was picked at random.
REFUSALS = ("exists", "archived", "append-only")
MARKER = re.compile(r"fact\d+x")


class Studio:
    def __init__(self, machines, layout, seed):
        self.machines, self.layout, self.random = machines, layout, Random(seed)
        self.facts, self.dropped = set(), set()

    def step(self, number):
        machine, marker = self.random.choice(self.machines), f"fact{number}x"
        verb = self.random.choice(["write"] * 4 + ["append", "append", "reword", "move", "forget"] + ["sync"] * 5)
        if verb == "sync":
            machine.sync()
            return
        try:
            if verb == "write":
                self.write(machine, marker)
            elif notes := self.notes_on(machine):
                id = self.random.choice(sorted(notes))
                getattr(self, verb)(machine, id, notes[id], marker)
        except memfold.MemfoldError as error:
            if error.code not in REFUSALS:
                raise

    def notes_on(self, machine):
        """The body of each current note or entry that has a fact."""
        bodies = {}
        for id in ids(machine.list(k=1000).notes):
            note = Note(f"{id}.md", (machine.store / f"{id}.md").read_bytes())
            has_entries = self.layout == "tiered" and re.match(r"MEMORY|memory/60-", id)
            bodies |= {f"{id}#^{each.key}": each.text for each in entries_of(note)} if has_entries else {id: note.body}
        return {id: body for id, body in bodies.items() if MARKER.search(body)}

    def write(self, machine, marker):
        name = self.random.choice(NAMES)
        type = {"type": self.random.choice(["fact", "domain", "daily"])} if self.layout == "tiered" else {}
        before = self.notes_on(machine)
        if not any(name in id.lower() for id in before):
            saved = machine.remember(f"About the {name}.\n\nIt is known as {marker}.", title=name.title(), **type)
            self.facts.add(marker)
            self.dropped.update(MARKER.findall(before.get(saved.id, "")))  # a moved note of that title is replaced

    def append(self, machine, id, body, marker):
        machine.edit(id, append=f"It is also called {marker}.")
        self.facts.add(marker)

    def reword(self, machine, id, body, marker):
        old = self.random.choice(MARKER.findall(body))
        if body.count(old) == 1:
            machine.edit(id, replace=[old, f"{old} or {marker}"])
            self.facts.add(marker)

    def move(self, machine, id, body, marker):
        if "#^" not in id:
            folder_and_time = re.match(r"(?:.*/)?[\d-]*", id)[0]
            machine.move(id, f"{folder_and_time}{self.random.choice(NAMES)}-moved")

    def forget(self, machine, id, body, marker):
        machine.forget(id)
        self.dropped.update(MARKER.findall(body))


@pytest.mark.parametrize("seed", range(4))
def test_three_machines_end_with_the_same_files_and_every_fact(machine, remote, layout, seed):
    machines = [machine(name).with_store(layout) for name in "abc"]
    for each in machines:
        each.sync(remote=remote.path)
    studio = Studio(machines, layout, seed)
    for number in range(STEPS):
        studio.step(number)
    sync_all(*machines)
    a, b, c = machines
    assert a.files == b.files == c.files
    assert [(result.pulled, result.pushed) for result in (each.sync() for each in machines)] == [([], [])] * 3
    assert [(each.code, each.message) for each in a.lint().diagnostics if each.level != "info"] == []
    kept = set(MARKER.findall("\n".join(studio.notes_on(b).values())))
    assert studio.facts - studio.dropped <= kept
    assert not re.search(r"(?m)^(<{7}|={7}|>{7})", c.text)
