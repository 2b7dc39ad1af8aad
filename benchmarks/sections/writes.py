"""`remember` and `edit` in a long-running process, as the store grows."""

import shutil
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from random import Random

import memfold
from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.layouts import LAYOUTS, note_file
from benchmarks.corpus.loans import borrowed
from benchmarks.corpus.notes import sentence, subject
from benchmarks.library import opened
from benchmarks.report import Report, duration, ratio
from benchmarks.timing import Cost, Trial, call, interleave

_ROUNDS = 21
_VERBS = ("remember", "edit")


def measure(bench: Bench) -> Report:
    sizes = bench.moderate_sizes
    if len(sizes) < 2:
        return Report(skipped=[f"writes, which need two sizes up to {TARGET_SIZE:,}"])
    small, large = sizes[0], sizes[-1]
    report = Report()
    for layout in LAYOUTS:
        costs = _costs(bench, layout, (small, large))
        for verb in _VERBS:
            whole = {size: costs[verb, size].seconds for size in (small, large)}
            own = {size: whole[size] - costs["sweep", size].seconds for size in whole}
            growth = own[large] / own[small]
            row = {"layout": layout, "operation": f"`{verb}`"}
            row |= {f"whole, {size:,}": duration(whole[size]) for size in whole}
            row |= {f"sweep aside, {size:,}": duration(own[size]) for size in own}
            report.rows.append(row | {"ratio, sweep aside": ratio(growth)})
            if large == TARGET_SIZE:
                report.check(f"warm `{verb}` in {layout}: {large:,} against {small:,} notes", growth, "×", 2)
    return report


def _costs(bench: Bench, layout: str, sizes: tuple[int, int]) -> dict[tuple[str, int], Cost]:
    """By verb and size. Both stores are open at once, so they share a home."""
    home = bench.fresh_home("writes")
    for size in sizes:
        shutil.copytree(bench.memfold(size, layout).home, home, dirs_exist_ok=True)
    with ExitStack() as stack:
        trials: dict[tuple[str, int], Trial] = {}
        for size in sizes:
            store = bench.store(size, layout)
            notes = [note_file(store, layout, round * size // (_ROUNDS + 1)) for round in range(_ROUNDS + 1)]
            stack.enter_context(borrowed(store, notes))
            memory = stack.enter_context(opened(store, home))
            trials["remember", size] = partial(_remember, memory)
            trials["edit", size] = partial(_edit, memory, notes)
            trials["sweep", size] = partial(_sweep, memory)
        return interleave(trials, _ROUNDS)


def _sweep(memory: memfold.Memory, round: int) -> Cost:
    """A write always sweeps once. So does a recall of a number that no note has, which does nothing else."""
    return call(lambda: memory.recall("987654321987"))


def _remember(memory: memfold.Memory, round: int) -> Cost:
    random, fact = Random(round), subject(round, seed=1)
    text = " ".join(sentence(random) for _ in range(3))
    return call(lambda: memory.remember(text, title=f"{fact.title} {round}", type=fact.type))


def _edit(memory: memfold.Memory, notes: list[Path], round: int) -> Cost:
    text = sentence(Random(round))
    return call(lambda: memory.edit(str(notes[round]), append=text))
