"""Save a fact: update the note that has its name or title, or create a new note."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from memfold.catalog.tables import NameKind, Row
from memfold.disclosure.visibility import is_public
from memfold.errors import MemfoldError, UsageError
from memfold.layout import naming
from memfold.layout.planner import Fact
from memfold.markdown.header import Value, render_header
from memfold.markdown.header_edit import unset_field
from memfold.markdown.index_file import IndexItem
from memfold.markdown.names import name_key, note_id, note_path, stem_of
from memfold.markdown.note import Note, editable_text
from memfold.markdown.text import newline_of, with_newline
from memfold.notes import edit
from memfold.notes.fields import field_values, has_derived_description, updated_description, updated_title
from memfold.notes.forget import warn_of_unlisted
from memfold.notes.lost_text import (
    KEEP_OR_OVERWRITE,
    is_same_subject,
    refuse_large_loss,
    replaced_text,
    warn_if_replaced,
)
from memfold.notices import some_of, warn
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView
from memfold.store.writes import require_changeable


def remember(tx: Transaction, fact: Fact, *, overwrite: bool, reason: str | None, supersedes: Note | None) -> Outcome:
    name = (id := tx.planner.id_of_new(fact)) and naming.checked_id(id)
    fact = fact._replace(type=_known_type(tx, fact.type), name=name)
    path = None if supersedes or not tx.planner.matches_names else _find_existing(tx, fact)
    if path is None:
        return _create(tx, fact, reason, supersedes)
    if not tx.planner.one_fact and not overwrite:
        id = note_id(path)
        advice = "Add to it with `memfold edit --append`, retire it with --supersedes, or pass --overwrite."
        raise MemfoldError("exists", f"`{id}` already has that name. {advice}")
    note = tx.change.note(path)
    old, members = note.text[_start_of_text(note, fact) :], tx.indexes.members_of(path)
    if not overwrite:
        refuse_large_loss(note.id, old, fact.text)
        warn_if_replaced(old, fact)
    if not is_same_subject(old, fact.text) and not is_same_subject(note.field("description") or "", fact.text):
        outcome = _update(tx, note, _for_new_subject(note, fact), reason, keeps_reasons=False)
    else:
        outcome = _update(tx, note, fact, reason, keeps_reasons=True)
    dropped = sorted(set(members) - set(tx.indexes.members_of(path)))
    if dropped and not overwrite:
        cause = f"`{note.id}` already has that name, and lists {some_of(list(map(note_id, dropped)))}"
        raise MemfoldError("exists", f"{cause}, which this text does not. {KEEP_OR_OVERWRITE}")
    warn_of_unlisted(tx, note, dropped)
    return outcome._replace(replaced=replaced_text(old, tx.change.note(path).body))


def _for_new_subject(note: Note, fact: Fact) -> Fact:
    """Adjust a fact that replaces text on a different subject.

    The old Why and How lines no longer apply, and neither does the decision to make the note public.
    """
    if fact.body(note.body) != fact.body():
        warn("reasons-dropped", "the new text is on another subject, so the old Why and How lines were not kept.")
    if is_public(note) and not fact.visibility:
        cause = f"the new text is on another subject, so `{note.id}` is now private"
        warn("made-private", f"{cause}. To publish it, run `memfold edit --set visibility=public`.")
        return fact._replace(visibility="private")
    return fact


def _known_type(view: StoreView, type: str | None) -> str | None:
    """Return `type` as the layout or the store spells it. Refuse a type that the layout does not allow."""
    if type is None:
        return None
    known = [*view.planner.types, *view.tables.types()]
    if spelled := [other for other in known if name_key(other) == name_key(type)]:
        return type if type in spelled else spelled[0]
    if view.planner.types:
        raise UsageError(
            "unknown-type", f"this layout has no type `{type}`. Choose one of: {', '.join(view.planner.types)}."
        )
    return type


def _find_existing(view: StoreView, fact: Fact) -> str | None:
    """Return the path of the current note that has the fact's name or, if no name is given, its title."""
    name = fact.name or fact.title
    if not name:
        return None
    ended = view.ended()
    kinds = [NameKind.PATH] * bool(fact.name) + [NameKind.STEM, NameKind.NAME, NameKind.TITLE, NameKind.ALIAS]
    exact = [row] if (row := view.tables.row_at(note_path(name))) and not row.reserved and row.key not in ended else []
    if fact.name and note_path(name) in view.sweep.unsearched:
        return note_path(name)
    found = exact or view.tables.named(name, kinds, ended)
    if not found and fact.type:  # `no mocks` also matches `feedback_no_mocks.md`
        found = view.tables.named(f"{fact.type} {name}", [NameKind.STEM], ended)
    if not found and fact.name:
        found = view.tables.named(naming.Pattern().stem(name), [NameKind.STEM], ended) or _current_version(
            view, name, ended
        )
    found = [row for row in found if not row.part and _may_update(view, row.path, fact)]
    if found[1:]:
        ids = some_of([row.id for row in found])
        raise MemfoldError("ambiguous", f"`{name}` matches several notes: {ids}. Pass one of those ids as --name.")
    return found[0].path if found else None


