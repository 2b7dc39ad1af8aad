"""Compaction, failure and session end. No harness takes text at these, so the agent is told at its next event."""

from collections.abc import Sequence

from memfold.agents.hooks import background
from memfold.agents.hooks.conversation import Conversation
from memfold.agents.hooks.request import HookCall
from memfold.store.store import Store

# In seconds. Failures come in runs, and each run gets one entry and one reminder.
_RUN_OF_FAILURES = 15 * 60


def note_checkpoint(call: HookCall, stores: Sequence[Store], conversation: Conversation) -> None:
    if conversation.is_repeat(call.event, _RUN_OF_FAILURES if call.event == "failure" else call.dialect.repeat_seconds):
        return
    if call.event != "session-end" and call.event not in conversation.pending:
        conversation.pending.append(call.event)
    for store in (store for store in stores if store.is_trusted):
        if "checkpoint" in store.layout.extra_commands:
            background.start(call.event, store.location, call.dialect)
        elif call.event == "session-end":  # prepare the next conversation's start, since notes may have been saved
            background.start("refresh", store.location, call.dialect)
