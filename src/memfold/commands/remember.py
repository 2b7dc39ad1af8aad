"""The `remember` command."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Annotated, Any

from memfold.errors import MemfoldError, UsageError
from memfold.layout.planner import Fact
from memfold.markdown.names import name_key
from memfold.markdown.note import Note
from memfold.markdown.text import one_line
from memfold.notes import checks, supersede
from memfold.notes.checks import OtherScopes, Similar, render_similar, similar_to
from memfold.notes.relative_dates import warn_of_relative_dates
from memfold.notes.verbs import verbs_of
from memfold.notices import counted, warn
from memfold.project.sources.keys import file_stem, parse_key
from memfold.search.repeats.model_choice import model_loader
from memfold.search.repeats.similar import SimilarFact
from memfold.secrets import redacted
from memfold.storage.scope import MAX_NOTE_BYTES
from memfold.store.command import AllowSecret, Argument, Arguments, DryRun, Permission, Reason, Tool, command
from memfold.store.discovery import SCOPES, TIERS
from memfold.store.filters import day_of, split_tags, visibility_of
from memfold.store.note_lookup import find_note
from memfold.store.secret_guard import refuse_secrets_in
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import Written, render_written, write
from memfold.terminal import Output, Pen

_MAX_DIFF_LINES = 14
_MAX_LABEL = 1000
_ONE_LINE_FIELDS = ("title", "description", "type", "name", "source", "visibility", "expires")


@dataclass(kw_only=True)
class Remembered(Written):
    """`action` is created, updated or unchanged. `similar` are the facts that this one may repeat or contradict.

    `replaced` is the text that an update replaced.
    """

    similar: list[Similar]
    replaced: str | None = None


@command(
    "write",
    'memfold remember "Staging runs on port 8443." --title "Staging port"',
    route="POST /notes",
    tool=Tool(
        "Save one lasting fact: a preference, correction, decision or pointer. Not secrets, nor what the code or "
        "git already says. If a known fact has changed, pass supersedes. Check `similar` in the result.",
        {
            "text": "The fact, complete by itself, with absolute dates",
            "title": "A few words",
            "type": "",
            "tag": "",
            "why": "The reason behind it",
            "how": "How to apply it",
            "supersedes": "The id of the fact that this replaces",
            "overwrite": "Replace the whole note of this title. For a fact that has changed, use supersedes",
            "expires": "YYYY-MM-DD",
            "scope": "user: true in every project. local: private, this project. project: committed for the team",
        },
    ),
)
def remember(
    call: Call,
    text: Annotated[str, Argument("The fact, or - to read it from standard input.", stdin=True)],
    *,
    title: Annotated[str | None, Argument("What to call it. By default, its first words.")] = None,
    description: Annotated[
        str | None, Argument("One line for the index. By default, its first sentence.", "TEXT")
    ] = None,
    type: Annotated[str | None, Argument("Its kind, such as user, feedback, project or reference.")] = None,
    tag: Annotated[str | Sequence[str], Argument("A tag. Repeat it for several.")] = (),
    name: Annotated[str | None, Argument("The file's name, without .md.", "SLUG")] = None,
    source: Annotated[str | None, Argument("Where it came from.")] = None,
    why: Annotated[str | None, Argument("The reason behind it.", "TEXT")] = None,
    how: Annotated[str | None, Argument("How to apply it.", "TEXT")] = None,
    visibility: Annotated[str | None, Argument("Who it is for.", "public|private")] = None,
    supersedes: Annotated[str | None, Argument("The note that it replaces, which is kept but retired.", "ID")] = None,
    expires: Annotated[str | date | None, Argument("The day from which it no longer holds.", "DATE")] = None,
    scope: Annotated[
        str | None,
        Argument(
            "Who it is for: you everywhere (user), you in this project (local), or the team (project)."
            " In a tiered store: this agent (local), all its agents (shared), or both.",
            "user|local|project|shared|both",
        ),
    ] = None,
    section: Annotated[str | None, Argument("In tiered memory: the heading for an entry.", "HEADING")] = None,
    cue: Annotated[str | None, Argument("In memOrb: a few words for the journal on why it mattered.", "TEXT")] = None,
    issue: Annotated[str | None, Argument("The issue that it is about, as for a run-summary.", "KEY")] = None,
    overwrite: Annotated[bool, Argument("Replace the whole text of a note that has this name or title.")] = False,
    semantic: Annotated[
        bool | None,
        Argument(
            "Look for similar facts by meaning too, even if that takes a download. By default, the model is used if it"
            " is present.",
            needs=Permission.MODELS,
        ),
    ] = None,
    reason: Reason = None,
    allow_secret: AllowSecret = False,
    dry_run: DryRun = False,
) -> Remembered:
    """Save a fact as a note, with its index line and log entry.

    Without --scope it goes to your own store if you are inside one, else to $AGENT_MEMORY_VAULT, else to local.
    Where a note is one fact, the same name or title updates it in place. A longer page is only replaced by a
    revision of it, or with --overwrite.
    """
    if len(text.encode()) > MAX_NOTE_BYTES:
        raise MemfoldError("over-limit", "the text is over the 10 MB limit for a note. Split it.")
    flags = Fact(
        text,
        title,
        description,
        type,
        split_tags(tag) or None,
        name,
        source,
        visibility,
        why=why,
        how=how,
        scope=None if scope is None else _checked_scope(scope),
        section=section,
        cue=one_line(cue or "") or None,
    )
    fact = _checked_fact(_with_header_fields(flags._replace(expires=None if expires is None else str(expires))))
    if issue is not None:
        if not allow_secret:  # before its letter case changes
            refuse_secrets_in(issue, "the issue")
        fact = _for_issue(fact, parse_key(issue))

    if not allow_secret:
        refuse_secrets_in(text, "the text")
        for key in _ONE_LINE_FIELDS:  # a slug made from one would no longer be recognised
            refuse_secrets_in(getattr(fact, key) or "", f"the {key}")
    store, tier, older = _destination(call, fact, text, supersedes)
    fact = fact._replace(scope=tier)
    load_model = model_loader(semantic, store.settings.semantic)
    other_scopes = OtherScopes(call, store, fact, load_model)
    if scope is None and older is None and not overwrite and (known := other_scopes.same_fact()):
        holder, row = known
        id, path = call.stores.id_in(holder, row.id), holder.path_of(row.path)
        return Remembered(id=id, path=path, action="unchanged", scope=holder.scope, dry_run=dry_run, similar=[])
    similar_here: list[SimilarFact] = []

    def plan(tx: Transaction) -> Outcome:
        if (tier or section) and not tx.planner.has_scopes:
            raise UsageError(
                "bad-usage", "only a tiered store takes --section, or a --scope of shared or both. Leave it out."
            )
        if fact.cue and not tx.planner.has_cues:
            raise UsageError("bad-usage", "only a memOrb vault takes --cue. Leave it out.")
        warn_of_relative_dates(tx, fact)
        if older is not None:
            outcome = supersede.by_new_fact(tx, find_note(tx, older), fact, reason)
        else:
            outcome, similar_here[:] = checks.remember_once(
                tx, fact, reason, overwrite=overwrite, load_model=load_model
            )
        verbs_of(tx).warn_of_gaps(fact, outcome.path)
        return outcome

    committed = write(store, "remember", plan, dry_run=dry_run, allow_secret=allow_secret)
    outcome = committed.outcome
    similar = [similar_to(call, store, outcome, fact, text, each) for each in similar_here]
    if outcome.action != "unchanged":
        similar += other_scopes.similar_to(outcome)
    replaced = outcome.replaced and redacted(outcome.replaced)
    return Remembered(**committed.fields_among(call.stores), similar=similar, replaced=replaced)


def _checked_scope(written: str) -> str:
    if (scope := written.strip().lower()) not in (*SCOPES, *TIERS):
        choices = "user, local or project (in a tiered store, local, shared or both)"
        raise UsageError("bad-usage", f"--scope is {choices}, not `{scope}`.")
    return scope


def _destination(call: Call, fact: Fact, text: str, supersedes: str | None) -> tuple[Store, str | None, str | None]:
    """Return the store for a fact, its tier in that store, and the name there of the note that it supersedes."""
    older = None
    if supersedes is not None:
        from memfold.notes.lookup import locate_note

        older = locate_note(call, supersedes, "write")
    if scopes := call.session.scopes:
        from memfold.notes.placement import place_fact

        store, tier = place_fact(call.session, scopes, fact, text, older)
    else:
        store, tier = older.store if older else call.store, fact.scope
        if tier and not (tier in TIERS and store.layout.planner().has_scopes):
            raise UsageError("bad-usage", f"a named store is used alone, and has no scope `{tier}`. Leave out --scope.")
    return store, tier, older.name if older else None


def _for_issue(fact: Fact, key: str) -> Fact:
    """Link a fact to an issue. Each run summary gets a name of its own, so that none replaces another."""
    is_attempt = name_key(fact.type or "") == "run summary" and not fact.name
    name = f"{file_stem(key)}-{datetime.now(UTC):%Y%m%d-%H%M%S}-{os.urandom(2).hex()}" if is_attempt else fact.name
    return fact._replace(
        name=name, tags=fact.tags or (["run"] if is_attempt else None), extra={**fact.extra, "issue": key}
    )


def _with_header_fields(fact: Fact) -> Fact:
    """Take the arguments that were not given from a header in the text, and keep its other keys."""
    note = Note("the text", fact.text.encode())
    stated: dict[str, Any] = {key: getattr(fact, key) or note.field(key) for key in _ONE_LINE_FIELDS}
    tags = fact.tags or split_tags(note.header.texts("metadata.tags", "tags")) or None

    if note.header.present and note.header.problem:
        warn("bad-header", f"in the text, {note.header.problem.message}; its keys were read line by line.")

    def others(fields: dict[str, Any]) -> dict[str, Any]:
        taken = (*_ONE_LINE_FIELDS, "tags")
        return {key: value for key, value in fields.items() if key.lower() not in taken or isinstance(value, dict)}

    extra = others(note.header.tree)
    if isinstance(extra.get("metadata"), dict) and (nested := others(extra.pop("metadata"))):
        extra["metadata"] = nested
    return fact._replace(text=note.body, tags=tags, extra=extra, **stated)


def _checked_fact(fact: Fact) -> Fact:
    if not fact.text.strip():
        raise UsageError("empty-text", "there is nothing to remember: the text is empty. Give the fact as text.")
    lines: dict[str, Any] = {key: one_line(getattr(fact, key) or "") or None for key in _ONE_LINE_FIELDS}
    for key, line in lines.items():
        if line and len(line) > _MAX_LABEL:
            raise MemfoldError("over-limit", f"the {key} is over {_MAX_LABEL:,} characters. Put the rest in the text.")
    lines |= {"expires": day_of("--expires", lines["expires"]), "visibility": visibility_of(lines["visibility"])}
    return fact._replace(**lines)


@remember.renderer
def _render(result: Remembered, request: Arguments, pen: Pen) -> Output:
    yield from render_written(result, request, pen)
    if result.replaced and not result.dry_run:
        lines = [line for line in result.replaced.splitlines() if line.strip()]
        yield pen("it replaced this text, which `memfold undo` brings back:", "yellow")
        yield from (f"  {pen(line)}" for line in lines[:_MAX_DIFF_LINES])
        if lines[_MAX_DIFF_LINES:]:
            yield pen(f"  and {counted(len(lines) - _MAX_DIFF_LINES, 'more line')}", "dim")
    yield from render_similar(result.similar, pen)
