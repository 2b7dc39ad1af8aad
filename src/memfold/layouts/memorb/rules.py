"""memOrb's lint rules: links, header fields, names, folders, the journal, and pages that are no longer used."""

import re
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import pairwise

from memfold.health.note_rules import is_about_the_store
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding, each, once
from memfold.layouts.memorb import bundles, journal, link_repair, places, recall_counts
from memfold.layouts.memorb.placement import why_misplaced
from memfold.markdown.conflicts import conflict_blocks
from memfold.markdown.dates import AmbiguousDateError, read_day
from memfold.markdown.kept_versions import original_name
from memfold.markdown.links import Link, possible_targets, retarget
from memfold.markdown.names import folder_of, is_markdown, name_key, note_id, stem_of
from memfold.markdown.note import Note
from memfold.markdown.text import LineCounter, readable_text
from memfold.notices import some_of
from memfold.store.transaction import Transaction

_MAX_STARTUP_LINES = 100
_STALE_DAYS = 180
_MAX_JOURNAL_GAP = timedelta(days=31)
_STATUSES = ("active", "processed", "unprocessed", "archived", "completed")
# The only subfolders that these folders may have.
_SUBFOLDERS = {
    places.ROOT: ("HQ", "Templates", "Islands", "Long-Term", "Dump", "log"),
    f"{places.ROOT}/HQ": ("Core", "Belief", "OrbTrack"),
    places.LONG_TERM: ("People", "Orgs", "Projects"),
}
_BARE_PATH = re.compile(r"memorbs/(?:HQ|Islands|Long-Term|Dump)/[^\s\[\]|()\"',;，。、]+")


def _is_orb(survey: StoreSurvey, path: str) -> bool:
    """Tell whether a file is an orb that is not archived, an attachment, or a sync conflict's second version."""
    is_attachment = any(owner in survey.sweep.stamps for owner in survey.view.reading.owners_of(path))
    return not is_attachment and not places.is_in(path, places.DUMP) and not original_name(stem_of(path))


def _subfolders(parent: str, paths: Iterable[str]) -> set[str]:
    """Return the names of the subfolders of `parent` that contain one of these paths."""
    inside = (path.removeprefix(f"{parent}/") for path in paths if places.is_in(path, parent))
    return {path.partition("/")[0] for path in inside if "/" in path}


def _required_fields(path: str) -> tuple[str, ...]:
    home = places.home_of(path)
    if home in (places.CORE, places.BELIEF):
        return ("title", "formed_at", "orb_type", *(["derived_from"] if home == places.BELIEF else []))
    if places.kind_of(path) or home == f"{places.ROOT}/HQ" or stem_of(path) == places.MOC:
        return ("title",)
    return ("title", "date", "status")


