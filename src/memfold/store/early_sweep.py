"""Starting to check the stores' files before the code that needs the result has been imported."""

from memfold.storage import sweep
from memfold.storage.scope import Scope
from memfold.storage.settings import real_path, store_settings
from memfold.store import discovery
from memfold.store.scopes import scopes_at


def sweep_early(path: str | None, layout_name: str | None, *, every: bool = False) -> None:
    """`every` adds all the other stores. Only a process that has no threads yet may call this."""

    def likely_scopes() -> list[Scope]:
        named = discovery.named_store(path, layout_name)
        own = [named] if named else scopes_at(real_path(".")).locations
        scopes = []
        for root, layout, *_ in {
            each.root: each for each in (*(discovery.all_stores() if every else ()), *own)
        }.values():
            settings = store_settings(root)
            scopes.append(Scope(root, settings.ignore, settings.include, (), layout.reach(root, settings.options, ())))
        return scopes

    sweep.start_early(likely_scopes)
