"""Cold `recall` over the user, local and project scopes, against one store that holds the same notes."""

import re
import subprocess
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.corpus.folders import write_files
from benchmarks.corpus.layouts import agent_vault
from benchmarks.corpus.queries import queries
from benchmarks.library import opened_in_project
from benchmarks.report import Report, duration, ratio
from benchmarks.timing import BenchmarkError, Cost, interleave
from benchmarks.tools import MemfoldInProject

_ROUNDS = 21
_THREE, _ONE, _OUTSIDE = "three scopes", "one store", "one store outside a project"
_GIT = (
    "init --quiet",
    "remote add origin https://example.com/team/shop.git",
    "add .",
    "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 commit --quiet --message notes",
)


def measure(bench: Bench) -> Report:
    report = Report()
    for size in bench.moderate_sizes:
        seconds = {name: cost.cpu_seconds for name, cost in _costs(bench, size).items()}
        slowdown = seconds[_THREE] / seconds[_ONE]
        row = {"notes": f"{size:,}", _THREE: duration(seconds[_THREE]), _ONE: duration(seconds[_ONE])}
        row |= {"ratio": ratio(slowdown), _OUTSIDE: duration(seconds[_OUTSIDE])}
        report.rows.append(row | {"ratio to that": ratio(seconds[_THREE] / seconds[_OUTSIDE])})
        report.check(f"cold `recall` over three scopes against one store, {size:,} notes", slowdown, "×", 1.2)
    return report


def _costs(bench: Bench, size: int) -> dict[str, Cost]:
    three = _three_scopes(bench.fresh_home("three-scopes"), size)
    one, outside = _project(bench.fresh_home("one-scope"), size, range(size)), bench.memfold(size, "agent-vault")
    asked = [query.question for query in queries(size, _ROUNDS + 1)]
    return interleave(
        {
            _THREE: lambda round: three.run("recall", asked[round], "--json", expect='"snippet"'),
            _ONE: lambda round: one.run("recall", asked[round], "--json", expect='"snippet"'),
            _OUTSIDE: lambda round: outside.recall(asked[round]),
        },
        _ROUNDS,
    )


def _three_scopes(home: Path, size: int) -> MemfoldInProject:
    """Give each scope a third of the notes."""
    first, second = size // 3, 2 * size // 3
    tool = _project(home, size, range(second, size))
    with opened_in_project(tool) as memory:
        scopes = memory.where().scopes
    if [each.scope for each in scopes if each.trusted] != ["user", "local", "project"]:
        raise BenchmarkError(f"there are not three trusted scopes, but {scopes}.")
    write_files(Path(scopes[0].path).parent, agent_vault(range(first), 0))
    _write_facts(Path(scopes[1].path), range(first, second))
    return tool


def _project(home: Path, size: int, notes: range) -> MemfoldInProject:
    """Make a repository with a remote, a trusted store of `notes`, and every source file that `size` notes name."""
    tool = MemfoldInProject(home / "memfold", home, home / "shop")
    _write_facts(tool.folder / ".agents/memory", notes)
    named = {path for _, text in agent_vault(range(size), 0) for path in re.findall(r"`(src/\S+\.py)`", text)}
    write_files(tool.folder, ((path, "") for path in named))
    for command in _GIT:
        subprocess.run(["git", *command.split()], cwd=tool.folder, env=tool.variables(), check=True)
    tool.run("trust")
    return tool


def _write_facts(root: Path, numbers: range) -> None:
    """Write a vault's facts and its index as a folder of Claude Code's memory."""
    files = dict(agent_vault(numbers, 0))
    facts = [(Path(path).name, text) for path, text in files.items() if "/facts/" in path]
    index = files["agent/index.md"].partition("# Agent memory\n\n")[2].replace("](facts/", "](")
    write_files(root, [*facts, ("MEMORY.md", index)])
