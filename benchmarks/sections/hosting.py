"""`serve` under load, LoCoMo on OpenSearch, and two replicas through a crash and an outage."""

import shutil
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean, median

from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.queries import queries
from benchmarks.drill import OUTAGE, PHASES, Drill, Request
from benchmarks.library import opened
from benchmarks.quality import locomo
from benchmarks.quality.cases import CUTS, Case, Recalls, percentages
from benchmarks.replicas import Replica, engine_url, replica
from benchmarks.report import Report, duration, megabytes
from benchmarks.timing import BenchmarkError, Cost, call, interleave
from benchmarks.tools import Memfold

_CLIENTS = 16
_ROUNDS, _QUERIES_A_ROUND = 5, 320
_LOCOMO = {"conversations": (locomo.conversations, (5, 10)), "facts": (locomo.facts, (10,))}
_SECONDS_TO_BE_FOUND = 2


def measure(bench: Bench) -> Report:
    report, url = Report(), engine_url()
    size = max(bench.moderate_sizes, default=TARGET_SIZE)
    _one_server(bench, report, size)
    if url and bench.data and (bench.data / locomo.FILE).is_file():
        _locomo(bench, report, url)
    else:
        _row(report, "LoCoMo on OpenSearch", "not measured")
        report.skipped.append(f"LoCoMo on OpenSearch, which needs an engine and {locomo.FILE}")
    if url:
        _two_replicas(bench, report, min(bench.sizes), url)
    else:
        _row(report, "two replicas", "not measured")
        report.skipped.append("two replicas, which need an engine: run this under `bash .ci/opensearch with`")
    return report


def _row(report: Report, what: str, result: str) -> None:
    report.rows.append({"what": what, "result": result})


def _share(outcomes: Sequence[bool]) -> float:
    if not outcomes:
        raise BenchmarkError("a phase ended before any request of some kind did.")
    return 100 * fmean(outcomes)


def _one_server(bench: Bench, report: Report, size: int) -> None:
    tool, asked = bench.memfold(size), [query.question for query in queries(size, (_ROUNDS + 1) * _QUERIES_A_ROUND)]
    answered: list[bool] = []

    def trial(ask: Callable[[list[str]], object]) -> Callable[[int], Cost]:
        return lambda round: call(lambda: ask(asked[round * _QUERIES_A_ROUND :][:_QUERIES_A_ROUND]))

    with replica(tool) as server, opened(bench.store(size), tool.home, watch=True) as memory:
        trials = {
            "served": trial(lambda questions: answered.extend(ask_together(server, questions))),
            "in-process": trial(lambda questions: list(map(memory.recall, questions))),
        }
        rates = {name: _QUERIES_A_ROUND / cost.seconds for name, cost in interleave(trials, _ROUNDS).items()}
        peak = server.peak_megabytes()
    label = f"one server, {size:,} notes, {_CLIENTS} clients"
    speeds = f"{rates['served']:,.0f} searches a second, and {rates['in-process']:,.0f} in-process"
    _row(report, label, f"{speeds}; {answered.count(False):,} errors in {len(answered):,}; {megabytes(peak)}")
    if size == TARGET_SIZE:
        report.check(f"{label}: searches answered", _share(answered), "%", 100)
        report.check(f"{label}: throughput against in-process", 100 * rates["served"] / rates["in-process"], "%", 50)
        report.check(f"{label}: memory", peak, "MB", 400)


def ask_together(server: Replica, questions: list[str]) -> list[bool]:
    def ask(first: int) -> list[bool]:
        with server.client() as client:
            return [bool(client.recall(question).ids) for question in questions[first::_CLIENTS]]

    with ThreadPoolExecutor(_CLIENTS) as pool:
        return [outcome for outcomes in pool.map(ask, range(_CLIENTS)) for outcome in outcomes]


def _locomo(bench: Bench, report: Report, url: str) -> None:
    assert bench.data

    def scores(case: Case, index_url: str) -> list[Recalls]:
        with opened(case.build(bench.work / "quality"), bench.homes / "hosting", index_url=index_url) as memory:
            return case.score(lambda question: [hit.id for hit in memory.recall(question, k=max(CUTS)).hits])

    for task, (load, cuts) in _LOCOMO.items():
        cases = load(bench.data)
        local, shared = (percentages(score for case in cases for score in scores(case, each)) for each in ("", url))
        for cut in cuts:
            label = f"LoCoMo {task} R@{cut}"
            _row(report, label, f"{shared[cut]:.2f} on OpenSearch, {local[cut]:.2f} on tantivy")
            report.check(f"{label} on OpenSearch, within a point", shared[cut], "%", round(local[cut] - 1, 2))


def _two_replicas(bench: Bench, report: Report, size: int, url: str) -> None:
    store = shutil.copytree(bench.store(size), bench.fresh_home("replicated") / "store")
    tools = [Memfold(bench.fresh_home(f"replica-{number}"), store) for number in range(2)]
    option = ("--index-url", f"{url}/bench-{time.time_ns()}")
    for tool in tools:
        tool.recall("project", *option)
    with replica(tools[0], *option) as survivor, replica(tools[1], *option) as victim:
        drill = Drill((survivor, victim), [query.question for query in queries(size, 500)])
        drill.run(_CLIENTS)
        with survivor.client() as client:
            kept = [(store / f"{name}.md").is_file() and name in client.recall(name).ids for name in drill.acknowledged]
    for phase in PHASES:
        _row(report, f"{phase}, {size:,} notes", _summary([each for each in drill.requests if each.phase == phase]))
    _row(report, "acknowledged writes", f"{len(kept):,}, of which {kept.count(False)} were lost or not found")
    timely = _share([delay <= _SECONDS_TO_BE_FOUND for delay in drill.delays])
    delays = f"median {duration(median(drill.delays))}, longest {duration(max(drill.delays))}"
    _row(report, "found through the other replica", f"{delays}; {drill.found_at_once} of {len(drill.delays)} at once")
    report.check("acknowledged writes kept and found", _share(kept), "%", 100)
    report.check("writes found through the other replica within 2 s", timely, "%", 100)
    down = [each for each in drill.requests if each.phase == OUTAGE]
    refused = [(each.status, each.code) == (503, "engine-unavailable") for each in down if each.kind == "search"]
    report.check("engine down: searches refused with 503", _share(refused), "%", 100)
    served = [each.status == 200 for each in down if each.kind != "search"]
    report.check("engine down: reads and writes answered", _share(served), "%", 100)
    up = [each.status == 200 for each in drill.requests if each.phase not in (OUTAGE, None)]
    report.check("engine up: requests answered", _share(up), "%", 100)


def _summary(requests: list[Request]) -> str:
    times = {kind: [each.seconds for each in requests if each.kind == kind] for kind in ("search", "read", "write")}
    medians = ", ".join(f"{kind} {duration(median(seconds))}" for kind, seconds in times.items() if seconds)
    failures = Counter(each.code or "unanswered" for each in requests if each.status != 200)
    failed = ", ".join(f"{count:,} {code}" for code, count in failures.items()) or "none failed"
    return f"{len(requests):,} requests, {failed}; {medians}"
