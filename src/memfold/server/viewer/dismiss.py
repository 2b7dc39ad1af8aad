"""The `dismiss` command, which adds a finding to the store's `dismiss` setting."""

import glob
from typing import Annotated

import tomlkit

from memfold.catalog.catalog import Catalog
from memfold.markdown.text_merge import in_form_of, normalised
from memfold.storage.settings import STORE_FILE
from memfold.store.command import Argument, DryRun, WriteResult, command, listed
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import write


def may_dismiss_in(store: Store, catalog: Catalog | None) -> bool:
    """A layout may treat every file as read-only."""
    return store.view(catalog).planner.may_change(STORE_FILE)


@command("write", "")
def dismiss(
    call: Call,
    code: Annotated[str, Argument("The finding's code.")],
    file: Annotated[str, Argument("The file that it is about, from the store's root.")],
    *,
    dry_run: DryRun = False,
) -> WriteResult:
    """Hide one kind of finding in one file, from `lint` and `review` too."""
    store, entry = call.store, f"{code} {glob.escape(file)}".strip()

    def plan(tx: Transaction) -> Outcome:
        data = tx.change.read(STORE_FILE)
        text = (data or b"").decode()
        settings = tomlkit.parse(normalised(text))
        if data is None:  # a settings file that names no layout would make the folder a plain store
            settings["layout"] = store.layout.name
        if not isinstance(settings.get("dismiss"), list):
            settings["dismiss"] = listed(settings.get("dismiss", ()))
        if entry not in (entries := settings.get("dismiss", [])):
            entries.append(entry)
        tx.change.write(STORE_FILE, in_form_of(text, tomlkit.dumps(settings)))
        return Outcome("", "dismissed")

    return WriteResult(**write(store, "dismiss", plan, dry_run=dry_run, extra_folder=store.root).change_fields)
