"""The format of a memory bank's pages, and those that are read at the start."""

from functools import cached_property

from memfold.layout import Planner
from memfold.layouts.cline import core_files


class ClinePlanner(Planner):
    title_as_heading = names_notes_at_startup = links_to_project = True
    saves_derived_description = False

    def startup_files(self) -> list[str]:
        return self._core_files

    def is_read_by_name(self, path: str) -> bool:
        return path in self._core_files

    @cached_property
    def _core_files(self) -> list[str]:
        return core_files(self.root)
