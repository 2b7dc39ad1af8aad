"""Starting a store's sweep before the code that will want it has been imported."""

from memfold.layouts import discovery
from memfold.storage import head_start
from memfold.storage.scope import Scope
from memfold.storage.settings import store_settings


def sweep_early(path: str | None, layout_name: str | None, *, every: bool = False) -> None:
    """`every` adds all the other stores. Only a process that has no threads yet may call this."""

    def likely_scopes() -> list[Scope]:
        locations = [*(discovery.all_stores() if every else []), discovery.locate(path, layout_name)]
        scopes = []
        for root, layout, *_ in {each.root: each for each in locations}.values():
            settings = store_settings(root)
            scopes.append(Scope(root, settings.ignore, settings.include, (), layout.reach(root, settings.options, ())))
        return scopes

    head_start.begin(likely_scopes)
