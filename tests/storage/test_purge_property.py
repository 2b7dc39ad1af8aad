"""Random writes over notes that share names and lines: a purge erases one fact whole, and costs no other."""

import os
import random
import re
import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path

import pytest
from reliability.harness import new_store
from support import contents

import memfold

LAYOUTS = ("claude", "agent-vault", "okf", "plain", "memorb", "tiered")
NAMES = ("kiln", "gate", "deploy")
SHARED_LINES = ("The studio is locked every evening at nine.", "Ask the keyholder before changing anything here.")
SEEDS = int(os.environ.get("PURGE_SEEDS", 4))
# Each fact has one word of its own, in its text and often in its title.
WORD = re.compile(r"zq[a-z]{6}x")


def words_kept(folder):
    """The facts' words that are in the store or in any of memfold's own files."""
    home = Path(os.environ["MEMFOLD_HOME"])
    data = [*contents(folder).values(), *contents(home).values(), " ".join(contents(folder)).encode()]
    for file in home.glob("state/history/*.sqlite"):
        with closing(sqlite3.connect(file)) as db:
            data += [zlib.decompress(hunks) for (hunks,) in db.execute("SELECT hunks FROM files")]
    return set(WORD.findall(b"\n".join(data).decode(errors="replace").lower()))


class Session:
    def __init__(self, memory, folder, layout, seed):
        self.memory, self.folder, self.layout, self.random = memory, folder, layout, random.Random(seed)
        self.saved, self.purged, self.ids, self.steps = set(), set(), [], []

    def step(self):
        verbs = [self.remember] * 5 + [self.move, self.forget, self.purge, self.undo] * 2
        verb, before = self.random.choice(verbs), contents(self.folder)
        try:
            verb()
        except memfold.MemfoldError as error:
            self.steps.append(f"  refused: {error}")
            assert contents(self.folder) == before, str(self)
            # A refused purge says how to name each note that it could mean.
            self.ids += re.findall(r"`([^`]+@\d+)`", error.message)

    def do(self, verb, *arguments, **options):
        self.steps.append(f"{verb} {str(arguments)[:40]} {options}")
        return getattr(self.memory, verb)(*arguments, **options)

    def __str__(self):
        return "\n".join(self.steps)

    def name(self):
        return self.random.choice([*NAMES, *self.ids[-6:]])

    def remember(self):
        word = "zq" + "".join(self.random.choices("bcdfghjkmnprtvw", k=6)) + "x"
        # Four statements, so that a name which is taken is never an update of the same fact.
        own = [f"The {word} code is active.", *(f"Its {part}{word[2:-1]} is set." for part in "efgh")]
        lines = [*own, self.random.choice(SHARED_LINES)]
        options = {"name": self.random.choice(NAMES), "title": self.random.choice([f"Code {word}", "Code"])}
        if self.layout == "tiered":
            options["type"] = self.random.choice(["fact", "fact", "state", "daily", "domain", "decision"])
        self.ids.append(self.do("remember", "\n".join(lines), **options).id)
        self.saved.add(word)

    def move(self):
        folder = self.random.choice(["", "ops/"])
        if self.layout in ("memorb", "tiered"):
            folder = {"memorb": "memorbs/HQ/OrbTrack/", "tiered": "memory/20-domains/"}[self.layout]
        self.ids.append(self.do("move", self.name(), folder + self.random.choice(NAMES)).id)

    def forget(self):
        self.ids.append(self.do("forget", self.name()).id)

    def undo(self):
        changes = [change.change for change in self.memory.history(k=6).changes if change.operation != "init"]
        if changes:
            self.do("undo", self.random.choice([changes[0], *changes]))

    def purge(self):
        name, before = self.name(), words_kept(self.folder)
        meant = set()
        with suppress(memfold.MemfoldError):
            meant = set(WORD.findall(self.memory.show(name, peek=True).body))
        self.do("forget", name, purge=True)
        gone = before - words_kept(self.folder)
        assert len(gone) == 1 or (not gone and not meant), f"{self}\n{gone}"
        assert meant <= gone, str(self)
        self.purged |= gone

    def present(self):
        """The facts that have all their lines in the store."""
        whole = rf"The ({WORD.pattern}) code is active\..*\n(?: *Its .*\n){{4}} *(?:{'|'.join(SHARED_LINES)})"
        return set(re.findall(whole, b"\n".join(contents(self.folder).values()).decode()))

    def restorable(self):
        """The facts that are present at some point while every change is undone, newest first."""
        seen = self.present()
        for change in self.memory.history(k=1000).changes:
            if change.operation not in ("init", "purge"):
                try:
                    self.do("undo", change.change)
                except memfold.MemfoldError as error:
                    assert error.code == "nothing-to-undo", f"{self}\n{error}"  # noqa: PT017
                seen |= self.present()
        return seen


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_purge_erases_its_fact_everywhere_and_every_other_is_present_or_restorable(folder, layout, seed):
    with memfold.open(new_store(folder, layout)) as memory:
        session = Session(memory, folder, layout, seed)
        for _ in range(30):
            session.step()
        assert words_kept(folder).isdisjoint(session.purged), str(session)
        assert session.restorable() == session.saved - session.purged, str(session)
        assert words_kept(folder).isdisjoint(session.purged), str(session)
