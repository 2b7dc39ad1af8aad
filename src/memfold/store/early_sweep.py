"""Starting a store's sweep before the code that will want it has been imported."""

from memfold.storage import sweep
from memfold.storage.scope import Scope
from memfold.storage.settings import store_settings
from memfold.store import discovery


def sweep_early(path: str | None, layout_name: str | None, *, every: bool = False) -> None:
    """`every` adds all the other stores. Only a process that has no threads yet may call this."""

    def likely_scopes() -> list[Scope]:
        locations = [*(discovery.all_stores() if every else []), discovery.locate(path, layout_name)]
        scopes = []
        for root, layout, *_ in {each.root: each for each in locations}.values():
            settings = store_settings(root)
            scopes.append(Scope(root, settings.ignore, settings.include, (), layout.reach(root, settings.options, ())))
        return scopes

    sweep.start_early(likely_scopes)