def _may_update(view: StoreView, path: str, fact: Fact) -> bool:
    """Tell whether `remember` may update this note. In a store of single facts, any indexed note may be updated."""
    return view.planner.may_update(path, fact) or (view.planner.one_fact and bool(view.indexes.entries_for(path)))


def _current_version(view: StoreView, name: str, ended: set[int]) -> list[Row]:
    """Find a note by a name whose fact has ended: the note that superseded it, or the expired note itself."""
    found = view.tables.named(name, [NameKind.PATH, NameKind.STEM, NameKind.NAME])
    for _ in ended:  # only a cycle would take more steps than this
        successor = view.files.note(found[0].path).field("superseded_by") if len(found) == 1 else None
        if not successor:
            return [row for row in found if not row.retired]
        found = view.tables.named(stem_of(unquote(successor.strip("[]").partition("|")[0])), [NameKind.STEM])
    return [row for row in found if row.key not in ended]


def _create(tx: Transaction, given: Fact, reason: str | None, supersedes: Note | None) -> Outcome:
    inherited = supersedes and supersedes.field("type")
    fact = given._replace(type=given.type or inherited or _known_type(tx, tx.planner.default_type))
    fact = fact.completed()
    title, description, body = str(fact.title), str(fact.description), tx.planner.body_for(fact)
    path = _free_path(tx, fact, derived=not given.title)
    fields = tx.planner.header_for(fact, stem_of(path))
    is_in_hub = supersedes and tx.indexes.add_beside(IndexItem(path, title, description), supersedes.path)
    if supersedes:
        fields |= {"supersedes": tx.planner.reference_to(supersedes.path), "valid_from": tx.today.isoformat()}
        retire(tx, supersedes, path)
    # Some layouts keep the title only in the index line. If the index is full, keep it in the header.
    if not (is_in_hub or tx.list_note(path, title, description, fact.type)) and "title" not in fields:
        fields["title"] = title
    if tx.planner.title_as_heading:
        body = body if Note(path, body.encode()).opening_heading else f"# {title}\n\n{body}"
        if tx.title_of(Note(path, body.encode())) == title:
            fields["title"] = None
    tx.change.write(path, f"{_new_header(tx, fields, fact.extra)}\n{body}".lstrip("\n"))
    tx.log("Create", path, title, reason or description)
    return Outcome(path, "created")


def _new_header(view: StoreView, fields: Mapping[str, Value], extra: Mapping[str, Value]) -> str:
    tree: dict[str, Any] = {}
    for key, value in fields.items():
        if value is not None:
            parent, dot, name = view.planner.key_path(key, None).rpartition(".")
            (tree.setdefault(parent, {}) if dot else tree)[name] = value
    for key, value in extra.items():
        own = tree.get(key)
        tree[key] = {**value, **own} if isinstance(value, Mapping) and isinstance(own, dict) else value
    return render_header(tree, view.reading.syntax)


def _free_path(view: StoreView, fact: Fact, *, derived: bool) -> str:
    """Return a path for a new note that differs from every existing one in more than case or punctuation."""
    folder, _, name = (fact.name or "").rpartition("/")
    if folder and view.planner.one_fact and folder != view.planner.folder_for(fact):
        raise MemfoldError("bad-name", f"this layout keeps its facts in one folder. Remove `{folder}/` from --name.")
    folder = folder or view.planner.folder_for(fact)
    pattern = naming.pattern_of(
        [(stem_of(row.path), row.type) for row in view.tables.sample_in(folder, naming.SAMPLE_SIZE)]
    )
    if not name:
        day = None if view.planner.one_fact else view.today
        stem = view.planner.stem_for(fact) or pattern.stem(str(fact.title), fact.type, day, derived=derived)
    elif naming.is_reserved(name) or (" " in name and view.planner.one_fact):
        stem = naming.Pattern(pattern.separator).stem(name)
    else:
        stem = name
    paths = (f"{folder}/{candidate}.md".lstrip("/") for candidate in pattern.numbered(stem))
    path = next(path for path in paths if not view.namesakes(path) and not view.files.exists(path))
    if not view.scope.includes(path):
        raise MemfoldError("ignored", f"{path} is ignored by .memfold.toml, so it would not be found. Choose a --name.")
    return path


def supersede(tx: Transaction, old: Note, new: Note) -> None:
    """Record that one existing note supersedes another."""
    retire(tx, old, new.path)
    reference, earlier = tx.planner.reference_to(old.path), field_values(new, "supersedes")
    start = {} if new.field("valid_from") else {"valid_from": tx.today.isoformat()}
    tx.set_fields(new.path, {"supersedes": [*earlier, reference] if earlier else reference, **start})


