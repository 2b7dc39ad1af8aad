"""Every command, and the module that declares it. A module is imported only when its command is used."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from memfold.store.command import Command
    from memfold.store.session import Session

# In the order in which help lists them. The function has the command's name, with `_` for a space or a dash.
MODULES = {
    "remember": "commands.remember",
    "recall": "commands.recall",
    "show": "commands.show",
    "list": "commands.list",
    "context": "commands.context",
    "edit": "commands.edit",
    "move": "commands.move",
    "forget": "commands.forget",
    "init": "commands.init",
    "where": "commands.where",
    "stores": "commands.stores",
    "users": "commands.users",
    "trust": "commands.project_choices",
    "disable": "commands.project_choices",
    "enable": "commands.project_choices",
    "adopt": "commands.adopt",
    "sync": "commands.sync",
    "history": "commands.history",
    "undo": "commands.undo",
    "reindex": "commands.reindex",
    "lint": "commands.lint",
    "links": "commands.links",
    "related": "commands.related",
    "review": "health.commands",
    "suggest": "conversations.commands",
    "merge": "commands.merge",
    "doctor": "commands.doctor",
    "orb triage": "layouts.memorb.commands.triage",
    "orb entity": "layouts.memorb.commands.entity",
    "orb island": "layouts.memorb.commands.island",
    "orb attach": "layouts.memorb.commands.attach",
    "orb glossary": "layouts.memorb.commands.glossary",
    "orb dream": "layouts.memorb.commands.dream",
    "orb relink": "layouts.memorb.commands.relink",
    "checkpoint": "layouts.tiered.commands.checkpoint",
    "weekly": "layouts.tiered.commands.weekly",
    "export-okf": "okf.commands.export_okf",
    "import-okf": "okf.commands.import_okf",
    "migrate": "okf.commands.migrate",
    "sql": "sql.commands",
    "capture": "project.commands.capture",
    "sync-docs": "project.commands.sync_docs",
    "install": "commands.install",
    "uninstall": "commands.install",
    "token create": "commands.token",
    "token list": "commands.token",
    "token revoke": "commands.token",
}
NAMES = tuple(MODULES)
# The command line starts to check the store's files for these while it is still loading.
_READS = ("recall", "show", "list", "context", "links", "related")


class Group(NamedTuple):
    """Commands that share their first word. Over MCP they are one tool."""

    help: str
    tool_description: str = ""


GROUPS = {
    "orb": Group(
        "Keep a memOrb vault: triage, entity, island, attach, glossary, dream, relink.",
        "Keep a memOrb vault. remember captures into an inbox; file each capture with triage. Verbs:",
    ),
    "token": Group("Create, list and revoke the tokens that `serve` accepts."),
}


def identifier_of(name: str) -> str:
    return name.replace("-", "_").replace(" ", "_")


def load(name: str) -> "Command[..., object]":
    command: Command[..., object] = getattr(import_module(f"memfold.{MODULES[name]}"), identifier_of(name))
    command.prepare = _bring_waiting_notes
    return command


def _bring_waiting_notes(session: "Session") -> None:
    from memfold.storage.homes import SYNCED_SCOPES, sync_setup_file

    if sync_setup_file(SYNCED_SCOPES).exists():  # all that it costs a user who does not sync
        from memfold.commands.waiting_notes import bring_waiting_notes

        bring_waiting_notes(session)


def is_for_one_layout(name: str) -> bool:
    return MODULES[name].startswith("layouts.")


def only_reads(words: Sequence[str]) -> bool:
    """Tell, without loading the command, whether a command line is one of the common reads."""
    if list(words[:2]) == ["orb", "triage"]:
        return not any(word.startswith("--to") for word in words)
    return bool(words) and words[0] in _READS
