"""Planning `remember`: find the note that a fact updates, or give it a free name and make one."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from memfold.catalog.tables import NameKind, Row
from memfold.catalog.terms import STOP_WORDS, stem, words
from memfold.disclosure.visibility import is_public
from memfold.errors import MemfoldError, UsageError
from memfold.layout import naming
from memfold.layout.planner import Fact
from memfold.markdown.header import Value, render_header
from memfold.markdown.header_edit import unset_field
from memfold.markdown.names import name_key, note_id, note_path, stem_of
from memfold.markdown.note import Note, editable_text
from memfold.markdown.text import newline_of, shorten, with_newline
from memfold.notes import edit
from memfold.notes.fields import field_values, has_derived_description, updated_description
from memfold.notices import counted, some_of, warn
from memfold.search.repeats.same_text import without_appendix
from memfold.secrets import redacted
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView


def remember(tx: Transaction, fact: Fact, *, overwrite: bool, reason: str | None, supersedes: Note | None) -> Outcome:
    fact = fact._replace(type=_known_type(tx, fact.type), name=fact.name and naming.checked_id(fact.name))
    path = None if supersedes or not tx.planner.matches_names else _match(tx, fact)
    if path is None:
        return _create(tx, fact, reason, supersedes)
    if not tx.planner.one_fact and not overwrite:
        id = note_id(path)
        advice = "Add to it with `memfold edit --append`, retire it with --supersedes, or pass --overwrite."
        raise MemfoldError("exists", f"`{id}` already has that name. {advice}")
    note = tx.change.note(path)
    old = note.text[_start_of_text(note, fact) :]
    if not overwrite:
        refuse_to_drop_a_page(note.id, old, fact.text)
        warn_if_replaced(old, fact)
    if not is_same_subject(old, fact.text) and not is_same_subject(note.field("description") or "", fact.text):
        outcome = _update(tx, note, _without_inheritance(note, fact), reason, keeps_reasons=False)
    else:
        outcome = _update(tx, note, fact, reason, keeps_reasons=True)
    return outcome._replace(replaced=replaced_text(old, tx.change.note(path).body))


def _without_inheritance(note: Note, fact: Fact) -> Fact:
    """What was said of the old text is not true of another subject: its reasons, and that anyone may read it."""
    if fact.body(note.body) != fact.body():
        warn("reasons-dropped", "the new text is on another subject, so the old Why and How lines were not kept.")
    if is_public(note) and not fact.visibility:
        warn(
            "made-private",
            f"the new text is on another subject, so `{note.id}` is now private. --visibility public publishes it.",
        )
        return fact._replace(visibility="private")
    return fact


def warn_if_replaced(old: str, fact: Fact) -> None:
    """A name is given to mean a note. A title may match one by chance, and the old text keeps no past."""
    if not fact.name and without_appendix(old).rstrip(".") not in fact.text:
        quoted = shorten(redacted(without_appendix(old)), 80)
        warn(
            "text-replaced",
            f"this replaced “{quoted}”, of that title. To keep it, `memfold undo`,"
            " and pass --supersedes or another title.",
        )


def _known_type(view: StoreView, type: str | None) -> str | None:
    """`type` as the convention or the store spells it."""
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


def _match(view: StoreView, fact: Fact) -> str | None:
    """The current note that has this name or, if none is given, this title."""
    name = fact.name or fact.title
    if not name:
        return None
    ended = view.ended()
    kinds = [NameKind.PATH] * bool(fact.name) + [NameKind.STEM, NameKind.NAME, NameKind.TITLE, NameKind.ALIAS]
    exact = [row] if (row := view.tables.row_at(note_path(name))) and not row.reserved and row.key not in ended else []
    found = exact or view.tables.named(name, kinds, ended)
    if not found and fact.type:  # `no mocks` names `feedback_no_mocks.md`
        found = view.tables.named(f"{fact.type} {name}", [NameKind.STEM], ended)
    if not found and fact.name:
        found = view.tables.named(naming.Pattern().stem(name), [NameKind.STEM], ended) or _heir_of(view, name, ended)
    found = [row for row in found if not row.part and _may_update(view, row.path, fact)]
    if found[1:]:
        ids = some_of([row.id for row in found])
        raise MemfoldError("ambiguous", f"`{name}` names several notes: {ids}. Give one's id as --name.")
    return found[0].path if found else None


def _may_update(view: StoreView, path: str, fact: Fact) -> bool:
    """Where notes are single facts, any that the index lists is one."""
    return view.planner.may_update(path, fact) or (view.planner.one_fact and bool(view.indexes.entries_for(path)))


def _heir_of(view: StoreView, name: str, ended: set[int]) -> list[Row]:
    """A name outlives its fact: it goes on to mean the note that superseded it, or renews one that expired."""
    found = view.tables.named(name, [NameKind.PATH, NameKind.STEM, NameKind.NAME])
    for _ in ended:  # a chain is no longer than this, unless it is a loop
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
    if supersedes:
        fields |= {"supersedes": tx.planner.reference_to(supersedes.path), "valid_from": tx.today.isoformat()}
        retire(tx, supersedes, path)
    # An index line can stand for the title, but only if there is room for one.
    if not tx.list_note(path, title, description, fact.type) and "title" not in fields:
        fields["title"] = title
    tx.change.write(path, f"{_new_header(tx, fields, fact.extra)}\n{body}".lstrip("\n"))
    tx.log("Create", path, title, reason or description)
    return Outcome(path, "created")


def _has_same_lines(first: str, second: str) -> bool:
    """Apart from blank lines and line ends. Indentation can be the whole point of an update."""
    one, other = ([line.rstrip() for line in text.splitlines() if line.strip()] for text in (first, second))
    return one == other


def _new_header(view: StoreView, fields: Mapping[str, Value], extra: Mapping[str, Value]) -> str:
    tree: dict[str, Any] = {}
    for key, value in fields.items():
        if value is not None:
            parent, dot, name = view.planner.key_path(key, None).rpartition(".")
            (tree.setdefault(parent, {}) if dot else tree)[name] = value
    for key, value in extra.items():
        own = tree.get(key)
        tree[key] = {**value, **own} if isinstance(value, Mapping) and isinstance(own, dict) else value
    return render_header(tree)


def _free_path(view: StoreView, fact: Fact, *, derived: bool) -> str:
    """A path that no note has in any spelling."""
    folder, _, name = (fact.name or "").rpartition("/")
    if folder and view.planner.one_fact and folder != view.planner.folder_for(fact):
        raise MemfoldError("bad-name", f"this layout keeps its facts in one folder. Drop `{folder}/` from --name.")
    folder = folder or view.planner.folder_for(fact)
    pattern = naming.pattern_of([(stem_of(row.path), row.type) for row in view.tables.sample_in(folder, naming.SAMPLE)])
    if not name:
        stem = pattern.stem(str(fact.title), fact.type, None if view.planner.one_fact else view.today, derived=derived)
    elif naming.is_reserved(name) or (" " in name and view.planner.one_fact):
        stem = naming.Pattern(pattern.separator).stem(name)
    else:
        stem = name
    paths = (f"{folder}/{candidate}.md".lstrip("/") for candidate in pattern.numbered(stem))
    path = next(path for path in paths if not view.namesakes(path) and not view.files.exists(path))
    if not view.scope.includes(path):
        raise MemfoldError("ignored", f"{path} is ignored by .memfold.toml and would not be found. Choose a --name.")
    return path


def supersede(tx: Transaction, old: Note, new: Note) -> None:
    """For two notes that are both there already."""
    retire(tx, old, new.path)
    reference, earlier = tx.planner.reference_to(old.path), field_values(new, "supersedes")
    start = {} if new.field("valid_from") else {"valid_from": tx.today.isoformat()}
    tx.set_fields(new.path, {"supersedes": [*earlier, reference] if earlier else reference, **start})


def retire(tx: Transaction, old: Note, successor: str) -> None:
    if later := old.field("superseded_by"):
        raise MemfoldError("superseded", f"`{old.id}` is already superseded by {later}. Supersede that one.")
    old_title = tx.title_of(old)
    fields = tx.planner.retirement(successor) | ({} if old.field("title") else {"title": old_title})
    if (old.field("valid_until") or "9999") < tx.today.isoformat():
        del fields["valid_until"]  # it had ended already
    tx.change.write(old.path, tx.with_fields(old, fields))
    tx.indexes.remove(old.path)
    tx.log("Update", old.path, old_title, "superseded")


def _update(tx: Transaction, note: Note, given: Fact, reason: str | None, *, keeps_reasons: bool) -> Outcome:
    title = tx.title_of(note)
    # A title that served to find the note is not a new one.
    given = given._replace(title=given.title if given.name and given.title != title else None)
    stated, hook = note.field("description"), given.description
    if not hook and has_derived_description(note):
        given = given._replace(description=updated_description(note, given.text))
        hook = None if tx.has_own_hook(note) else given.description
    type = given.type or note.field("type") or _known_type(tx, tx.planner.default_type)
    fact = given._replace(title=given.title or title, description=given.description or stated, type=type).completed()
    rewritten = with_body(tx, note, given, keeps_reasons=keeps_reasons)
    text = tx.with_fields(rewritten, _updated_fields(tx, note, given, fact))
    if not given.expires and (note.field("expires") or "9999") <= tx.today.isoformat():
        text = unset_field(text, tx.planner.key_path("expires", note))
    if tx.indexes.entries_for(note.path):
        tx.reword(note.path, given.title, hook)
    else:
        tx.list_note(note.path, str(fact.title), str(fact.description), fact.type)
    if text == note.text and not tx.change.edits:
        return Outcome(note.path, "unchanged")
    revised = Note(note.path, text.encode())
    tx.change.write(note.path, tx.with_fields(revised, tx.planner.stamps(revised, revised=True)))
    tx.log("Update", note.path, str(fact.title), reason or "revised")
    edit.warn_if_outdated(tx, revised, note)
    kept = {heading.text for heading in revised.outline.headings}
    if lost := [f"`{heading.text}`" for heading in note.outline.headings if heading.text not in kept]:
        warn(
            "text-replaced",
            f"the old text's sections {some_of(lost)} were replaced too. `memfold undo` brings them back.",
        )
    return Outcome(note.path, "updated")


def _updated_fields(view: StoreView, note: Note, given: Fact, completed: Fact) -> dict[str, Value]:
    """Those that the caller gave, and the required ones that the note lacks."""
    fresh, bare = view.planner.header_for(completed, note.stem), view.planner.header_for(Fact(""), note.stem)
    wanted = {key for key, value in view.planner.header_for(given, note.stem).items() if value != bare.get(key)}
    wanted |= {key for key in view.planner.required_fields if not note.field(key)}
    fields: dict[str, Value] = {key: value for key, value in fresh.items() if key in wanted and value is not None}
    if given.title and note.field("title"):
        fields["title"] = given.title
    extra = {key: value for key, value in given.extra.items() if key != "created" or not note.field(key)}
    return view.planner.merged(note, fields) | _flattened(extra)


def _flattened(fields: Mapping[str, Value]) -> dict[str, Value]:
    """Nested keys as dotted paths, so that setting one leaves its neighbours."""
    flat: dict[str, Value] = {}
    for key, value in fields.items():
        if isinstance(value, Mapping) and value:
            flat |= {f"{key}.{inner}": item for inner, item in value.items()}
        else:
            flat[key] = value
    return flat


def _start_of_text(note: Note, fact: Fact) -> int:
    """An opening heading may be the note's title, so it stays unless the new text brings its own."""
    heading = note.opening_heading
    return heading.end if heading and not fact.text.lstrip().startswith("# ") else note.header.body_start


