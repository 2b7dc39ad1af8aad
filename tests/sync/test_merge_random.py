"""Random writes on two copies of a store end in equal files, a clean lint, and every fact that was not forgotten."""

import os
import random
import re
from contextlib import suppress

import pytest
from traits import traits_of
from two_copies import Machine, converge

from memfold import MemfoldError

SEEDS = range(int(os.environ.get("MERGE_SEEDS", "2")))
# Links to a forgotten note break with or without a sync.
EXPECTED = ("broken-link", "unwritten-note")


class Writer:
    """Makes random writes. Each has a new word, which must last unless its writer could see it when removing it."""

    def __init__(self, seed, layout):
        self.random, self.layout, self.traits = random.Random(seed), layout, traits_of(layout)
        self.words, self.removed = [], set()

    def word(self):
        self.words.append("zq" + "".join(self.random.choices("bcdfghklmnprtvw", k=8)))
        return self.words[-1]

    def write(self, machine):
        choose = self.random.choice
        ids = sorted({each.id for each in self.facts(machine)} - {*self.traits.pages})
        ids = [id for id in ids if self.words_in(machine, id)]
        actions = ["remember"] * 3 + ["append", "replace", "replace", "tag", "move", "forget", "supersede", "link"]
        action, count = choose(actions) if ids else "remember", len(self.words)
        try:
            getattr(self, action)(machine, choose(ids) if ids else None)
        except MemfoldError:  # such as moving an entry, or reusing a name
            del self.words[count:]

    def facts(self, machine):
        """The current notes, and in tiered memory the entries too."""
        types = [None, "fact", "daily"] if self.layout == "tiered" else [None]
        return [each for type in types for each in machine.memory.list(k=500, type=type).notes]

    def words_in(self, machine, id):
        with suppress(MemfoldError):
            return re.findall(r"zq\w{8}", machine.memory.show(id).body)
        return []

    def options(self):
        kinds = [self.traits.own_note, {}, {"type": "daily"}] if self.layout == "tiered" else [{}]
        return self.random.choice(kinds)

    def remember(self, machine, _):
        title = f"Topic {self.random.randrange(12)}"
        taken = [each.title for each in self.facts(machine)]
        title = f"{title} {len(self.words)}" if title in taken else title
        machine.memory.remember(f"First {self.word()}.\n\nSecond {self.word()}.", title=title, **self.options())

    def append(self, machine, id):
        machine.memory.edit(id, append=f"Also {self.word()}.")

    def replace(self, machine, id):
        old = self.random.choice(self.words_in(machine, id))
        machine.memory.edit(id, replace=(f"{old}.", f"{self.word()}."))
        self.removed.add(old)

    def tag(self, machine, id):
        machine.memory.edit(id, set={self.random.choice(["owner", "room"]): f"v{self.random.randrange(3)}"})

    def move(self, machine, id):
        start = re.match(r"(?:.*/)?(?:\d{4}-\d\d-\d\d-\d{4}-)?", id)[0]
        machine.memory.move(id, f"{start}moved-{self.random.randrange(8)}")

    def forget(self, machine, id):
        words = self.words_in(machine, id)
        machine.memory.forget(id)
        self.removed.update(words)

    def supersede(self, machine, id):
        words = self.words_in(machine, id)
        machine.memory.remember(f"Now {self.word()}.", title=f"Later {len(self.words)}", supersedes=id)
        self.removed.update(words)

    def link(self, machine, id):
        link = f"[it](/{id}.md)" if self.layout == "okf" else f"[[{id}]]"
        machine.memory.remember(f"About {self.word()}.\n\nSee {link}.", title=f"Link {len(self.words)}")


@pytest.mark.parametrize("seed", SEEDS)
def test_random_writes_on_two_machines(tmp_path, layout, seed):
    remote, writer = {}, Writer(seed, layout)
    machines = [Machine(tmp_path.resolve() / name, layout, remote) for name in "ab"]
    for _ in range(6):
        for machine in machines * 3:
            writer.write(machine)
        writer.random.shuffle(machines)
        before = {problem[0] for machine in machines for problem in machine.problems()}
        converge(*machines)
        assert [problem for problem in machines[0].problems() if problem[0] not in {*before, *EXPECTED}] == []
        everything = b"".join(data for path, data in machines[0].files().items() if not re.search("log|index", path))
        assert [word for word in writer.words if word not in writer.removed and word.encode() not in everything] == []
        assert b"<<<<<<<" not in everything
    for machine in machines:
        machine.memory.close()
