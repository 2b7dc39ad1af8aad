"""The text that OpenClaw itself writes in daily notes, which is not the agent's record of the day."""

import re

# Each night's "dreaming" copies earlier entries into a marked block. One that is not closed ends at the next section.
DREAMING = (
    r"(?:^## \w+ Sleep\s+)?<!-- openclaw:dreaming:\w+:start -->"
    r"(?s:.*?)(?:<!-- openclaw:dreaming:\w+:end -->|(?=^##? )|\Z)"
)
# The heading, fields and labels around a conversation that is saved when a session is reset.
_SESSION = (
    r"^# Session: .*|^- \*\*Session Key\*\*:.*(?:\n- \*\*(?:Session ID|Source|Reason)\*\*:.*)*|^## Conversation Summary"
    r"|^(?:user|assistant):|\[\[reply_to[^\]]*\]\]"
)


def without_dreaming(text: str) -> str:
    return re.sub(DREAMING, "", text, flags=re.MULTILINE)


def without_generated(text: str) -> str:
    return re.sub(_SESSION, "", without_dreaming(text), flags=re.MULTILINE)


def generated_spans(text: str) -> list[range]:
    """Return where the dreaming blocks and a saved conversation's fields are."""
    found = re.finditer(rf"{DREAMING}|{_SESSION}", text, re.MULTILINE)
    return [range(*each.span()) for each in found if "\n" in each[0]]
