"""The `weekly` command."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any

from memfold.errors import UsageError
from memfold.layouts.tiered.workspace import Week, workspace_of
from memfold.markdown.entries import Entry
from memfold.markdown.names import note_id
from memfold.notes.rendering import render_group
from memfold.store.command import AllowSecret, Argument, Arguments, DryRun, PlanArgument, Tool, command
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import MaybeWritten, render_written, require_layout, write
from memfold.terminal import Output, Pen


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
    """Without a plan, this has what to review, the `basis` to put in the plan, and the plan's JSON `schema`."""

    week: str
    days: list[str]
    basis: str | None = None
    entries: list[WeekEntry] = field(default_factory=list)
    topics: list[Topic] = field(default_factory=list)
    promote: list[WeekEntry] = field(default_factory=list)
    stale: list[WeekEntry] = field(default_factory=list)
    schema: dict[str, Any] | None = None


@command(
    "write",
    "memfold weekly --week 2031-10 --plan - < week.json",
    tool=Tool(
        "Weekly review. Call it without a plan for the week's entries and the plan's schema, then with your plan.",
        {"week": "YYYY-WW", "plan": "", "summary": "Instead of a plan"},
        paged=("topics", "promote", "stale", "entries"),
    ),
)
def weekly(
    call: Call,
    *,
    week: Annotated[str | None, Argument("An ISO week. By default, this one.", "YYYY-WW")] = None,
    plan: PlanArgument = None,
    summary: Annotated[
        str | None, Argument("Write only this summary, instead of applying a plan.", "TEXT", stdin=True)
    ] = None,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Weekly:
    """Gather a week's daily notes for review or, with a plan, write its summary, save facts and archive notes."""
    # These import pydantic, which is slow to load.
    from memfold.layouts.tiered import weekly as synthesis
    from memfold.store import plans

    store = require_layout(call.store, "tiered", "weekly")
    chosen = Week.of(store.today) if week is None else Week.checked(week)
    week_fields: dict[str, Any] = {"week": str(chosen), "days": [str(day) for day in chosen.days]}
    if plan is not None and summary is not None:
        raise UsageError("bad-usage", "give --plan or --summary, not both. A plan has its own `summary`.")
    if plan is not None or summary is not None:

        def apply_plan(tx: Transaction) -> Outcome:
            given = {"basis": synthesis.basis_for(tx, chosen), "summary": summary} if plan is None else plan
            parsed = plans.read_plan(synthesis.Synthesis, given)
            return synthesis.apply_plan(tx, chosen, parsed)

        done = write(store, "weekly", apply_plan, dry_run=dry_run, allow_secret=allow_secret)
        return Weekly(**done.fields, **week_fields)
    view = store.view()
    inputs, path = synthesis.gather(view, chosen), workspace_of(view).weekly(chosen)
    return Weekly(
        id=note_id(path),
        path=store.path_of(path),
        basis=inputs.basis,
        entries=_week_entries(inputs.entries),
        topics=[Topic(topic=topic, days=days) for topic, days in inputs.topics],
        promote=_week_entries(inputs.promote),
        stale=_week_entries(inputs.stale),
        schema=synthesis.Synthesis.model_json_schema(),
        **week_fields,
    )


def _week_entries(found: Iterable[tuple[str, Entry]]) -> list[WeekEntry]:
    return [WeekEntry(id=f"{note_id(path)}#^{entry.key}", text=entry.text) for path, entry in found]


@weekly.renderer
def _render(result: Weekly, request: Arguments, pen: Pen) -> Output:
    yield from render_written(result, request, pen)
    if not result.action:
        yield f"{pen(str(result.id), 'bold')}: {result.days[0]} to {result.days[-1]}"
        yield from render_group("topics", [(each.topic, ", ".join(each.days)) for each in result.topics], pen)
        for title, entries in (("entries", result.entries), ("to promote", result.promote), ("stale", result.stale)):
            yield from render_group(title, [(each.id.rpartition("/")[2], each.text) for each in entries], pen)
        yield pen(
            f'Pass --summary, or --plan with {{"basis": "{result.basis}", "summary": "…"}}; use --json for the schema.',
            "dim",
        )
