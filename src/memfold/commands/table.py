"""Every command, and the module that declares it. A module is imported only when its command is used."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memfold.store.command import Command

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
    "history": "commands.history",
    "undo": "commands.undo",
    "reindex": "commands.reindex",
    "lint": "commands.lint",
    "links": "commands.links",
    "related": "commands.related",
    "review": "health.commands",
    "merge": "commands.merge",
    "doctor": "commands.doctor",
    "orb triage": "layouts.memorb.commands.triage",
    "orb entity": "layouts.memorb.commands.entity",
    "orb island": "layouts.memorb.commands.island",
    "orb attach": "layouts.memorb.commands.attach",
    "orb glossary": "layouts.memorb.commands.glossary",
    "orb dream": "layouts.memorb.commands.dream",
    "checkpoint": "layouts.tiered.commands",
    "weekly": "layouts.tiered.commands",
    "export-okf": "okf.commands.export_okf",
    "import-okf": "okf.commands.import_okf",
    "migrate": "okf.commands.migrate",
    "sql": "sql.commands",
    "capture": "project.commands.capture",
    "sync-docs": "project.commands.sync_docs",
    "install": "harnesses.commands",
    "uninstall": "harnesses.commands",
    "token create": "commands.token",
    "token list": "commands.token",
    "token revoke": "commands.token",
}
NAMES = tuple(MODULES)
# These act on the machine, and are for a person to run there. No tool or route offers them.
LOCAL = ("init", "stores", "doctor", "install", "uninstall", "token create", "token list", "token revoke")


def load(name: str) -> "Command[..., object]":
    module = import_module(f"memfold.{MODULES[name]}")
    operation: Command[..., object] = getattr(module, name.replace("-", "_").replace(" ", "_"))
    return operation
