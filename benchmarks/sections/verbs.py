"""The everyday commands of the tiered and memOrb layouts, against a cold recall in the same store."""

from datetime import UTC, datetime
from random import Random

from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus import long_used
from benchmarks.corpus.folders import write_files
from benchmarks.corpus.layouts import Files
from benchmarks.corpus.notes import sentence
from benchmarks.corpus.queries import queries
from benchmarks.report import Report, duration, megabytes, ratio
from benchmarks.timing import Cost, Trial, interleave
from benchmarks.tools import Memfold

_ROUNDS = 7
_FIVE_YEARS = 1826
_RECALL = "`recall`"


def measure(bench: Bench) -> Report:
    report = Report()
    _compare(report, "five years of daily notes", _tiered(bench), has_target=True)
    for size in bench.moderate_sizes[-1:]:
        _compare(report, f"{size:,} orbs", _memorb(bench, size), has_target=size == TARGET_SIZE)
    return report


def _compare(report: Report, store: str, trials: dict[str, Trial], *, has_target: bool) -> None:
    costs = interleave(trials, _ROUNDS)
    for command, cost in costs.items():
        against = cost.seconds / costs[_RECALL].seconds
        row = {"store": store, "command": command, "time": duration(cost.seconds)}
        report.rows.append(row | {f"against {_RECALL}": ratio(against), "memory": megabytes(cost.megabytes)})
        if has_target and command != _RECALL:
            report.check(f"cold {command} against {_RECALL}, {store}", against, "×", 2)
    if has_target:
        report.check(f"peak memory of these, {store}", max(cost.megabytes for cost in costs.values()), "MB", 150)


def _store(bench: Bench, layout: str, files: Files) -> Memfold:
    """Made anew in each run, since the commands write all over it."""
    folder = bench.fresh_home(f"verbs-{layout}")
    root = folder / "store"
    Memfold(folder / "home", None).run("init", str(root), "--layout", layout)
    memfold = Memfold(folder / "home", write_files(root, files))
    memfold.first_index()
    return memfold


def _reads(memfold: Memfold, notes: int, first_file: str) -> dict[str, Trial]:
    asked = queries(notes, _ROUNDS + 1)
    return {
        _RECALL: lambda round: memfold.recall(asked[round].question),
        "`context`": lambda round: memfold.run("context", "--json", expect=first_file),
    }


def _write(memfold: Memfold, *arguments: str, expect: str) -> Cost:
    cost = memfold.run(*arguments, "--json", expect=expect)
    memfold.recall("project")  # so that the next command does not pay for indexing this one's files
    return cost


def _tiered(bench: Bench) -> dict[str, Trial]:
    memfold = _store(bench, "tiered", long_used.workspace(_FIVE_YEARS, datetime.now(UTC).astimezone().date()))

    def checkpoint(round: int) -> Cost:
        random = Random(round)
        texts = (f"--{flag}={sentence(random)}" for flag in ("daily", "fact", "decision", "shared"))
        return _write(memfold, "checkpoint", "--trigger", "task-complete", *texts, expect="_shared/knowledge/")

    return _reads(memfold, long_used.domain_notes(_FIVE_YEARS), "MEMORY.md") | {"`checkpoint`": checkpoint}


def _memorb(bench: Bench, size: int) -> dict[str, Trial]:
    memfold = _store(bench, "memorb", long_used.vault(size))

    def file(round: int) -> Cost:
        orb = long_used.orb_id(size - long_used.WAITING + round, size)
        return _write(memfold, "orb", "triage", orb, "--to", long_used.island(round), expect='"filed"')

    return _reads(memfold, size, "persona") | {
        "`orb triage`": lambda round: memfold.run("orb", "triage", "--json", expect="OrbTrack/"),
        "`orb triage ID --to`": file,
    }
