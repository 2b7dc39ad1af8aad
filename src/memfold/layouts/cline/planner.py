"""The format of a memory bank's pages, and those that are read at the start."""

from memfold.layout import Planner
from memfold.layouts.cline import core_files


class ClinePlanner(Planner):
    title_as_heading = names_notes_at_startup = True
    saves_derived_description = False

    def startup_files(self) -> list[str]:
        return core_files(self.root)
