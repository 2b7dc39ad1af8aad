from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from memfold.errors import UsageError
from memfold.layouts.fact import Fact
from memfold.layouts.outcome import Outcome
from memfold.layouts.tiered import checkpoint as checkpoints
from memfold.layouts.tiered.planner import TieredPlanner
from memfold.operations.declaration import AllowSecret, Argument, DryRun, listed, operation
from memfold.operations.similar import Similar, similar_to
from memfold.operations.store import Store
from memfold.operations.writing import Written, own_verb
from memfold.upkeep import repeats

Texts = str | Sequence[str]


@dataclass(kw_only=True)
class Saved:
    id: str
    action: str


@dataclass(kw_only=True)
class Checkpointed(Written):
    """`id` is the day's first new entry. `saved` has everything, in the order of writing."""

    saved: list[Saved]
    similar: list[Similar]


@operation("write", 'memfold checkpoint --trigger task-complete --daily "Fixed the kiln." --fact "Cones are in bin 4."')
def checkpoint(
    store: Store,
    *,
    trigger: Annotated[str | None, Argument(f"Why: {', '.join(checkpoints.TRIGGERS)}.")] = None,
    daily: Annotated[Texts, Argument("For today's note.", "TEXT")] = (),
    fact: Annotated[Texts, Argument("Durable, for MEMORY.md.", "TEXT")] = (),
    decision: Annotated[Texts, Argument("A decision, for a note of its own.", "TEXT")] = (),
    shared: Annotated[Texts, Argument("True for every agent, for the shared folder.", "TEXT")] = (),
    section: Annotated[
        str | None, Argument("The heading for the facts or, with none, for the day's.", "HEADING")
    ] = None,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Checkpointed:
    """Save what this moment must not lose, in each tier, as one change. Each text flag can be repeated."""
    cause = checkpoints.checked_trigger(trigger)
    days, facts, decisions, common = texts = [listed(each) for each in (daily, fact, decision, shared)]
    if not all(text.strip() for each in texts for text in each):
        raise UsageError("empty-text", "one of the texts is empty. Leave its flag out.")
    outcomes: list[Outcome] = []
    similar: list[Similar] = []

    def plan(planner: TieredPlanner) -> Outcome:
        def remember(fact: Fact) -> Outcome:
            repeats.warn_of_relative_dates(planner, fact)
            outcome, likenesses = repeats.remember_once(planner, store.own_catalog(), fact)
            similar.extend(similar_to(store, outcome, fact.text, each) for each in likenesses)
            return outcome

        similar.clear()
        outcomes[:] = checkpoints.plan(planner, cause, days, facts, decisions, common, section, remember)
        return outcomes[0]

    report = own_verb(store, "checkpoint", TieredPlanner).write(plan, dry_run=dry_run, allow_secret=allow_secret)
    return Checkpointed(**report, similar=similar, saved=[Saved(id=each.id, action=each.action) for each in outcomes])
