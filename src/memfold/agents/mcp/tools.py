"""Which operations a server offers as tools, and with what schema."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mcp.types import Tool, ToolAnnotations

from memfold.agents.mcp.messages import Rewording, with_argument_names
from memfold.agents.mcp.paging import PAGED
from memfold.agents.mcp.placeholders import without_placeholders
from memfold.agents.mcp.wording import CAPTURE, EVERYDAY, GROUPS, HINTS, REFUSED, VERBS, Wording
from memfold.commands import table
from memfold.commands.reach import Reach
from memfold.commands.requests import Parameter, parameters_of, read_request
from memfold.errors import MemfoldError, UsageError
from memfold.layout.base import Layout
from memfold.layout.planner import Planner
from memfold.store.command import Command

_MOST_TOOLS = 10
_CORE = ("recall", "remember", "show", "context", "edit", "forget")
# These fill the places that the layout's own verbs leave.
_NEXT = ("review", "merge", "list", "undo")
_ONLY_ADD = ("checkpoint", "export-okf", "reindex", "orb attach")
_REPEATABLE = ("capture", "sync-docs", "import-okf", "migrate", "reindex", "lint")
# All that the everyday tools may reach through an argument that they do not list.
_EVERYDAY_REACH = Reach.WRITES | Reach.OTHER_STORES
_START = Parameter("start", "integer", "The next_start of a result that was cut", False, (), Reach.NONE)


class Offer(NamedTuple):
    """What a client may do."""

    everything: bool = False
    read_only: bool = False
    reach: Reach = Reach.ALL
    commands: Collection[str] = set(table.NAMES) - set(table.LOCAL)
    may_run: Callable[[Command[..., object]], bool] = lambda operation: True
    may_pass: Callable[[Parameter], bool] = lambda parameter: True

    def accepts(self, parameter: Parameter) -> bool:
        """A required argument comes with its tool, which lists it."""
        reach = self.reach if self.everything or parameter.is_required else self.reach & _EVERYDAY_REACH
        if self.read_only:
            reach &= ~(Reach.WRITES | Reach.OTHER_STORES)
        return parameter.reach in reach and self.may_pass(parameter)

    def includes(self, command: str) -> bool:
        if command not in self.commands:
            return False
        operation = table.load(command)
        return self.may_run(operation) and (operation.can_only_read or not self.read_only)


class ToolCall(NamedTuple):
    command: str
    operation: Command[..., object]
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
        self.tools = [self._group(name) if name in GROUPS else self._tool(name) for name in self._commands]
        offered = {command: self._parameters(command) for each in self._commands.values() for command in each}
        self.rewording = Rewording(offered, {"memfold", type(layout).__module__.partition(".")[0]})

    def _candidates(self) -> Iterator[str]:
        yield from (*_CORE, *self._layout.verbs, *_NEXT)
        if self._offer.everything:
            of_a_layout = (*VERBS, "checkpoint", "weekly")
            yield from (name for name in table.NAMES if name not in of_a_layout)

    def _parameters(self, command: str) -> dict[str, Parameter]:
        parameters = {**parameters_of(table.load(command)), **({"start": _START} if command in PAGED else {})}
        if self._offer.read_only:
            parameters.pop("peek", None)
        return {name: each for name, each in parameters.items() if self._offer.accepts(each)}

    def _wording(self, command: str) -> Wording:
        """An everyday tool lists only what daily work in this layout needs. It accepts the other harmless arguments."""
        parameters, short = self._parameters(command), EVERYDAY.get(command) or VERBS.get(command)
        helps = {name: HINTS.get(name) or with_argument_names(each.help) for name, each in parameters.items()}
        if not short:
            return Wording(with_argument_names(table.load(command).description), helps)
        if self._offer.everything:
            return Wording(short.description, {**helps, **short.arguments})
        listed, unused = {**short.arguments, "start": _START.help}, set(self._unused_here())
        hints = {name: hint for name, hint in listed.items() if name in parameters and name not in unused}
        if command != "remember":
            return Wording(short.description, hints)
        planner = self._layout.planner()
        if types := planner.types or planner.usual_types:
            hints["type"] = ", ".join(types)
        if "orb triage" in self._layout.verbs:
            return Wording(CAPTURE.description, {**hints, **CAPTURE.arguments})
        return Wording(short.description, hints)

    def _unused_here(self) -> Iterator[str]:
        """The everyday arguments that this layout has no use for."""
        planner = self._layout.planner()
        if not planner.routes:
            yield "scope"
        if "related" not in self._layout.verbs:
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

    def _tool(self, name: str) -> Tool:
        [command] = self._commands[name]
        required = [each.name for each in self._parameters(command).values() if each.is_required]
        return self._declared(name, self._wording(command).description, self._schema(command), required)

    def _group(self, name: str) -> Tool:
        verbs = {command.split()[1]: command for command in self._commands[name]}
        lines = (f"{verb}({', '.join(self._schema(each))}): {VERBS[each].description}." for verb, each in verbs.items())
        properties = {"verb": {"type": "string", "enum": list(verbs)}}
        for command in verbs.values():
            properties |= {key: self._parameters(command)[key].schema for key in self._schema(command)}
        return self._declared(name, "\n".join([GROUPS[name], *lines]), properties, ["verb"])

    def _declared(self, name: str, description: str, properties: dict[str, Any], required: list[str]) -> Tool:
        commands = self._commands[name]
        counts = name == "show" and self._layout.planner().after_reading is not Planner.after_reading
        is_read = self._offer.read_only or (not counts and all(map(_always_reads, commands)))
        annotations = ToolAnnotations(
            read_only_hint=is_read,
            destructive_hint=None if is_read else not counts and any(each not in _ONLY_ADD for each in commands),
            idempotent_hint=True if not is_read and commands[0] in _REPEATABLE else None,
            open_world_hint=any(map(self._calls_out, commands)),
        )
        schema = {"type": "object", "properties": properties} | ({"required": required} if required else {})
        return Tool(name=name, description=description, input_schema=schema, annotations=annotations)

    def _calls_out(self, command: str) -> bool:
        """Whether it can ask a tracker or a web site. A brief asks the usual tracker with no argument for it."""
        asks_unbidden = "tracker" in parameters_of(table.load(command)) and Reach.NETWORK in self._offer.reach
        return asks_unbidden or not self._parameters(command).keys().isdisjoint(("tracker", "check_urls"))

    def call(self, name: str, arguments: Mapping[str, Any]) -> ToolCall:
        if name not in self._commands:
            cause = " This server is read-only." if self._offer.read_only else ""
            raise UsageError(
                "unknown-tool", f"there is no tool `{name[:80]}`.{cause} Use: {', '.join(self._commands)}."
            )
        given, command = dict(arguments), self._commands[name][0]
        if name in GROUPS and (command := f"{name} {given.pop('verb', '')}") not in self._commands[name]:
            verbs = ", ".join(each.split()[1] for each in self._commands[name])
            raise UsageError("bad-usage", f"`verb` must be one of: {verbs}.")
        parameters, operation = self._parameters(command), table.load(command)
        given = without_placeholders(given, [name for name, each in parameters.items() if each.is_required])
        if "tags" in given and "tag" in parameters and "tag" not in given:  # as results, and headers, spell it
            given["tag"] = given.pop("tags")
        withheld = {
            name: each for name, each in parameters_of(operation).items() if each.reach and name not in parameters
        }
        declined = {name: _declined(withheld[name], given.pop(name)) for name in withheld if name in given}
        request = read_request(parameters, given) | declined
        start = max(request.pop("start", 0), 0)
        if (self._offer.read_only or start) and "peek" in parameters_of(operation):  # a further page is no new reading
            request["peek"] = True
        return ToolCall(command, operation, request, PAGED.get(command, ()), start)


def _declined(parameter: Parameter, value: Any) -> bool:
    """Refuse an argument that reaches further than the server may, unless it is only turned off."""
    if parameter.kind == "boolean" and not parameter.read(value):
        return False
    message = f"this server {REFUSED[parameter.reach]}, so leave out `{parameter.name}`. If it is needed, ask the user."
    raise MemfoldError("forbidden", message)


def _always_reads(command: str) -> bool:
    operation = table.load(command)
    return operation.can_only_read and not operation.writes_with
