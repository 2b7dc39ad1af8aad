from dataclasses import dataclass

from memfold.catalog.links import LinkGraph
from memfold.markdown.names import note_id
from memfold.markdown.text import LineCounter
from memfold.store.command import Arguments, NoteName, Result, Tool, command
from memfold.store.finding import find_note
from memfold.store.session import Call
from memfold.terminal import Output, Pen

_MOST_PRINTED = 200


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


@command("read", "memfold links staging-port", is_public=True, tool=Tool(paged=("outgoing", "incoming")))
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


@links.renderer
def _render(result: Links, request: Arguments, pen: Pen) -> Output:
    yield pen(f"outgoing ({len(result.outgoing):,})", "bold")
    for link in result.outgoing[:_MOST_PRINTED]:
        state = "" if link.id else f"  {link.state}{': ' * bool(link.candidates)}{', '.join(link.candidates)}"
        yield f"  {pen(f'{link.line}:', 'dim')} {pen(link.id or link.target, 'cyan')}{pen(state, 'yellow')}"
    yield pen(f"incoming ({len(result.incoming):,})", "bold")
    yield from (f"  {pen(link.id, 'cyan')}{pen(f':{link.line}', 'dim')}" for link in result.incoming[:_MOST_PRINTED])
