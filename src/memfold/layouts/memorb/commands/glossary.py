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
from memfold.store.writing import MaybeWritten, render_written, require_layout, write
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
    term: Annotated[str | None, Argument("A term or one of its aliases. With none, list them all.")] = None,
    *,
    definition: Annotated[str | None, Argument("What it means.", "TEXT")] = None,
    alias: Annotated[str | Sequence[str], Argument("Another name, which `recall` then looks for too.")] = (),
    entity: Annotated[str | None, Argument("The entity that it concerns.", "NAME")] = None,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Glossary:
    """Look up a term, or add to the glossary."""
    store = require_layout(call.store, "memorb", "orb glossary")
    name, texts = (term or "").strip(), [""]
    if definition is None and entity is None and not alias:
        return Glossary(terms=_look_up(readable_text(store.view().files.read(glossary.PATH) or b""), name))
    if not name:
        raise UsageError("empty-text", "give the term first.")

    def plan(tx: Transaction) -> Outcome:
        blank = render_header({"title": "Glossary", "type": "glossary", "updated": tx.today.isoformat()})
        before = tx.change.text(glossary.PATH) or blank
        old = glossary.named(glossary.terms_in(before), name)
        if old[1:]:
            raise MemfoldError(
                "ambiguous", f"`{name}` names {' and '.join(each.term for each in old)}. Give the term itself."
            )
        if not old and not definition:
            raise UsageError("bad-usage", f"`{name}` is new to the glossary, and needs a --definition.")
        page = tx.change.note(entities.find_one(tx, entity)) if entity else None
        link = places.link(page.path, tx.title_of(page)) if page else None
        texts[:] = [glossary.with_term(before, old[0] if old else None, name, definition, split_tags(alias), link)]
        if texts[0] == before:
            return Outcome(glossary.PATH, "unchanged")
        tx.change.write(glossary.PATH, with_updated_date(tx, Note(glossary.PATH, before.encode()), texts[0]))
        return Outcome(glossary.PATH, "updated" if old else "created")

    return Glossary(
        **write(store, "orb glossary", plan, dry_run=dry_run, allow_secret=allow_secret).fields,
        terms=_look_up(texts[0], name),
    )


def _look_up(text: str, name: str) -> list[Definition]:
    """By term or alias or, failing that, by part of one."""
    terms = glossary.terms_in(text)
    found = glossary.named(terms, name) or [
        each for each in terms if glossary.folded(name) in glossary.folded(" ".join(each.names))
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
