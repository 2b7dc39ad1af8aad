"""Repair an index or a log in which git left conflict markers, by merging the versions between them."""

from collections.abc import Iterator

from memfold.health.summaries import with_summaries_moved
from memfold.health.survey import StoreSurvey
from memfold.layout.lint_rules import Finding
from memfold.markdown.conflicts import conflict_sides
from memfold.markdown.header_merge import merge_headers, split_header
from memfold.markdown.index_file import IndexEntry, IndexFile
from memfold.markdown.index_merge import IndexMerger, entries_not_in, within_cap, without_entries
from memfold.markdown.links import Link
from memfold.markdown.list_merge import LogMerger
from memfold.markdown.names import is_markdown
from memfold.markdown.note import Note
from memfold.markdown.text import BOM, newline_of, with_newline
from memfold.store.transaction import Transaction
from memfold.store.view import StoreView


def sides_to_merge(survey: StoreSurvey, file: Note) -> tuple[str, str, str] | None:
    """Return the three versions in an index or log with conflict markers, or None if it cannot be repaired."""
    if not survey.reading.is_reserved(file.path) or file.text.encode() != file.data:
        return None
    return conflict_sides(file.text.removeprefix(BOM).replace("\r\n", "\n").removesuffix("\n") + "\n")


def merge_sides(tx: Transaction, findings: list[Finding]) -> None:
    """Replace each file with the merge of its versions."""
    for finding in findings:
        path, (base, ours, theirs) = finding.path, finding.repair
        headers, bodies = zip(*map(split_header, (base, ours, theirs)), strict=True)
        merger = IndexMerger(path) if tx.reading.is_index(path) else LogMerger()
        text = merge_headers(*headers).ours + merger.merge(*bodies)
        if tx.reading.is_index(path):
            text = with_summaries_moved(tx, path, text, _outdated_entries(tx, path, text, base))
            text = without_entries(path, text, _outdated_entries(tx, path, text, base))
            if cap := tx.planner.index_rules.cap:
                text, _ = within_cap(path, text, cap.fits, [ours, theirs])
        written = tx.change.text(path) or ""
        # Not marked as shared: a write to a shared file may not change its markers.
        tx.change.write(path, BOM * written.startswith(BOM) + with_newline(text, newline_of(written)))


def _outdated_entries(view: StoreView, index: str, text: str, base: str) -> Iterator[IndexEntry]:
    """Yield the lines from a conflict that the notes show to be out of date. Markers need not say who changed what."""
    resolver = view.resolver()
    listing = IndexFile(index, text)
    for entry in entries_not_in(index, text, base):
        found = resolver.resolve("", Link(entry.path, "wiki", 0, 0))
        row = view.tables.row_at(found.path) if found.path else None
        # A moved note may still answer to its old name, but a link to its old file is dead.
        is_old_file = is_markdown(entry.path) and not entry.is_wiki and found.path and not entry.lists(found.path)
        if (found.state == "missing" or is_old_file) and not view.files.exists(entry.path):
            yield entry
        elif row:
            twins = {each.summary for each in listing.entries_for(row.path) if each.label == entry.label}
            is_reworded = entry.summary != row.description and row.description in twins
            if is_reworded or row.retired or view.files.note(row.path).field("superseded_by"):
                yield entry
