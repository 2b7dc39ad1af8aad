"""The `offers` and `try_prompt` commands: what the hooks gave the agent, and what they would give for a prompt."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from memfold.agents.hooks import offer_log
from memfold.agents.hooks.conversation import Conversation
from memfold.agents.hooks.injection import inject
from memfold.agents.hooks.offer_log import Offer, Reply
from memfold.agents.hooks.request import HookCommand, read_call
from memfold.conversations.access import may_add_unasked
from memfold.conversations.archive import Archive, with_archive
from memfold.conversations.index import Said
from memfold.errors import MemfoldError
from memfold.markdown.dates import utc_stamp
from memfold.markdown.names import note_path
from memfold.markdown.text import one_line, shorten
from memfold.store.command import Argument, Result, command
from memfold.store.session import Call

_MAX_CONVERSATIONS = 30


@dataclass(kw_only=True)
class Offered:
    """A note or, if the reason is `said`, a turn of a conversation. A note that is gone has no `title`."""

    id: str
    reason: str
    title: str | None = None
    scope: str | None = None


@dataclass(kw_only=True)
class HookReply:
    time: str
    hook: str
    offered: list[Offered]


@dataclass(kw_only=True)
class ToldConversation:
    """`turn` and `title` are its first turn, if that is indexed. They come from its own log, and are not recorded."""

    harness: str
    turn: str | None
    title: str | None
    replies: list[HookReply]


@dataclass(kw_only=True)
class Told(Result):
    """The latest conversations come first."""

    conversations: list[ToldConversation]


@dataclass(kw_only=True)
class Tried(Result):
    """`text` is all that the hook would add to the prompt."""

    offered: list[Offered]
    text: str


@command("read", "")
def offers(call: Call) -> Told:
    """List what the hooks gave the agent in recent conversations."""
    _require_local(call)
    roots = {str(store.root) for store in call.stores.members}
    grouped: dict[tuple[str, str], list[Reply]] = {}
    replies = (reply for file in files_for(call) for reply in offer_log.replies_in(file))
    for reply in sorted(replies, reverse=True):
        if own := [each for each in reply.offers if each.root in roots or (not each.root and call.session.scopes)]:
            grouped.setdefault((reply.harness, reply.conversation), []).append(reply._replace(offers=own))
    recent = list(grouped.items())[:_MAX_CONVERSATIONS]
    described = _describe(call, {offer for _, replies in recent for reply in replies for offer in reply.offers})
    openings = _first_turns(call, [name for (_, name), _ in recent])

    def hook_reply(reply: Reply) -> HookReply:
        time = utc_stamp(datetime.fromtimestamp(reply.time, UTC))
        return HookReply(time=time, hook=reply.hook, offered=[described[each] for each in reply.offers])

    return Told(
        conversations=[
            ToldConversation(
                harness=harness,
                turn=openings[name].id if name in openings else None,
                title=shorten(one_line(openings[name].text), 80) if name in openings else None,
                replies=list(map(hook_reply, reversed(replies))),
            )
            for (harness, name), replies in recent
        ]
    )


@command("read", "")
def try_prompt(call: Call, prompt: Annotated[str, Argument("What you would type to an agent.")]) -> Tried:
    """Run the prompt hook's own code for a new conversation, which is never saved, so nothing is recorded."""
    _require_local(call)
    sent = json.dumps({"prompt": prompt, "session_id": "trial"}).encode()
    conversation, hook_call = Conversation(), read_call(HookCommand("prompt"), sent)
    text = inject(hook_call, call.session, conversation, uses_conversations=may_add_unasked(call))
    described = _describe(call, conversation.offers)
    return Tried(offered=[described[each] for each in conversation.offers], text=text)


def files_for(call: Call) -> list[Path]:
    """List the records that this caller may read. A named store may have been used in any project."""
    if call.caller.is_hosted:
        return []
    return [offer_log.file_of(call.session.project.root)] if call.session.scopes else offer_log.all_files()


def _require_local(call: Call) -> None:
    if call.caller.is_hosted:
        raise MemfoldError("forbidden", "a server never shows what its machine's hooks offer. Use `memfold view`.")


def _describe(call: Call, offers: Collection[Offer]) -> dict[Offer, Offered]:
    described = {each: Offered(id=each.id, reason=each.reason) for each in offers}
    for store in call.stores.members:
        own = [each for each in offers if each.root == str(store.root)]
        if own and store.exists() and (catalog := call.stores.catalog_of(store)):
            ids = call.stores.ids_in(store, {each.id for each in own})
            for each in own:
                file, _, key = each.id.partition("#^")
                row = catalog.tables.entry(note_path(file), key) if key else catalog.tables.row_at(note_path(file))
                title = row.title if row else None
                described[each] = Offered(id=ids[each.id], reason=each.reason, title=title, scope=store.scope)
    return described


def _first_turns(call: Call, names: list[str]) -> dict[str, Said]:
    def work(archive: Archive) -> dict[str, Said]:
        selection = archive.of_project(call.session.project)
        return {
            name: turn
            for index in selection.indexes
            for name in names
            for number in sorted(index.conversation_and_originals(name))[-1:]
            for turn in index.turns_of(number)[:1]
            if selection.project_of(index, turn)
        }

    return with_archive(work) if names and may_add_unasked(call) else {}
