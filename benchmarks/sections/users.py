"""An application with thousands of users: the server's size, a search for one of them, and a first write."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from random import Random

from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.folders import generated, write_files
from benchmarks.corpus.layouts import LAYOUTS
from benchmarks.corpus.queries import queries
from benchmarks.library import opened
from benchmarks.replicas import Client, Replica, replica
from benchmarks.report import Report, duration, megabytes, ratio
from benchmarks.timing import BenchmarkError, Cost, call, interleave
from benchmarks.tools import Memfold
from memfold.storage.homes import USERS_FOLDER
from memfold.storage.users import FORMAT, RECORD, folder_name

_NOTES = 50
# Writing text is the slow part of making the users, so this many sets of notes take turns.
_DIFFERENT_USERS = 20
_CLIENTS, _NEW_USERS = 8, 30
# Indexing every user takes many minutes, so only this share is searched unless BENCH_EVERY_USER is set.
_SHARE_SEARCHED = 0.2


def measure(bench: Bench) -> Report:
    report, size = Report(), max(bench.moderate_sizes, default=TARGET_SIZE)
    count, random = size // 2, Random(0)
    asked = random.sample(range(count), count if os.environ.get("BENCH_EVERY_USER") else int(count * _SHARE_SEARCHED))
    many, alone = (Memfold(bench.fresh_home(f"users-{each}"), _store(bench, each)) for each in (count, 1))
    with replica(many, "--workers", "2", scope="admin") as server:
        indexing = call(lambda: _ask_each(server, asked))
    with replica(many, scope="admin") as server, replica(alone, scope="admin") as small:
        with server.client() as client, small.client() as other:
            trials = {
                "among": lambda round: call(lambda: _recall(client, random.choice(asked), round)),
                "alone": lambda round: call(lambda: _recall(other, 0, round)),
            }
            among, single = (cost.seconds for cost in interleave(trials, min(len(asked), 400), warm_up=20).values())
        crowd = call(lambda: _ask_each(server, random.choices(asked, k=2 * len(asked))))
        peak, files, threads = server.peak_megabytes(), server.count("fd"), server.count("task")
    first, later = _writes(many)
    label = f"{count:,} users of {_NOTES} notes"
    rows = {
        f"a first search of {len(asked):,} users, with two workers": duration(indexing.seconds),
        f"{label}, of whom those are asked at random": f"{2 * len(asked) / crowd.seconds:,.0f} searches a second",
        "the server after that": f"{megabytes(peak)} at most; {files} open files and {threads} threads",
        "a recall for one of them": f"{duration(among)}, and {duration(single)} alone: {ratio(among / single)}",
        "a new user's first `remember`": f"{duration(first)}, and {duration(later)} later: {ratio(first / later)}",
    }
    report.rows += [{"what": what, "result": result} for what, result in rows.items()]
    if size == TARGET_SIZE:
        report.check(f"{label}: the server's memory", peak, "MB", 400)
        report.check(f"a recall for one user among {count:,}, against that user alone", among / single, "×", 1.5)
        report.check("a new user's first `remember`, against a later one", first / later, "×", 3)
    return report


def _id(number: int) -> str:
    return f"customer{number}@example.org"


def _store(bench: Bench, count: int) -> Path:
    @cache
    def notes(seed: int) -> list[tuple[str, str]]:
        return list(LAYOUTS["plain"](range(_NOTES), seed))

    def write(root: Path) -> None:
        for number in range(count):
            record = RECORD, json.dumps({"version": FORMAT, "id": _id(number), "layout": "plain"})
            write_files(root / USERS_FOLDER / folder_name(_id(number)), [record, *notes(number % _DIFFERENT_USERS)])

    return generated(bench.work / "corpora" / f"users-{count}", write, "layouts.py")


@cache
def _questions(seed: int) -> list[str]:
    return [query.question for query in queries(_NOTES, 20, seed)]


def _recall(client: Client, user: int, round: int) -> None:
    questions = _questions(user % _DIFFERENT_USERS)
    if not client.recall(questions[round % len(questions)], user=_id(user)).ids:
        raise BenchmarkError(f"a search for {_id(user)} found nothing.")


def _ask_each(server: Replica, users: list[int]) -> None:
    def ask(first: int) -> None:
        with server.client() as client:
            for round, user in enumerate(users[first::_CLIENTS]):
                _recall(client, user, round)

    with ThreadPoolExecutor(_CLIENTS) as pool:
        list(pool.map(ask, range(_CLIENTS)))


def _writes(tool: Memfold) -> tuple[float, float]:
    """Time a first and a later write through the library, each with opening and closing the user's store."""
    store = tool.store
    assert store

    def remember(user: str, text: str) -> Cost:
        def write() -> None:
            with opened(store, tool.home, user=user) as memory:
                memory.remember(text)

        return call(write)

    trials = {
        "first": lambda round: remember(f"new{round + 1}", "Drinks oolong, without sugar."),
        "later": lambda round: remember(f"new{round}", "Cycles to work on Fridays."),
    }
    try:
        first, later = interleave(trials, _NEW_USERS).values()
    finally:
        for round in range(_NEW_USERS + 2):  # the corpus is reused
            shutil.rmtree(store / USERS_FOLDER / folder_name(f"new{round}"), ignore_errors=True)
    return first.seconds, later.seconds
