"""Whether the answer itself is in what `recall` returns."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.bench import Bench
from benchmarks.library import opened
from benchmarks.quality import locomo, vaults
from benchmarks.quality.labelled import KINDS
from benchmarks.report import Report
from memfold.results import Hit

_CHARACTERS = 4000
# Each method's `semantic` argument, and its target on LoCoMo.
_METHODS = {"words only": (False, 82), "with the model": (True, 84)}


def measure(bench: Bench) -> Report:
    if not bench.data or not (bench.data / locomo.FILE).is_file():
        return Report(skipped=[f"passages, since --data names no folder with {locomo.FILE}"])
    report = Report()
    for method, (semantic, target) in _METHODS.items():
        turns = 100 * fmean(_turns_found(bench, bench.data, semantic=semantic))
        report.check(f"LoCoMo evidence turns, whole, within {_CHARACTERS:,} characters, {method}", turns, "%", target)
        answers = list(_answers_found(bench, bench.data, semantic=semantic))
        shares = {
            f"vaults, {name}": f"{100 * fmean(found for kind, found in answers if kind == name):.1f}" for name in KINDS
        }
        report.rows.append({"method": method, "LoCoMo evidence turns": f"{turns:.1f}"} | shares)
    return report


def _turns_found(bench: Bench, data: Path, *, semantic: bool) -> Iterator[float]:
    """For each question, the share of its evidence turns whose whole line is in the output."""
    for case, turns in zip(locomo.conversations(data), locomo.evidence_lines(data), strict=True):
        with opened(case.build(bench.work / "quality"), bench.homes / "quality", model=semantic) as memory:
            for question, lines in zip(case.questions, turns, strict=True):
                output = _as_text(memory.recall(question.text, budget=_CHARACTERS // 4, semantic=semantic).hits)
                yield fmean(line in output[:_CHARACTERS] for line in lines)


def _as_text(hits: list[Hit]) -> str:
    return "".join(f"{hit.id}:{each.line} {hit.date}\n{each.text}\n" for hit in hits for each in hit.passages)


def _answers_found(bench: Bench, data: Path, *, semantic: bool) -> Iterator[tuple[str, bool]]:
    """For each question, its kind, and whether a passage has a line that answers it."""
    places = vaults.answer_places()
    for case in vaults.stores(data):
        with opened(case.build(bench.work / "quality"), bench.homes / "quality", model=semantic) as memory:
            for question in case.questions:
                shown = {
                    (hit.id, each.line + number)
                    for hit in memory.recall(question.text, semantic=semantic).hits
                    for each in hit.passages
                    for number in range(each.text.count("\n") + 1)
                }
                answers = {(place.id, line) for place in places[question.text] for line in place.lines}
                yield KINDS[question.category], not shown.isdisjoint(answers)
