"""Wikilinks that lead from one scope to another."""

from collections.abc import Iterator

from memfold.catalog.links import LinkGraph
from memfold.catalog.tables import Row
from memfold.markdown.links import Link
from memfold.markdown.names import name_key, stem_of
from memfold.markdown.text import line_at
from memfold.notices import collecting_warnings, some_of, warn
from memfold.store.note_lookup import find_note
from memfold.store.store import Store
from memfold.store.store_set import StoreSet


def in_other_scopes(stores: StoreSet, own: Store, link: Link, state: str) -> list[tuple[Store, str]]:
    """Return the notes that a wikilink names in the other scopes, if it leads to none in its own store."""
    if state != "missing" or link.style != "wiki" or not own.scope:
        return []
    stem = name_key(stem_of(link.target))
    named = stores.holders(link.target)
    return [(store, path) for store, path in named if store is not own and name_key(stem_of(path)) == stem]


def from_other_scopes(stores: StoreSet, own: Store, path: str) -> Iterator[tuple[Store, Row, int]]:
    """Yield each note of another scope that has a wikilink to this one, with the line of its first such link."""
    for store, catalog in stores.readable_besides(own).items() if own.scope else ():
        graph = LinkGraph(catalog, store.source)
        for row in catalog.tables.linking_to(stem_of(path)):
            source = graph.note(row.path)
            for link, found in graph.outgoing(source):
                if (own, path) in in_other_scopes(stores, store, link, found.state):
                    yield store, row, line_at(source.text, link.start)
                    break


class IncomingLinks:
    """The links from other scopes to some notes, read before a write that may take a name away.

    They are not rewritten, since that could put a private note's new name in the team's store.
    """

    def __init__(self, stores: StoreSet, own: Store, *names: str) -> None:
        self._sources: dict[str, list[str]] = {}
        if own.scope and own.exists() and stores.existing() != [own]:
            with collecting_warnings():  # the write gives those about its own store
                view = own.view(stores.catalog_of(own))
                for row in (find_note(view, name) for name in names):
                    linking = () if row.part else from_other_scopes(stores, own, row.path)
                    self._sources[stem_of(row.path)] = [
                        f"{store.scope}:{source.id}" for store, source, _ in linking if store.is_trusted
                    ]
            stores.forget_refreshes()

    def warn_unless_called(self, path: str) -> None:
        """`path` is where the notes' text is after the write."""
        new = stem_of(path)
        for old, sources in self._sources.items():
            if sources and name_key(old) != name_key(new):
                problem = f"links to `{old}` remain in other scopes, in {some_of(sources)}"
                warn("links-remain", f"{problem}. Change them to `{new}` by hand.")
