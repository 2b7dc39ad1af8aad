"""Which commands a server offers as tools, and with what schema."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mcp import types

from memfold.agents.mcp.placeholders import without_placeholders
from memfold.agents.mcp.wording import REFUSED, ToolRewording
from memfold.commands import table
from memfold.commands.messages import with_argument_names
from memfold.commands.requests import Parameter, parameters_of, read_request
from memfold.errors import MemfoldError, UsageError
from memfold.layout.base import Layout
from memfold.layout.planner import Planner
from memfold.store.command import Command, Permission, Tool

_MOST_TOOLS = 10
_CORE = ("recall", "remember", "show", "context", "edit", "forget")
# These fill the places that the layout's own verbs leave.
_NEXT = ("review", "merge", "list", "undo")
# All that the everyday tools may reach through an argument that they do not list.
_EVERYDAY = Permission.WRITES | Permission.OTHER_STORES
_START = Parameter("start", "integer", "The next_start of a result that was cut", False, (), Permission.NONE)


class Offer(NamedTuple):
    """What a client may do."""

    everything: bool = False
    read_only: bool = False
    granted: Permission = Permission.ALL
    commands: Collection[str] = table.NAMES
    may_run: Callable[[Command[..., object]], bool] = lambda command: True
    may_pass: Callable[[Parameter], bool] = lambda parameter: True

    def accepts(self, parameter: Parameter) -> bool:
        """A required argument comes with its tool, which lists it."""
        granted = self.granted if self.everything or parameter.is_required else self.granted & _EVERYDAY
        if self.read_only:
            granted &= ~(Permission.WRITES | Permission.OTHER_STORES)
        return parameter.needs in granted and self.may_pass(parameter)

    def includes(self, command: str) -> bool:
        if command not in self.commands:
            return False
        declared = table.load(command)
        return not declared.is_local and self.may_run(declared) and (declared.can_only_read or not self.read_only)


class ToolCall(NamedTuple):
    name: str
    command: Command[..., object]
    request: dict[str, Any]
    paged: Sequence[str]
    start: int


class Toolbox:
    def __init__(self, layout: Layout, offer: Offer) -> None:
        self._layout, self._offer = layout, offer
        # The commands behind each tool. Verbs such as `orb triage` share the one named for their first word.
        self._commands: dict[str, list[str]] = {}
        for command in filter(offer.includes, dict.fromkeys(self._candidates())):
            name = command.split()[0].replace("-", "_")
            if offer.everything or name in self._commands or len(self._commands) < _MOST_TOOLS:
                self._commands.setdefault(name, []).append(command)
        self.tools = [self._group(name) if name in table.GROUPS else self._tool(name) for name in self._commands]
        offered = {command: self._parameters(command) for each in self._commands.values() for command in each}
        self.rewording = ToolRewording(offered)

    def _candidates(self) -> Iterator[str]:
        yield from (*_CORE, *self._layout.extra_commands, *_NEXT)
        if self._offer.everything:
            yield from (name for name in table.NAMES if not table.is_for_one_layout(name))

    def _parameters(self, command: str) -> dict[str, Parameter]:
        declared = table.load(command)
        parameters = {**parameters_of(declared), **({"start": _START} if declared.tool.paged else {})}
        if self._offer.read_only:
            parameters.pop("peek", None)
        return {name: each for name, each in parameters.items() if self._offer.accepts(each)}

    def _wording(self, command: str) -> Tool:
        """An everyday tool lists only what daily work in this layout needs. It accepts the other harmless arguments."""
        parameters, short = self._parameters(command), table.load(command).tool
        helps = {name: with_argument_names(each.help) for name, each in parameters.items()}
        if not short.description:
            return Tool(with_argument_names(table.load(command).description), helps)
        if self._offer.everything:
            return Tool(short.description, {**helps, **short.arguments})
        listed, unused = {**short.arguments, "start": _START.help}, set(self._unused_here())
        hints = {name: hint for name, hint in listed.items() if name in parameters and name not in unused}
        if command != "remember":
            return Tool(short.description, hints)
        planner = self._layout.planner()
        if note_types := planner.types or planner.suggested_types:
            hints["type"] = ", ".join(note_types)
        if wording := self._layout.remember_wording:
            return Tool(wording[0], {**hints, "text": wording[1]})
        return Tool(short.description, hints)

    def _unused_here(self) -> Iterator[str]:
        """The everyday arguments that this layout has no use for."""
        planner = self._layout.planner()
        if not planner.has_scopes:
            yield "scope"
        if "related" not in self._layout.extra_commands:
            yield from ("issue", "path")
        if not planner.matches_names:
            yield "overwrite"

    def _schema(self, command: str) -> dict[str, Any]:
        parameters = self._parameters(command)
        return {
            name: parameters[name].schema | ({"description": hint} if hint else {})
            for name, hint in self._wording(command).arguments.items()
            if name in parameters
        }

    def _tool(self, name: str) -> types.Tool:
        [command] = self._commands[name]
        required = [each.name for each in self._parameters(command).values() if each.is_required]
        return self._declared(name, self._wording(command).description, self._schema(command), required)

    def _group(self, name: str) -> types.Tool:
        verbs = {command.split()[1]: command for command in self._commands[name]}
        lines = (
            f"{verb}({', '.join(self._schema(each))}): {table.load(each).tool.description}."
            for verb, each in verbs.items()
        )
        properties = {"verb": {"type": "string", "enum": list(verbs)}}
        for command in verbs.values():
            properties |= {key: self._parameters(command)[key].schema for key in self._schema(command)}
        return self._declared(name, "\n".join([table.GROUPS[name].tool_description, *lines]), properties, ["verb"])

    def _declared(self, name: str, description: str, properties: dict[str, Any], required: list[str]) -> types.Tool:
        commands = self._commands[name]
        counts = name == "show" and self._layout.planner().after_reading is not Planner.after_reading
        is_read = self._offer.read_only or (not counts and all(map(_always_reads, commands)))
        annotations = types.ToolAnnotations(
            read_only_hint=is_read,
            destructive_hint=None
            if is_read
            else not counts and not all(table.load(each).tool.only_adds for each in commands),
            idempotent_hint=True if not is_read and table.load(commands[0]).tool.is_idempotent else None,
            open_world_hint=any(map(self._calls_out, commands)),
        )
        schema = {"type": "object", "properties": properties} | ({"required": required} if required else {})
        return types.Tool(name=name, description=description, input_schema=schema, annotations=annotations)

    def _calls_out(self, command: str) -> bool:
        """Whether it can ask a tracker or a web site. A brief asks the usual tracker with no argument for it."""
        asks_unbidden = "tracker" in parameters_of(table.load(command)) and Permission.NETWORK in self._offer.granted
        return asks_unbidden or not self._parameters(command).keys().isdisjoint(("tracker", "check_urls"))

    def call(self, name: str, arguments: Mapping[str, Any]) -> ToolCall:
        if name not in self._commands:
            cause = " This server is read-only." if self._offer.read_only else ""
            raise UsageError(
                "unknown-tool", f"there is no tool `{name[:80]}`.{cause} Use: {', '.join(self._commands)}."
            )
        given, command = dict(arguments), self._commands[name][0]
        if name in table.GROUPS and (command := f"{name} {given.pop('verb', '')}") not in self._commands[name]:
            verbs = ", ".join(each.split()[1] for each in self._commands[name])
            raise UsageError("bad-usage", f"`verb` must be one of: {verbs}.")
        parameters, declared = self._parameters(command), table.load(command)
        given = without_placeholders(given, [name for name, each in parameters.items() if each.is_required])
        if "tags" in given and "tag" in parameters and "tag" not in given:  # as results, and headers, spell it
            given["tag"] = given.pop("tags")
        withheld = {
            name: each for name, each in parameters_of(declared).items() if each.needs and name not in parameters
        }
        declined = {name: _declined(withheld[name], given.pop(name)) for name in withheld if name in given}
        request = read_request(parameters, given) | declined
        start = max(request.pop("start", 0), 0)
        if (self._offer.read_only or start) and "peek" in parameters_of(declared):  # a further page is no new reading
            request["peek"] = True
        return ToolCall(command, declared, request, declared.tool.paged, start)


def _declined(parameter: Parameter, value: Any) -> bool:
    """Refuse an argument that reaches further than the server may, unless it is only turned off."""
    if parameter.kind == "boolean" and not parameter.read(value):
        return False
    message = f"this server {REFUSED[parameter.needs]}, so leave out `{parameter.name}`. If it is needed, ask the user."
    raise MemfoldError("forbidden", message)


def _always_reads(command: str) -> bool:
    declared = table.load(command)
    return declared.can_only_read and not declared.writes_with
