"""The `sync-docs` command."""

import shlex
from collections import Counter
from dataclasses import dataclass
from typing import Annotated

from memfold.errors import MemfoldError
from memfold.notes.advice import flags_for
from memfold.notices import counted, some_of, tally, warn
from memfold.project.topic_docs import SyncPlan, TopicDoc
from memfold.project.work import project_store
from memfold.storage.repository import checkout_of
from memfold.store.command import Argument, Arguments, DryRun, Tool, WriteResult, command
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import SYNC_DOCS, render_changes, write
from memfold.terminal import Output, Pen, with_tilde

_MAX_PRINTED = 20
_NO_STORE = "this checkout has no project memory. Run `memfold capture` first, or name a store with --store."


@dataclass(kw_only=True)
class Doc:
    """`action` is "updated" or "unchanged". With `--check`, it is "behind" in place of "updated"."""

    area: str
    path: str
    action: str


@dataclass(kw_only=True)
class Synced(WriteResult):
    """`errors` counts the docs that `--check` found out of date."""

    docs: list[Doc]
    errors: int


@command("admin", "memfold sync-docs --since-last-sync", is_for_users=False, tool=Tool(is_idempotent=True))
def sync_docs(
    call: Call,
    *,
    since_last_sync: Annotated[bool, Argument("Sync only the areas with a new or changed capsule.")] = False,
    check: Annotated[bool, Argument("Change nothing, and exit with 1 if a doc is out of date.")] = False,
    dry_run: DryRun = False,
) -> Synced:
    """Update each area's topic doc from its capsules. Only the doc's managed block is changed.

    A public doc gets only the issue key, pull request and merge commit of a private capsule.
    """
    docs: list[TopicDoc] = []
    with project_store(call, "sync-docs") as store:
        if not store.exists():
            raise MemfoldError("no-store", _NO_STORE)
        if not (checkout := checkout_of(store.root)):
            message = f"neither {store.root} nor the working directory is in a git checkout. Run this in one."
            raise MemfoldError("no-repository", message)

        def plan(tx: Transaction) -> Outcome:
            sync = SyncPlan(tx, checkout)
            docs[:] = sync.update_docs(only_pending=since_last_sync)
            if not check:
                sync.mark_synced()
            if sync.uncertain_areas:
                advice = "To give one a doc, set its `status: stable` in memory.yaml."
                warn(
                    "incomplete-evidence",
                    f"these areas have too little evidence for a doc: {some_of(sync.uncertain_areas)}. {advice}",
                )
            if sync.spared_pages:
                problem = f"left alone {some_of(sync.spared_pages)}, since git alone does not show that"
                advice = "To add a block to one, or to choose another docs_target, name its area in memory.yaml."
                warn("incomplete-evidence", f"{problem} such a page is an area's doc. {advice}")
            return Outcome("", "synced")

        store.is_write_requested = check  # it writes nothing, so a fresh clone needs no trust for it
        done = write(store, SYNC_DOCS, plan, dry_run=dry_run or check, allow_secret=True, extra_folder=checkout)
        flags = shlex.join(flags_for(call, store))
    if withheld := sorted({key for doc in docs if doc.is_behind for key in doc.withheld}):
        warn(
            "private-evidence",
            f"only identifiers were published for {counted(len(withheld), 'private capsule')} ({some_of(withheld)})."
            f" To publish more, read one and run `memfold edit KEY --set visibility=public {flags}`,"
            " or capture them again with --visibility public.",
        )
    if revealed := [doc.area for doc in docs if doc.reveals_area]:
        # If nothing was written, `undo` would revert an earlier write.
        first = "" if dry_run or check else f"run `memfold undo {flags}` and "
        warn(
            "possible-leak",
            f"new public docs are named after labels, milestones or code of private capsules: {some_of(revealed, 12)}."
            f" If a name is secret, {first}give that area a private docs_target in memory.yaml.",
        )
    behind = "behind" if check else "updated"
    return Synced(
        docs=[
            Doc(area=doc.area, path=store.path_of(doc.path), action=behind if doc.is_behind else "unchanged")
            for doc in docs
        ],
        errors=sum(doc.is_behind for doc in docs) if check else 0,
        changed=[] if check else done.changed,
        dry_run=dry_run,
        diff=done.diff,
    )


@sync_docs.renderer
def _render(result: Synced, request: Arguments, pen: Pen) -> Output:
    for doc in [doc for doc in result.docs if doc.action != "unchanged"][:_MAX_PRINTED]:
        yield f"{pen(doc.action, 'red' if result.errors else 'green')} {pen(with_tilde(doc.path), 'bold')}"
    summary = tally(Counter(doc.action for doc in result.docs), "no doc to sync")
    if request.get("check"):
        yield summary + "; run `memfold sync-docs`" * bool(result.errors)
    else:
        yield from render_changes(summary, result, pen)
