"""Run one command. This is the command line's one error boundary."""

import gc
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

from memfold.cli.allocator import return_freed_memory
from memfold.cli.arguments import STORE_FLAGS, read_simple
from memfold.commands import table
from memfold.errors import MemfoldError, UsageError
from memfold.notices import progress_listener
from memfold.store import discovery
from memfold.store.session import Call, Session, chosen_index_url
from memfold.terminal import Output, Pen, Progress

if TYPE_CHECKING:
    from memfold.cli.services import Service


def main(words: Sequence[str]) -> int:
    try:
        for length in (1, 2):
            if (name := " ".join(words[:length])) in table.NAMES:
                return _run(name, words[length:])
        from memfold.cli.services import SERVICES

        if words and words[0] in SERVICES:
            return _serve(words[0], SERVICES[words[0]], words[1:])
        return _help_or_completion(words)
    except MemfoldError as error:
        if "--json" in words:
            _print_json({"error": {"code": error.code, "message": error.message}, "warnings": [], "warning_codes": []})
        pen = Pen(sys.stderr)
        print(pen("memfold:", "red"), pen(" ".join(error.message.splitlines())), file=sys.stderr)
        return error.exit_status


def _session_of(request: dict[str, Any], *, watch: bool = False) -> Session:
    index_url = chosen_index_url(request.pop("index_url", ""))
    path = request.pop("store")
    if path and path.startswith("id:"):
        path = _store_with(path)
    return Session(path, request.pop("layout"), watch=watch, index_url=index_url, user=request.pop("user", None))


def _store_with(handle: str) -> str:
    """Find the store that a server's suggested command names by its handle."""
    from memfold.storage.homes import USERS_FOLDER, handle_of
    from memfold.storage.users import folders_in

    for location in discovery.all_stores():
        for root in (location.root, *folders_in(location.root / USERS_FOLDER)):
            if handle_of(root) == handle:
                return str(root)
    message = f"no store of yours on this machine is `{handle}`. Run the command where its server runs, or use the API."
    raise MemfoldError("no-store", message)


def _run(name: str, words: Sequence[str]) -> int:
    gc.set_threshold(50_000)  # a search then ends before the first collection
    command = table.load(name)
    if not (request := read_simple(command, words)):
        from memfold.cli.parser import parse

        request = parse(name, command, words)
    session, as_json = _session_of(request), request.pop("json")
    if command.is_long_running:
        return_freed_memory()
    progress = Progress()
    progress_listener.set(progress)
    try:
        result: Any = command(Call(session), **request)
    finally:
        progress.clear()
        session.close()
    if as_json:
        _print_json(result)
    else:
        lines = (command.render or _default_renderer())(
            result, {**request, "layout": session.named_layout}, Pen(sys.stdout)
        )
        sys.stdout.write("".join(f"{line}\n" for line in lines))
    sys.stdout.flush()
    pen = Pen(sys.stderr)
    for warning in result.warnings:
        print(pen("warning:", "yellow"), pen(warning), file=sys.stderr)
    return int(getattr(result, "errors", 0) > 0)


def _default_renderer() -> Callable[..., Output]:
    from memfold.store.writes import render_written

    return render_written


def _serve(name: str, service: "Service", words: Sequence[str]) -> int:
    from memfold.cli.parser import parse

    return_freed_memory()
    request = parse(name, service, words)
    with closing(_session_of(request, watch=True)) as session:
        service.function(session, **request)
    return 0


def _print_json(result: object) -> None:
    # A user's id may hold a lone surrogate, which this writes as JSON's own escape.
    print(json.dumps(result, ensure_ascii=False, default=vars).encode(errors="backslashreplace").decode())


def _help_or_completion(words: Sequence[str]) -> int:
    from memfold.cli.parser import COMPLETION, whole_parser

    if words and not words[0].startswith("-") and words[0] not in (COMPLETION, "help", *table.GROUPS):
        from difflib import get_close_matches

        guess = "".join(f" Did you mean `{name}`?" for name in get_close_matches(words[0], table.NAMES, 1))
        raise UsageError("bad-usage", f"there is no command `{words[0]}`.{guess} See `memfold --help`.")
    if words and (flag := words[0].partition("=")[0]) in (*STORE_FLAGS, "--json"):
        raise UsageError("bad-usage", f"put {flag} after the command's name, as in `memfold list {flag}`.")
    parser = whole_parser()
    arguments = parser.parse_args([*words[1:], "--help"] if not words or words[0] == "help" else words)
    from memfold.cli.completion import script

    print(script(parser, arguments.shell))
    return 0
