"""How a command is declared: a typed function. Its signature defines its arguments, and its return type its result.

The command line, the Python API, the MCP tools and the HTTP routes are all made from these declarations.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Flag, auto
from typing import Annotated, Any, Concatenate, Generic, Literal, NamedTuple, ParamSpec, TypeVar, get_args

from memfold.errors import ALLOW_SECRET_ADVICE, MemfoldError, UsageError
from memfold.notices import collecting_warnings, warn
from memfold.records import NEW_LIST, record
from memfold.store.session import Call, Session
from memfold.terminal import Output, Pen

# Neither kind of read changes anything. An `admin-read` sees more than the notes, or costs more than a search.
Access = Literal["read", "write", "admin-read", "admin"]
Request = ParamSpec("Request")
Answer = TypeVar("Answer", covariant=True)
# The arguments that the command line was given, by name.
Arguments = Mapping[str, Any]
# Every optional argument of a read is a filter, and so is an optional positional one. These flags are filters too.
_FILTERS_OF_WRITES = ("public_if", "public_path", "allow", "domain", "week", "code", "tracker", "source_file")


@record
class Result:
    """`warnings` says what was cut, skipped or doubtful. `warning_codes` has a stable code for each, in order."""

    warnings: list[str] = NEW_LIST
    warning_codes: list[str] = NEW_LIST


@record
class WriteResult(Result):
    """`changed` holds absolute paths. After a dry run they are what would change, and `diff` shows how."""

    changed: list[str] = NEW_LIST
    dry_run: bool = False
    diff: str | None = None


ResultType = TypeVar("ResultType", bound=Result)


class Permission(Flag):
    """What an argument lets a command do beyond its usual work. Each server grants some of these."""

    NONE = 0
    # It makes a command write that otherwise only reads.
    WRITES = auto()
    OTHER_STORES = auto()
    # It names a file or folder anywhere on the machine. Every argument that takes a path needs this.
    FILES = auto()
    NETWORK = auto()
    # It downloads a model, unless the machine already has it.
    MODELS = auto()
    # It erases what `undo` would otherwise bring back.
    ERASURE = auto()
    SECRETS = auto()
    # It reads the harnesses' logs of past conversations.
    CONVERSATIONS = auto()
    ALL = CONVERSATIONS | WRITES | OTHER_STORES | FILES | NETWORK | MODELS | ERASURE | SECRETS


class Argument(NamedTuple):
    help: str
    # The value's name in the help text. With two names, the flag takes two values.
    value: str | tuple[str, str] | None = None
    # Whether `-` on the command line stands for standard input.
    stdin: bool = False
    # Whether several words on the command line make one value.
    words: bool = False
    needs: Permission = Permission.NONE
    # Whether it is a user's id, which may be any text that is not empty.
    is_user: bool = False


NoteName = Annotated[
    str | os.PathLike[str], Argument("The note's id or path, or a title, name or alias that is unique.", "ID")
]
DryRun = Annotated[bool, Argument("Show the diff and change nothing.")]
AllowSecret = Annotated[
    bool, Argument("Save it even if it looks like a key, token or password.", needs=Permission.SECRETS)
]
PlanArgument = Annotated[
    Mapping[str, Any] | str | None,
    Argument("The decision, as JSON, or - to read it from standard input.", "JSON", stdin=True),
]
NoteScope = Annotated[
    str | None,
    Argument("The scope that the note is in. `project` allows a write in an untrusted store.", "user|local|project"),
]
Reason = Annotated[str | None, Argument("Why, for the store's log.", "TEXT")]
IfHash = Annotated[str | None, Argument("Refuse unless the note still has this hash, which `show` gives.", "HASH")]


class Tool(NamedTuple):
    """How MCP offers a command. Keep it short, since a model reads it in every conversation."""

    # By default, the command's docstring and all its arguments.
    description: str = ""
    # The arguments that an everyday server lists, each with a hint if its name is not enough.
    arguments: Mapping[str, str] = {}
    # The fields that a long result is paged through: one text, or lists taken one after the other.
    paged: tuple[str, ...] = ()
    # Leaves out the parts of a result that would cost a model tokens and tell it nothing.
    trim: Callable[[dict[str, Any]], dict[str, Any]] | None = None
    only_adds: bool = False
    is_idempotent: bool = False


class Command(Generic[Request, Answer]):
    """A declared function. Calling it checks the arguments, runs it, and adds its warnings to its result."""

    def __init__(
        self,
        function: Callable[Concatenate[Call, Request], Answer],
        access: Access,
        example: str,
        writes_with: tuple[str, ...],
        is_local: bool,
        is_for_users: bool,
        is_public: bool,
        is_long_running: bool,
        is_slow: bool,
        route: str | None,
        tool: Tool,
    ) -> None:
        self.function, self.access, self.example, self.writes_with = function, access, example, writes_with
        self.is_local, self.is_public, self.is_long_running = is_local, is_public, is_long_running
        self.is_for_users, self.is_slow, self.route, self.tool = is_for_users, is_slow, route, tool
        self.name, self.description = self.function.__name__, description_of(self.function)
        self.can_only_read = self.access in ("read", "admin-read")
        self.render: Callable[[Any, Arguments, Pen], Output] | None = None
        # Runs before a command that uses the memory, unless it is a dry run. The command table sets it.
        self.prepare: Callable[[Session], None] | None = None
        code = self.function.__code__
        self._positionals = code.co_varnames[1 : code.co_argcount]
        self._required = self._positionals[: len(self._positionals) - len(self.function.__defaults__ or ())]

    def __reduce__(self) -> tuple[Callable[..., object], tuple[str]]:
        """Another process gets its own declaration, by name."""
        from pkgutil import resolve_name

        return resolve_name, (f"{self.function.__module__}:{self.name}",)

    def renderer(self, render: Callable[[Answer, Arguments, Pen], Output]) -> Callable[..., Output]:
        """Decorate the function that prints this command's result for a person."""
        self.render = render
        return render

    def __call__(self, call: Call, /, *arguments: Request.args, **options: Request.kwargs) -> Answer:
        request = dict(zip(self._positionals[: len(arguments)], arguments, strict=True), **options)
        texts = {name: value for name, value in request.items() if not self.argument(name).is_user}
        _require_text(texts)
        self._refuse_empty_filters(texts)
        function: Callable[..., Answer] = self.function

        def run() -> Answer:
            if call.session.is_for_a_user:
                return self._run_for_a_user(call, request)
            if not self.is_local and self.name != "where" and call.session.scopes:
                call.session.require_enabled()
                if self.prepare and not request.get("dry_run"):
                    self.prepare(call.session)
            return function(call, **request)

        with collecting_warnings() as warnings, self._without_unusable_advice():
            if self.access == "write" and any("<" in text or "&lt;" in text for text in _strings(request)):
                from memfold.store.sent_text import cleaned_request

                request = cleaned_request(request, self.function.__annotations__)
            self._refuse_secret_reason(request)
            result = call.session.run(run)
        assert isinstance(result, Result)
        result.warnings += warnings
        result.warning_codes += warnings.values()
        return result

    def only_reads(self, request: Mapping[str, object]) -> bool:
        return self.can_only_read and not any(map(request.get, self.writes_with))

    def argument(self, name: str) -> Argument:
        declared = get_args(self.function.__annotations__.get(name))
        return next((each for each in declared if isinstance(each, Argument)), _PLAIN_ARGUMENT)

    def _run_for_a_user(self, call: Call, request: Mapping[str, Any]) -> Answer:
        """Run it so that it reaches nothing outside the user's store."""
        if not self.is_for_users:
            raise MemfoldError("forbidden", "this command reaches beyond one user's memory. Run it without a user.")
        needs = {name: self.argument(name).needs for name, value in request.items() if value}
        if any(Permission.CONVERSATIONS in each for each in needs.values()):
            raise MemfoldError("forbidden", "a user's memory has no conversations. Leave out --conversations.")
        if wider := [name for name, each in needs.items() if Permission.OTHER_STORES in each]:
            warn("one-user", "only this user's memory was read, since it shares nothing with other stores.")
        function: Callable[..., Answer] = self.function
        confined = call._replace(caller=call.caller._replace(is_confined=True))
        return function(confined, **{name: value for name, value in request.items() if name not in wider})

    @staticmethod
    def _refuse_secret_reason(given: Mapping[str, object]) -> None:
        if given.get("reason") and not (given.get("allow_secret") or given.get("purge")):
            from memfold.store.secret_guard import refuse_secrets_in

            refuse_secrets_in(str(given["reason"]), "the reason")

    @contextmanager
    def _without_unusable_advice(self) -> Iterator[None]:
        """Drop the advice to pass --allow-secret from an error, if this command has no such flag."""
        try:
            yield
        except MemfoldError as error:
            if error.message.endswith(ALLOW_SECRET_ADVICE) and "allow_secret" not in self.function.__annotations__:
                raise MemfoldError(error.code, error.message.removesuffix(ALLOW_SECRET_ADVICE).rstrip()) from None
            raise

    def _refuse_empty_filters(self, given: Mapping[str, object]) -> None:
        """Refuse an empty filter, as from a variable that was never set. It would select everything."""
        for name, value in given.items():
            is_filter = self.can_only_read or name in self._positionals or name in _FILTERS_OF_WRITES
            if is_filter and name not in self._required and not all(text.strip() for text in _strings(value)):
                label = f"the {name}" if name in self._positionals else f"--{name.replace('_', '-')}"
                raise UsageError("empty-text", f"{label} is empty. Give it a value, or leave it out.")


