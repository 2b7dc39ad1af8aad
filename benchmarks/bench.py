"""What the sections of one run share: its options, its corpora, and the indexes built so far."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.corpus.folders import corpus
from benchmarks.timing import Cost
from benchmarks.tools import Memfold, Qmd, Ripgrep

# Most targets are set at this size. At others the figures are given without a verdict.
TARGET_SIZE = 10_000
LARGE_SIZE = 100_000


@dataclass
class Bench:
    work: Path
    data: Path | None
    sizes: list[int]
    ripgrep_program: Path | None
    qmd_program: Path | None
    basic_memory_program: Path | None
    # The cost of each index that this run has built. No index outlives a run, since the code may have changed.
    first_indexes: dict[Memfold | Qmd, Cost] = field(default_factory=dict)

    @property
    def homes(self) -> Path:
        return self.work / "scratch-homes"

    @property
    def moderate_sizes(self) -> list[int]:
        return [size for size in self.sizes if size <= TARGET_SIZE]

    @property
    def ripgrep(self) -> Ripgrep | None:
        return Ripgrep(self.ripgrep_program, self.homes / "ripgrep") if self.ripgrep_program else None

    def fresh_home(self, name: str) -> Path:
        shutil.rmtree(self.homes / name, ignore_errors=True)
        return self.homes / name

    def store(self, size: int, layout: str = "plain", *, first: int = 0) -> Path:
        return corpus(self.work / "corpora", size, layout, first=first)

    def memfold(self, size: int, layout: str = "plain", *, indexed: bool = True) -> Memfold:
        tool = Memfold(self.homes / f"memfold-{layout}-{size}", self.store(size, layout))
        if indexed:
            self._index(tool)
        return tool

    def qmd(self, size: int, *, indexed: bool = True) -> Qmd | None:
        """None where qmd is missing, or the store is too large to wait for its index."""
        if not self.qmd_program or size > TARGET_SIZE:
            return None
        tool = Qmd(self.qmd_program, self.homes / f"qmd-{size}", self.store(size))
        if indexed:
            self._index(tool)
        return tool

    def _index(self, tool: Memfold | Qmd) -> None:
        if tool not in self.first_indexes:
            self.first_indexes[tool] = tool.first_index()
