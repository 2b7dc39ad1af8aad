"""Recall as a new process on a current catalog, and right after another program has edited a note."""

import os
import sys

from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.layouts import note_file
from benchmarks.corpus.loans import borrowed
from benchmarks.corpus.queries import queries
from benchmarks.growth import check_growth
from benchmarks.report import Report, duration, megabytes, ratio
from benchmarks.timing import Cost, Trial, interleave, run

_RECALL, _EDITED, _RIPGREP, _QMD = "cold `recall`", "after an edit", "`rg -il`", "`qmd search`"
_TARGETS = {_RIPGREP: 1.6, _QMD: 1 / 3}
_SMALL_SIZE, _SMALL_ROUNDS = 100, 21


def measure(bench: Bench) -> Report:
    peers = {"ripgrep": bench.ripgrep_program, "qmd": bench.qmd_program}
    report = Report(skipped=[f"{name}, which was not found" for name, program in peers.items() if not program])
    seconds = {}
    for size in bench.sizes:
        costs = _costs(bench, size)
        ours, edited = costs[_RECALL], costs[_EDITED]
        seconds[size] = ours.seconds
        against = {peer: ours.seconds / costs[peer].seconds for peer in _TARGETS if peer in costs}
        report.rows.append(
            {"notes": f"{size:,}"}
            | {name: duration(cost.seconds) for name, cost in costs.items()}
            | {f"against {peer}": ratio(value) for peer, value in against.items()}
            | {"memory": megabytes(ours.megabytes), "memory after an edit": megabytes(edited.megabytes)}
        )
        for name in (_RECALL, *against):
            report.plot(name.replace("`", ""), size, costs[name].seconds)
        if size == TARGET_SIZE:
            for peer, value in against.items():
                report.check(f"{_RECALL} against {peer}, {size:,} notes", value, "×", _TARGETS[peer])
            label = f"{_RECALL} after an outside edit against none, {size:,} notes"
            report.check(label, edited.seconds / ours.seconds, "×", 2)
            report.check(f"{_RECALL}, peak memory, {size:,} notes", max(ours.megabytes, edited.megabytes), "MB", 100)
    check_growth(report, {_RECALL: seconds})
    report.check(f"{_RECALL} against `python -c pass`, {_SMALL_SIZE} notes", _against_python(bench), "×", 4.5)
    return report


def _against_python(bench: Bench) -> float:
    memfold, asked = bench.memfold(_SMALL_SIZE), queries(_SMALL_SIZE, _SMALL_ROUNDS + 1)
    trials: dict[str, Trial] = {
        _RECALL: lambda round: memfold.recall(asked[round].question),
        "python": lambda _: run([sys.executable, "-c", "pass"], os.environ),
    }
    costs = interleave(trials, _SMALL_ROUNDS)
    return costs[_RECALL].seconds / costs["python"].seconds


def _costs(bench: Bench, size: int) -> dict[str, Cost]:
    rounds = 15 if size == TARGET_SIZE else 7
    store, memfold, ripgrep, qmd = bench.store(size), bench.memfold(size), bench.ripgrep, bench.qmd(size)
    asked = queries(size, rounds + 1)
    notes = [note_file(store, "plain", round * size // (rounds + 1)) for round in range(rounds + 1)]

    def after_an_edit(round: int) -> Cost:
        with notes[round].open("a", encoding="utf-8") as note:
            note.write(f"\nChecked again in pass{round}.\n")
        return memfold.recall(asked[round].question)

    trials: dict[str, Trial] = {_RECALL: lambda round: memfold.recall(asked[round].question), _EDITED: after_an_edit}
    if ripgrep:
        trials[_RIPGREP] = lambda round: ripgrep.search(asked[round].word, store)
    if qmd:
        trials[_QMD] = lambda round: qmd.search(asked[round].keywords)
    with borrowed(store, notes):
        costs = interleave(trials, rounds)
        memfold.run("recall", f"pass{rounds}", "--json", expect=notes[rounds].name)  # the edits were really seen
    return costs
