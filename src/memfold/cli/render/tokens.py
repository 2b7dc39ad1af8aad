"""The results of the `token` commands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memfold.cli.render.core import Lines, Request, short
from memfold.notices import counted
from memfold.terminal import Pen

if TYPE_CHECKING:
    from memfold.commands.token import ListedTokens, NewToken, Revoked


def token_create(result: NewToken, request: Request, pen: Pen) -> Lines:
    yield result.token
    until = f", until {result.expires}" if result.expires else ""
    yield pen(f"{result.scope} token {result.id} for {short(result.store)}{until}. It is shown only now.", "dim")


def token_list(result: ListedTokens, request: Request, pen: Pen) -> Lines:
    for each in result.tokens:
        life = f"{each.created} to {each.expires or 'no end'}"
        yield f"{pen(each.id, 'cyan')}  {each.scope:6}  {pen(life, 'dim')}  {pen(each.name or '')}".rstrip()
    yield pen(counted(len(result.tokens), "token"), "dim")


def token_revoke(result: Revoked, request: Request, pen: Pen) -> Lines:
    yield f"{pen('revoked', 'green')} the {result.scope} token {result.id}"