@each("note", "missing-field", "warning", "Add it with `memfold edit --set`.")
def missing_field(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    present = {"title"} if note.field("name") else set()  # the templates use `name` for the title
    missing = [key for key in _required_fields(note.path) if not note.field(key) and key not in present]
    if missing and _is_orb(survey, note.path) and not is_about_the_store(note.path):
        yield Finding(note.path, 1, f"the header has no `{'`, `'.join(missing)}`")


def _add_count_fields(tx: Transaction, findings: list[Finding]) -> None:
    for note in (tx.change.note(finding.path) for finding in findings):
        tx.set_fields(note.path, recall_counts.missing_fields(note))


@each("note", "missing-circulation", "info", "The next `memfold show` adds the fields.", _add_count_fields)
def missing_count_fields(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    is_counted = recall_counts.is_counted(note.path) and not why_misplaced(note, note.path)
    if is_counted and (missing := recall_counts.missing_fields(note)):
        can_repair = not note.header.problem and note.text.encode() == note.data
        yield Finding(note.path, 1, f"the header has no `{'`, `'.join(missing)}`", can_repair or None)


@each("note", "bad-value", "warning", "Correct it with `memfold edit --set`.")
def bad_value(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    home, kind = places.home_of(note.path), places.kind_of(note.path)
    choices = {
        "status": _STATUSES,
        "orb_emotions": places.EMOTIONS,
        "orb_type": (stem_of(home).lower(),) if home in (places.CORE, places.BELIEF) else (),
        "type": (kind,) if kind else (),
    }
    for key, allowed in choices.items() if _is_orb(survey, note.path) else ():
        for value in note.header.texts(key) if allowed else ():
            if value.lower() not in allowed:
                yield Finding(note.path, 1, f"`{key}` is `{value}`, but must be one of: {', '.join(allowed)}")
    if recall_counts.is_counted(note.path) and not (count := note.field("recall_count") or "0").isdecimal():
        yield Finding(note.path, 1, f"`recall_count` is `{count}`, which is not a whole number")


@each("note", "bad-name", "warning", "Rename it with `memfold move`, which repairs its links.")
def bad_name(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    home = places.home_of(note.path)
    if home == places.ORBTRACK and not places.is_capture(note.stem):
        yield Finding(note.path, 1, "a capture's name should be YYYY-MM-DD-HHMM-Title")
    elif home == places.CORE and not places.is_event(note.path):
        yield Finding(note.path, 1, "a Core orb's name should start with its date")
    elif places.kind_of(note.path) in ("person", "org") and not places.is_pascal_case(note.stem):
        yield Finding(note.path, 1, f"an entity's name should be in PascalCase: {places.pascal_case(note.stem)}")


@each("note", "link-grammar", "warning", "Use a wikilink with the full path, which is how memOrb links its pages.")
def link_grammar(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    if not _is_orb(survey, note.path):
        return
    lines = LineCounter(note.text)
    spans = [(link.start, link.end) for link in note.links]
    found = [(link.start, link.target) for link in note.links if link.style in ("markdown", "bracketed")]
    found += [
        (bare.start(), bare[0].rstrip(".:"))
        for bare in _BARE_PATH.finditer(note.text)
        if not note.outline.is_code_or_comment(bare.start())
        and not any(start <= bare.start() < end for start, end in spans)
    ]
    for start, target in sorted(found):
        path = survey.resolver.resolve(note.path, Link(target, "markdown", 0, 0)).path or target
        if is_markdown(path) and places.is_in(path, places.ROOT):
            yield Finding(note.path, lines.at(start), f"`{target}` should be written {places.link(path)}")
    for link in note.links:
        if link.style == "wiki" and note_id(link.target) == places.MOC:
            yield Finding(note.path, lines.at(link.start), f"every island has a `{places.MOC}`, so write its full path")


def _repair_links(tx: Transaction, findings: list[Finding]) -> None:
    for path in {finding.path for finding in findings}:
        targets = sorted(
            (finding.repair for finding in findings if finding.path == path), key=lambda pair: pair[0].start
        )
        tx.change.write(path, retarget(tx.change.text(path) or "", targets), shared=True)


def _creating_command(target: str, label: str) -> tuple[str, ...]:
    """Return the command that creates the entity's page that a link expects, if it expects one."""
    stem = stem_of(target)
    kind = places.kind_of(f"{note_id(target)}.md") if places.pascal_case(stem) == stem else None
    name = label if places.pascal_case(label) == stem else stem
    return ("orb", "entity", name, "--kind", kind) if kind and not places.is_bundle(target) else ()


@each("file", "broken-link", "warning", "Run the suggested command if it is right, or correct the link.", _repair_links)
def broken_link(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    """Report broken links. `--fix` repairs the journal's, but a page's needs the user to confirm the repair."""
    lines, is_journal = LineCounter(note.text), survey.view.reading.is_log(note.path)
    # In old journals, the Dump and attachments, a link is worth reporting only with its repair.
    is_current = note.path == journal.PATH if is_journal else _is_orb(survey, note.path)
    for link in note.links:
        if survey.resolver.resolve(note.path, link).state != "missing":
            continue
        line, problem = lines.at(link.start), f"the link target `{link.target}` does not exist"
        label, is_wiki = link_repair.label_of(note, link), link.style == "wiki"
        moved = survey.resolver.resolve("", Link(stem_of(link.target), "wiki", 0, 0)).path if is_wiki else None
        likely = link_repair.likely_pages(survey.view, link.target, label) if is_wiki else []
        ids = list(map(note_id, [moved] if moved and stem_of(moved) != places.MOC else likely))
        if len(ids) == 1:
            repair = (link, ids[0]) if is_journal and not conflict_blocks(note.text) else None
            command = ("orb", "relink", link.target, ids[0])
            yield Finding(note.path, line, f"{problem}; it is now at `{ids[0]}`", repair, command)
        elif ids:
            yield Finding(note.path, line, f"{problem}; it may now be one of {some_of(ids)}")
        elif is_current:
            yield Finding(note.path, line, problem, command=_creating_command(link.target, label) if is_wiki else ())


@each("note", "weak-belief", "info", "A Belief should rest on two or more orbs. Add one with `memfold orb dream`.")
def weak_belief(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    if places.home_of(note.path) == places.BELIEF and len(set(note.header.texts("derived_from"))) == 1:
        yield Finding(note.path, 1, "`derived_from` lists only one orb")


@each("note", "seldom-recalled", "info", "If it no longer matters, archive it with `memfold forget --reason TEXT`.")
def seldom_recalled(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    if not recall_counts.is_counted(note.path) or recall_counts.count_of(note) >= 2:
        return
    days = survey.view.options.get("stale_days")
    days = days if isinstance(days, int) else _STALE_DAYS
    try:
        last = read_day(note.field("last_recalled") or note.field("created") or note.field("date") or "")
    except AmbiguousDateError:
        return
    if last and (survey.view.today - last).days > days:
        yield Finding(note.path, 1, f"it was recalled {recall_counts.count_of(note)} times, and not since {last}")


@once("orphan", "info", "Link to it from the entity or the island that it concerns.")
def orphan(survey: StoreSurvey) -> Iterator[Finding]:
    view = survey.view
    logs = (readable_text(view.files.read(log) or b"") for log in view.tables.reserved_paths())
    journaled = {name_key(stem_of(target)) for text in logs for target in possible_targets(text)}
    for row in survey.notes:
        is_filed = places.is_in(row.path, places.LONG_TERM, places.CORE, places.BELIEF) and _is_orb(survey, row.path)
        if not is_filed or name_key(stem_of(row.path)) in journaled:
            continue
        if all(other.path == row.path for other in view.tables.linking_to(stem_of(row.path))):
            yield Finding(row.path, 1, "no page and no journal entry links here")


@once("bundle-without-orb", "warning", "Give the orb the same name as its folder.")
def bundle_without_orb(survey: StoreSurvey) -> Iterator[Finding]:
    for folder in sorted(
        {folder_of(path) for path in survey.sweep.files if folder_of(folder_of(path)) in places.HOMES}
    ):
        if f"{folder}/{folder.rpartition('/')[2]}.md" not in survey.sweep.stamps:
            yield Finding(folder, 1, f"this bundle has no {folder.rpartition('/')[2]}.md")


@once(
    "page-beside-bundle",
    "warning",
    "Links lead to the page. Keep one of the two, or combine them with `memfold merge`.",
)
def page_beside_bundle(survey: StoreSurvey) -> Iterator[Finding]:
    for path in (row.path for row in survey.notes if places.is_in(row.path, places.ROOT)):
        if places.is_bundle(path) and f"{folder_of(path)}.md" in survey.sweep.stamps:
            yield Finding(path, 1, f"{folder_of(path)}.md has the same name as this bundle")


@once("media-file", "error", "Move it out of the vault, and note its location in its orb.")
def media_file(survey: StoreSurvey) -> Iterator[Finding]:
    inside = (path for path in survey.sweep.attachments if places.is_in(path, places.ROOT))
    return (Finding(path, 1, "audio and video do not belong in memorbs/") for path in inside if bundles.is_media(path))


@once("unknown-folder", "warning", "OrbTrack is the only inbox. Move these files to a shelf or an island.")
def unknown_folder(survey: StoreSurvey) -> Iterator[Finding]:
    for parent, known in _SUBFOLDERS.items():
        for name in sorted(_subfolders(parent, survey.sweep.files) - set(known)):
            yield Finding(f"{parent}/{name}", 1, "the convention has no such folder")


@once("island-without-map", "warning", "Run `memfold orb island` with its name to add the map.")
def island_without_map(survey: StoreSurvey) -> Iterator[Finding]:
    for name in sorted(_subfolders(places.ISLANDS, survey.sweep.stamps)):
        if f"{places.ISLANDS}/{name}/{places.MOC}.md" not in survey.sweep.stamps:
            yield Finding(f"{places.ISLANDS}/{name}", 1, f"this island has no {places.MOC}.md")


@each("note", "misplaced-note", "warning", "Move it with `memfold move`, or archive it with `memfold forget`.")
def misplaced(survey: StoreSurvey, note: Note) -> Iterator[Finding]:
    if not is_about_the_store(note.path) and _is_orb(survey, note.path) and (problem := why_misplaced(note, note.path)):
        yield Finding(note.path, 1, problem)


@once("hot-cache-too-long", "warning", "They are loaded in every conversation. Move details to a Long-Term page.")
def startup_too_long(survey: StoreSurvey) -> Iterator[Finding]:
    lines = sum(len((survey.view.files.read(path) or b"").splitlines()) for path in (places.PERSONA, places.IDENTITY))
    if lines >= _MAX_STARTUP_LINES:
        yield Finding(
            places.IDENTITY, 1, f"persona and identity have {lines} lines, and must stay under {_MAX_STARTUP_LINES}"
        )


@each(
    "log",
    "journal-bad-entry",
    "warning",
    f"Write `## [YYYY-MM-DD HH:MM] KIND | title`, with one of {', '.join(journal.KINDS)}.",
)
def bad_entry(survey: StoreSurvey, log: Note) -> Iterator[Finding]:
    lines = LineCounter(log.text)
    for event in journal.events_in(log.text):
        # An entry without a time is in the older form, which allowed any kind.
        if not event.day or (event.time and event.kind not in journal.KINDS):
            yield Finding(
                log.path, lines.at(event.start), f"`{event.kind or event.title}` is not a valid journal event"
            )


@each("log", "journal-gap", "info", "If something happened then, capture it.")
def gap(survey: StoreSurvey, log: Note) -> Iterator[Finding]:
    lines = LineCounter(log.text)
    dated = [(day, event) for event in journal.events_in(log.text) if (day := read_day(event.day or ""))]
    for (later, _), (earlier, event) in pairwise(dated):
        if later - earlier > _MAX_JOURNAL_GAP:
            yield Finding(log.path, lines.at(event.start), f"nothing was recorded between {earlier} and {later}")


RULES = (
    *(missing_field, missing_count_fields, bad_value, bad_name, link_grammar, broken_link, weak_belief),
    *(seldom_recalled, orphan, bundle_without_orb, media_file, unknown_folder, island_without_map, misplaced),
    *(page_beside_bundle, startup_too_long, bad_entry, gap),
)
