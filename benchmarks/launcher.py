"""Run one command and print what it cost, as JSON: `launcher.py OUTPUT SAMPLE COMMAND...`.

A child's peak memory starts from its parent's, so commands are started from this small process and not from the
benchmark. It is run as a script, without site packages.
"""

import json
import os
import sys
import threading
import time
from contextlib import suppress

_SAMPLE_SECONDS = 0.1


def _family(pid: int) -> list[int]:
    family = [pid]
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with open(f"/proc/{pid}/task/{thread}/children") as children:
                family += [member for child in children.read().split() for member in _family(int(child))]
    return family


def _proportional_bytes(pid: int) -> int:
    with suppress(OSError), open(f"/proc/{pid}/smaps_rollup") as totals:
        return sum(int(line.split()[1]) * 1024 for line in totals if line.startswith("Pss:"))
    return 0


def _sample(pid: int, totals: list[int]) -> None:
    """The kernel's peak is that of the largest process. Where there are workers, their sum counts. Linux only."""
    while True:
        time.sleep(_SAMPLE_SECONDS)
        if len(family := _family(pid)) > 1:
            totals.append(sum(map(_proportional_bytes, family)))


def main(output: str, sample: str, *command: str) -> None:
    writing = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
    streams = [(os.POSIX_SPAWN_OPEN, 1, output, writing, 0o600)]
    totals = [0]
    start = time.perf_counter()
    pid = os.posix_spawn(command[0], command, os.environ, file_actions=streams)
    if sample == "yes":
        threading.Thread(target=_sample, args=(pid, totals), daemon=True).start()
    _, status, usage = os.wait4(pid, 0)
    seconds = time.perf_counter() - start
    peak = max(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), *totals)
    print(json.dumps([os.waitstatus_to_exitcode(status), seconds, usage.ru_utime + usage.ru_stime, peak / 1e6]))


if __name__ == "__main__":
    main(*sys.argv[1:])