def with_body(view: StoreView, note: Note, fact: Fact, *, keeps_reasons: bool = True) -> Note:
    text, start = editable_text(note.path, note.data), _start_of_text(note, fact)
    old = text[start:]
    gap = old[: len(old) - len(old.lstrip("\r\n"))] or ("" if text[:start].endswith("\n") and old else "\n")
    gap = gap if note.header.present or note.opening_heading else "\n" * bool(view.planner.required_fields)
    body = with_newline(gap + view.planner.body_for(fact, note.body * keeps_reasons), newline_of(text))
    return note if _has_same_lines(body, old) else Note(note.path, (text[:start] + body).encode())


# A fact is a sentence or two. More than this is a page, which a short text must not replace by chance.
_FACT_SENTENCES, _FACT_WORDS = 3, 60
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])|\n(?=\s*[^a-z\s])")
# A line this short was not wrapped, so it ends a statement even without a full stop.
_SHORT_LINE = re.compile(r"^(.{1,50})\n", re.MULTILINE)
# A Why or How paragraph, with the list that it introduces if it ends in a colon.
_REASON = re.compile(r"^[ \t]*\*\*(?:Why|How to apply|How):?\*\*.*(?:\n.*\S.*|(?<=:)\n(?=\n[-*] ))*", re.MULTILINE)
# Most facts in a personal store are about the user.
_ANY_SUBJECT = {"user"}


