"""How many prompts that state something lasting are noticed, and how many ordinary prompts are flagged by mistake."""

import re
import tomllib
from pathlib import Path
from statistics import fmean

from benchmarks.bench import Bench
from benchmarks.report import Report
from memfold.conversations.statements import lasting_statements

_FILE = Path(__file__).parent.parent / "quality" / "statements.toml"
_CHINESE = re.compile(r"[\u4e00-\u9fff]")


def measure(bench: Bench) -> Report:
    report = Report()
    labelled = tomllib.loads(_FILE.read_text(encoding="utf-8"))
    lasting = _score(report, "lasting", labelled["lasting"])
    ordinary = _score(report, "ordinary", labelled["ordinary"])
    report.check("lasting statements noticed", 100 * lasting, "%", 70)
    report.check("ordinary prompts that are not flagged", 100 * (1 - ordinary), "%", 95)
    return report


def _score(report: Report, label: str, kinds: dict[str, list[str]]) -> float:
    """Add a row for each kind of prompt, for those in Chinese and for all, and return the share of all noticed."""
    noticed = {prompt: bool(lasting_statements(prompt)) for prompts in kinds.values() for prompt in prompts}
    groups = {**kinds, "in Chinese": list(filter(_CHINESE.search, noticed)), "all": list(noticed)}
    for name, prompts in groups.items():
        marks = [noticed[prompt] for prompt in prompts]
        report.rows.append(
            {
                "prompts": f"{label}: {name.replace('_', ' ')}",
                "count": f"{len(marks)}",
                "noticed": f"{sum(marks)}",
                "share": f"{fmean(marks):.1%}",
            }
        )
    return fmean(noticed.values())
