"""Stores as years of use leave them: a tiered workspace and a memOrb vault. Each is laid over what `init` makes."""

from collections import defaultdict
from datetime import date, timedelta
from random import Random

from benchmarks.corpus.layouts import Files
from benchmarks.corpus.notes import Subject, body, sentence, subject

WAITING = 50
_ENTITIES, _ISLANDS, _EVENTS_A_MONTH = 300, 12, 150
_SHELVES = {"person": "People", "org": "Orgs", "project": "Projects"}


def _entries(random: Random, count: int) -> str:
    return "".join(f"- {sentence(random)} {sentence(random)}\n" for _ in range(count))


def domain_notes(days: int) -> int:
    return days // 10


def workspace(days: int, last: date) -> Files:
    """A note a day and a week, a domain note every ten days, and a `MEMORY.md` near what a harness loads."""
    random = Random("workspace")
    yield (
        "MEMORY.md",
        f"# Memory\n\n## Durable facts\n{_entries(random, 70)}\n## Operating state\n{_entries(random, 10)}",
    )
    for ago in range(days):
        day = last - timedelta(ago)
        yield f"memory/60-daily/{day}.md", f"# {day}\n\n{_entries(random, random.randint(4, 16))}"
        if day.isoweekday() == 7:
            yield f"memory/70-weekly/{day:%G-%V}.md", f"# Week {day:%G-%V}\n\n{_entries(random, 6)}"
    for number in range(domain_notes(days)):
        yield f"memory/20-domains/{subject(number).slug}.md", body(number, lambda other: f"{other.slug}.md")


def island(number: int) -> str:
    return f"Island{number % _ISLANDS}"


def _entity(number: int) -> tuple[str, str]:
    """Its kind and its id."""
    kind, shelf = list(_SHELVES.items())[number % len(_SHELVES)]
    return kind, f"memorbs/Long-Term/{shelf}/{subject(number, 1).title.title().replace(' ', '')}{number}"


def _stem(orb: Subject) -> str:
    return f"{orb.day}-0930-{orb.slug}"


def orb_id(number: int, size: int) -> str:
    """The last ones wait in OrbTrack. Of the others, one in five is on an island, and the rest beside an entity."""
    if number >= size - WAITING:
        folder = "memorbs/HQ/OrbTrack"
    elif number % 5 == 0:
        folder = f"memorbs/Islands/{island(number)}"
    else:
        folder = _entity(number % _ENTITIES)[1].rpartition("/")[0]
    return f"{folder}/{_stem(subject(number))}"


def vault(size: int) -> Files:
    """Orbs that are linked from their entities and islands, and a month of the journal."""
    links: defaultdict[str, str] = defaultdict(str)
    for orb in map(subject, range(size)):
        id, waits = orb_id(orb.number, size), orb.number >= size - WAITING
        text = body(orb.number, lambda other: f"/{orb_id(other.number, size)}.md")
        header = f"title: {orb.title}\ndate: {orb.day}\ntags: [orbtrack]\nstatus: {'un' * waits}processed\n"
        yield f"{id}.md", f"---\n{header}aliases: [{orb.slug}]\n---\n\n{text}"
        if not waits:
            page = island(orb.number) if "/Islands/" in id else _entity(orb.number % _ENTITIES)[1]
            links[page] += f"- [[{id}|{orb.title}]]\n"
    for kind, id in map(_entity, range(_ENTITIES)):
        name = id.rpartition("/")[2]
        yield f"{id}.md", f"---\nname: {name}\ntype: {kind}\n---\n\n# {name}\n\n## History\n\n{links[id]}"
    for name in map(island, range(_ISLANDS)):
        yield f"memorbs/Islands/{name}/000-MOC.md", f"# {name}\n\n## Notes\n\n{links[name]}"
    events = (
        f"\n## [2026-01-01 09:30] ingest | {subject(number).title}\n- 影響頁面：[[{orb_id(number, size)}]]\n"
        for number in range(size)[-_EVENTS_A_MONTH:]
    )
    yield "memorbs/log.md", f"# Timeline — since 2026-01-01\n{''.join(events)}"
