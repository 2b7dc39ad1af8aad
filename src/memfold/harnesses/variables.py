"""The environment variables that a harness must pass to the MCP server, so that it behaves like the command line."""

import os
from collections.abc import Mapping
from typing import Any

from memfold.harnesses.draft import Draft
from memfold.harnesses.launch import Launch
from memfold.harnesses.parts import NAME, Server
from memfold.notices import warn

# With other values for these, the server would keep a second history and catalog, which a purge would miss.
_FOLDER_VARIABLES = ("MEMFOLD_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
_STORE_VARIABLES = ("MEMFOLD_STORE", "AGENT_MEMORY_VAULT", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME")
# MEMFOLD_INDEX_URL may contain a password, so it is only passed by name and its value is never written.
_PASSED_BY_NAME = (*_FOLDER_VARIABLES, *_STORE_VARIABLES, "MEMFOLD_INDEX_URL")


def _current_values() -> dict[str, str]:
    """Return the variables that are set, with paths made absolute."""
    values = {name: os.environ[name] for name in (*_FOLDER_VARIABLES, *_STORE_VARIABLES) if os.environ.get(name)}
    return {
        name: value if name.startswith("XDG_") or name.endswith("_NAME") else os.path.abspath(os.path.expanduser(value))
        for name, value in values.items()
    }


class ServerWithNames(Server):
    """For a harness that passes a server only the variables that its `env_vars` names."""

    def _problem_in(self, entry: Mapping[str, Any]) -> str:
        listed = entry.get("env_vars")
        missing = [name for name in _PASSED_BY_NAME if not (isinstance(listed, list) and name in listed)]
        return _describe_missing([name for name in missing if os.environ.get(name)])

    def add(self, draft: Draft, launch: Launch) -> None:
        super().add(draft, launch)
        settings, keys = self.settings(draft), (*self.table, NAME, "env_vars")
        listed = settings.get(keys, list) or []
        settings.put(keys, [*listed, *(name for name in _PASSED_BY_NAME if name not in listed)])


class ServerWithValues(Server):
    """For a harness that passes a server only the values in its `env`."""

    def _problem_in(self, entry: Mapping[str, Any]) -> str:
        given, current = entry.get("env"), _current_values()
        given = given if isinstance(given, dict) else {}
        return _describe_missing([name for name in _FOLDER_VARIABLES if given.get(name) != current.get(name)])

    def add(self, draft: Draft, launch: Launch) -> None:
        super().add(draft, launch)
        settings, keys, current = self.settings(draft), (*self.table, NAME, "env"), _current_values()
        for name, value in current.items():
            settings.put((*keys, name), value)
        # Keep the chosen store, but make memfold's own folders match those of the command line.
        for name in _FOLDER_VARIABLES + _STORE_VARIABLES * launch.unpins:
            if name not in current and settings.get((*keys, name)) is not None:
                warn(
                    "variable-removed",
                    f"{name} is not set here, so it was removed from the server's `env` in {self.path}.",
                )
                settings.drop((*keys, name), [])


def _describe_missing(names: list[str]) -> str:
    return f"its MCP server does not get this shell's {', '.join(names)}" if names else ""
