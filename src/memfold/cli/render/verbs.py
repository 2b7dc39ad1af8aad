"""The results of the layouts' own verbs, as short text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from memfold.cli.render.core import Lines, Request, alike, written
from memfold.markdown.text import shorten
from memfold.notices import counted
from memfold.terminal import Pen

if TYPE_CHECKING:
    from memfold.layouts.memorb.commands.dream import Dreamed
    from memfold.layouts.memorb.commands.entity import Entity
    from memfold.layouts.memorb.commands.glossary import Glossary
    from memfold.layouts.memorb.commands.island import Islands
    from memfold.layouts.memorb.commands.triage import Triaged
    from memfold.layouts.tiered.commands import Checkpointed, Weekly

_MOST = 100


def _if_written(result: Any, request: Request, pen: Pen) -> Lines:
    return written(result, request, pen) if result.action else iter(())


def _group(title: str, items: list[tuple[str, str]], pen: Pen) -> Lines:
    yield pen(f"{title} ({len(items):,})", "bold")
    yield from (f"  {pen(name, 'cyan')}  {pen(shorten(text, 160))}" for name, text in items[:_MOST])
    if items[_MOST:]:
        yield pen(f"  and {len(items) - _MOST:,} more; --json has all", "dim")


def orb_triage(result: Triaged, request: Request, pen: Pen) -> Lines:
    yield from _if_written(result, request, pen)
    for orb in result.orbs:
        yield f"{pen(orb.id.rpartition('/')[2], 'cyan')}  {pen(orb.description)}"
        for label, names in (("entities", [id.rpartition("/")[2] for id in orb.entities]), ("islands", orb.islands)):
            if names:
                yield pen(f"  {label}: {', '.join(names)}", "dim")
    yield pen(f"{counted(result.total, 'orb')} awaiting triage", "dim")


def orb_entity(result: Entity, request: Request, pen: Pen) -> Lines:
    yield from _if_written(result, request, pen)
    if not result.action:
        yield from _group("people", [(person.id, person.title) for person in result.people], pen)


def orb_island(result: Islands, request: Request, pen: Pen) -> Lines:
    yield from _if_written(result, request, pen)
    if not result.action:
        yield from _group("islands", [(island.name, island.state) for island in result.islands], pen)


def orb_glossary(result: Glossary, request: Request, pen: Pen) -> Lines:
    yield from _if_written(result, request, pen)
    terms = [
        (" / ".join([each.term, *each.aliases]), f"{each.definition} {each.entity or ''}") for each in result.terms
    ]
    yield from _group("terms", terms, pen)


def orb_dream(result: Dreamed, request: Request, pen: Pen) -> Lines:
    yield from _if_written(result, request, pen)
    if not result.action:
        yield from _group(f"events since {result.since}", [(f"{e.date} {e.type}", e.title) for e in result.events], pen)
        for kind in dict.fromkeys(page.kind for page in result.pages):
            yield from _group(kind, [(page.id, page.text) for page in result.pages if page.kind == kind], pen)
        yield pen(f'Pass --plan with {{"basis": "{result.basis}", "core": []}}; --json has more.', "dim")


def checkpoint(result: Checkpointed, request: Request, pen: Pen) -> Lines:
    yield from written(result, request, pen)
    yield from (f"{pen(each.action, 'green')} {pen(each.id)}" for each in result.saved[1:])
    yield from alike(result.similar, pen)


def weekly(result: Weekly, request: Request, pen: Pen) -> Lines:
    yield from _if_written(result, request, pen)
    if not result.action:
        yield f"{pen(str(result.id), 'bold')}: {result.days[0]} to {result.days[-1]}"
        yield from _group("recurring", [(each.topic, counted(len(each.days), "day")) for each in result.topics], pen)
        for title, entries in (("entries", result.entries), ("to promote", result.promote), ("stale", result.stale)):
            yield from _group(title, [(each.id.rpartition("/")[2], each.text) for each in entries], pen)
        yield pen(
            f'Pass --summary, or --plan with {{"basis": "{result.basis}", "summary": "…"}}; see --json.',
            "dim",
        )
