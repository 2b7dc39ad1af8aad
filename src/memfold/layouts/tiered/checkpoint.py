"""A checkpoint: the day's trace first, then whatever is durable, each in its one home."""

from collections.abc import Callable, Sequence

from memfold.errors import UsageError
from memfold.layout.fact import Fact
from memfold.layouts.tiered import entry_files
from memfold.notices import counted
from memfold.store.transaction import Outcome, Transaction

TRIGGERS = ("task-complete", "failure", "escalation", "compaction", "session-end", "fallback", "directive")


def checked_trigger(name: str | None) -> str:
    trigger = (name or "").strip().lower().replace("_", "-")
    if trigger not in TRIGGERS:
        problem = f"there is no trigger `{name}`" if name else "a checkpoint needs --trigger"
        raise UsageError("unknown-trigger", f"{problem}. Choose one of: {', '.join(TRIGGERS)}.")
    return trigger


def plan(
    tx: Transaction,
    trigger: str,
    daily: Sequence[str],
    facts: Sequence[str],
    decisions: Sequence[str],
    shared: Sequence[str],
    section: str | None,
    remember: Callable[[Fact], Outcome],
) -> list[Outcome]:
    durable = {"fact": facts, "decision": decisions, "shared fact": shared}
    # The day records that there was a checkpoint, but is no second home for what was promoted.
    passing = [text for text in daily if not any(text in texts for texts in durable.values())]
    promoted = ", ".join(counted(len(texts), kind) for kind, texts in durable.items() if texts)
    passing = passing or [f"Checkpoint: saved {promoted}." if promoted else "Checkpoint."]
    outcomes = [entry_files.append_today(tx, f"({trigger}) {text}", None if facts else section) for text in passing]
    routed = [Fact(text, type="fact", section=section) for text in facts]
    routed += [Fact(text, type="decision") for text in decisions]
    routed += [Fact(text, type="fact", scope="shared") for text in shared]
    return outcomes + list(map(remember, routed))
