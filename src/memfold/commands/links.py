from dataclasses import dataclass

from memfold.catalog.links import LinkGraph
from memfold.markdown.names import note_id
from memfold.markdown.text import LineCounter
from memfold.store.call import Call
from memfold.store.command import NoteName, Result, command
from memfold.store.finding import find_note


@dataclass(kw_only=True)
class Outgoing:
    """`state` is resolved, ambiguous, missing or external. An ambiguous link has `candidates` and no `id`."""

    target: str
    id: str | None
    state: str
    line: int
    candidates: list[str]


@dataclass(kw_only=True)
class Incoming:
    id: str
    line: int


@dataclass(kw_only=True)
class Links(Result):
    id: str
    outgoing: list[Outgoing]
    incoming: list[Incoming]


@command("read", "memfold links staging-port")
def links(call: Call, id: NoteName) -> Links:
    """List a note's links, and the notes that link to it."""
    store = call.stores.holding(id)
    catalog = store.catalog()
    graph = LinkGraph(catalog, store.source)
    note = graph.note(find_note(store.view(catalog), id, reading=True).path)
    lines = LineCounter(note.text)
    outgoing = [
        Outgoing(
            target=link.target,
            id=found.path and note_id(found.path),
            state=found.state,
            line=lines.at(link.start),
            candidates=[note_id(path) for path in found.candidates] if found.state == "ambiguous" else [],
        )
        for link, found in graph.outgoing(note)
    ]
    incoming = [Incoming(id=row.id, line=line) for row, line in graph.incoming(note)]
    return Links(id=note.id, outgoing=outgoing, incoming=incoming)
