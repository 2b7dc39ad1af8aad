"""The `orb entity` command."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated

from memfold.errors import UsageError
from memfold.layouts.memorb import entities, places
from memfold.markdown.names import note_id
from memfold.markdown.text import one_line
from memfold.notes.rendering import render_group
from memfold.store.command import AllowSecret, Argument, Arguments, DryRun, Tool, command, listed
from memfold.store.session import Call
from memfold.store.writes import MaybeWritten, render_written, require_layout, write
from memfold.terminal import Output, Pen


@dataclass(kw_only=True)
class Person:
    id: str
    title: str


@dataclass(kw_only=True)
class Entity(MaybeWritten):
    """`action` is found, created or updated. A look-up by domain returns `people` instead."""

    kind: str | None = None
    people: list[Person] = field(default_factory=list)


@command(
    "write",
    "memfold orb entity 'Ada Quill' --kind person --org 'Acme Kilns' --card scan.png",
    tool=Tool(
        "find a person, org or project by name, or create its page",
        {"name": "", "kind": "", "alias": "", "org": "", "role": "", "email": ""},
    ),
)
def orb_entity(
    call: Call,
    name: Annotated[str | None, Argument("A name or alias. An e-mail address or @domain looks up people.")] = None,
    *,
    kind: Annotated[str | None, Argument("Required to create a page.", "person|org|project")] = None,
    alias: Annotated[str | Sequence[str], Argument("Another name for it.")] = (),
    org: Annotated[str | None, Argument("A person's organisation, which is created too if needed.")] = None,
    role: Annotated[str | None, Argument("A person's role.")] = None,
    email: Annotated[str | None, Argument("A person's e-mail address.")] = None,
    domain: Annotated[
        str | Sequence[str], Argument("The organisation's e-mail domain. Without a name, list its people.")
    ] = (),
    emotion: Annotated[str | Sequence[str], Argument("joy, anxiety, fear, sadness, anger or disgust.")] = (),
    card: Annotated[str | os.PathLike[str] | None, Argument("A scanned business card to attach.", "FILE")] = None,
    namesake: Annotated[bool, Argument("Create a second page, for another entity with the same name.")] = False,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Entity:
    """Find a person, organisation or project by any of its names, or create its page."""
    store = require_layout(call.store, "memorb", "orb entity")
    name, domains = one_line(name or ""), listed(domain)
    addresses = [name] if "@" in name and " " not in name else [] if name else domains or listed(email or ())
    if addresses:
        view = store.view()
        paths = dict.fromkeys(path for address in addresses for path in entities.people_at(view, address))
        return Entity(people=[Person(id=note_id(path), title=view.title_of(view.files.note(path))) for path in paths])
    if not name:
        raise UsageError("empty-text", "give the entity's name, or --domain to look up people.")
    aliases = [one_line(each) for each in listed(alias) if each.strip()]
    org, role, email = (one_line(each or "") or None for each in (org, role, email))
    scan = Path(os.path.expanduser(card)) if card else None
    details = entities.Details(name, kind, aliases, org, role, email, domains, listed(emotion), scan)
    is_look_up = details == entities.Details(name, kind, [], None, None, None, [], []) and not namesake
    if is_look_up and len(found := entities.find(store.view(), name, entities.checked_kind(kind))) == 1:
        path = found[0]  # no lock is taken, so this works in a read-only vault
        return Entity(id=note_id(path), path=store.path_of(path), action="found", kind=places.kind_of(path))
    plan = partial(entities.save_entity, details=details, namesake=namesake)
    done = write(store, "orb entity", plan, dry_run=dry_run, allow_secret=allow_secret)
    return Entity(**done.fields, kind=places.kind_of(done.outcome.path))


@orb_entity.renderer
def _render(result: Entity, request: Arguments, pen: Pen) -> Output:
    yield from render_written(result, request, pen)
    if not result.action:
        yield from render_group("people", [(person.id, person.title) for person in result.people], pen)
