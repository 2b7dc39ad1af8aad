"""The `init` command."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from memfold.errors import MemfoldError, UsageError
from memfold.layout.base import Layout
from memfold.markdown.text import newline_of, with_newline
from memfold.notes.verbs import verbs_of
from memfold.notices import counted, warn
from memfold.storage.settings import STORE_FILE, real_path, store_settings
from memfold.store import discovery
from memfold.store.command import Argument, Arguments, DryRun, WriteResult, command
from memfold.store.discovery import layout_named, layouts
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import INSTRUCTION_FILE, record_as_own, render_changes, write
from memfold.terminal import Output, Pen, with_tilde


@dataclass(kw_only=True)
class Initialized(WriteResult):
    path: str
    layout: str
    action: str
    # A block for the agent's instruction file, which is written only on request.
    instructions: str | None


@command("admin", "memfold init ~/notes --layout agent-vault", is_local=True)
def init(
    call: Call,
    path: Annotated[str | os.PathLike[str] | None, Argument("The folder. By default, the working directory.")] = None,
    *,
    layout: Annotated[str | None, Argument("The convention. By default, the one that the folder follows.")] = None,
    language: Annotated[str | None, Argument("For the pages that memorb starts.", "zh-Hant|en")] = None,
    add_instructions: Annotated[bool, Argument("Append memorb's instructions for an agent to CLAUDE.md.")] = False,
    dry_run: DryRun = False,
) -> Initialized:
    """Make a store, or adopt a folder of notes as your own. Nothing is overwritten."""
    session = call.session
    location = _location(path or session.named_path, layout or session.named_layout)
    new = session.new_store(location)
    name = new.location.layout.name

    offered: list[str | None] = []

    def plan(tx: Transaction) -> Outcome:
        verbs_of(tx).initialise(language)
        offered[:] = [tx.planner.instructions()]
        if _needs_marker(new, tx):
            settings = tx.change.text(STORE_FILE) or ""
            tx.change.write(STORE_FILE, f'layout = "{name}"\n' + settings.removeprefix("\ufeff"))
        if tx.reading.index_name and tx.change.edits and (notes := tx.tables.notes()):
            warn(
                "unlisted-notes",
                f"the folder already holds {counted(len(notes), 'note')}."
                " `memfold lint --fix` lists them in the index.",
            )
        action = "created" if tx.change.edits else "unchanged"
        if add_instructions and _add_instructions(tx) and action == "unchanged":
            action = "updated"
        return Outcome("", action)

    try:
        done = write(new, "init", plan, dry_run=dry_run, extra_folder=new.root if add_instructions else None)
    finally:
        new.close()
    if not dry_run:
        new.register()
        record_as_own(new)
    return Initialized(
        **done.change_fields, path=done.path, action=done.outcome.action, layout=name, instructions=offered[0]
    )


def _location(path: str | os.PathLike[str] | None, name: str | None) -> discovery.Location:
    folder, chosen = real_path(path or "."), layout_named(name) if name else None
    found = discovery.at(folder, None, "") if os.path.lexists(folder) else None
    if not chosen:
        if found:
            return found
        raise UsageError("bad-usage", f"a new store needs --layout. Choose one of: {', '.join(sorted(layouts()))}.")
    if existing := _store_nearby(folder, chosen, is_named=bool(path)):
        return existing
    root = real_path(chosen.root_for(folder))
    # Any folder can become plain, and a plain one can get another layout, unless its settings name one.
    is_other = found and found.root == root and found.layout is not chosen
    if found and is_other and (store_settings(root).layout or not (found.layout.is_fallback or chosen.is_fallback)):
        message = f"{root} is already a store of the {found.layout.name} layout. Choose another folder."
        raise MemfoldError("other-layout", message)
    return discovery.Location(root, chosen, "")


def _store_nearby(folder: Path, layout: Layout, *, is_named: bool) -> discovery.Location | None:
    """Return the store above or below a folder, for a layout that is searched for, so that no second one is made."""
    if not layout.search_depth or next(discovery.marked_at(folder, layout), None):
        return None
    if not is_named:
        above = (found for parent in folder.parents for found in discovery.marked_at(parent, layout))
        return next(above, None) or discovery.marked_below(folder, layout)
    if below := discovery.marked_below(folder, layout):
        problem = f"{folder} already holds the {layout.name} store {below.root}"
        raise MemfoldError("exists", f"{problem}. Name that folder, or one that does not hold it.")
    return None


def _add_instructions(tx: Transaction) -> bool:
    """Append the layout's block to the instruction file. Return False if that has the block's opening marker."""
    if not (block := tx.planner.instructions()):
        raise UsageError("bad-usage", "this layout has no instructions for an agent. Leave out --add-instructions.")
    text = tx.change.text(INSTRUCTION_FILE) or ""
    if block.partition("\n")[0] in text:
        return False
    gap = ("\n" if text.endswith("\n") else "\n\n") if text.strip() else ""
    tx.change.write(INSTRUCTION_FILE, text + with_newline(gap + block, newline_of(text)))
    return True


def _needs_marker(store: Store, tx: Transaction) -> bool:
    """Tell whether only a settings file would make this folder a store of its layout."""
    is_made = tx.change.edits or tx.change.new_folders
    return not (store.settings.layout or is_made or store.layout.recognise(store.root))


@init.renderer
def _render(result: Initialized, request: Arguments, pen: Pen) -> Output:
    state = {"created": "made", "unchanged": "found"}.get(result.action, result.action)
    yield from render_changes(
        f"{pen(state, 'green')} the {result.layout} store {pen(with_tilde(result.path), 'bold')}", result, pen
    )
    if result.instructions and not request.get("add_instructions"):
        yield pen(
            "To have an agent use it, add this to your CLAUDE.md or AGENTS.md, or pass --add-instructions:", "dim"
        )
        yield pen(result.instructions.rstrip())
