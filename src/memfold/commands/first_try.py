"""Choosing the command that `install` invites the user to try. Each is tried out first, without writing anything."""

from contextlib import closing, suppress
from heapq import nlargest

from memfold.catalog.tables import Filter
from memfold.catalog.terms import terms_of
from memfold.commands.remember import remember
from memfold.conversations.archive import Archive, Selection, with_archive
from memfold.conversations.commands import suggest
from memfold.conversations.search import search
from memfold.errors import MemfoldError
from memfold.notes.advice import CommandLine
from memfold.notices import collecting_warnings
from memfold.search.common_words import specificity
from memfold.store.session import Call, Session

# It is saved as it is, so it must be true of every user.
_FIRST_FACT = "My agents keep their long-term memory in memfold."
_TURNS_TRIED, _QUERY_WORDS = 20, 3


def command_to_try(store: str | None, layout: str | None, *, has_conversations: bool) -> CommandLine:
    """Return the most useful command that works here, for the store and layout that the agents were given."""
    pins = [word for flag, value in (("--store", store), ("--layout", layout)) if value for word in (flag, value)]
    candidates = (_suggest, _recall, _remember) if has_conversations else (_remember,)
    with closing(Session(store, layout, registers=False)) as session, collecting_warnings():
        for candidate in candidates:
            with suppress(MemfoldError, OSError):
                if words := candidate(Call(session)):
                    return (*words, *pins)
    return ("doctor", *pins)


def _suggest(call: Call) -> CommandLine | None:
    return ("suggest",) if suggest(call, k=1).suggestions else None


def _recall(call: Call) -> CommandLine | None:
    call.session.require_enabled()
    everything = Filter(call.stores.today.isoformat())

    def find(archive: Archive) -> CommandLine | None:
        if query := _query_with_a_hit(archive.of_project(call.session.project), everything):
            return "recall", query, "--conversations"
        if query := _query_with_a_hit(archive.of_all_projects(), everything):
            return "recall", query, "--conversations", "--all"
        return None

    return with_archive(find)


def _query_with_a_hit(selection: Selection, which: Filter) -> str | None:
    """Return a few words from one of the user's latest turns."""
    turns = (
        turn for index in selection.indexes for turn in index.turns_by("user") if selection.project_of(index, turn)
    )
    queries = (_query_for(turn.text) for turn in nlargest(_TURNS_TRIED, turns, key=lambda turn: turn.time))
    longest_first = sorted(filter(None, queries), key=lambda query: -query.count(" "))
    return next((query for query in longest_first if search(selection, query, which, 1)), None)


def _query_for(text: str) -> str:
    """Return the most specific words of a turn's first line, in their order."""
    line = text.partition("\n")[0].partition("[redacted ")[0]
    weights = {word or term: specificity(term, word) for chunk in line.split() for term, word in terms_of(chunk)}
    words = [word for word, weight in weights.items() if weight and word.isalpha()]
    best = nlargest(_QUERY_WORDS, words, key=weights.__getitem__)
    return " ".join(word for word in words if word in best)


def _remember(call: Call) -> CommandLine | None:
    return ("remember", _FIRST_FACT) if remember(call, _FIRST_FACT, dry_run=True).action == "created" else None
