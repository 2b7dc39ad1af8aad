"""The duplicate check, by what it finds and what it costs, and `review` against a first index."""

import shutil
from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Any
from unittest import mock

from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.loans import borrowed
from benchmarks.corpus.notes import sentence, subject
from benchmarks.library import opened
from benchmarks.quality import planted, vaults
from benchmarks.report import Report, duration, megabytes, ratio
from benchmarks.timing import Cost, call, interleave
from benchmarks.tools import Memfold
from memfold.search.repeats.similar import SimilarFact, similar_facts

_WRITES = 21
_METHODS = {"words only": False, "with the model": True}
# What `remember` calls each kind of finding.
_KINDS = {"duplicate": "repeat", "contradiction": "update"}


def measure(bench: Bench) -> Report:
    report = Report()
    if bench.data and (bench.data / vaults.FOLDER).is_dir():
        _check_planted(bench, bench.data, report)
    else:
        report.skipped.append(f"planted sentences, since --data names no folder with {vaults.FOLDER}")
    seconds = {}
    for size in bench.moderate_sizes:
        memfold = bench.memfold(size)
        memfold.recall("project")  # catch up with what earlier sections put back
        review = interleave({"review": partial(_review, memfold)}, 3, warm_up=0)["review"]
        first_index, seconds[size] = bench.first_indexes[memfold].seconds, review.seconds
        write, check = _write_and_check(bench, size)
        row = {"notes": f"{size:,}", "write, check aside": duration(write), "duplicate check": duration(check)}
        row |= {"`review`": duration(review.seconds), "first index": duration(first_index)}
        report.rows.append(row | {"ratio": ratio(review.seconds / first_index), "memory": megabytes(review.megabytes)})
        report.check(f"duplicate check against a warm write, {size:,} notes", check / write, "×", 0.25)
        if size == TARGET_SIZE:
            report.check(f"`review` against a first index, {size:,} notes", review.seconds / first_index, "×", 3)
            report.check(f"`review`, peak memory, {size:,} notes", review.megabytes, "MB", 600)
    if {1000, TARGET_SIZE} <= seconds.keys():
        report.check(f"`review`: {TARGET_SIZE:,} against 1,000 notes", seconds[TARGET_SIZE] / seconds[1000], "×", 12)
    return report


def _check_planted(bench: Bench, data: Path, report: Report) -> None:
    found: defaultdict[tuple[str, str, str], list[bool]] = defaultdict(list)
    worth: list[bool] = []
    for store, plantings in planted.plantings().items():
        notes = vaults.notes_of(data, store)
        for code in planted.CODES:
            planted.write(root := bench.fresh_home(f"planted-{store}"), notes, plantings, code)
            with opened(root, bench.homes / "planted", model=True) as memory:
                for method, semantic in _METHODS.items():
                    findings = memory.review(code=code, semantic=semantic).diagnostics
                    found["review", code, method] += [
                        planted.is_found(one, code, plantings, findings) for one in plantings
                    ]
        planted.write(root := bench.fresh_home(f"planted-{store}"), notes)
        with opened(root, bench.homes / "planted", model=True) as memory:
            worth += [
                planted.is_worth_acting_on(store, root, each) for each in memory.review(semantic=True).diagnostics
            ]
            for (code, kind), (method, semantic), one in product(_KINDS.items(), _METHODS.items(), plantings):
                similar = memory.remember(getattr(one, code), semantic=semantic, dry_run=True).similar
                found["remember", code, method].append(
                    (one.source_id, kind) in [(each.id, each.kind) for each in similar]
                )
    for (command, code, method), outcomes in found.items():
        label, share = f"planted {code}s that `{command}` finds, {method}", 100 * fmean(outcomes)
        report.plot("planted", label, share)
        if command == "review" and _METHODS[method]:
            report.check(label, share, "%", 70)
    report.check(
        f"findings on the untouched vaults that are worth acting on, of {len(worth)}", 100 * fmean(worth), "%", 80
    )


def _review(memfold: Memfold, _: int) -> Cost:
    return memfold.run("review", "--no-semantic", "--json", expect='"diagnostics"', statuses=(0, 1), workers=True)


def _write_and_check(bench: Bench, size: int) -> tuple[float, float]:
    """The median seconds of `remember` without its duplicate check, and of that check, timed where it is called."""
    checks: list[float] = []
    writes: list[float] = []

    def timed(*arguments: Any, **options: Any) -> list[SimilarFact]:
        found: list[SimilarFact] = []
        checks.append(call(lambda: found.extend(similar_facts(*arguments, **options))).seconds)
        return found

    store, home = bench.store(size), bench.fresh_home("upkeep")
    shutil.copytree(bench.memfold(size).home, home)
    with borrowed(store), opened(store, home) as memory, mock.patch("memfold.notes.checks.similar_facts", timed):
        for round in range(_WRITES + 1):
            random, fact = Random(round), subject(round, seed=1)
            text = " ".join(sentence(random) for _ in range(3))
            whole = call(partial(memory.remember, text, title=f"{fact.title} {round}", type=fact.type, semantic=False))
            writes.append(whole.seconds - checks[-1])
    return median(writes[1:]), median(checks[1:])
