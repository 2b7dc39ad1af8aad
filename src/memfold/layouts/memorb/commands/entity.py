import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from memfold.errors import UsageError
from memfold.layouts.memorb import entities, places
from memfold.markdown.names import note_id, note_path
from memfold.markdown.text import one_line
from memfold.notes.rendering import render_group
from memfold.store.command import AllowSecret, Argument, Arguments, DryRun, Tool, command, listed
from memfold.store.session import Call
from memfold.store.writing import MaybeWritten, render_written, require_layout, write
from memfold.terminal import Output, Pen


@dataclass(kw_only=True)
class Person:
    id: str
    title: str


@dataclass(kw_only=True)
class Entity(MaybeWritten):
    """`action` is found, created or updated. A look-up by domain gives `people` instead."""

    kind: str | None = None
    people: list[Person] = field(default_factory=list)


@command(
    "write",
    "memfold orb entity 'Ada Quill' --kind person --org 'Acme Kilns' --card scan.png",
    tool=Tool(
        "find a person, org or project by name, or make its page",
        {"name": "", "kind": "", "alias": "", "org": "", "role": "", "email": ""},
    ),
)
def orb_entity(
    call: Call,
    name: Annotated[str | None, Argument("A name or alias. An address or @domain looks up people instead.")] = None,
    *,
    kind: Annotated[str | None, Argument("Needed to make one.", "person|org|project")] = None,
    alias: Annotated[str | Sequence[str], Argument("Another name for it.")] = (),
    org: Annotated[str | None, Argument("A person's organisation, which is found or made too.")] = None,
    role: Annotated[str | None, Argument("A person's role.")] = None,
    email: Annotated[str | None, Argument("A person's e-mail address.")] = None,
    domain: Annotated[
        str | Sequence[str], Argument("The organisation's e-mail domain. Alone, look up its people.")
    ] = (),
    emotion: Annotated[str | Sequence[str], Argument("joy, anxiety, fear, sadness, anger or disgust.")] = (),
    card: Annotated[str | os.PathLike[str] | None, Argument("A scanned business card to keep with it.", "FILE")] = None,
    namesake: Annotated[bool, Argument("Make a second page, for another of the same name.")] = False,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Entity:
    """Find a person, organisation or project by any of its names, or make its page."""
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
    known = entities.Card(
        name,
        kind,
        aliases,
        org,
        role,
        email,
        domains,
        listed(emotion),
        Path(os.path.expanduser(card)) if card else None,
    )
    is_a_look_up = known == entities.Card(name, kind, [], None, None, None, [], []) and not namesake
    if is_a_look_up and len(found := entities.find(store.view(), name, entities.checked_kind(kind))) == 1:
        path = found[0]  # without a lock, so that it works in a read-only vault
        return Entity(id=note_id(path), path=store.path_of(path), action="found", kind=places.kind_of(path))
    report = write(
        store,
        "orb entity",
        lambda tx: entities.file_card(tx, known, namesake=namesake),
        dry_run=dry_run,
        allow_secret=allow_secret,
    ).fields
    return Entity(**report, kind=places.kind_of(note_path(report["id"])))


@orb_entity.renderer
def _render(result: Entity, request: Arguments, pen: Pen) -> Output:
    yield from render_written(result, request, pen)
    if not result.action:
        yield from render_group("people", [(person.id, person.title) for person in result.people], pen)
