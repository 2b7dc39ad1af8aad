"""Indexing and searching the harnesses' conversation logs. Every time is CPU time."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from random import Random

from benchmarks.bench import Bench
from benchmarks.corpus.folders import write_files
from benchmarks.corpus.layouts import agent_vault, plain
from benchmarks.corpus.log_formats import ClaudeCodeLog
from benchmarks.corpus.logs import Logs, logs
from benchmarks.corpus.notes import sentence
from benchmarks.corpus.queries import query_about
from benchmarks.library import opened_in_project
from benchmarks.report import Report, duration, megabytes, ratio
from benchmarks.timing import BenchmarkError, Cost, Trial, interleave
from benchmarks.tools import MemfoldInProject
from memfold.conversations import forgotten, settings

_TARGET_MEGABYTES = 1000
_ROUNDS, _SLOW_ROUNDS = 21, 3
_NOTES, _FORGOTTEN_NOTES = 100, 200

_PARSE = """
import json, pathlib
for path in pathlib.Path.home().rglob("*.jsonl"):
    with path.open(encoding="utf-8") as file:
        for line in file:
            json.loads(line)
"""
_INDEX = """
from memfold.conversations.summary import index_all
print(f"read {sum(each.turn_count for each in index_all())} turns")
"""

_LOOP, _FIRST, _FORGETTING = (
    "`json.loads` on every line",
    "first index",
    f"first index, {_FORGOTTEN_NOTES} notes forgotten",
)
_ALONE, _ASKED, _UNASKED = (
    "`recall`, notes alone",
    "`recall --conversations`",
    "`recall` that falls back to conversations",
)
_APPENDED, _DELETED = "`recall` after a turn is appended", "`recall` after a log is deleted"
_BARE_HOOK, _HOOK, _SUGGEST = "prompt hook, no index", "prompt hook, with an index", "`suggest`"
# Each measure, what it is compared with, and the target for their ratio.
_COMPARISONS = (
    (_FIRST, _LOOP, 3),
    (_FORGETTING, _FIRST, None),
    (_UNASKED, _ALONE, 1.4),
    (_ASKED, _ALONE, 1.4),
    (_APPENDED, _ASKED, 1.5),
    (_DELETED, _ASKED, None),
    (_HOOK, _BARE_HOOK, None),
    (_SUGGEST, _ALONE, None),
)


def measure(bench: Bench) -> Report:
    size = int(os.environ.get("BENCH_LOG_MEGABYTES", _TARGET_MEGABYTES))
    written = logs(bench.work / "corpora", size)
    print(
        f"{size:,} MB of logs: {written.conversation_count:,} conversations, {written.turn_count:,} turns and"
        f" {megabytes(written.prose_size / 1e6)} of prose."
        f" The largest project has {megabytes(written.project_size / 1e6)}.\n"
    )
    tool, forgetting, unindexed = (
        MemfoldInProject(bench.fresh_home(f"conversations-{name}"), written.home, written.project)
        for name in ("indexed", "forgetting", "unindexed")
    )
    costs = _index_costs(tool, forgetting, written) | _hook_costs(tool, unindexed, written)
    # The notes are the user's. A project's would slow every recall alike, by the check of the paths that they name.
    write_files(tool.home / "data/vault", agent_vault(range(_NOTES), 0))
    costs |= _search_costs(tool, written)
    report = Report()
    for name, other, target in _COMPARISONS:
        cost, slowdown = costs[name], costs[name].cpu_seconds / costs[other].cpu_seconds
        row = {"measure": name, "time": duration(cost.cpu_seconds), "memory": megabytes(cost.megabytes)}
        report.rows.append(
            row | {"against": other, "its time": duration(costs[other].cpu_seconds), "ratio": ratio(slowdown)}
        )
        if target and size == _TARGET_MEGABYTES:
            report.check(f"{name} against {other}, 1 GB of logs", slowdown, "×", target)
    if size == _TARGET_MEGABYTES:
        report.check("first index, peak memory, 1 GB of logs", costs[_FIRST].megabytes, "MB", 300)
    return report


def _index_costs(tool: MemfoldInProject, forgetting: MemfoldInProject, written: Logs) -> dict[str, Cost]:
    with opened_in_project(forgetting):
        for _, text in plain(range(_NOTES, _NOTES + _FORGOTTEN_NOTES), 0):
            forgotten.record_note(text)

    def first_index(tool: MemfoldInProject, expect: str, round: int) -> Cost:
        shutil.rmtree(tool.home / "cache", ignore_errors=True)
        return tool.python(_INDEX, expect=expect)

    trials: dict[str, Trial] = {
        _LOOP: lambda round: tool.python(_PARSE),
        _FIRST: partial(first_index, tool, f"read {written.turn_count} turns"),
        _FORGETTING: partial(first_index, forgetting, "turns"),
    }
    return interleave(trials, _SLOW_ROUNDS, warm_up=0)


def _hook_costs(tool: MemfoldInProject, unindexed: MemfoldInProject, written: Logs) -> dict[str, Cost]:
    """There are no notes yet, so the hook always goes on to the conversations."""
    for each in (tool, unindexed):
        with opened_in_project(each):
            settings.announce()
    prompts = list(_questions(written))

    def hook(tool: MemfoldInProject, round: int) -> Cost:
        sent = {"session_id": str(round), "cwd": str(tool.folder), "prompt": prompts[round]}
        return tool.run("hook", "prompt", sent=json.dumps(sent))

    return interleave({_BARE_HOOK: partial(hook, unindexed), _HOOK: partial(hook, tool)}, _ROUNDS)


def _search_costs(tool: MemfoldInProject, written: Logs) -> dict[str, Cost]:
    asked, random = _unanswered_questions(tool, written), Random(0)
    # A conversation that is going on, and an earlier one of the median size.
    current = ClaudeCodeLog(written.home, written.project, datetime.now(UTC), random)
    earlier = written.files[len(written.files) // 2]

    def recall(round: int, *options: str) -> Cost:
        expect = '"snippet"' if "--no-conversations" in options else '"harness"'
        return tool.run("recall", asked[round], "--json", *options, expect=expect)

    def after_appending(round: int) -> Cost:
        current.prompt(sentence(random))
        current.save()
        return recall(round, "--conversations")

    def after_deleting(round: int) -> Cost:
        with ExitStack() as undo:
            undo.callback(recall, round, "--conversations")
            undo.callback(earlier.rename(earlier.with_suffix(".aside")).rename, earlier)
            return recall(round, "--conversations")

    quick: Mapping[str, Trial] = {
        _ALONE: lambda round: recall(round, "--no-conversations"),
        _ASKED: lambda round: recall(round, "--conversations"),
        _UNASKED: recall,
        _APPENDED: after_appending,
    }
    slow: Mapping[str, Trial] = {
        _DELETED: after_deleting,
        _SUGGEST: lambda round: tool.run("suggest", "--json", expect='"command"'),
    }
    try:
        for _ in range(40):
            current.prompt(sentence(random))
            current.use_tool("", "", sentence(random) * 300)
            current.reply(" ".join(sentence(random) for _ in range(15)))
        return interleave(quick, _ROUNDS) | interleave(slow, _SLOW_ROUNDS, warm_up=0)
    finally:
        current.path.unlink(missing_ok=True)


def _questions(written: Logs) -> Iterator[str]:
    random = Random(0)
    queries = (query_about(prompt.partition(".")[0], random) for prompt in written.prompts)
    return (query.question for query in queries if query)


def _unanswered_questions(tool: MemfoldInProject, written: Logs) -> list[str]:
    """Return questions about past prompts, which some notes match but none answers."""
    with opened_in_project(tool) as memory:
        results = ((question, memory.recall(question)) for question in _questions(written))
        asked = list(islice((text for text, found in results if found.hits and found.conversations), _ROUNDS + 1))
    if len(asked) <= _ROUNDS:
        raise BenchmarkError(f"only {len(asked)} questions fell back to conversations.")
    return asked
