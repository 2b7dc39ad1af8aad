"""Choose the commands to offer as tools, build their schemas, and read a tool call's arguments."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple

import mcp_types as types

from memfold.agents.mcp.placeholders import without_placeholders
from memfold.agents.mcp.wording import REFUSAL_REASONS, ToolRewording
from memfold.commands import table
from memfold.commands.messages import with_argument_names
from memfold.commands.requests import Parameter, parameters_of, read_request
from memfold.errors import MemfoldError, UsageError
from memfold.layout.base import Layout
from memfold.layout.planner import Planner
from memfold.store.command import Command, Permission, Tool

_MAX_TOOLS = 10
_CORE_COMMANDS = ("recall", "remember", "show", "context", "edit", "forget")
# These are offered, in order, if there is room after the layout's own commands.
_OPTIONAL_COMMANDS = ("review", "merge", "list", "undo")
# The only permissions that an optional argument of an everyday tool may need.
_EVERYDAY_PERMISSIONS = Permission.CONVERSATIONS | Permission.WRITES | Permission.OTHER_STORES
_START = Parameter("start", "integer", "The next_start of a result that was cut", False, (), Permission.NONE)


class ToolPolicy(NamedTuple):
    """Which tools and arguments a client may use. Without `all_tools`, it gets a short list of everyday tools."""

    all_tools: bool = False
    read_only: bool = False
    granted: Permission = Permission.ALL
    commands: Collection[str] = table.NAMES
    may_run: Callable[[Command[..., object]], bool] = lambda command: True
    may_pass: Callable[[Parameter], bool] = lambda parameter: True

    def accepts(self, parameter: Parameter) -> bool:
        """Tell whether a client may pass an argument. The everyday limit does not apply to a required one."""
        granted = self.granted if self.all_tools or parameter.is_required else self.granted & _EVERYDAY_PERMISSIONS
        if self.read_only:
            granted &= ~(Permission.WRITES | Permission.OTHER_STORES)
        return parameter.needs in granted and self.may_pass(parameter)

    def includes(self, command: str) -> bool:
        if command not in self.commands:
            return False
        declared = table.load(command)
        return not declared.is_local and self.may_run(declared) and (declared.can_only_read or not self.read_only)


class ToolCall(NamedTuple):
    command_name: str
    command: Command[..., object]
    request: dict[str, Any]
    start: int


class Toolbox:
    """The tools for one layout and one policy."""

    def __init__(self, layout: Layout, policy: ToolPolicy, *, has_scopes: bool = False) -> None:
        self._layout, self._policy, self._has_scopes = layout, policy, has_scopes
        # The commands behind each tool. Commands such as `orb triage` share one tool, named by their first word.
        self._commands: dict[str, list[str]] = {}
        for command in filter(policy.includes, dict.fromkeys(self._candidates())):
            name = command.split()[0].replace("-", "_")
            if policy.all_tools or name in self._commands or len(self._commands) < _MAX_TOOLS:
                self._commands.setdefault(name, []).append(command)
        self.tools = [
            self._group_tool(name) if name in table.GROUPS else self._command_tool(name) for name in self._commands
        ]
        offered = {command: self._parameters(command) for each in self._commands.values() for command in each}
        self.rewording = ToolRewording(offered)

    def _candidates(self) -> Iterator[str]:
        yield from (*_CORE_COMMANDS, *self._layout.extra_commands, *_OPTIONAL_COMMANDS)
        if self._policy.all_tools:
            yield from (name for name in table.NAMES if not table.is_for_one_layout(name))

    def _parameters(self, command: str) -> dict[str, Parameter]:
        declared = table.load(command)
        parameters = {**parameters_of(declared), **({"start": _START} if declared.tool.paged else {})}
        if self._policy.read_only:
            parameters.pop("peek", None)
        return {name: each for name, each in parameters.items() if self._policy.accepts(each)}

    def _describe(self, command: str) -> Tool:
        """Return a command's description and the arguments to list.

        An everyday tool lists only those that daily work in this layout needs, but accepts the other harmless ones.
        """
        parameters, tool = self._parameters(command), table.load(command).tool
        helps = {name: with_argument_names(each.help) for name, each in parameters.items()}
        if not tool.description:
            return Tool(with_argument_names(table.load(command).description), helps)
        if self._policy.all_tools:
            return Tool(tool.description, {**helps, **tool.arguments})
        listed, unused = {**tool.arguments, "start": _START.help}, set(self._unused_arguments())
        hints = {name: hint for name, hint in listed.items() if name in parameters and name not in unused}
        if command != "remember":
            if not self._has_scopes:
                hints.pop("scope", None)
            return Tool(tool.description, hints)
        planner = self._layout.planner()
        if planner.has_scopes:
            hints["scope"] = f"{hints['scope']}. " * self._has_scopes + "shared: true for every agent"
        if note_types := planner.types or planner.suggested_types:
            hints["type"] = ", ".join(note_types)
        if "source" in planner.required_fields:
            hints["source"] = "Who said it, or where you read it"
        if wording := self._layout.remember_wording:
            return Tool(wording[0], {**hints, "text": wording[1]})
        return Tool(tool.description, hints)

    def _unused_arguments(self) -> Iterator[str]:
        """Yield the everyday arguments that have no effect in this layout."""
        planner = self._layout.planner()
        if not (planner.has_scopes or self._has_scopes):
            yield "scope"
        if "related" not in self._layout.extra_commands:
            yield from ("issue", "path")
        if not planner.matches_names:
            yield "overwrite"

    def _properties(self, command: str) -> dict[str, Any]:
        parameters = self._parameters(command)
        return {
            name: parameters[name].schema | ({"description": hint} if hint else {})
            for name, hint in self._describe(command).arguments.items()
            if name in parameters
        }

    def _command_tool(self, name: str) -> types.Tool:
        [command] = self._commands[name]
        required = [each.name for each in self._parameters(command).values() if each.is_required]
        return self._build_tool(name, self._describe(command).description, self._properties(command), required)

    def _group_tool(self, name: str) -> types.Tool:
        verbs = {command.split()[1]: command for command in self._commands[name]}
        lines = (
            f"{verb}({', '.join(self._properties(each))}): {table.load(each).tool.description}."
            for verb, each in verbs.items()
        )
        properties = {"verb": {"type": "string", "enum": list(verbs)}}
        for command in verbs.values():
            properties |= {key: self._parameters(command)[key].schema for key in self._properties(command)}
        return self._build_tool(name, "\n".join([table.GROUPS[name].tool_description, *lines]), properties, ["verb"])

    def _build_tool(self, name: str, description: str, properties: dict[str, Any], required: list[str]) -> types.Tool:
        commands = self._commands[name]
        # In some layouts `show` records each read in the note, which is a write.
        counts_reads = name == "show" and self._layout.planner().after_reading is not Planner.after_reading
        is_read_only = self._policy.read_only or (not counts_reads and all(map(_never_writes, commands)))
        is_destructive = not counts_reads and not all(table.load(each).tool.only_adds for each in commands)
        annotations = types.ToolAnnotations(
            read_only_hint=is_read_only,
            destructive_hint=None if is_read_only else is_destructive,
            idempotent_hint=True if not is_read_only and table.load(commands[0]).tool.is_idempotent else None,
            open_world_hint=any(map(self._uses_network, commands)),
        )
        schema = {"type": "object", "properties": properties} | ({"required": required} if required else {})
        return types.Tool(name=name, description=description, input_schema=schema, annotations=annotations)

    def _uses_network(self, command: str) -> bool:
        """Tell whether a command can call a tracker or a web site. A brief calls the default tracker unasked."""
        asks_by_default = "tracker" in parameters_of(table.load(command)) and Permission.NETWORK in self._policy.granted
        return asks_by_default or not self._parameters(command).keys().isdisjoint(("tracker", "check_urls"))

    def parse_call(self, name: str, arguments: Mapping[str, Any]) -> ToolCall:
        """Turn a tool call into a command and its checked arguments."""
        if name not in self._commands:
            cause = " This server is read-only." if self._policy.read_only else ""
            raise UsageError(
                "unknown-tool", f"there is no tool `{name[:80]}`.{cause} Use: {', '.join(self._commands)}."
            )
        given, command = dict(arguments), self._commands[name][0]
        if name in table.GROUPS and (command := f"{name} {given.pop('verb', '')}") not in self._commands[name]:
            verbs = ", ".join(each.split()[1] for each in self._commands[name])
            raise UsageError("bad-usage", f"`verb` must be one of: {verbs}.")
        parameters, declared = self._parameters(command), table.load(command)
        given = without_placeholders(given, [name for name, each in parameters.items() if each.is_required])
        if "tags" in given and "tag" in parameters and "tag" not in given:  # results and headers call it `tags`
            given["tag"] = given.pop("tags")
        withheld = {
            name: each for name, each in parameters_of(declared).items() if each.needs and name not in parameters
        }
        turned_off = {name: _refuse_unless_false(withheld[name], given.pop(name)) for name in withheld if name in given}
        request = read_request(parameters, given) | turned_off
        start = max(request.pop("start", 0), 0)
        if (self._policy.read_only or start) and "peek" in parameters_of(declared):  # a later page is not a new read
            request["peek"] = True
        return ToolCall(command, declared, request, start)


def _refuse_unless_false(parameter: Parameter, value: Any) -> bool:
    """Refuse an argument that needs a permission that the server lacks. A flag that is set to false is harmless."""
    if parameter.kind == "boolean" and not parameter.read(value):
        return False
    message = f"this server {REFUSAL_REASONS[parameter.needs]}, so leave out `{parameter.name}`."
    raise MemfoldError("forbidden", f"{message} If it is needed, ask the user.")


def _never_writes(command: str) -> bool:
    declared = table.load(command)
    return declared.can_only_read and not declared.writes_with
