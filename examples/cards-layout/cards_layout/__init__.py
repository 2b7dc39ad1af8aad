"""An example layout: one index card per file in `cards/`, with an index in `CARDS.md` and a log in `log.md`."""

from pathlib import Path
from typing import TYPE_CHECKING

from memfold.layout import Layout, ReadingRules

if TYPE_CHECKING:
    from memfold.layout import Planner


class Cards(Layout):
    marker_names = ("CARDS.md",)
    reading = ReadingRules(index_name="CARDS.md", log_name="log.md")

    def recognise(self, folder: Path) -> Path | None:
        return folder if (folder / "CARDS.md").is_file() else None

    def planner(self) -> type["Planner"]:
        # Every command loads this file, and most never need the planner.
        from cards_layout.planner import CardsPlanner

        return CardsPlanner
