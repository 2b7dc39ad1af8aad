"""What an agent waits for and pays over MCP, beside qmd's server and basic-memory's."""

import json
import os
import shutil
import sys
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from random import Random

from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.notes import sentence, subject
from benchmarks.corpus.queries import queries
from benchmarks.report import Report, duration, megabytes, ratio
from benchmarks.servers import Server, serving, wait_until_idle
from benchmarks.timing import BenchmarkError, Cost, Trial, interleave
from benchmarks.tools import BasicMemory, Memfold, version_of

_WRITE_SIZE = 1000
_SEARCHES, _WARM_UP_SEARCHES = 200, 50
_WRITES, _WARM_UP_WRITES = 21, 3
_MIX = ("recall", "show", "recall") * 4 + (
    "remember",
    "recall",
    "edit",
    "recall",
    "remember",
    "list",
    "recall",
    "context",
)

# Each tool's schema, by server.
Schemas = dict[str, list[bytes]]


def measure(bench: Bench) -> Report:
    sizes = bench.moderate_sizes
    if sys.platform != "linux" or not sizes:
        return Report(skipped=[f"MCP servers, which need Linux and a size up to {TARGET_SIZE:,}"])
    peers = {"qmd": bench.qmd_program, "basic-memory": bench.basic_memory_program}
    report = Report(skipped=[f"{name}, which was not found" for name, program in peers.items() if not program])
    small, large = _WRITE_SIZE if _WRITE_SIZE in sizes else sizes[0], sizes[-1]
    schemas: Schemas = {}
    _compare(report, "recall", large, _searches(bench, large, schemas), 1 / 2 if large == TARGET_SIZE else None)
    _compare(report, "remember", small, _writes(bench, small, schemas), 1 / 10 if small == _WRITE_SIZE else None)

    report.rows.append({"measure": "tools"} | {name: str(len(each)) for name, each in schemas.items()})
    report.rows.append(
        {"measure": "tool schemas"} | {name: f"{sum(map(len, each)):,} bytes" for name, each in schemas.items()}
    )
    return report


def _compare(report: Report, tool: str, size: int, costs: dict[str, Cost], target: float | None) -> None:
    row = {"measure": f"warm `{tool}`, {size:,} notes"} | {name: duration(cost.seconds) for name, cost in costs.items()}
    for peer in costs.keys() - {"memfold"}:
        against = costs["memfold"].seconds / costs[peer].seconds
        row[f"against {peer}"] = ratio(against)
        if target:
            report.check(f"warm `{tool}` over MCP against {peer}, {size:,} notes", against, "×", target)
    report.rows.append(row)


def _searches(bench: Bench, size: int, schemas: Schemas) -> dict[str, Cost]:
    asked, qmd = queries(size, _WARM_UP_SEARCHES + _SEARCHES), bench.qmd(size)
    with ExitStack() as stack:
        ours = stack.enter_context(serving("memfold", bench.memfold(size).server()))
        schemas[ours.name] = ours.schemas()
        trials: dict[str, Trial] = {ours.name: lambda round: _recall(ours, asked[round].question)[0]}
        if qmd:
            theirs = stack.enter_context(serving("qmd", qmd.server()))
            schemas[theirs.name] = theirs.schemas()
            trials[theirs.name] = lambda round: _query(theirs, asked[round].keywords)
        return interleave(trials, _SEARCHES, warm_up=_WARM_UP_SEARCHES)


def _recall(server: Server, question: str) -> tuple[Cost, str]:
    """The time, and the first hit's id."""
    cost, result = server.call("recall", query=question, k=10)
    if not result["hits"]:
        raise BenchmarkError(f"recall found nothing for `{question}`.")
    return cost, result["hits"][0]["id"]


def _query(server: Server, keywords: str) -> Cost:
    cost, result = server.call("query", searches=[{"type": "lex", "query": keywords}], limit=10, rerank=False)
    if not result["results"]:
        raise BenchmarkError(f"qmd found nothing for `{keywords}`.")
    return cost


