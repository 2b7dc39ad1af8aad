"""The `users` command."""

import json
from contextlib import closing
from dataclasses import dataclass
from typing import Annotated

from memfold.errors import MemfoldError
from memfold.notices import counted, some_of, warn
from memfold.storage.tokens import Tokens
from memfold.storage.users import folder_name, folders_in, read_record
from memfold.store.command import Argument, Arguments, Result, command
from memfold.store.discovery import Location
from memfold.store.session import Call
from memfold.store.user_erasure import erase_user
from memfold.store.user_store import Users, UserStore
from memfold.terminal import Output, Pen, with_tilde


@dataclass(kw_only=True)
class User:
    """`path` is the folder of the user's store. One who only has a token does not have it yet."""

    id: str
    path: str


@dataclass(kw_only=True)
class ListedUsers(Result):
    """After an erasure, `users` is empty, and `erased` is the user who was removed."""

    store: str
    users: list[User]
    erased: User | None = None


@command("admin-read", "memfold users", writes_with=("erase",), is_local=True)
def users(
    call: Call,
    *,
    erase: Annotated[
        str | None, Argument("Erase this user's notes, history, catalog and tokens, for good.", "ID", is_user=True)
    ] = None,
) -> ListedUsers:
    """List the users whose memory an application keeps under this store, or erase one."""
    store = str(call.session.users.parent.root)
    if erase is not None:
        return ListedUsers(store=store, users=[], erased=_erase(call, call.session.users, erase))
    found, unnamed = [], []
    for folder in folders_in(call.session.users.folder):
        try:
            record = read_record(folder)
        except MemfoldError:
            record = None
        if record and folder_name(record.id) == folder.name:
            found.append(User(id=record.id, path=str(folder)))
        else:
            unnamed.append(folder.name)
    if unnamed:
        warn("unnamed-user", f"these folders have no valid record of their user's id: {some_of(sorted(unnamed))}.")
    # They are listed so that a clean-up finds their tokens.
    without_notes = Tokens(call.session.users.parent.root).users() - {user.id for user in found}
    found += (User(id=id, path=str(call.session.users.folder / folder_name(id))) for id in without_notes)
    return ListedUsers(store=store, users=sorted(found, key=lambda user: user.id))


def _erase(call: Call, users: Users, id: str) -> User:
    try:
        location = users.location_of(id)
    except MemfoldError as error:
        if error.code not in ("bad-user", "unknown-layout"):  # a damaged record is no reason to keep someone's data
            raise
        location = Location(users.root_of(id), users.parent.layout, "")
    # The tokens go first, so that no request can write again afterwards.
    had_tokens = Tokens(users.parent.root).revoke_all_of(id)
    with closing(UserStore(location, index_url=call.session.index_url)) as store:
        existed = store.exists()
        has_replicas = call.store.is_set_up_for_replicas or call.store.replica_folder.exists
        erase_user(store, users.folder, tells_replicas=existed and has_replicas)
    if not (existed or had_tokens):
        raise MemfoldError("not-found", "no user has exactly that id. Run `memfold users` to list them.")
    return User(id=id, path=str(location.root))


def shown_id(id: str) -> str:
    """Quote an id that could be misread, such as one with a line break or a space at its end."""
    if id.isprintable() and id == id.strip() and not id.startswith('"'):
        return id
    return json.dumps(id, ensure_ascii=not id.isprintable())


@users.renderer
def _render(result: ListedUsers, request: Arguments, pen: Pen) -> Output:
    if result.erased:
        yield f"{pen('erased', 'green')} {pen(shown_id(result.erased.id), 'bold')}"
        return
    yield from (f"{pen(shown_id(user.id), 'cyan')}  {pen(with_tilde(user.path), 'dim')}" for user in result.users)
    yield pen(f"{counted(len(result.users), 'user')} of {with_tilde(result.store)}", "dim")
