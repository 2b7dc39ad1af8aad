"""How a command is declared: a typed function, whose signature is its request and return type its result."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Concatenate, Generic, Literal, NamedTuple, ParamSpec, TypeVar

from memfold.errors import UsageError
from memfold.notices import collecting_warnings, warn
from memfold.store.call import Call

# Both kinds of read change nothing. An `admin` one sees more than the notes, or costs more than a search.
Access = Literal["read", "write", "admin-read", "admin"]
Request = ParamSpec("Request")
Answer = TypeVar("Answer", covariant=True)
# Every optional argument of a read selects something, as does an optional positional one. These flags do too.
_FILTERS_OF_WRITES = ("public_if", "public_path", "allow", "domain", "week", "code", "tracker", "source_file")


@dataclass(kw_only=True)
class Result:
    """What was cut, skipped or doubtful is in `warnings`. `warning_codes` has a stable code for each, in order."""

    warnings: list[str] = field(default_factory=list)
    warning_codes: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class WriteResult(Result):
    """`changed` holds absolute paths. After a dry run they are what would change, and `diff` shows how."""

    changed: list[str] = field(default_factory=list)
    dry_run: bool = False
    diff: str | None = None


ResultType = TypeVar("ResultType", bound=Result)


class Argument(NamedTuple):
    help: str
    # What help calls the value. Two names ask for two values.
    value: str | tuple[str, str] | None = None
    # Whether `-` on the command line stands for standard input.
    stdin: bool = False
    # Whether several words on the command line make one value.
    words: bool = False


NoteName = Annotated[
    str | os.PathLike[str], Argument("The note's id or path, or a title, name or alias that is unique.", "ID")
]
DryRun = Annotated[bool, Argument("Show the diff and change nothing.")]
AllowSecret = Annotated[bool, Argument("Save it though it looks like a key, token or password.")]
PlanArgument = Annotated[
    Mapping[str, Any] | str | None,
    Argument("The decision, as JSON, or - to read it from standard input.", "JSON", stdin=True),
]
Reason = Annotated[str | None, Argument("Why, for the store's log.", "TEXT")]
IfHash = Annotated[str | None, Argument("Refuse unless the note still has this hash, which `show` gives.", "HASH")]


class Command(Generic[Request, Answer]):
    """One that has `writes_with` changes nothing unless it is given one of those arguments."""

    def __init__(
        self,
        function: Callable[Concatenate[Call, Request], Answer],
        access: Access,
        example: str,
        writes_with: tuple[str, ...],
    ) -> None:
        self.function, self.access, self.example, self.writes_with = function, access, example, writes_with
        self.name, self.description = function.__name__, description_of(function)
        self.can_only_read = access in ("read", "admin-read")
        code = function.__code__
        self._positionals = code.co_varnames[1 : code.co_argcount]
        self._required = self._positionals[: len(self._positionals) - len(function.__defaults__ or ())]

    def __call__(self, call: Call, /, *arguments: Request.args, **options: Request.kwargs) -> Answer:
        _require_text([arguments, options])
        request = dict(zip(self._positionals, arguments, strict=False)) | options
        self._refuse_empty_filters(request)
        if request.get("reason") and not (request.get("allow_secret") or request.get("purge")):
            from memfold.store.secret_guard import refuse_secrets_in

            refuse_secrets_in(str(request["reason"]), "the reason")
        with collecting_warnings() as warnings:
            result = call.session.run(lambda: self.function(call, *arguments, **options))
        assert isinstance(result, Result)
        result.warnings += warnings
        result.warning_codes += warnings.values()
        return result

    def _refuse_empty_filters(self, given: Mapping[str, object]) -> None:
        """An empty filter, as from a variable that was never set, would otherwise select everything."""
        for name, value in given.items():
            is_filter = self.can_only_read or name in self._positionals or name in _FILTERS_OF_WRITES
            if is_filter and name not in self._required and not all(text.strip() for text in _strings(value)):
                label = f"the {name}" if name in self._positionals else f"--{name.replace('_', '-')}"
                raise UsageError("empty-text", f"{label} is empty. Give it a value, or leave it out.")


def command(
    access: Access, example: str, *, writes_with: tuple[str, ...] = ()
) -> Callable[[Callable[Concatenate[Call, Request], ResultType]], Command[Request, ResultType]]:
    return lambda function: Command(function, access, example, writes_with)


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
    """Give the warnings of a command that the running one has called."""
    for code, message in zip(result.warning_codes, result.warnings, strict=True):
        warn(code, prefix + message)


def listed(values: str | Sequence[str]) -> list[str]:
    """A repeatable argument, given once or as a list."""
    return [values] if isinstance(values, str) else list(values)
