"""The Python API: each command is a method, its flags are keywords, and its JSON keys are attributes."""

import functools
import os
from collections.abc import Callable
from typing import Concatenate, ParamSpec, Self, TypeVar

from memfold.commands.context import context
from memfold.commands.doctor import doctor
from memfold.commands.edit import edit
from memfold.commands.forget import forget
from memfold.commands.history import history
from memfold.commands.init import Initialized
from memfold.commands.init import init as init_command
from memfold.commands.links import links
from memfold.commands.lint import lint
from memfold.commands.list import list as list_command
from memfold.commands.merge import merge
from memfold.commands.move import move
from memfold.commands.recall import recall
from memfold.commands.reindex import reindex
from memfold.commands.related import related
from memfold.commands.remember import remember
from memfold.commands.show import show
from memfold.commands.stores import stores
from memfold.commands.token import token_create, token_list, token_revoke
from memfold.commands.type_checks import require_types
from memfold.commands.undo import undo
from memfold.commands.where import where
from memfold.harnesses.commands import install, uninstall
from memfold.health.commands import review
from memfold.layouts.memorb.commands.attach import orb_attach
from memfold.layouts.memorb.commands.dream import orb_dream
from memfold.layouts.memorb.commands.entity import orb_entity
from memfold.layouts.memorb.commands.glossary import orb_glossary
from memfold.layouts.memorb.commands.island import orb_island
from memfold.layouts.memorb.commands.triage import orb_triage
from memfold.layouts.tiered.commands import checkpoint, weekly
from memfold.okf.commands.export_okf import export_okf
from memfold.okf.commands.import_okf import import_okf
from memfold.okf.commands.migrate import migrate
from memfold.project.commands.capture import capture
from memfold.project.commands.sync_docs import sync_docs
from memfold.sql.commands import sql
from memfold.store.call import Call
from memfold.store.command import Command
from memfold.store.session import Session, chosen_index_url

Request = ParamSpec("Request")
Answer = TypeVar("Answer")


def _method(operation: Command[Request, Answer]) -> Callable[Concatenate["Memory", Request], Answer]:
    def method(self: "Memory", /, *arguments: Request.args, **options: Request.kwargs) -> Answer:
        require_types(operation.function, self._call, *arguments, **options)
        return operation(self._call, *arguments, **options)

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
        self._call = Call(
            Session(path, layout, watch=watch, index_url=chosen_index_url(index_url), registers=path is None)
        )
        self.where()  # a missing store is an error now, not at the first use

    remember = _method(remember)
    recall = _method(recall)
    show = _method(show)
    list = _method(list_command)
    context = _method(context)
    edit = _method(edit)
    move = _method(move)
    forget = _method(forget)
    init = _method(init_command)
    where = _method(where)
    stores = _method(stores)
    history = _method(history)
    undo = _method(undo)
    reindex = _method(reindex)
    lint = _method(lint)
    links = _method(links)
    related = _method(related)
    review = _method(review)
    merge = _method(merge)
    doctor = _method(doctor)
    orb_triage = _method(orb_triage)
    orb_entity = _method(orb_entity)
    orb_island = _method(orb_island)
    orb_attach = _method(orb_attach)
    orb_glossary = _method(orb_glossary)
    orb_dream = _method(orb_dream)
    checkpoint = _method(checkpoint)
    weekly = _method(weekly)
    export_okf = _method(export_okf)
    import_okf = _method(import_okf)
    migrate = _method(migrate)
    sql = _method(sql)
    capture = _method(capture)
    sync_docs = _method(sync_docs)
    install = _method(install)
    uninstall = _method(uninstall)
    token_create = _method(token_create)
    token_list = _method(token_list)
    token_revoke = _method(token_revoke)

    def close(self) -> None:
        """Release the catalog's files. A later call opens them again."""
        self._call.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Memory {self._call.store.layout.name} {self._call.store.root}>"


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
    return init_command(Call(Session(registers=False)), path, layout=layout, language=language, dry_run=dry_run)
