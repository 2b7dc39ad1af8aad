"""A personal vault that every harness shares: `agent/` holds an index, a log and one fact a note."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from memfold.catalog.source import ReadingRules
from memfold.errors import MemfoldError
from memfold.layout.base import DefaultStore, Layout
from memfold.notices import warn
from memfold.storage.settings import real_path

if TYPE_CHECKING:
    from memfold.layout.planner import Planner

_VARIABLE = "AGENT_MEMORY_VAULT"


def _named_vault() -> Path | None:
    return real_path(named) if (named := os.environ.get(_VARIABLE)) else None


class AgentVault(Layout):
    # Before `okf`, since `agent/` is a bundle too, and before `claude` as the default store.
    precedence = 20
    is_personal = is_private = True
    default_scope = "user"
    reading = ReadingRules(
        index_name="index.md", log_name="log.md", titles=("label", "first-heading"), utc_days=True, deprecates=True
    )

    def planner(self) -> type["Planner"]:
        from memfold.layouts.agent_vault.planner import AgentVaultPlanner

        return AgentVaultPlanner

    def recognise(self, folder: Path) -> Path | None:
        vault = _named_vault()
        if not vault and folder.name != "agent" and not os.path.isdir(f"{folder}/agent"):
            return None
        root = self.root_for(folder)
        if vault and root == self.root_for(vault):
            return root
        # A larger bundle may have a section called `agent`.
        is_section = os.path.exists(root.parent / "index.md") and not os.path.isdir(root / "facts")
        return root if root.name == "agent" and os.path.isfile(root / "index.md") and not is_section else None

    def root_for(self, folder: Path) -> Path:
        if os.path.isdir(folder / "agent"):
            return folder / "agent"
        return folder if folder.name == "agent" or os.path.isdir(folder / "facts") else folder / "agent"

    def default_store(self, working_directory: Path) -> DefaultStore | None:
        vault = _named_vault()
        if vault and not os.path.isdir(vault):
            message = f"{_VARIABLE} names {vault}, which does not exist. Correct it, or run `memfold init` there."
            raise MemfoldError("no-store", message)
        return DefaultStore(self.root_for(vault), f"{_VARIABLE} names it") if vault else None

    def installed_stores(self) -> Iterable[Path]:
        vault = _named_vault()
        if vault and not os.path.isdir(vault):
            warn("missing-store", f"{_VARIABLE} names {vault}, which does not exist.")
        return [root] if vault and os.path.isdir(root := self.root_for(vault)) else []
