"""The `links` command."""

from dataclasses import dataclass

from memfold.catalog.links import LinkGraph
from memfold.markdown.names import note_id
from memfold.markdown.text import LineCounter
from memfold.notes.lookup import locate_note
from memfold.notes.scope_links import from_other_scopes, in_other_scopes
from memfold.store.command import Arguments, NoteName, Result, Tool, command
from memfold.store.filters import InScope
from memfold.store.note_lookup import find_note
from memfold.store.session import Call
from memfold.terminal import Output, Pen

_MAX_PRINTED = 200


@dataclass(kw_only=True)
class Outgoing:
    """`state` is resolved, ambiguous, missing or external. An ambiguous link has `candidates` and no `id`.

    `relation` is the word that the note puts before the link, such as `depends_on`, in a layout that has relations.
    """

    target: str
    id: str | None
    state: str
    line: int
    candidates: list[str]
    relation: str | None = None


@dataclass(kw_only=True)
class Incoming:
    id: str
    line: int


@dataclass(kw_only=True)
class Links(Result):
    id: str
    scope: str | None
    outgoing: list[Outgoing]
    incoming: list[Incoming]


@command("read", "memfold links staging-port", is_public=True, tool=Tool(paged=("outgoing", "incoming")))
def links(call: Call, id: NoteName, *, scope: InScope = None) -> Links:
    """List a note's links, and the notes that link to it. A wikilink may lead to another scope."""
    stores = call.stores
    store, name = locate_note(call, id, "read", scope)
    view = store.view(stores.catalog_of(store))
    graph = LinkGraph(view.catalog, store.source)
    note = graph.note(find_note(view, name, reading=True).path)
    lines = LineCounter(note.text)
    outgoing = []
    for link, found in graph.outgoing(note):
        paths = [found.path] if found.path else found.candidates if found.state == "ambiguous" else []
        targets = [(store, path) for path in paths] or in_other_scopes(stores, store, link, found.state)
        ids = [stores.id_in(holder, note_id(path)) for holder, path in targets]
        state = found.state if paths or not ids else "ambiguous" if ids[1:] else "resolved"
        if link.style == "tag" and not ids:  # a tag needs no page
            continue
        is_ambiguous = state == "ambiguous"
        outgoing.append(
            Outgoing(
                target=link.target,
                id=ids[0] if ids and not is_ambiguous else None,
                state=state,
                line=lines.at(link.start),
                candidates=ids if is_ambiguous else [],
                relation=note.relation_of(link),
            )
        )
    sources = [(store, row, line) for row, line in graph.incoming(note)]
    sources += from_other_scopes(stores, store, note.path)
    incoming = [Incoming(id=stores.id_in(holder, row.id), line=line) for holder, row, line in sources]
    return Links(id=stores.id_in(store, note.id), scope=store.scope, outgoing=outgoing, incoming=incoming)


@links.renderer
def _render(result: Links, request: Arguments, pen: Pen) -> Output:
    yield pen(f"outgoing ({len(result.outgoing):,})", "bold")
    for link in result.outgoing[:_MAX_PRINTED]:
        state = "" if link.id else f"  {link.state}{': ' * bool(link.candidates)}{', '.join(link.candidates)}"
        place = f"{link.line}: {link.relation or ''}".rstrip()
        yield f"  {pen(place, 'dim')} {pen(link.id or link.target, 'cyan')}{pen(state, 'yellow')}"
    yield pen(f"incoming ({len(result.incoming):,})", "bold")
    yield from (f"  {pen(link.id, 'cyan')}{pen(f':{link.line}', 'dim')}" for link in result.incoming[:_MAX_PRINTED])
