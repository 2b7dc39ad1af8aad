"""The hook for a compaction, a failure or the end of a session.

No harness passes text to the agent at these events, so a reminder waits for the next start or prompt.
"""

from collections.abc import Sequence

from memfold.agents.hooks import background
from memfold.agents.hooks.conversation import Conversation
from memfold.agents.hooks.request import HookCall
from memfold.store.store import Store

# In seconds. Failures that are this close together share one entry and one reminder.
_FAILURE_INTERVAL = 15 * 60


def record_checkpoint(call: HookCall, stores: Sequence[Store], conversation: Conversation) -> None:
    if conversation.is_repeat(
        call.event, _FAILURE_INTERVAL if call.event == "failure" else call.dialect.repeat_seconds
    ):
        return
    if call.event != "session-end" and call.event not in conversation.pending:
        conversation.pending.append(call.event)
    for store in (store for store in stores if store.is_trusted):
        if "checkpoint" in store.layout.extra_commands:
            background.start(call.event, store.location, call.dialect)
        elif call.event == "session-end":  # prepare the next conversation's start, since notes may have been saved
            background.start("refresh", store.location, call.dialect)
