"""Backfilling capsules from a file, and the brief against a cold recall."""

import json
import random
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.queries import queries
from benchmarks.report import Report, duration, megabytes, ratio
from benchmarks.timing import Cost, interleave
from benchmarks.tools import Memfold

_GROWTH, _MEGABYTES, _RECALLS, _ROUNDS = 12, 300, 2, 9


def measure(bench: Bench) -> Report:
    report, largest = Report(), min(max(bench.moderate_sizes), TARGET_SIZE)
    small, large, briefed = max(largest // 100, 2), largest // 10, largest // 2
    work = bench.fresh_home("project")
    costs = {size: _backfill(work / str(size), size) for size in (small, large, briefed)}
    for size, cost in costs.items():
        report.rows.append(_row("`capture --since`", size, cost))
    growth = costs[large].seconds / costs[small].seconds
    report.check(f"`capture --since`: {large:,} against {small:,} issues", growth, "×", _GROWTH)
    report.check(f"`capture --since`, peak memory, {large:,} issues", costs[large].megabytes, "MB", _MEGABYTES)

    memfold, asked = _memfold(work / str(briefed)), queries(briefed, _ROUNDS + 1)
    reads = interleave(
        {
            "`context --issue`": lambda round: memfold.run(
                "context", "--issue", f"OPS-{briefed - round}", "--path", f"src/part{round}", expect="Why: "
            ),
            "`recall`": lambda round: memfold.run("recall", asked[round].question),
        },
        _ROUNDS,
    )
    report.rows += [_row(command, briefed, cost) for command, cost in reads.items()]
    against = reads["`context --issue`"].seconds / reads["`recall`"].seconds
    report.check(f"`context --issue` against a cold `recall`, {briefed:,} capsules", against, "×", _RECALLS)
    report.rows[-2]["against `recall`"] = ratio(against)
    return report


def _row(command: str, size: int, cost: Cost) -> dict[str, str]:
    taken = {"time": duration(cost.seconds), "memory": megabytes(cost.megabytes)}
    return {"command": command, "issues": f"{size:,}", **taken}


def _memfold(folder: Path) -> Memfold:
    return Memfold(folder / "home", folder / "store")


def _backfill(folder: Path, size: int) -> Cost:
    (folder / "store").mkdir(parents=True)
    (folder / "issues.json").write_text(json.dumps(_tracker(size)))
    arguments = ("capture", "--since", "2030-01-01", "--source-file", str(folder / "issues.json"))
    return _memfold(folder).run(*arguments, expect=f"{size:,} created", workers=True)


def _tracker(size: int) -> dict[str, Any]:
    """Every fifth issue is the parent of the next two, and each is blocked by an earlier one."""
    chance, questions = random.Random(size), [each.question for each in queries(1000, 200)]

    def prose(sentences: int) -> str:
        return ". ".join(chance.choices(questions, k=sentences))

    def issue(number: int) -> dict[str, Any]:
        return {
            "identifier": f"OPS-{number}",
            "title": prose(1),
            "description": prose(8),
            "state": "Done",
            "milestone": f"Milestone {number // 50}",
            "labels": [f"area:part{chance.randrange(40)}"],
            "completed_at": str(date(2030, 1, 1) + timedelta(days=number // 4)),
            "parent": {"identifier": f"OPS-{number - number % 5}"} if number > 5 and number % 5 in (1, 2) else None,
            "blocked_by": [{"identifier": f"OPS-{chance.randrange(1, number)}"}] if number > 1 else [],
            "comments": [{"author": "agent", "body": prose(3)} for _ in range(3)],
        }

    def pull_request(number: int) -> dict[str, Any]:
        files = (f"src/part{chance.randrange(40)}/file{chance.randrange(30)}.py" for _ in range(6))
        return {
            "number": number,
            "title": f"OPS-{number}: {prose(1)}",
            "url": f"https://code.example/ops/tools/pull/{number}",
            "body": prose(5),
            "merge_sha": chance.randbytes(20).hex(),
            "changed_files": [{"path": path, "change_kind": "modified"} for path in files],
            "checks": [{"name": name, "conclusion": "success"} for name in ("tests", "lint")],
            "reviews": [{"reviewer": "agent", "state": "APPROVED", "disposition": prose(1)}],
        }

    numbers = range(1, size + 1)
    return {"issues": list(map(issue, numbers)), "prs": list(map(pull_request, numbers))}
