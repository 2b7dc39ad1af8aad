"""The format of Serena's memories, and the ones that its settings protect."""

import re
from functools import cached_property

from memfold.layout import Planner
from memfold.layouts.serena import configured_patterns
from memfold.storage.patterns import Pattern, Patterns

_ENTRY_POINT = "core.md"


class SerenaPlanner(Planner):
    title_as_heading = names_notes_at_startup = links_to_project = True
    saves_derived_description = False
    read_only_advice = "Serena's `read_only_memory_patterns` match it, or one of them cannot be used."

    def id_for(self, name: str) -> str:
        """Replace spaces, at which a `mem:` reference would end."""
        return re.sub(r"\s+", "_", name.strip().removeprefix("mem:"))

    def startup_files(self) -> list[str]:
        return [_ENTRY_POINT] if (self.root / _ENTRY_POINT).is_file() else []

    def may_change(self, path: str) -> bool:
        """A pattern that cannot be used may be meant for any memory, so it protects them all."""
        patterns, problems = self._read_only
        return not (any(pattern.fullmatch(path.removesuffix(".md")) for pattern in patterns) or problems)

    @cached_property
    def _read_only(self) -> tuple[list[Pattern], set[str]]:
        written, problems = configured_patterns(self.root, "read_only_memory_patterns"), set[str]()
        return Patterns(problems.add).compile(written), problems
