"""Compaction, failure and session end. No harness takes text at these, so the agent is told at its next event."""

from memfold.agents.hooks import background
from memfold.agents.hooks.call import HookCall
from memfold.agents.hooks.conversation import Conversation
from memfold.store.discovery import Location

# Failures come in runs, and one entry and one reminder serve for a run.
_RUN_OF_FAILURES = 15 * 60


def note_checkpoint(call: HookCall, location: Location, conversation: Conversation) -> None:
    if conversation.is_repeat(call.event, _RUN_OF_FAILURES if call.event == "failure" else call.dialect.echo):
        return
    if call.event != "session-end" and call.event not in conversation.untold:
        conversation.untold.append(call.event)
    if "checkpoint" in location.layout.extra_commands:
        background.start(call.event, location, call.dialect)
    elif call.event == "session-end":  # what was saved has outdated the next conversation's opening
        background.start("refresh", location, call.dialect)
