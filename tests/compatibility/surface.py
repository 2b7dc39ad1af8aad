"""The public surface, one promise a line. Run it to add the new lines to surface.txt."""

import dataclasses
import inspect
import re
from importlib import import_module
from pathlib import Path

import memfold
from memfold import results
from memfold.agents.hooks.request import HOOKS
from memfold.agents.mcp.tools import Toolbox, ToolPolicy
from memfold.cli.parser import COMPLETION, Parser, add_arguments
from memfold.cli.services import SERVICES
from memfold.commands import table
from memfold.harnesses.known import HARNESSES
from memfold.server.graph.command import graph
from memfold.server.openapi import description
from memfold.sql.tables import TABLES
from memfold.storage.settings import StoreSettings, UserSettings
from memfold.store.discovery import layouts

RECORD = Path(__file__).with_name("surface.txt")
BUILT_IN = ("agent-vault", "claude", "memorb", "okf", "plain", "tiered")
# These have no registry: each is spelled where it is used.
SPELLED_IN_SOURCE = {
    "error": r'Error\(\s*"([a-z0-9-]+)",',
    "warning": r'\bwarn\(\s*"([a-z0-9-]+)",',
    "finding": r'"(?!error")([a-z0-9-]+)",\s*"(?:error|warning|info)",(?! "caution")',
    "variable": r'"(MEMFOLD_[A-Z_]+)"',
    "option": r'\boptions\.get\("(?!nargs)(\w+)"',
    "route": r'routing\.Route\("(/\w+)"',
}
# No line is ever removed from the record. This one came from a list of Markdown alert names, and was never a code.
RECORDED_BY_MISTAKE = {"finding important"}


def signature(name, function):
    """An argument that is optional gives a line more, so that it can become so and never stop being so."""
    yield f"python {name}"
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name not in ("self", "call"):
            yield f"python {name}({each.name})"
            yield from [f"python {name}({each.name} at {position})"] * (each.kind is each.POSITIONAL_OR_KEYWORD)
            yield from [f"python {name}({each.name} optional)"] * (each.default is not each.empty)


def python():
    for module in map(import_module, ("memfold", "memfold.results", "memfold.layout")):
        yield from (f"python {module.__name__}.{name}" for name in module.__all__)
    for name in ("open", "open_async", "init", "Memory", "AsyncMemory"):
        yield from signature(name, getattr(memfold, name))
    for name in vars(memfold.Memory):
        yield from () if name[0] == "_" else signature(f"Memory.{name}", getattr(memfold.Memory, name))
    for module, name in (("anthropic", "MemoryTool"), ("anthropic", "AsyncMemoryTool"), ("langgraph", "MemfoldStore")):
        yield from signature(f"adapters.{module}.{name}", getattr(import_module(f"memfold.adapters.{module}"), name))
    for name in results.__all__:
        yield from (f"json {name}.{field.name}" for field in dataclasses.fields(getattr(results, name)))


def command_line():
    yield f"command {COMPLETION}"
    for name, command in ({name: table.load(name) for name in table.NAMES} | SERVICES).items():
        yield f"command {name} -> {getattr(command.function.__annotations__['return'], '__name__', None)}"
        for action in add_arguments(Parser(), command)._actions:
            yield from (f"command {name} {spelling}" for spelling in action.option_strings or [action.dest])


def tools():
    for layout in BUILT_IN:
        yield from (f"tool {tool.name} in {layout}" for tool in Toolbox(layouts()[layout], ToolPolicy()).tools)
        for tool in Toolbox(layouts()[layout], ToolPolicy(all_tools=True)).tools:
            yield from (f"tool {tool.name}({name})" for name in ("", *tool.input_schema["properties"]))


def routes():
    for name, schema in description()["components"]["schemas"].items():
        yield from (f"json {name}.{key}" for key in schema.get("properties", ()))
    yield from (f"json graph.{field.name}" for field in dataclasses.fields(graph.function.__annotations__["return"]))
    for path, methods in description()["paths"].items():
        for method, about in methods.items():
            body = about.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
            names = ["", *(each["name"] for each in about.get("parameters", ())), *body.get("properties", ())]
            yield from (f"route {method.upper()} {path} {name}".strip() for name in names)


def tables():
    return (f"sql {table.name}.{column.name} {column.type}" for table in TABLES for column in table.columns)


def settings():
    return (f"setting {kind.__name__}.{name}" for kind in (StoreSettings, UserSettings) for name in kind._fields)


def names():
    """Those that users write in their own settings and programs."""
    yield from (f"hook {event}" for event in HOOKS)
    yield from (f"harness {name}" for name in HARNESSES)
    files = {file: file.read_text(encoding="utf-8") for file in Path(memfold.__file__).parent.rglob("*.py")}
    for kind, pattern in SPELLED_IN_SOURCE.items():
        # Conversations have no findings, and their lists of log levels would look like some.
        source = "".join(text for file, text in files.items() if kind != "finding" or "conversations" not in file.parts)
        yield from (f"{kind} {name}" for name in re.findall(pattern, source))


def current():
    return {*python(), *command_line(), *tools(), *routes(), *tables(), *settings(), *names()}


def recorded():
    return set(RECORD.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    RECORD.write_text("".join(f"{line}\n" for line in sorted(recorded() | current())), encoding="utf-8")