def _writes(bench: Bench, size: int, schemas: Schemas) -> dict[str, Cost]:
    with ExitStack() as stack:
        ours = stack.enter_context(serving("memfold", _memfold_on_a_copy(bench, size).server()))
        servers = [ours]

        def remember(round: int) -> Cost:
            wait_until_idle(*servers)
            return _remember(ours, round)

        trials: dict[str, Trial] = {ours.name: remember}
        if bench.basic_memory_program:
            peer = _indexed_basic_memory(bench, bench.basic_memory_program, size)
            theirs = stack.enter_context(serving("basic-memory", peer.server()))
            servers.append(theirs)
            schemas[theirs.name] = theirs.schemas()

            def write_note(round: int) -> Cost:
                wait_until_idle(*servers)
                title, text, type = _fact(round)
                return theirs.call("write_note", title=title, content=text, note_type=type, directory="facts")[0]

            trials[theirs.name] = write_note
        costs = interleave(trials, _WRITES, warm_up=_WARM_UP_WRITES)
        wait_until_idle(*servers)
        for title, _, _ in map(_fact, range(_WARM_UP_WRITES + _WRITES)):
            _require_found(ours, "recall", title)
            if bench.basic_memory_program:
                _require_found(theirs, "search_notes", title, output_format="json")
                if not (peer.store / "facts" / f"{title}.md").exists():
                    raise BenchmarkError(f"basic-memory did not write `{title}`.")
        return costs


def _fact(number: int) -> tuple[str, str, str]:
    """Its title, text and type."""
    random, fact = Random(number), subject(number, seed=1)
    return f"{fact.title} {number}", " ".join(sentence(random) for _ in range(3)), fact.type


def _remember(server: Server, number: int) -> Cost:
    title, text, type = _fact(number)
    cost, result = server.call("remember", text=text, title=title, type=type)
    if result["action"] != "created" or not Path(result["path"]).exists():
        raise BenchmarkError(f"remember did not write `{title}`.")
    return cost


def _require_found(server: Server, tool: str, title: str, **options: str) -> None:
    _, result = server.call(tool, query=title, **options)
    if f'"title": {json.dumps(title)}' not in json.dumps(result):
        raise BenchmarkError(f"{server.name} has not indexed `{title}`.")


def measure_memory(bench: Bench) -> Report:
    if sys.platform != "linux" or not bench.moderate_sizes:
        return Report(skipped=[f"the MCP server's memory, which needs Linux and a size up to {TARGET_SIZE:,}"])
    report, size = Report(), bench.moderate_sizes[-1]
    calls = int(os.environ.get("BENCH_MCP_CALLS", size))
    peak, label = _peak_megabytes(bench, size, calls), f"peak memory over {calls:,} calls, {size:,} notes"
    report.rows.append({"measure": label, "memfold": megabytes(peak)})
    if size == TARGET_SIZE:
        report.check(f"MCP server, {label}", peak, "MB", 200)
    return report


def _peak_megabytes(bench: Bench, size: int, calls: int) -> float:
    with serving("memfold", _memfold_on_a_copy(bench, size, "footprint").server()) as server:
        found = ""
        for number, (query, tool) in enumerate(zip(queries(size, calls), cycle(_MIX))):
            match tool:
                case "recall":
                    _, found = _recall(server, query.question)
                case "remember":
                    _remember(server, number)
                case "show":
                    server.call(tool, id=found)
                case "edit":
                    server.call(tool, id=found, append=sentence(Random(number)))
                case _:
                    server.call(tool)
        return server.peak_megabytes()


def _home_and_copy(bench: Bench, name: str, size: int) -> tuple[Path, Path]:
    folder = bench.fresh_home(f"agents-{name}")
    return folder / "home", shutil.copytree(bench.store(size), folder / "notes")


def _indexed_basic_memory(bench: Bench, program: Path, size: int) -> BasicMemory:
    """Its index takes many minutes, so a fresh one is kept beside the corpora for later runs."""
    folder, kept = bench.work / "basic-memory", bench.work / f"basic-memory-{version_of(program)}-{size}"
    peer = BasicMemory(program, folder / "home", folder / "notes")
    shutil.rmtree(folder, ignore_errors=True)
    if kept.exists():
        shutil.copytree(kept, folder)
    else:
        shutil.copytree(bench.store(size), peer.store)
        peer.index()
        shutil.copytree(folder, kept)
    return peer


def _memfold_on_a_copy(bench: Bench, size: int, name: str = "memfold") -> Memfold:
    tool = Memfold(*_home_and_copy(bench, name, size))
    tool.first_index()
    return tool
