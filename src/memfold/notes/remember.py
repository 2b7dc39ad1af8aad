"""Planning `remember`: find the note that a fact updates, or give it a free name and make one."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from memfold.catalog import rows
from memfold.catalog.rows import Row
from memfold.catalog.terms import STOP_WORDS, stem, words
from memfold.disclosure.audience import is_public
from memfold.errors import MemfoldError, UsageError
from memfold.layout import naming
from memfold.layout.fact import Fact, description_after, listed_under, only_quotes_its_text
from memfold.markdown.header_edit import render_header, unset_field
from memfold.markdown.names import name_key, note_id, note_path, stem_of
from memfold.markdown.note import Note, editable_text
from memfold.markdown.scalars import Value
from memfold.markdown.text import newline_of, shorten, with_newline
from memfold.notes import edit
from memfold.notices import counted, some_of, warn
from memfold.search.repeats.same_text import without_appendix
from memfold.secrets import redacted
from memfold.store.transaction import Outcome

if TYPE_CHECKING:
    from memfold.layout.planner import Planner


def remember(
    planner: "Planner", fact: Fact, *, overwrite: bool, reason: str | None, supersedes: Note | None
) -> Outcome:
    fact = fact._replace(type=_known_type(planner, fact.type), name=fact.name and naming.checked_id(fact.name))
    path = None if supersedes or not planner.matches_names else _match(planner, fact)
    if path is None:
        return _create(planner, fact, reason, supersedes)
    if not planner.one_fact and not overwrite:
        id = note_id(path)
        advice = "Add to it with `edit --append`, retire it with --supersedes, or pass --overwrite."
        raise MemfoldError("exists", f"`{id}` already has that name. {advice}")
    note = planner.change.note(path)
    old = note.text[_start_of_text(note, fact) :]
    if not overwrite:
        refuse_to_drop_a_page(note.id, old, fact.text)
        warn_if_replaced(old, fact)
    if not is_same_subject(old, fact.text) and not is_same_subject(note.field("description") or "", fact.text):
        outcome = _update(planner, note, _without_inheritance(note, fact), reason, keeps_reasons=False)
    else:
        outcome = _update(planner, note, fact, reason, keeps_reasons=True)
    return outcome._replace(replaced=replaced_text(old, planner.change.note(path).body))


def _without_inheritance(note: Note, fact: Fact) -> Fact:
    """What was said of the old text is not true of another subject: its reasons, and that anyone may read it."""
    if fact.body(note.body) != fact.body():
        warn("the new text is on another subject, so the old Why and How lines were not kept.")
    if is_public(note) and not fact.visibility:
        warn(f"the new text is on another subject, so `{note.id}` is now private. --visibility public publishes it.")
        return fact._replace(visibility="private")
    return fact


def warn_if_replaced(old: str, fact: Fact) -> None:
    """A name is given to mean a note. A title may match one by chance, and the old text keeps no past."""
    if not fact.name and without_appendix(old).rstrip(".") not in fact.text:
        quoted = shorten(redacted(without_appendix(old)), 80)
        warn(f"this replaced “{quoted}”, of that title. To keep it, `undo`, and pass --supersedes or another title.")


def _known_type(planner: "Planner", type: str | None) -> str | None:
    """`type` as the convention or the store spells it."""
    if type is None:
        return None
    known = [*planner.types, *planner.tables.types()]
    if spelled := [other for other in known if name_key(other) == name_key(type)]:
        return type if type in spelled else spelled[0]
    if planner.types:
        raise UsageError(
            "unknown-type", f"this layout has no type `{type}`. Choose one of: {', '.join(planner.types)}."
        )
    return type


def _match(planner: "Planner", fact: Fact) -> str | None:
    """The current note that has this name or, if none is given, this title."""
    name = fact.name or fact.title
    if not name:
        return None
    ended = planner.ended()
    kinds = [rows.PATH] * bool(fact.name) + [rows.STEM, rows.NAME, rows.TITLE, rows.ALIAS]
    exact = [row] if (row := planner.tables.at(note_path(name))) and not row.reserved and row.key not in ended else []
    found = exact or planner.tables.named(name, kinds, ended)
    if not found and fact.type:  # `no mocks` names `feedback_no_mocks.md`
        found = planner.tables.named(f"{fact.type} {name}", [rows.STEM], ended)
    if not found and fact.name:
        found = planner.tables.named(naming.Pattern().stem(name), [rows.STEM], ended) or _heir_of(planner, name, ended)
    found = [row for row in found if not row.part and planner.may_update(row.path, fact)]
    if found[1:]:
        ids = some_of([row.id for row in found])
        raise MemfoldError("ambiguous", f"`{name}` names several notes: {ids}. Give one's id as --name.")
    return found[0].path if found else None


def _heir_of(planner: "Planner", name: str, ended: set[int]) -> list[Row]:
    """A name outlives its fact: it goes on to mean the note that superseded it, or renews one that expired."""
    found = planner.tables.named(name, [rows.PATH, rows.STEM, rows.NAME])
    for _ in ended:  # a chain is no longer than this, unless it is a loop
        successor = planner.change.note(found[0].path).field("superseded_by") if len(found) == 1 else None
        if not successor:
            return [row for row in found if not row.retired]
        found = planner.tables.named(stem_of(unquote(successor.strip("[]").partition("|")[0])), [rows.STEM])
    return [row for row in found if row.key not in ended]


def _create(planner: "Planner", given: Fact, reason: str | None, supersedes: Note | None) -> Outcome:
    inherited = supersedes and supersedes.field("type")
    fact = given._replace(type=given.type or inherited or _known_type(planner, planner.default_type))
    fact = fact.completed()
    title, description, body = str(fact.title), str(fact.description), planner.body_for(fact)
    path = _free_path(planner, fact, derived=not given.title)
    fields = planner.header_for(fact, stem_of(path))
    if supersedes:
        fields |= {"supersedes": planner.reference_to(supersedes.path), "valid_from": planner.today.isoformat()}
        retire(planner, supersedes, path)
    # An index line can stand for the title, but only if there is room for one.
    if not planner.list_note(path, title, description, fact.type) and "title" not in fields:
        fields["title"] = title
    planner.change.write(path, f"{_new_header(planner, fields, fact.extra)}\n{body}".lstrip("\n"))
    planner.log("Create", path, title, reason or description)
    if supersedes:
        planner.after_superseding(supersedes.path, path)
    return Outcome(path, "created")


def _has_same_lines(first: str, second: str) -> bool:
    """Apart from blank lines and line ends. Indentation can be the whole point of an update."""
    one, other = ([line.rstrip() for line in text.splitlines() if line.strip()] for text in (first, second))
    return one == other


def _new_header(planner: "Planner", fields: Mapping[str, Value], extra: Mapping[str, Value]) -> str:
    tree: dict[str, Any] = {}
    for key, value in fields.items():
        if value is not None:
            parent, dot, name = planner.key_path(key, None).rpartition(".")
            (tree.setdefault(parent, {}) if dot else tree)[name] = value
    for key, value in extra.items():
        own = tree.get(key)
        tree[key] = {**value, **own} if isinstance(value, Mapping) and isinstance(own, dict) else value
    return render_header(tree)


def _free_path(planner: "Planner", fact: Fact, *, derived: bool) -> str:
    """A path that no note has in any spelling."""
    folder, _, name = (fact.name or "").rpartition("/")
    if folder and planner.one_fact and folder != planner.folder_for(fact):
        raise MemfoldError("bad-name", f"this layout keeps its facts in one folder. Drop `{folder}/` from --name.")
    folder = folder or planner.folder_for(fact)
    pattern = naming.pattern_of(
        [(stem_of(row.path), row.type) for row in planner.tables.sample_in(folder, naming.SAMPLE)]
    )
    if not name:
        stem = pattern.stem(str(fact.title), fact.type, None if planner.one_fact else planner.today, derived=derived)
    elif naming.is_reserved(name) or (" " in name and planner.one_fact):
        stem = naming.Pattern(pattern.separator).stem(name)
    else:
        stem = name
    paths = (f"{folder}/{candidate}.md".lstrip("/") for candidate in pattern.numbered(stem))
    path = next(path for path in paths if not planner.namesakes(path) and not planner.change.exists(path))
    if not planner.change.scope.admits(path):
        raise MemfoldError("ignored", f"{path} is ignored by .memfold.toml and would not be found. Choose a --name.")
    return path


def supersede(planner: "Planner", old: Note, new: Note) -> None:
    """For two notes that are both there already."""
    retire(planner, old, new.path)
    reference, earlier = planner.reference_to(old.path), listed_under(new, "supersedes")
    start = {} if new.field("valid_from") else {"valid_from": planner.today.isoformat()}
    planner.set_fields(new.path, {"supersedes": [*earlier, reference] if earlier else reference, **start})
    planner.after_superseding(old.path, new.path)


def retire(planner: "Planner", old: Note, successor: str) -> None:
    if later := old.field("superseded_by"):
        raise MemfoldError("superseded", f"`{old.id}` is already superseded by {later}. Supersede that one.")
    old_title = planner.title_of(old)
    fields = planner.retirement(successor) | ({} if old.field("title") else {"title": old_title})
    if (old.field("valid_until") or "9999") < planner.today.isoformat():
        del fields["valid_until"]  # it had ended already
    planner.change.write(old.path, planner.with_fields(old, fields))
    planner.indexes.remove(old.path)
    planner.log("Update", old.path, old_title, "superseded")


def _update(planner: "Planner", note: Note, given: Fact, reason: str | None, *, keeps_reasons: bool) -> Outcome:
    title = planner.title_of(note)
    # A title that served to find the note is not a new one.
    given = given._replace(title=given.title if given.name and given.title != title else None)
    stated, hook = note.field("description"), given.description
    if not hook and only_quotes_its_text(note):
        given = given._replace(description=description_after(note, given.text))
        hook = None if planner.has_own_hook(note) else given.description
    type = given.type or note.field("type") or _known_type(planner, planner.default_type)
    fact = given._replace(title=given.title or title, description=given.description or stated, type=type).completed()
    rewritten = with_body(planner, note, given, keeps_reasons=keeps_reasons)
    text = planner.with_fields(rewritten, _updated_fields(planner, note, given, fact))
    if not given.expires and (note.field("expires") or "9999") <= planner.today.isoformat():
        text = unset_field(text, planner.key_path("expires", note))
    if planner.indexes.entries_for(note.path):
        planner.reword(note.path, given.title, hook)
    else:
        planner.list_note(note.path, str(fact.title), str(fact.description), fact.type)
    if text == note.text and not planner.change.edits:
        return Outcome(note.path, "unchanged")
    revised = Note(note.path, text.encode())
    planner.change.write(note.path, planner.with_fields(revised, planner.stamps(revised, revised=True)))
    planner.log("Update", note.path, str(fact.title), reason or "revised")
    edit.warn_if_outdated(planner, revised, note)
    kept = {heading.text for heading in revised.outline.headings}
    if lost := [f"`{heading.text}`" for heading in note.outline.headings if heading.text not in kept]:
        warn(f"the old text's sections {some_of(lost)} were replaced too. `undo` brings them back.")
    return Outcome(note.path, "updated")


def _updated_fields(planner: "Planner", note: Note, given: Fact, completed: Fact) -> dict[str, Value]:
    """Those that the caller gave, and the required ones that the note lacks."""
    fresh, bare = planner.header_for(completed, note.stem), planner.header_for(Fact(""), note.stem)
    wanted = {key for key, value in planner.header_for(given, note.stem).items() if value != bare.get(key)}
    wanted |= {key for key in planner.required_fields if not note.field(key)}
    fields: dict[str, Value] = {key: value for key, value in fresh.items() if key in wanted and value is not None}
    if given.title and note.field("title"):
        fields["title"] = given.title
    extra = {key: value for key, value in given.extra.items() if key != "created" or not note.field(key)}
    return planner.merged(note, fields) | _flattened(extra)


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


def with_body(planner: "Planner", note: Note, fact: Fact, *, keeps_reasons: bool = True) -> Note:
    text, start = editable_text(note.path, note.data), _start_of_text(note, fact)
    old = text[start:]
    gap = old[: len(old) - len(old.lstrip("\r\n"))] or ("" if text[:start].endswith("\n") and old else "\n")
    gap = gap if note.header.present or note.opening_heading else "\n" * bool(planner.required_fields)
    body = with_newline(gap + planner.body_for(fact, note.body * keeps_reasons), newline_of(text))
    return note if _has_same_lines(body, old) else Note(note.path, (text[:start] + body).encode())


# A fact is a sentence or two. More than this is a page, which a short text must not replace by chance.
_FACT_SENTENCES, _FACT_WORDS = 3, 60
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])|\n(?=\s*[^a-z\s])")
# A line this short was not wrapped, so it ends a statement even without a full stop.
_SHORT_LINE = re.compile(r"^(.{1,50})\n", re.MULTILINE)
_REASON = re.compile(r"^[ \t]*\*\*(?:Why|How to apply|How):?\*\*.*(?:\n.*\S.*)*", re.MULTILINE)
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
    return first == second or (shared * 2 > min(len(first), len(second)) and shared * 5 >= len(first))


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
        advice = "Choose another name, change it with `edit`, or pass --overwrite to replace it."
        raise MemfoldError("exists", f"{cause}. {advice}")


def replaced_text(old: str, new: str) -> str | None:
    """Return the old text, unless the new one still has all of it."""
    return old.strip() if " ".join(old.split()).rstrip(".") not in " ".join(new.split()) else None