def retire(tx: Transaction, old: Note, successor: str) -> None:
    """Mark a note as superseded, and remove its index lines."""
    require_changeable(tx, old.path)
    if later := old.field("superseded_by"):
        raise MemfoldError("superseded", f"`{old.id}` is already superseded by {later}. Supersede that one instead.")
    old_title = tx.title_of(old)
    fields = tx.planner.superseded_fields(successor) | ({} if old.field("title") else {"title": old_title})
    if (old.field("valid_until") or "9999") < tx.today.isoformat():
        del fields["valid_until"]  # keep the earlier date
    tx.change.write(old.path, tx.with_fields(old, fields))
    tx.indexes.remove(old.path)
    warn_of_unlisted(tx, old, tx.indexes.members_of(old.path))
    tx.log("Update", old.path, old_title, "superseded")


def _update(tx: Transaction, note: Note, given: Fact, reason: str | None, *, keeps_reasons: bool) -> Outcome:
    title = tx.title_of(note)
    if not given.title:
        given = given._replace(title=updated_title(tx.reading, note, title, given.text))
    elif not given.name or given.title == title:  # a title that was used to find the note does not rename it
        given = given._replace(title=None)
    stated, summary = note.field("description"), given.description
    if not summary and has_derived_description(note):
        given = given._replace(description=updated_description(note, given.text))
        summary = None if tx.has_own_summary(note) else given.description
    type = given.type or note.field("type") or _known_type(tx, tx.planner.default_type)
    fact = given._replace(title=given.title or title, description=given.description or stated, type=type).completed()
    rewritten = with_body(tx, note, given, keeps_reasons=keeps_reasons)
    text = tx.with_fields(rewritten, _updated_fields(tx, note, given, fact))
    if not given.expires and (note.field("expires") or "9999") <= tx.today.isoformat():
        text = unset_field(text, tx.planner.key_path("expires", note), note.syntax)
    if tx.indexes.entries_for(note.path):
        tx.reword(note.path, given.title, summary)
    else:
        tx.list_note(note.path, str(fact.title), str(fact.description), fact.type)
    if text == note.text and not tx.change.edits:
        return Outcome(note.path, "unchanged")
    revised = note.with_text(text)
    tx.change.write(note.path, tx.with_fields(revised, tx.planner.stamps(revised, revised=True)))
    tx.log("Update", note.path, str(fact.title), reason or "revised")
    edit.warn_if_outdated(tx, revised, note)
    kept = {heading.text for heading in revised.outline.headings}
    if lost := [f"`{heading.text}`" for heading in note.outline.headings if heading.text not in kept]:
        warn(
            "text-replaced",
            f"the old text's sections {some_of(lost)} were replaced too. To restore them, run `memfold undo`.",
        )
    return Outcome(note.path, "updated")


def _updated_fields(view: StoreView, note: Note, given: Fact, completed: Fact) -> dict[str, Value]:
    """Return the fields that the caller gave, and any required fields that the note lacks."""
    fresh, bare = view.planner.header_for(completed, note.stem), view.planner.header_for(Fact(""), note.stem)
    wanted = {key for key, value in view.planner.header_for(given, note.stem).items() if value != bare.get(key)}
    wanted |= {key for key in view.planner.required_fields if not note.field(key)}
    fields: dict[str, Value] = {key: value for key, value in fresh.items() if key in wanted and value is not None}
    if given.title and note.field("title"):
        fields["title"] = given.title
    extra = {key: value for key, value in given.extra.items() if key != "created" or not note.field(key)}
    return view.planner.fields_to_update(note, fields) | _flattened(extra)


def _flattened(fields: Mapping[str, Value]) -> dict[str, Value]:
    """Convert nested keys to dotted paths, so that setting one keeps its siblings."""
    flat: dict[str, Value] = {}
    for key, value in fields.items():
        if isinstance(value, Mapping) and value:
            flat |= {f"{key}.{inner}": item for inner, item in value.items()}
        else:
            flat[key] = value
    return flat


def _start_of_text(note: Note, fact: Fact) -> int:
    """Return where the text to replace starts. An opening heading is kept unless the new text has its own."""
    heading = note.opening_heading
    return heading.end if heading and not fact.text.lstrip().startswith("# ") else note.header.body_start


def with_body(view: StoreView, note: Note, fact: Fact, *, keeps_reasons: bool = True) -> Note:
    """Return the note with its body replaced by the fact's text."""
    text, start = editable_text(note.path, note.data), _start_of_text(note, fact)
    old = text[start:]
    gap = old[: len(old) - len(old.lstrip("\r\n"))] or ("" if text[:start].endswith("\n") and old else "\n")
    gap = gap if note.header.present or note.opening_heading else "\n" * bool(view.planner.required_fields)
    body = with_newline(gap + view.planner.body_for(fact, note.body * keeps_reasons), newline_of(text))
    return note if _has_same_lines(body, old) else note.with_text(text[:start] + body)


def _has_same_lines(first: str, second: str) -> bool:
    """Compare two texts, ignoring blank lines and trailing space. An update may change only the indentation."""
    one, other = ([line.rstrip() for line in text.splitlines() if line.strip()] for text in (first, second))
    return one == other
