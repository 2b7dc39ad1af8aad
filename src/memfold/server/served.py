"""What a server serves, in a form that can be sent to its workers and child processes."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from memfold.storage.settings import real_path
from memfold.store.discovery import Location, layout_named
from memfold.store.session import Session


class Served(NamedTuple):
    """Nothing in it depends on the working directory, which a server changes."""

    is_hosted: bool
    working_directory: Path
    path: Path | None
    layout: str | None
    user: str | None
    index_url: str | None
    # The fields of the one store's `Location`, with its layout by name. None for the scopes of `working_directory`.
    location: dict[str, Any] | None

    @classmethod
    def by(cls, session: Session, *, is_hosted: bool) -> "Served":
        for name in ("MEMFOLD_HOME", "MEMFOLD_TOKENS"):
            if path := os.environ.get(name):
                os.environ[name] = os.path.abspath(os.path.expanduser(path))
        location = None
        if is_hosted or session.names_a_store:  # with its scopes, `capture` could create a second store in the checkout
            found = session.stores.main.location if session.user is None else session.users.parent
            location = found._asdict() | {"layout": found.layout.name}
        named = session.named_folder
        return cls(is_hosted, real_path("."), named, session.named_layout, session.user, session.index_url, location)

    def open(self, *, watch: bool = False) -> Session:
        session = Session(
            self.path, self.layout, watch=watch, has_peers=True, index_url=self.index_url, here=self.working_directory
        )
        if self.location:
            session.confine(Location(**self.location)._replace(layout=layout_named(self.location["layout"])))
        return session if self.user is None else session.for_user(self.user)
