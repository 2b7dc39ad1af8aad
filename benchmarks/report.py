"""What a section found, in a form that can be saved, printed and published."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, Self

Unit = Literal["×", "%", "MB"]
ABSENT = "–"


@dataclass
class Check:
    """A figure beside its target. A percentage must reach the target; a ratio or a size must stay within it."""

    label: str
    value: float
    unit: Unit
    target: float

    @property
    def met(self) -> bool:
        return self.value >= self.target if self.unit == "%" else self.value <= self.target

    def cells(self) -> list[str]:
        value = {"×": ratio(self.value), "%": f"{self.value:.2f}%", "MB": megabytes(self.value)}[self.unit]
        target = {"×": f"≤ {self.target:.3g}×", "%": f"≥ {self.target:g}%", "MB": f"≤ {megabytes(self.target)}"}
        return [self.label, value, target[self.unit], "met" if self.met else "missed"]


@dataclass
class Report:
    """`rows` are one table, as cells by column. `series` are points to plot, as values by label."""

    rows: list[dict[str, str]] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    series: dict[str, dict[str, float]] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    # The machine, the day and the versions behind these figures.
    conditions: dict[str, str] = field(default_factory=dict)

    def check(self, label: str, value: float, unit: Unit, target: float) -> None:
        self.checks.append(Check(label, value, unit, target))

    def plot(self, series: str, label: object, value: float) -> None:
        self.series.setdefault(series, {})[str(label)] = value

    def save(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(asdict(self), indent=1, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, file: Path) -> Self:
        saved = json.loads(file.read_bytes())
        return cls(**saved | {"checks": [Check(**check) for check in saved["checks"]]})


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.{2 if seconds < 10 else 1}f} s"
    return f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f} ms"


def ratio(value: float) -> str:
    return f"{value:.{3 if value < 0.5 else 2}f}×"


def megabytes(value: float) -> str:
    return f"{value:,.0f} MB"
