"""Export, import and `lint --okf` against a first index, and `sql` against a cold recall."""

import re
import shutil
from collections import defaultdict
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.queries import queries
from benchmarks.report import Report, duration, megabytes, ratio
from benchmarks.timing import BenchmarkError, Cost, Trial, interleave
from benchmarks.tools import Memfold
from memfold.markdown.note import Note

_FIRST_INDEXES, _MEGABYTES = 3, 500
# Ten times the notes may cost twelve times the time.
_GROWTH = 1.2
_PUBLIC_FOLDERS = ("projects", "research", "runbooks", "decisions")
# Tags are random words, and these keep a note out of a public export.
_WITHHOLDING_TAGS = {"private", "draft"}
# An export puts these beside the words of a note.
_WRITTEN_BY_EXPORT = {"public", "private", "update"}

_RECALL = "`recall`"
_SQL_ROUNDS = 5
_QUERIES = {
    "notes by type": "SELECT type, count(*) FROM notes GROUP BY type",
    "tags joined to notes": "SELECT tag, max(date) FROM tags JOIN notes ON id = note_id GROUP BY tag LIMIT 10",
    "a header field and the body": "SELECT max(frontmatter ->> 'timestamp'), sum(length(body)) FROM notes",
    "links by state": "SELECT state, count(*) FROM links GROUP BY state",
}


def measure(bench: Bench) -> Report:
    report = Report()
    seconds: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for size in bench.moderate_sizes:
        for command, (source, trial) in _commands(bench, size).items():
            source.recall("project")  # catch up with what earlier sections put back
            cost = interleave({command: trial}, 3 if size < TARGET_SIZE else 2, warm_up=0)[command]
            first_index = bench.first_indexes[source].seconds
            seconds[command][size], against = cost.seconds, cost.seconds / first_index
            row = {"command": command, "notes": f"{size:,}", "time": duration(cost.seconds)}
            row |= {"first index": duration(first_index), "ratio": ratio(against), "memory": megabytes(cost.megabytes)}
            report.rows.append(row)
            if size == TARGET_SIZE:
                report.check(f"{command} against a first index, {size:,} notes", against, "×", _FIRST_INDEXES)
                report.check(f"{command}, peak memory, {size:,} notes", cost.megabytes, "MB", _MEGABYTES)
    for command, times in seconds.items():
        for small, large in pairwise(times):
            label = f"{command}: {large:,} against {small:,} notes"
            report.check(label, times[large] / times[small], "×", _GROWTH * large / small)
    return report


def _commands(bench: Bench, size: int) -> dict[str, tuple[Memfold, Trial]]:
    """Each with the store whose first index it is held to. In order, since the next two read the first export."""
    plain, okf, work = bench.memfold(size), bench.memfold(size, "okf"), bench.fresh_home(f"exchange-{size}")
    work.mkdir(parents=True)
    public = sum(_is_public(bench.store(size), file) for file in _concepts(bench.store(size)))
    chosen = [f"--public-path={folder}/**" for folder in _PUBLIC_FOLDERS]
    allowed = cache(lambda: [f"--allow={title}" for title in _chance_titles(work / "private")])
    return {
        "`export-okf`, private": (plain, lambda _: _export(plain, work / "private", size, "--visibility=private")),
        "`export-okf`, public": (
            plain,
            lambda _: _export(plain, work / "public", public, "--visibility=public", *chosen, *allowed()),
        ),
        "`import-okf`": (plain, lambda _: _import(work / "private", work / "imported", size)),
        "`lint --okf`": (okf, lambda _: okf.run("lint", "--okf", "--json", expect='"errors": 0', workers=True)),
    }


def _is_public(root: Path, file: Path) -> bool:
    path = file.relative_to(root)
    return path.parts[0] in _PUBLIC_FOLDERS and _WITHHOLDING_TAGS.isdisjoint(Note(str(path), file.read_bytes()).tags)


def _chance_titles(bundle: Path) -> list[str]:
    """The private two-word titles that the generated public prose happens to spell, read from a private export."""
    titles, pairs = set[tuple[str, ...]](), set[tuple[str, ...]]()
    for file in bundle.rglob("*.md"):
        text = file.read_text(encoding="utf-8").lower()
        if _is_public(bundle, file):
            pairs.update(pairwise(re.findall(r"[^\W_]+", text)))
        else:
            titles.update(re.findall(r"^title: \W?(\w+) (\w+)\W?$", text, re.MULTILINE))
    return sorted(" ".join(title) for title in titles if title in pairs or _WRITTEN_BY_EXPORT.intersection(title))


def _export(memfold: Memfold, output: Path, notes: int, *options: str) -> Cost:
    shutil.rmtree(output, ignore_errors=True)
    cost = memfold.run("export-okf", *options, "--output", str(output), "--json", workers=True)
    _require_concepts(output, notes)
    return cost


def _import(bundle: Path, folder: Path, notes: int) -> Cost:
    shutil.rmtree(folder, ignore_errors=True)
    Memfold(folder / "home", None).run("init", str(folder / "store"), "--layout", "okf")
    cost = Memfold(folder / "home", folder / "store").run("import-okf", str(bundle), "--json", workers=True)
    _require_concepts(folder / "store", notes)
    return cost


def _concepts(folder: Path) -> list[Path]:
    return [file for file in folder.rglob("*.md") if file.name not in ("index.md", "log.md")]


def _require_concepts(folder: Path, expected: int) -> None:
    if (found := len(_concepts(folder))) != expected:
        raise BenchmarkError(f"{folder} holds {found:,} concepts, and should hold {expected:,}.")


def measure_sql(bench: Bench) -> Report:
    report = Report()
    for size in bench.moderate_sizes:
        memfold, asked = bench.memfold(size, "okf"), queries(size, _SQL_ROUNDS + 1)
        trials: dict[str, Trial] = {name: partial(_sql, memfold, query) for name, query in _QUERIES.items()}
        trials[_RECALL] = partial(_recall, memfold, [each.question for each in asked])
        costs = interleave(trials, _SQL_ROUNDS)
        for name in _QUERIES:
            cost = costs[name]
            row = {"query": name, "notes": f"{size:,}", "time": duration(cost.seconds)}
            against = ratio(cost.seconds / costs[_RECALL].seconds)
            report.rows.append(row | {f"against {_RECALL}": against, "memory": megabytes(cost.megabytes)})
    return report


def _sql(memfold: Memfold, query: str, _: int) -> Cost:
    return memfold.run("sql", query, "--json", expect='"rows": [["')


def _recall(memfold: Memfold, questions: list[str], round: int) -> Cost:
    return memfold.recall(questions[round])
