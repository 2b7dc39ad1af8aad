"""The `checkpoint` command."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Annotated

from memfold.errors import UsageError
from memfold.layout.planner import Fact
from memfold.layouts.tiered import TRIGGERS, entry_files
from memfold.markdown.text import shorten
from memfold.notes import checks
from memfold.notes.checks import Similar, render_similar, similar_to
from memfold.notes.relative_dates import warn_of_relative_dates
from memfold.notices import counted, warn
from memfold.records import record
from memfold.search.repeats.model_choice import model_loader
from memfold.search.repeats.same_text import normalise
from memfold.secrets import redacted
from memfold.store.command import AllowSecret, Argument, Arguments, DryRun, Tool, command, listed
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import Written, render_written, require_layout, write
from memfold.terminal import Output, Pen

Texts = str | Sequence[str]
_POINTER_ADVICE = "To have MEMORY.md point to it, give it to `memfold remember --scope both`."


@record
class Saved:
    id: str
    action: str


@record
class Checkpointed(Written):
    """`id` is the first new entry in today's note. `saved` lists everything, in the order in which it was written."""

    saved: list[Saved]
    similar: list[Similar]


@command(
    "write",
    'memfold checkpoint --trigger task-complete --daily "Fixed the kiln." --fact "Cones are in bin 4."',
    tool=Tool(
        "Save several memories in one call. Use it after a task, a failure or a standing instruction, and before "
        "compaction or the session's end.",
        {
            "trigger": "task-complete, failure, escalation, compaction, session-end, directive or fallback",
            "daily": "What happened",
            "fact": "What stays true",
            "decision": "What was decided, and why",
            "shared": "What is true for every agent",
        },
        only_adds=True,
    ),
)
def checkpoint(
    call: Call,
    *,
    trigger: Annotated[str | None, Argument(f"The reason: {', '.join(TRIGGERS)}.")] = None,
    daily: Annotated[Texts, Argument("What happened, for today's note.", "TEXT")] = (),
    fact: Annotated[Texts, Argument("A lasting fact, for MEMORY.md.", "TEXT")] = (),
    decision: Annotated[Texts, Argument("A decision, saved as its own note.", "TEXT")] = (),
    shared: Annotated[Texts, Argument("A fact for all agents, for the shared folder.", "TEXT")] = (),
    section: Annotated[
        str | None, Argument("The heading for the facts or, if there are none, for the daily entries.", "HEADING")
    ] = None,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Checkpointed:
    """Save daily entries, facts, decisions and shared facts as one change. Each text flag can be repeated."""
    reason = _checked_trigger(trigger)
    days, facts, decisions, shared_facts = texts = [listed(each) for each in (daily, fact, decision, shared)]
    if not all(text.strip() for each in texts for text in each):
        raise UsageError("empty-text", "one of the texts is empty. Give it a value, or leave it out.")
    outcomes: list[Outcome] = []
    similar: list[Similar] = []
    store = require_layout(call.store, "tiered", "checkpoint")

    def plan(tx: Transaction) -> Outcome:
        def remember(fact: Fact) -> Outcome:
            warn_of_relative_dates(tx, fact)
            outcome, matches = checks.remember_once(tx, fact, load_model=model_loader(None, store.settings.semantic))
            similar.extend(similar_to(call, store, outcome, fact, fact.text, each) for each in matches)
            return outcome

        similar.clear()
        outcomes[:] = _plan_checkpoint(tx, reason, days, facts, decisions, shared_facts, section, remember)
        return outcomes[0]

    done = write(store, "checkpoint", plan, dry_run=dry_run, allow_secret=allow_secret)
    saved = [Saved(id=each.id, action=each.action) for each in outcomes]
    return Checkpointed(**done.fields, similar=similar, saved=saved)


def _checked_trigger(name: str | None) -> str:
    trigger = (name or "").strip().lower().replace("_", "-")
    if trigger not in TRIGGERS:
        problem = f"there is no trigger `{name}`" if name else "a checkpoint needs --trigger"
        raise UsageError("unknown-trigger", f"{problem}. Choose one of: {', '.join(TRIGGERS)}.")
    return trigger


def _plan_checkpoint(
    tx: Transaction,
    trigger: str,
    daily: Sequence[str],
    facts: Sequence[str],
    decisions: Sequence[str],
    shared: Sequence[str],
    section: str | None,
    remember: Callable[[Fact], Outcome],
) -> list[Outcome]:
    """Write the daily entries first, and then each lasting fact to the tier that it belongs in."""
    lasting = _without_repeats(facts, decisions, shared, section)
    # Today's note records that there was a checkpoint, but does not repeat a fact that is saved elsewhere.
    entries = [text for text in daily if normalise(text) not in lasting]
    kinds = Counter("shared fact" if each.scope else each.type or "fact" for each in lasting.values())
    promoted = ", ".join(counted(number, kind) for kind, number in kinds.items())
    entries = entries or [f"Checkpoint: saved {promoted}." if promoted else "Checkpoint."]
    outcomes = [entry_files.append_today(tx, f"({trigger}) {text}", None if facts else section) for text in entries]
    return outcomes + list(map(remember, lasting.values()))


def _without_repeats(
    facts: Sequence[str], decisions: Sequence[str], shared: Sequence[str], section: str | None
) -> dict[str, Fact]:
    """Return the lasting facts in write order, by normalised text. One that is given twice goes to the later tier."""
    decided, lasting, moved = set(map(normalise, decisions)), dict[str, Fact](), set[str]()
    # A fact is given no type, so that a note of any type counts as already having it.
    given = [Fact(text, section=section) for text in facts] + [Fact(text, type="decision") for text in decisions]
    given += [Fact(text, type="decision" if normalise(text) in decided else None, scope="shared") for text in shared]
    for fact in given:
        earlier = lasting.pop(key := normalise(fact.text), fact)
        lasting[key] = fact
        if (earlier.type, earlier.scope) != (fact.type, fact.scope):
            moved.add(key)
    for fact in (fact for key, fact in lasting.items() if key in moved):
        home = "as a decision." if not fact.scope else f"in the shared folder. {_POINTER_ADVICE}"
        warn("saved-once", f"a fact has one home, so “{shorten(redacted(fact.text), 60)}” was saved only {home}")
    return lasting


@checkpoint.renderer
def _render(result: Checkpointed, request: Arguments, pen: Pen) -> Output:
    yield from render_written(result, request, pen)
    yield from (f"{pen(each.action, 'green')} {pen(each.id)}" for each in result.saved[1:])
    yield from render_similar(result.similar, pen)
