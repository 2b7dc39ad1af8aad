"""Give a resumed conversation only what has changed, since it still has the start-up text that it was given."""

from collections.abc import Callable, Iterator

from memfold.agents.hooks.conversation import Conversation
from memfold.agents.hooks.request import HookCall

_RESUME = "resume"
# A line that says which store, file or section the next lines are from.
_HEADING_STARTS = ("#", "<!--", "[scope ")


def without_repeats(call: HookCall, conversation: Conversation, make_reply: Callable[[], str]) -> str:
    """Make a hook's reply. Record the lines of a start-up text, and on a resume leave out those already recorded."""
    is_start = call.event == "session-start" or not {"session-start", "compaction"}.isdisjoint(conversation.pending)
    is_resumed = call.source == _RESUME or _RESUME in conversation.pending
    reply = make_reply()
    if is_resumed and "session-start" in conversation.pending:  # the text waits for the first prompt
        conversation.pending.append(_RESUME)
    if not (is_start and reply):
        return reply
    unseen = _unseen_part(reply, conversation) if is_resumed else reply
    for line in reply.split("\n"):
        conversation.see(_name_of(line))
    return unseen


def _name_of(line: str) -> str:
    return f"line {line}"


def _unseen_part(reply: str, conversation: Conversation) -> str:
    from memfold.agents.hooks.wrapper import CLOSING, OPENING

    memory, _, advice = reply.removeprefix(OPENING).rpartition(CLOSING)
    memory, advice = ("".join(_unseen_lines(text, conversation)) for text in (memory, advice))
    return (OPENING + memory + CLOSING if memory.strip() else "") + advice


def _unseen_lines(text: str, conversation: Conversation) -> Iterator[str]:
    """Yield the new lines, each under its nearest heading."""
    heading = ""
    for line in text.split("\n")[:-1]:
        is_heading = line.startswith(_HEADING_STARTS)
        if not conversation.has_seen(_name_of(line)):
            yield f"{'' if is_heading else heading}{line}\n"
            heading = ""
        elif is_heading:
            heading = f"{line}\n"
