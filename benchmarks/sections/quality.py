"""Recall's ranking, asked through the public API, beside the BM25 baseline."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any, NamedTuple

import memfold
from benchmarks.bench import Bench
from benchmarks.library import opened, opened_in_project
from benchmarks.quality import baseline, chinese, cmrc, labelled, locomo, long_notes, vaults
from benchmarks.quality.cases import CUTS, Ask, Case, Recalls, percentages
from benchmarks.report import Report
from benchmarks.tools import MemfoldInProject

CONVERSATIONS, FACTS, CMRC = "LoCoMo conversations", "LoCoMo facts", "CMRC"
HEADLINES = ((CONVERSATIONS, 5), (CONVERSATIONS, 10), (FACTS, 10), (CMRC, 1))
_TASKS = {CONVERSATIONS: locomo.conversations, FACTS: locomo.facts, CMRC: cmrc.paragraphs}
# The protocol's own figures for the baseline, in the order of the headlines. Its stop words are not given exactly.
_BASELINE, _BASELINE_TOLERANCE = (83.2, 90.8, 57.6, 96.9), 0.5
_RERANK_STRIDE = 8

Asking = Callable[[Case], AbstractContextManager[Ask]]


class Method(NamedTuple):
    """`targets` are in the order of the headlines."""

    name: str
    options: Mapping[str, Any]
    targets: tuple[float, ...] = ()
    # Ask only one question in this many.
    stride: int = 1


def measure(bench: Bench) -> Report:
    report = _measure(bench, Method("memfold", {}, (87, 93, 61, 98.5)))
    if not report.skipped:
        found = _score(bench, report, "BM25 baseline", baseline.bm25)
        drift = max(abs(ours - theirs) for ours, theirs in zip(found, _BASELINE, strict=True))
        print(f"The baseline is within {drift:.2f} points of the protocol's figures.\n")
        if drift > _BASELINE_TOLERANCE:
            report.skipped.append("a comparable baseline; this one is off the protocol's figures, so check the data")
    return report


def measure_semantic(bench: Bench) -> Report:
    return _measure(bench, Method("`--semantic`", {"semantic": True}, (90, 94.5, 68.5, 98.5)))


def measure_reranked(bench: Bench) -> Report:
    """The reranker is too slow for every question, so it is compared with its absence on a sample."""
    without = _measure(bench, Method("`--semantic`", {"semantic": True}, stride=_RERANK_STRIDE))
    report = _measure(bench, Method("`--semantic --rerank`", {"semantic": True, "rerank": True}, stride=_RERANK_STRIDE))
    return Report(rows=without.rows + report.rows, skipped=report.skipped)


def measure_labelled(bench: Bench) -> Report:
    """The model-labelled questions on the shared vaults, on long notes and on short Chinese messages."""
    sets = {name: long_notes.cases(name) for name in long_notes.FILES} | {"Chinese messages": chinese.messages()}
    if bench.data and (bench.data / vaults.FOLDER).is_dir():
        sets = {"shared vaults": vaults.stores(bench.data)} | sets
    askings: dict[str, Asking] = {
        "BM25 baseline": baseline.bm25,
        "words only": partial(_asking, bench, Method("", {})),
        "with the model": partial(_asking, bench, Method("", {"semantic": True})),
    }
    report = Report()
    for task, cases in sets.items():
        found = {method: _recalls_by_kind(cases, asking) for method, asking in askings.items()}
        for kind, plain in found["BM25 baseline"].items():
            for method, recalls in found.items():
                cells = {f"R@{cut}": f"{value:.1f}" for cut, value in recalls[kind].items()}
                report.rows.append({"task": task, "questions": kind, "method": method, **cells})
                label = f"{task}, {kind} questions, {method}"
                if recalls[kind] is not plain:
                    report.check(f"{label}, R@5 against BM25's", round(recalls[kind][5], 2), "%", round(plain[5], 2))
                if (kind, method) == ("reworded", "with the model"):
                    report.check(f"{label}, R@3", recalls[kind][3], "%", 68)
    return report


def _recalls_by_kind(cases: list[Case], asking: Asking) -> dict[str, Recalls]:
    scores: dict[str, list[Recalls]] = {}
    for case in cases:
        with asking(case) as ask:
            for question, score in zip(case.questions, case.score(ask), strict=True):
                scores.setdefault(labelled.KINDS[question.category], []).append(score)
    return {kind: percentages(each) for kind, each in scores.items()}


def measure_logged(bench: Bench) -> Report:
    """LoCoMo's sessions as a harness's logs, against the same text as notes."""
    if not bench.data or not (bench.data / locomo.FILE).is_file():
        return Report(skipped=[f"LoCoMo as logs, since --data names no folder with {locomo.FILE}"])
    report, cases = Report(), locomo.conversations(bench.data)
    notes = _score_task(report, "as notes", CONVERSATIONS, cases, partial(_asking, bench, Method("memfold", {})))
    logs = _score_task(report, "as logs", CONVERSATIONS, cases, partial(_asking_logs, bench))
    report.check(f"{CONVERSATIONS} R@5 as logs, within a point of notes", logs[5], "%", round(notes[5] - 1, 2))
    return report


def _measure(bench: Bench, method: Method) -> Report:
    if not bench.data or not all((bench.data / file).is_file() for file in (locomo.FILE, cmrc.FILE)):
        return Report(skipped=[f"{method.name}, since --data names no folder with {locomo.FILE} and {cmrc.FILE}"])
    report = Report()
    try:
        found = _score(bench, report, method.name, partial(_asking, bench, method), method.stride)
    except memfold.MemfoldError as error:
        if not method.options:
            raise
        print(error)  # it may name local paths, which the page must not
        return Report(skipped=[f"{method.name}, which was refused; it needs the `semantic` extra and its model"])
    for (task, cut), value, target in zip(HEADLINES, found, method.targets, strict=False):
        report.check(f"{task} R@{cut}, {method.name if method.options else 'no model'}", value, "%", target)
    return report


@contextmanager
def _asking(bench: Bench, method: Method, case: Case) -> Iterator[Ask]:
    with opened(case.build(bench.work / "quality"), bench.homes / "quality", model=bool(method.options)) as memory:
        yield lambda question: [hit.id for hit in memory.recall(question, k=max(CUTS), **method.options).hits]


@contextmanager
def _asking_logs(bench: Bench, case: Case) -> Iterator[Ask]:
    home = bench.fresh_home("logged")
    tool = MemfoldInProject(home / "memfold", home, home / "project")
    ids = locomo.write_as_logs(case, home, tool.folder)
    with opened_in_project(tool) as memory:
        yield lambda asked: [
            ids[hit.path] for hit in memory.recall(asked, k=max(CUTS), conversations=True).conversations
        ]


def _score(bench: Bench, report: Report, name: str, asking: Asking, stride: int = 1) -> list[float]:
    """Add one method's rows to the report, and give its headline figures."""
    assert bench.data
    overall = {task: _score_task(report, name, task, load(bench.data), asking, stride) for task, load in _TASKS.items()}
    for task, cut in HEADLINES:
        report.plot(name.replace("`", ""), f"{task} R@{cut}", overall[task][cut])
    return [overall[task][cut] for task, cut in HEADLINES]


def _score_task(report: Report, name: str, task: str, cases: list[Case], asking: Asking, stride: int = 1) -> Recalls:
    """Add a task's row to the report, and give its figures."""
    scores = []
    for case in cases:
        with asking(case) as ask:
            scores += case._replace(questions=case.questions[::stride]).score(ask)
    recalls = percentages(scores)
    cells = {f"R@{cut}": f"{value:.1f}" for cut, value in recalls.items()}
    report.rows.append({"method": name, "task": task, "questions": f"{len(scores):,}", **cells})
    return recalls