_PLAIN_TOOL, _PLAIN_ARGUMENT = Tool(), Argument("")


def command(
    access: Access,
    example: str,
    *,
    writes_with: tuple[str, ...] = (),
    is_local: bool = False,
    is_for_users: bool | None = None,
    is_public: bool = False,
    is_long_running: bool = False,
    is_slow: bool = False,
    route: str | None = "",
    tool: Tool = _PLAIN_TOOL,
) -> Callable[[Callable[Concatenate[Call, Request], ResultType]], Command[Request, ResultType]]:
    """Declare a command.

    writes_with: the arguments that make a reading command write.
    is_local: it acts on this machine and is for a person to run, so no tool or route offers it.
    is_for_users: it can run on one user's store. By default, unless it is local. One that reads this machine's
        conversations, repository or trackers must say False.
    is_public: a `public` token may run it, on the store's public notes.
    is_long_running: it indexes many times in one process, as a server does.
    is_slow: it reads or writes the whole store, so a server runs it in a child process. So do all that administer.
    route: its HTTP method and path, if they are not made from its name. None if no JSON route can carry it.
    """
    is_slow = is_slow or access in ("admin", "admin-read")
    is_for_users = not is_local if is_for_users is None else is_for_users
    return lambda function: Command(
        function, access, example, writes_with, is_local, is_for_users, is_public, is_long_running, is_slow, route, tool
    )


def description_of(function: Callable[..., Any]) -> str:
    return "\n".join(line.strip() for line in (function.__doc__ or "").splitlines()).strip()


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.items() if isinstance(value, Mapping) else value:
            yield from _strings(item)


def _require_text(arguments: Any) -> None:
    for string in _strings(arguments):
        if "\0" in string or not (string.isascii() or string.encode(errors="ignore").decode() == string):
            raise UsageError("not-text", "an argument is not UTF-8 text, or holds a NUL. Convert it and retry.")


def repeat_warnings(result: Result, prefix: str = "") -> None:
    """Pass on the warnings of a command that the running command has called."""
    for code, message in zip(result.warning_codes, result.warnings, strict=True):
        warn(code, prefix + message)


def listed(values: str | Sequence[str]) -> list[str]:
    """Return a repeatable argument as a list, even if it was given as a single string."""
    return [values] if isinstance(values, str) else list(values)