def _terms(text: str) -> set[str]:
    return {stem(word) for word in words(text) if word not in STOP_WORDS}


def _subject_words(text: str) -> set[str]:
    """Numbers are left out, since they are what an update most often changes."""
    return {term for term in _terms(text) if not term.isdigit()} - _ANY_SUBJECT


def is_same_subject(old: str, new: str) -> bool:
    """Whether the new text is about what the old one was: they share most words of the shorter.

    A long text has the few words of a short one by chance, so these must also be a fair part of the old text.
    """
    first, second = _subject_words(without_appendix(old)), _subject_words(without_appendix(new))
    shared = len(first & second)
    is_half_of_both = shared * 2 >= max(len(first), len(second))
    return is_half_of_both or (shared * 2 > min(len(first), len(second)) and shared * 5 >= len(first))


def _statements(text: str) -> list[set[str]]:
    """Return the terms of each sentence. Text below the reasons counts, since an update drops that too."""
    parts = _SHORT_LINE.sub("\\1\0", without_appendix(_REASON.sub("", text))).split("\0")
    return [terms for part in parts for sentence in _SENTENCE_END.split(part) if (terms := _terms(sentence))]


def refuse_to_drop_a_page(id: str, old: str, new: str) -> None:
    """Refuse an update that would drop more than one fact's worth of the old text, unless it keeps most of it."""
    kept = _terms(new)
    sentences = _statements(old)
    dropped = [each for each in sentences if len(each & kept) * 2 <= len(each)]
    is_one_fact = len(dropped) <= _FACT_SENTENCES and sum(map(len, dropped)) <= _FACT_WORDS
    if not is_one_fact and len(dropped) * 3 > len(sentences):
        cause = f"`{id}` already has that name, and this text would drop {counted(len(dropped), 'statement')} of it"
        advice = "Choose another name, change it with `memfold edit`, or pass --overwrite to replace it."
        raise MemfoldError("exists", f"{cause}. {advice}")


def replaced_text(old: str, new: str) -> str | None:
    """Return the old text, unless the new one still has all of it."""
    return old.strip() if " ".join(old.split()).rstrip(".") not in " ".join(new.split()) else None
