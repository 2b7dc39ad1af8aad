"""The rule for every command: ten times the notes cost at most ten times the time."""

from collections.abc import Mapping
from itertools import pairwise

from benchmarks.report import Report


def check_growth(report: Report, seconds: Mapping[str, Mapping[int, float]]) -> None:
    """One check for each step in size, on whichever command grew the most. `seconds` is by command, then size."""
    for small, large in pairwise(sorted({size for times in seconds.values() for size in times})):
        growth = {command: times[large] / times[small] for command, times in seconds.items()}
        worst = max(growth, key=growth.__getitem__)
        subject = worst if len(growth) == 1 else f"{worst}, the steepest of {len(growth)} commands"
        report.check(f"{subject}: {large:,} against {small:,} notes", growth[worst], "×", large / small)
