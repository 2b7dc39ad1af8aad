"""The Python API: each command is a method, its flags are keywords, and its JSON keys are attributes."""

import functools
import os
from collections.abc import Callable
from typing import Concatenate, ParamSpec, Self, TypeVar

from memfold.operations import (
    capture,
    checkpoint,
    context,
    doctor,
    edit,
    export_okf,
    forget,
    history,
    import_okf,
    install,
    links,
    lint,
    merge,
    migrate,
    move,
    recall,
    reindex,
    related,
    remember,
    review,
    show,
    sql,
    stores,
    sync_docs,
    undo,
    uninstall,
    weekly,
    where,
)
from memfold.operations import init as init_module
from memfold.operations import list as list_module
from memfold.operations.declaration import Operation
from memfold.operations.init import Initialized
from memfold.operations.orb import attach, dream, entity, glossary, island, triage
from memfold.operations.store import Store, chosen_index_url
from memfold.operations.token import create as token_create
from memfold.operations.token import list as token_list
from memfold.operations.token import revoke as token_revoke
from memfold.operations.type_checking import require_types

Request = ParamSpec("Request")
Answer = TypeVar("Answer")


def _method(operation: Operation[Request, Answer]) -> Callable[Concatenate["Memory", Request], Answer]:
    def method(self: "Memory", /, *arguments: Request.args, **options: Request.kwargs) -> Answer:
        require_types(operation.function, self._store, *arguments, **options)
        return operation(self._store, *arguments, **options)

    functools.update_wrapper(method, operation.function)
    return method


class Memory:
    """One store. Threads may share it. A refusal raises `MemfoldError`, with nothing changed."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        layout: str | None = None,
        watch: bool = False,
        index_url: str | None = None,
    ) -> None:
        require_types(open, path, layout=layout, watch=watch, index_url=index_url)
        # A program may keep a store for each of its customers, so a named one stays out of `recall --all`.
        self._store = Store(path, layout, watch=watch, index_url=chosen_index_url(index_url), registers=path is None)
        self.where()  # a missing store is an error now, not at the first use

    remember = _method(remember.remember)
    recall = _method(recall.recall)
    show = _method(show.show)
    list = _method(list_module.list)
    context = _method(context.context)
    edit = _method(edit.edit)
    move = _method(move.move)
    forget = _method(forget.forget)
    init = _method(init_module.init)
    where = _method(where.where)
    stores = _method(stores.stores)
    history = _method(history.history)
    undo = _method(undo.undo)
    reindex = _method(reindex.reindex)
    lint = _method(lint.lint)
    links = _method(links.links)
    related = _method(related.related)
    review = _method(review.review)
    merge = _method(merge.merge)
    doctor = _method(doctor.doctor)
    orb_triage = _method(triage.orb_triage)
    orb_entity = _method(entity.orb_entity)
    orb_island = _method(island.orb_island)
    orb_attach = _method(attach.orb_attach)
    orb_glossary = _method(glossary.orb_glossary)
    orb_dream = _method(dream.orb_dream)
    checkpoint = _method(checkpoint.checkpoint)
    weekly = _method(weekly.weekly)
    export_okf = _method(export_okf.export_okf)
    import_okf = _method(import_okf.import_okf)
    migrate = _method(migrate.migrate)
    sql = _method(sql.sql)
    capture = _method(capture.capture)
    sync_docs = _method(sync_docs.sync_docs)
    install = _method(install.install)
    uninstall = _method(uninstall.uninstall)
    token_create = _method(token_create.token_create)
    token_list = _method(token_list.token_list)
    token_revoke = _method(token_revoke.token_revoke)

    def close(self) -> None:
        """Release the catalog's files. A later call opens them again."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Memory {self._store.location.layout.name} {self._store.root}>"


def open(
    path: str | os.PathLike[str] | None = None,
    *,
    layout: str | None = None,
    watch: bool = False,
    index_url: str | None = None,
) -> Memory:
    """Open the store in `path` or, with none, the one that the command line would use here.

    With `watch`, a store of over 2,000 notes is watched and not swept before each read. Reads are then far
    quicker, and see another program's edit within 200 ms instead of at once.

    With `index_url`, or `MEMFOLD_INDEX_URL`, the text index is kept in that OpenSearch.
    """
    return Memory(path, layout=layout, watch=watch, index_url=index_url)


def init(
    path: str | os.PathLike[str], *, layout: str | None = None, language: str | None = None, dry_run: bool = False
) -> Initialized:
    """Make a store, or adopt a folder of notes. Nothing is overwritten."""
    require_types(init, path, layout=layout, language=language, dry_run=dry_run)
    return init_module.init(Store(registers=False), path, layout=layout, language=language, dry_run=dry_run)
