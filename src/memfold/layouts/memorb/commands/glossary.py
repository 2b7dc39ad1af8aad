"""The `orb glossary` command."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from memfold.errors import MemfoldError, UsageError
from memfold.layouts.memorb import entities, glossary, places
from memfold.layouts.memorb.pages import with_updated_date
from memfold.markdown.header import render_header
from memfold.markdown.note import Note
from memfold.markdown.text import readable_text
from memfold.notes.rendering import render_group
from memfold.store.command import AllowSecret, Argument, Arguments, DryRun, Tool, command
from memfold.store.filters import split_tags
from memfold.store.session import Call
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import MaybeWritten, render_written, require_layout, write
from memfold.terminal import Output, Pen


@dataclass(kw_only=True)
class Definition:
    term: str
    definition: str
    aliases: list[str]
    entity: str | None


@dataclass(kw_only=True)
class Glossary(MaybeWritten):
    terms: list[Definition] = field(default_factory=list)


@command(
    "write",
    "memfold orb glossary bisque --definition 'The first firing.' --alias 素燒",
    tool=Tool("look up or define a term", {"term": "", "definition": "", "alias": ""}, paged=("terms",)),
)
def orb_glossary(
    call: Call,
    term: Annotated[str | None, Argument("A term or one of its aliases. If omitted, list all terms.")] = None,
    *,
    definition: Annotated[str | None, Argument("What it means.", "TEXT")] = None,
    alias: Annotated[str | Sequence[str], Argument("Another name, which `recall` will also search for.")] = (),
    entity: Annotated[str | None, Argument("The related entity.", "NAME")] = None,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Glossary:
    """Look up a term, or add to the glossary."""
    store = require_layout(call.store, "memorb", "orb glossary")
    name, after = (term or "").strip(), ""
    if definition is None and entity is None and not alias:
        return Glossary(terms=_look_up(readable_text(store.view().files.read(glossary.PATH) or b""), name))
    if not name:
        raise UsageError("empty-text", "give the term first.")

    def plan(tx: Transaction) -> Outcome:
        nonlocal after
        blank = render_header({"title": "Glossary", "type": "glossary", "updated": tx.today.isoformat()})
        before = tx.change.text(glossary.PATH) or blank
        old = glossary.find(glossary.terms_in(before), name)
        if old[1:]:
            raise MemfoldError(
                "ambiguous", f"`{name}` matches {' and '.join(each.term for each in old)}. Give the term itself."
            )
        if not old and not definition:
            raise UsageError("bad-usage", f"`{name}` is not in the glossary. To add it, give a --definition.")
        page = tx.change.note(entities.find_one(tx, entity)) if entity else None
        link = places.link(page.path, tx.title_of(page)) if page else None
        after = glossary.with_term(before, old[0] if old else None, name, definition, split_tags(alias), link)
        if after == before:
            return Outcome(glossary.PATH, "unchanged")
        tx.change.write(glossary.PATH, with_updated_date(tx, Note(glossary.PATH, before.encode()), after))
        return Outcome(glossary.PATH, "updated" if old else "created")

    done = write(store, "orb glossary", plan, dry_run=dry_run, allow_secret=allow_secret)
    return Glossary(**done.fields, terms=_look_up(after, name))


def _look_up(text: str, name: str) -> list[Definition]:
    """Return the terms that have this name or alias or, if none does, that contain it."""
    terms = glossary.terms_in(text)
    found = glossary.find(terms, name) or [
        each for each in terms if glossary.normalise(name) in glossary.normalise(" ".join(each.names))
    ]
    return [
        Definition(term=each.term, definition=each.definition, aliases=each.aliases, entity=each.entity or None)
        for each in found
    ]


@orb_glossary.renderer
def _render(result: Glossary, request: Arguments, pen: Pen) -> Output:
    yield from render_written(result, request, pen)
    terms = [
        (" / ".join([each.term, *each.aliases]), f"{each.definition} {each.entity or ''}") for each in result.terms
    ]
    yield from render_group("terms", terms, pen)
