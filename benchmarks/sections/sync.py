"""Syncing one changed note, against the git commands that do the same in a work tree."""

import shutil
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.layouts import note_file
from benchmarks.corpus.notes import sentence
from benchmarks.report import Report, duration, ratio
from benchmarks.timing import Cost, Trial, interleave
from benchmarks.tools import Git, Memfold

_ROUNDS = 7
_LAYOUTS = ("plain", "agent-vault")
_CASES = ("edited with memfold", "edited by another program")


def measure(bench: Bench) -> Report:
    report = Report()
    for size in bench.moderate_sizes:
        for layout in _LAYOUTS:
            first, costs = _costs(bench, size, layout)
            for case in _CASES:
                times = costs[case].seconds / costs["git"].seconds
                row = {"notes": f"{size:,}", "layout": layout, "the note was": case}
                row |= {"`sync`": duration(costs[case].seconds), "git": duration(costs["git"].seconds)}
                report.rows.append(row | {"ratio": ratio(times), "first `sync`": duration(first.seconds)})
                if size == TARGET_SIZE:
                    report.check(f"`sync` against git, {size:,} notes in {layout}, one {case}", times, "×", 3)
    return report


def _costs(bench: Bench, size: int, layout: str) -> tuple[Cost, dict[str, Cost]]:
    """Return the cost of the first sync, and of each way to send one change. Each side has its own copy and remote."""
    work = bench.fresh_home("sync")
    git, store, checkout = Git(work / "git-home"), work / "store", work / "checkout"
    for copy in (store, checkout):
        shutil.copytree(bench.store(size, layout), copy)
        git.run(work, f"init --bare {copy.name}.git")
    git.run(
        checkout, "init", "add -A", "commit -m Start", "gc", "remote add origin ../checkout.git", "push -u origin HEAD"
    )
    memfold = Memfold(work / "home", store)
    memfold.recall("project")
    first = memfold.run("sync", "--remote", str(work / "store.git"), expect="pushed")

    def by_memfold(case: str, round: int) -> Cost:
        note = note_file(store, layout, round * size // (_ROUNDS + 1))
        if case == _CASES[0]:
            memfold.run("edit", str(note), "--append", sentence(Random(round)))
        else:
            _append(note, round)
        return memfold.run("sync", expect=note.name)

    def by_git(round: int) -> Cost:
        _append(note_file(checkout, layout, round * size // (_ROUNDS + 1)), round)
        return git.run(checkout, "add -A", "commit -m Change", "pull", "push")

    trials: dict[str, Trial] = {case: partial(by_memfold, case) for case in _CASES}
    return first, interleave(trials | {"git": by_git}, _ROUNDS)


def _append(note: Path, round: int) -> None:
    with note.open("a", encoding="utf-8") as file:
        file.write(f"\n{sentence(Random(-round))}\n")
