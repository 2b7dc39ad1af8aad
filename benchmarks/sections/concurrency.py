"""`serve`: searches beside a slow request, and one worker against two."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from statistics import quantiles
from urllib.parse import urlencode

from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.queries import queries
from benchmarks.replicas import Client, Replica, replica
from benchmarks.report import Report, duration, ratio
from benchmarks.sections.hosting import ask_together
from benchmarks.timing import BenchmarkError, Cost, Trial, call, interleave

_SLOW_REQUESTS = {
    "a first graph": "/graph",
    "an export": "/export-okf?visibility=private",
    "an SQL query": "/sql?" + urlencode({"query": "SELECT sum(length(body)) FROM notes, range(50)"}),
}
_WARM_UP_SEARCHES, _IDLE_SEARCHES = 30, 200
_ROUNDS, _QUERIES_A_ROUND = 5, 240


def measure(bench: Bench) -> Report:
    report, size = Report(), max(bench.moderate_sizes, default=TARGET_SIZE)
    tool, questions = bench.memfold(size), cycle(query.question for query in queries(size, 2000))
    with replica(tool, scope="admin") as one:
        for name, path in _SLOW_REQUESTS.items():
            idle, busy, seconds = _beside(one, path, questions)
            figures = f"p95 {duration(busy)}, and {duration(idle)} idle: {ratio(busy / idle)}"
            report.rows.append({"what": f"a search during {name} of {duration(seconds)}", "result": figures})
            if size == TARGET_SIZE:
                report.check(f"search latency (p95) during {name}, against idle", busy / idle, "×", 3)
        with replica(tool, "--workers", "2") as two:
            costs = interleave({1: _crowd(one, questions), 2: _crowd(two, questions)}, _ROUNDS, warm_up=2)
    for workers, cost in costs.items():
        share = f"the clients used {cost.cpu_seconds / cost.seconds:.0%} of one core"
        result = f"{_QUERIES_A_ROUND / cost.seconds:,.0f} searches a second; {share}"
        report.rows.append({"what": f"--workers {workers}, {size:,} notes", "result": result})
    if size == TARGET_SIZE:
        report.check(
            "search throughput with two workers, against one", 100 * costs[1].seconds / costs[2].seconds, "%", 150
        )
    return report


def _beside(server: Replica, path: str, questions: Iterator[str]) -> tuple[float, float, float]:
    """Return the 95th percentile of a search's time before and during a request, and that request's time."""
    with server.client() as searcher, server.client() as other, ThreadPoolExecutor(1) as pool:
        search = _timed_search(searcher, questions)
        idle = [search() for _ in range(_WARM_UP_SEARCHES + _IDLE_SEARCHES)][_WARM_UP_SEARCHES:]
        slow = pool.submit(call, lambda: other.download(path))
        busy = [search(), search()]
        while not slow.done():
            busy.append(search())
        return _p95(idle), _p95(busy), slow.result().seconds


def _timed_search(client: Client, questions: Iterator[str]) -> Callable[[], float]:
    def search() -> None:
        if not client.recall(next(questions)).ids:
            raise BenchmarkError("a search found nothing.")

    return lambda: call(search).seconds


def _p95(seconds: list[float]) -> float:
    return quantiles(seconds, n=20, method="inclusive")[-1]


def _crowd(server: Replica, questions: Iterator[str]) -> Trial:
    def trial(round: int) -> Cost:
        asked, start, cpu_start = list(islice(questions, _QUERIES_A_ROUND)), time.perf_counter(), time.process_time()
        if not all(ask_together(server, asked)):
            raise BenchmarkError("a search found nothing.")
        return Cost(time.perf_counter() - start, time.process_time() - cpu_start)

    return trial
