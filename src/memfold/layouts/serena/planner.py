"""The format of Serena's memories, and the ones that its settings protect."""

import re
from contextlib import suppress
from functools import cached_property

from memfold.layout import Planner
from memfold.layouts.serena import configured_patterns

_ENTRY_POINT = "core.md"


class SerenaPlanner(Planner):
    title_as_heading = names_notes_at_startup = True
    saves_derived_description = False

    def id_for(self, name: str) -> str:
        """Replace spaces, at which a `mem:` reference would end."""
        return re.sub(r"\s+", "_", name.strip().removeprefix("mem:"))

    def startup_files(self) -> list[str]:
        return [_ENTRY_POINT] if (self.root / _ENTRY_POINT).is_file() else []

    def may_change(self, path: str) -> bool:
        return not any(pattern.fullmatch(path.removesuffix(".md")) for pattern in self._read_only)

    @cached_property
    def _read_only(self) -> list[re.Pattern[str]]:
        patterns = []
        for written in configured_patterns(self.root, "read_only_memory_patterns"):
            with suppress(re.error):
                patterns.append(re.compile(written))
        return patterns
