"""A home folder with months of generated conversations with coding agents. About 3% of their bytes were said."""

import json
import string
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.corpus import vocabulary
from benchmarks.corpus.folders import generated, write_files
from benchmarks.corpus.log_formats import ClaudeCodeLog, CodexLog, Log
from benchmarks.corpus.notes import block, identifier, sentence

_PROJECTS = 36
_CODEX_SHARE = 1 / 3
_FIRST_DAY = datetime(2025, 1, 6, 8, tzinfo=UTC)
_LASTING = ("From now on, use {} for the {}.", "No, we never put {} in the {}.", "I prefer {} over {}.")


class Logs(NamedTuple):
    """`project` is the largest one. `files` are its logs, smallest first, and `prompts` were typed in it."""

    home: Path
    project: Path
    files: list[Path]
    prompts: list[str]
    conversation_count: int
    turn_count: int
    # The bytes that the person and the assistant said.
    prose_size: int
    project_size: int


def logs(parent: Path, megabytes: int) -> Logs:
    """Write the logs under `parent`, unless they are there already. Put back what you change in them."""
    home = generated(parent / f"logs-{megabytes}", lambda root: _write(root, megabytes), "logs.py", "log_formats.py")
    project, files, *rest = json.loads((home / "summary.json").read_bytes())
    return Logs(home, Path(project), list(map(Path, files)), *rest)


def _write(home: Path, megabytes: int) -> None:
    """The sizes of the projects follow Zipf's law, so the largest has about a quarter of all."""
    random = Random("logs")
    output = "\n".join(_output_line(random) for _ in range(30_000))
    shares = [1 / rank for rank in range(1, _PROJECTS + 1)]
    projects = [_Project(home, number, output) for number in range(_PROJECTS)]
    for project, share in zip(projects, shares, strict=True):
        project.write(round(megabytes * 1e6 * share / sum(shares)))
    largest, said = projects[0], [size for project in projects for size in project.turn_sizes]
    files = [str(log.path) for log in sorted(largest.logs, key=lambda log: log.size)]
    totals = [sum(len(project.logs) for project in projects), len(said), sum(said), largest.size]
    summary = [str(largest.folder), files, random.sample(largest.prompts, min(len(largest.prompts), 300)), *totals]
    (home / "summary.json").write_text(json.dumps(summary), encoding="ascii")


class _Project:
    def __init__(self, home: Path, number: int, output: str) -> None:
        self._home, self._random, self._output = home, Random(f"project {number}"), output
        # The names in a project's code come up again and again.
        self._names = [identifier(self._random) for _ in range(3000)]
        self.folder = write_files(home / f"projects/project-{number}", [(".git/HEAD", "ref: refs/heads/main\n")])
        self.logs, self.prompts, self.turn_sizes, self.size = list[Log](), list[str](), list[int](), 0

    def write(self, size: int) -> None:
        random = self._random
        while self.size < size:
            kind = CodexLog if random.random() < _CODEX_SHARE else ClaudeCodeLog
            start = _FIRST_DAY + timedelta(days=random.randrange(300), hours=random.randrange(10))
            log = kind(self._home, self.folder, start, random)
            wanted = min(random.lognormvariate(13.4, 1.3), 40e6, size - self.size)
            while log.size < wanted:
                self._exchange(log)
            log.save()
            self.logs.append(log)
            self.size += log.size

    def _exchange(self, log: Log) -> None:
        random = self._random
        self.prompts.append(self._prompt())
        log.prompt(self._counted(self.prompts[-1]))
        for _ in range(int(random.expovariate(1 / 6))):
            if random.random() < 0.4:
                log.reply(self._counted(self._line()))
            log.use_tool(self._excerpt(5.3), self._excerpt(4.8), self._excerpt(7.0))
        blocks = (block(random, self._line, None) for _ in range(1 + int(random.expovariate(1 / 3.5))))
        log.reply(self._counted("\n\n".join(blocks)))

    def _counted(self, turn: str) -> str:
        self.turn_sizes.append(len(turn.encode()))
        return turn

    def _prompt(self) -> str:
        random = self._random
        parts, roll = [sentence(random), *(self._line() for _ in range(int(random.expovariate(1))))], random.random()
        if roll < 0.03:
            parts.append(random.choice(_LASTING).format(*vocabulary.content(random, 2)))
        elif roll < 0.08:
            parts.append(f"\n\n```\n{self._excerpt(6.5)}\n```")
        elif roll < 0.085:
            parts.append(f"Use API_KEY={''.join(random.choices(string.ascii_letters + string.digits, k=32))} there.")
        return " ".join(parts)

    def _line(self) -> str:
        random = self._random
        text, roll = sentence(random)[:-1], random.random()
        if roll < 0.3:
            return f"{text} {self._names[int(len(self._names) * random.random() ** 3)]}."
        if roll < 0.45:
            return f"{text}{random.choice((', ', ', ', ': ', ' — '))}{sentence(random, 3, 8).lower()}"
        if roll < 0.48:
            return "{}, with `{} --{} {}`.".format(text, *vocabulary.content(random, 3))
        return f"{text} in commit {random.getrandbits(32):08x}." if roll < 0.49 else f"{text}."

    def _excerpt(self, log_of_median: float) -> str:
        """Return a piece of tool output. Its length has a long tail."""
        start = self._random.randrange(len(self._output))
        return self._output[start : start + 20 + min(int(self._random.lognormvariate(log_of_median, 1.4)), 100_000)]


def _output_line(random: Random) -> str:
    forms = (
        '{number:6}\t    {0}_{1} = self.{2}.get("{3}", None)',
        "{number:6}\t    def {0}_{1}(self, {2}: str) -> list[{3}]:",
        "{number:6}\t        # {0} the {1} before {2} {3}",
        "src/{0}/{1}.py:{number}:        return {2}({3})",
        "tests/test_{0}.py::test_{1}_{2}_{3} PASSED",
        '  File "/app/{0}/{1}.py", line {number}, in {2}_{3}',
    )
    return random.choice(forms).format(*vocabulary.content(random, 4), number=random.randrange(1, 900))
