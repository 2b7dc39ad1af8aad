"""The `token create`, `token list` and `token revoke` commands."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Annotated

from memfold.commands.users import shown_id
from memfold.errors import UsageError
from memfold.markdown.dates import AmbiguousDateError, read_moment, utc_stamp
from memfold.markdown.text import one_line
from memfold.notices import counted, some_of, warn
from memfold.storage.tokens import SCOPES, Tokens
from memfold.store.command import Argument, Arguments, Result, command
from memfold.store.session import Call
from memfold.terminal import Output, Pen, with_tilde

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


@dataclass(kw_only=True)
class NewToken(Result):
    """`token` is shown only once. memfold keeps only its hash."""

    token: str
    id: str
    name: str | None
    scope: str
    expires: str | None
    store: str
    user: str | None = None


@command("admin", "memfold token create --scope read --name dashboard --expires 90d", is_local=True, is_for_users=True)
def token_create(
    call: Call,
    *,
    scope: Annotated[str | None, Argument("What it may do.", "|".join(SCOPES))] = None,
    name: Annotated[str | None, Argument("Whose it is, for `token list`.")] = None,
    expires: Annotated[str | date | None, Argument("A day, a time, or a span such as 12h or 90d.", "WHEN")] = None,
    user: Annotated[str | None, Argument("It reaches only this user's memory.", "ID", is_user=True)] = None,
) -> NewToken:
    """Make a bearer token for `serve`.

    public sees only public notes; read sees all; write also changes them; admin also exports, imports and purges.
    """
    if (scope := (scope or "").lower()) not in SCOPES:
        raise UsageError("bad-usage", f"give --scope: one of {', '.join(SCOPES)}.")
    now = datetime.now(UTC)
    end = None if expires is None else _moment(str(expires).strip(), now)
    user = call.session.user if user is None else user
    if call.session.user not in (None, user):
        raise UsageError("bad-usage", "this memory is another user's. Leave out --user.")
    if user and scope == "public":
        raise UsageError("bad-usage", "a user's memory is never public. Give --scope read, write or admin.")
    root = _served_root(call)
    token, secret = Tokens(root).create(scope, one_line(name or "")[:100] or None, utc_stamp(now), end, user)
    return NewToken(token=secret, id=token.id, name=token.name, scope=scope, expires=end, store=str(root), user=user)


def _served_root(call: Call) -> Path:
    """A user's tokens are kept with those of the store above, whose server accepts them."""
    return call.store.root if call.session.user is None else call.session.users.parent.root


def _moment(written: str, now: datetime) -> str:
    if span := re.fullmatch(r"(\d{1,5}) ?([smhd])", written.lower()):
        return utc_stamp(now + timedelta(**{_UNITS[span[2]]: int(span[1])}))
    try:
        moment = read_moment(written)
    except AmbiguousDateError as error:
        raise UsageError("bad-date", f"--expires: {error}.") from None
    moment = moment and (moment if moment.endswith("Z") else f"{moment}T00:00:00Z")
    if not moment or moment <= utc_stamp(now):
        raise UsageError("bad-date", f"--expires `{written}` is not in the future. Write YYYY-MM-DD, 12h or 90d.")
    return moment


@dataclass(kw_only=True)
class ListedToken:
    id: str
    name: str | None
    scope: str
    created: str
    expires: str | None
    user: str | None = None


@dataclass(kw_only=True)
class ListedTokens(Result):
    tokens: list[ListedToken]


@command("admin-read", "memfold token list", is_local=True, is_for_users=True)
def token_list(call: Call) -> ListedTokens:
    """List the store's tokens, without their secrets."""
    tokens = Tokens(_served_root(call))
    ours = [each for each in tokens.all() if call.session.user in (None, each.user)]
    if unclaimed := [each.id for each in ours if tokens.is_unclaimed(each)]:
        warn(
            "unbound-token",
            f"the tokens file names no store for {some_of(unclaimed)}. Each is bound to the first that uses it.",
        )
    return ListedTokens(
        tokens=[
            ListedToken(
                id=each.id, name=each.name, scope=each.scope, created=each.created, expires=each.expires, user=each.user
            )
            for each in ours
        ]
    )


@dataclass(kw_only=True)
class Revoked(Result):
    id: str
    scope: str


@command("admin", "memfold token revoke dashboard", is_local=True, is_for_users=True)
def token_revoke(call: Call, id: Annotated[str, Argument("Its id, its name, or the token itself.")]) -> Revoked:
    """Revoke a token. A running server refuses it from its next request."""
    token = Tokens(_served_root(call)).revoke(id.strip(), call.session.user)
    return Revoked(id=token.id, scope=token.scope)


@token_create.renderer
def _render_token_create(result: NewToken, request: Arguments, pen: Pen) -> Output:
    yield result.token
    until = f", until {result.expires}" if result.expires else ""
    reach = (f"the user {shown_id(result.user)} of " if result.user else "") + with_tilde(result.store)
    yield pen(f"{result.scope} token {result.id} for {reach}{until}. It is shown only now.", "dim")


@token_list.renderer
def _render_token_list(result: ListedTokens, request: Arguments, pen: Pen) -> Output:
    for each in result.tokens:
        life = f"{each.created} to {each.expires or 'no expiry'}"
        whose = "  ".join(filter(None, [each.name, each.user and f"user {shown_id(each.user)}"]))
        yield f"{pen(each.id, 'cyan')}  {each.scope:6}  {pen(life, 'dim')}  {pen(whose)}".rstrip()
    yield pen(counted(len(result.tokens), "token"), "dim")


@token_revoke.renderer
def _render_token_revoke(result: Revoked, request: Arguments, pen: Pen) -> Output:
    yield f"{pen('revoked', 'green')} the {result.scope} token {result.id}"
