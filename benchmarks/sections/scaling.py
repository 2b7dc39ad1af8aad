"""The other commands, each as a new process, as the store grows."""

from collections import defaultdict
from statistics import median

from benchmarks.bench import TARGET_SIZE, Bench
from benchmarks.corpus.layouts import note_file
from benchmarks.corpus.loans import borrowed
from benchmarks.growth import check_growth
from benchmarks.report import Report, duration
from benchmarks.tools import has_command

# One round, in order: the writes act on the note that `remember` makes.
_COMMANDS: tuple[tuple[str, ...], ...] = (
    ("where",),
    ("show", "{note}"),
    ("list",),
    ("context",),
    ("links", "{note}"),
    ("related", "{note}"),
    ("remember", "Staging runs on port 8443.", "--title", "Port {round}", "--name", "port-{round}"),
    ("edit", "port-{round}", "--append", "It moved there in May."),
    ("move", "port-{round}", "moved-{round}"),
    ("history",),
    ("undo",),
    ("forget", "Port {round}"),
)


def measure(bench: Bench) -> Report:
    commands = [command for command in _COMMANDS if has_command(command[0])]
    missing = ", ".join(f"`{command[0]}`" for command in _COMMANDS if command not in commands)
    report = Report(skipped=[f"{missing}, which this version does not have"] if missing else [])
    seconds: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for size in bench.sizes:
        for name, taken in _seconds(bench, size, commands).items():
            seconds[f"`{name}`"][size] = median(taken)
    for name, times in seconds.items():
        report.rows.append({"command": name} | {f"{size:,} notes": duration(time) for size, time in times.items()})
    check_growth(report, seconds)
    return report


def _seconds(bench: Bench, size: int, commands: list[tuple[str, ...]]) -> dict[str, list[float]]:
    store, memfold = bench.store(size), bench.memfold(size)
    memfold.recall("project")  # catch up with what earlier sections put back
    seconds, rounds = defaultdict(list), 3 if size <= TARGET_SIZE else 1
    with borrowed(store):
        for round in range(rounds):
            note = note_file(store, "plain", (round + 1) * size // (rounds + 1))
            for command in commands:
                arguments = (word.format(note=note, round=round) for word in command)
                seconds[command[0]].append(memfold.run(*arguments).seconds)
    return seconds
