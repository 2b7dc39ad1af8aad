"""The `suggest` command."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from memfold.catalog.tables import local_day
from memfold.conversations.access import require_allowed
from memfold.errors import MemfoldError
from memfold.markdown.text import one_line
from memfold.notices import counted
from memfold.store.command import Argument, Arguments, Result, Tool, command, listed
from memfold.store.filters import Offset, check_page
from memfold.store.session import Call
from memfold.terminal import Output, Pen

if TYPE_CHECKING:
    from memfold.conversations.archive import Archive
    from memfold.conversations.suggestions import Statement


@dataclass(kw_only=True)
class Suggestion:
    """`conversation` is the id of the turn in which it was last said, for `show`. `command` saves it as it is."""

    id: str
    text: str
    conversation: str
    date: str
    times: int
    command: str


@dataclass(kw_only=True)
class Suggested(Result):
    """`more` tells whether a greater `offset` would give further suggestions."""

    suggestions: list[Suggestion]
    more: bool
    dismissed: list[str]


@command(
    "read",
    "memfold suggest",
    writes_with=("dismiss",),
    is_for_users=False,
    route=None,
    tool=Tool(
        "List lasting things that the user said in this project's past conversations and that no note holds. Reword"
        " each one that is worth keeping, choose its scope, and save it with remember,"
        " giving its conversation as source.",
        {"k": "How many (20)", "offset": "", "dismiss": "The ids of those that the user does not want kept"},
        paged=("suggestions",),
    ),
)
def suggest(
    call: Call,
    *,
    k: Annotated[int, Argument("How many suggestions.", "N")] = 20,
    offset: Offset = 0,
    dismiss: Annotated[
        str | Sequence[str], Argument("Never suggest this again. Give its id, its conversation or its text.", "ID")
    ] = (),
) -> Suggested:
    """List the preferences, corrections and decisions in this project's conversations that no note holds.

    Those that you said more than once come first. Nothing is saved: each comes with the command that saves it.
    """
    from memfold.conversations.archive import with_archive
    from memfold.conversations.notes import is_in_notes

    check_page(k, offset)
    require_allowed(call)
    statements = with_archive(lambda archive: _wanted_statements(call, archive))
    dismissed = _dismiss(call, statements, listed(dismiss))
    trusted = [store for store in call.stores.members if store.exists() and store.is_trusted]
    notes = call.stores.catalog(trusted).parts
    new = (
        each
        for each in statements
        if each not in dismissed and not any(is_in_notes(notes, *said) for said in each.wordings[-3:])
    )
    page = list(islice(new, offset, offset + k + 1))
    return Suggested(
        suggestions=[_suggestion(call, each) for each in page[:k]],
        more=len(page) > k,
        dismissed=list(map(_id_of, dismissed)),
    )


def _wanted_statements(call: Call, archive: "Archive") -> "list[Statement]":
    from memfold.conversations.suggestions import is_unwanted, statements_in

    project = call.session.project
    selection = archive.of_project(project)
    turns = (
        turn for index in selection.indexes for turn in index.turns_by("user") if selection.project_of(index, turn)
    )
    return [each for each in statements_in(turns) if not is_unwanted(each, project.id, archive.forgotten)]


def _dismiss(call: Call, statements: "list[Statement]", names: list[str]) -> "list[Statement]":
    from memfold.conversations.forgotten import record_keys
    from memfold.conversations.statements import as_fact
    from memfold.conversations.suggestions import dismissal_key

    chosen = []
    for name in map(str.strip, names):
        named = [
            each
            for each in statements
            if any(
                name in (_id_of(each), turn.id, one_line(text), as_fact(one_line(text))) for turn, text in each.wordings
            )
        ]
        if not named:
            raise MemfoldError("not-found", f"there is no suggestion “{name[:80]}”. `memfold suggest` lists them.")
        chosen += named
    if chosen:
        record_keys(dismissal_key(call.session.project.id, text) for each in chosen for _, text in each.wordings)
    return chosen


def _id_of(statement: "Statement") -> str:
    """Name a statement by when it was first said, which a repetition does not change."""
    turn, text = statement.wordings[0]
    return blake2b(f"{turn.id} {text}".encode(errors="replace"), digest_size=4).hexdigest()


def _suggestion(call: Call, statement: "Statement") -> Suggestion:
    from memfold.conversations.statements import as_fact, is_for_every_project
    from memfold.notes.advice import flags_for, shell_line

    turn, text = statement.turn, as_fact(one_line(statement.text))
    # Without a store, the command can be given a scope.
    flags = ("--scope", "user") * is_for_every_project(text) if call.session.scopes else flags_for(call, call.store)
    return Suggestion(
        id=_id_of(statement),
        text=text,
        conversation=turn.id,
        date=local_day(turn.time),
        times=statement.times,
        command=shell_line(("remember", text, "--source", turn.id), flags),
    )


@suggest.renderer
def _render(result: Suggested, request: Arguments, pen: Pen) -> Output:
    if result.dismissed:
        yield f"{pen('dismissed', 'green')} {', '.join(result.dismissed)}"
        return
    for each in result.suggestions:
        when = f"said {each.times} times, last on {each.date}" if each.times > 1 else each.date
        yield f"{pen(each.id, 'cyan')}  {pen(each.text, 'bold')}  {pen(when, 'dim')}"
        yield pen(f"  {each.command}", "dim")
    if not result.suggestions:
        yield "nothing to suggest"
        return
    more = f"; more with --offset {request.get('offset', 0) + len(result.suggestions)}" * result.more
    yield f"{counted(len(result.suggestions), 'suggestion')}{more}. Run a command to save one, or pass --dismiss ID."
