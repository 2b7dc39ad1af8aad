"""An agent that searches is not given the prompt that it is answering."""

from datetime import UTC, datetime, timedelta

import pytest
from conversation_logs import write_log
from mcp_clients import tools_of

WHY = "Why did we drop the message queue?"
EARLIER = "The message queue is gone, and the table is polled."


@pytest.fixture
def say(home, shop):
    def say(minutes_ago, *texts):
        turns = [(("user", "assistant")[at % 2], text) for at, text in enumerate(texts)]
        write_log("claude-code", home, shop, turns, start=datetime.now(UTC) - timedelta(minutes=minutes_ago))

    return say


def snippets(**options):
    with tools_of(None) as call:
        return [each["snippet"] for each in call("recall", query=WHY, **options)["conversations"]]


@pytest.mark.parametrize("options", [{}, {"conversations": True}])
def test_only_the_latest_prompt_and_its_replies_are_left_out(say, announced, memory, options):
    say(3, EARLIER)
    say(1, "Hello.", "Hello.", WHY, "I will look up the message queue.")
    assert snippets(**options) == [EARLIER]
    assert len(memory.recall(WHY, **options).conversations) == 2


def test_earlier_turns_of_the_same_conversation_are_found(say, announced):
    say(1, EARLIER, "Noted.", WHY)
    assert snippets() == [EARLIER]


def test_a_latest_prompt_that_is_not_recent_is_found(say, announced):
    say(60, EARLIER)
    assert snippets() == [EARLIER]
