from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any

from memfold.errors import UsageError
from memfold.layouts.outcome import Outcome
from memfold.layouts.tiered.planner import TieredPlanner
from memfold.layouts.tiered.weeks import Week
from memfold.markdown.folding import note_id
from memfold.operations.declaration import AllowSecret, Argument, DryRun, PlanArgument, operation
from memfold.operations.finding import find_note
from memfold.operations.store import Store
from memfold.operations.writing import MaybeWritten, own_verb

if TYPE_CHECKING:
    from memfold.layouts.tiered.weekly import Placed


@dataclass(kw_only=True)
class WeekEntry:
    id: str
    text: str


@dataclass(kw_only=True)
class Topic:
    topic: str
    days: list[str]


@dataclass(kw_only=True)
class Weekly(MaybeWritten):
    """Without a plan: the material, the `basis` that a plan must repeat, and a plan's JSON `schema`."""

    week: str
    days: list[str]
    basis: str | None = None
    entries: list[WeekEntry] = field(default_factory=list)
    topics: list[Topic] = field(default_factory=list)
    promote: list[WeekEntry] = field(default_factory=list)
    stale: list[WeekEntry] = field(default_factory=list)
    schema: dict[str, Any] | None = None


@operation("write", "memfold weekly --week 2031-10 --plan - < week.json")
def weekly(
    store: Store,
    *,
    week: Annotated[str | None, Argument("An ISO week. By default, this one.", "YYYY-WW")] = None,
    plan: PlanArgument = None,
    summary: Annotated[
        str | None, Argument("In place of a plan: write just this synthesis.", "TEXT", stdin=True)
    ] = None,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Weekly:
    """Gather a week's daily notes or, with a plan, write its synthesis, promote and archive."""
    from memfold.layouts import plans
    from memfold.layouts.tiered import weekly as synthesis

    verb = own_verb(store, "weekly", TieredPlanner)
    chosen = Week.of(store.today) if week is None else Week.named(week)
    span: dict[str, Any] = {"week": str(chosen), "days": [str(day) for day in chosen.days]}
    if plan is not None and summary is not None:
        raise UsageError("bad-usage", "give --plan or --summary, not both. A plan has its own `summary`.")
    if plan is not None or summary is not None:

        def carry_out(planner: TieredPlanner) -> Outcome:
            given = {"basis": synthesis.gather(planner, chosen).basis, "summary": summary} if plan is None else plan
            decided = plans.read_plan(synthesis.Synthesis, given)
            return synthesis.carry_out(planner, chosen, decided, lambda name: find_note(store, planner.tables, name))

        return Weekly(**verb.write(carry_out, dry_run=dry_run, allow_secret=allow_secret), **span)
    planner = verb.planner()
    material, path = synthesis.gather(planner, chosen), planner.workspace.weekly(chosen)
    return Weekly(
        id=note_id(path),
        path=store.path_of(path),
        basis=material.basis,
        entries=_entries(material.entries),
        topics=[Topic(topic=topic, days=days) for topic, days in material.topics],
        promote=_entries(material.promote),
        stale=_entries(material.stale),
        schema=synthesis.Synthesis.model_json_schema(),
        **span,
    )


def _entries(found: "list[Placed]") -> list[WeekEntry]:
    return [WeekEntry(id=f"{note_id(path)}#^{entry.key}", text=entry.text) for path, entry in found]
