"""What search by meaning costs: embedding a store, a warm and a cold search, and the MCP server's memory."""

import os
import time
from functools import partial

from benchmarks.bench import Bench
from benchmarks.corpus.queries import queries
from benchmarks.library import give_the_model, opened
from benchmarks.report import Report, duration, megabytes, ratio
from benchmarks.servers import serving
from benchmarks.timing import Trial, call, interleave

_SEARCHES, _COLD_SEARCHES = 100, 7
# No generated note has all of these words.
_REWORDED = "who should I ask when the nightly backups stop working"


def measure(bench: Bench) -> Report:
    if not bench.moderate_sizes:
        return Report(skipped=["search by meaning, which is measured up to 10,000 notes"])
    size = int(os.environ.get("BENCH_EMBEDDED_NOTES", bench.moderate_sizes[-1]))
    tool, asked = bench.memfold(size), [query.question for query in queries(size, _SEARCHES + 1)]
    with give_the_model(tool.home):
        with opened(bench.store(size), tool.home, watch=True) as memory:
            start = time.process_time()
            memory.recall(_REWORDED, semantic=True)
            embedding = time.process_time() - start
            trials: dict[str, Trial] = {
                "words": lambda round: call(partial(memory.recall, asked[round], semantic=False)),
                "meaning": lambda round: call(partial(memory.recall, asked[round])),
            }
            warm = interleave(trials, _SEARCHES)
        trials = {
            "words": lambda round: tool.recall(_REWORDED, "--no-semantic"),
            "meaning": lambda round: tool.recall(_REWORDED),
        }
        cold = interleave(trials, _COLD_SEARCHES)
        with serving("memfold", tool.server()) as server:
            for question in (_REWORDED, *asked):
                server.call("recall", query=question)
            peak = server.peak_megabytes()
    slowdown = warm["meaning"].seconds / warm["words"].seconds
    row = {
        "notes": f"{size:,}",
        "embedding, CPU time": duration(embedding),
        "warm `recall`": duration(warm["meaning"].seconds),
        "against words only": ratio(slowdown),
        "added to a cold `recall`": duration(cold["meaning"].seconds - cold["words"].seconds),
        "MCP server": megabytes(peak),
    }
    report = Report([row])
    report.check(f"warm `recall` with the model, against words only, {size:,} notes", slowdown, "×", 3)
    report.check(f"MCP server with the model, peak memory, {size:,} notes", peak, "MB", 350)
    return report
