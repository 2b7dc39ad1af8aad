"""The results of export, import and migration."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memfold.cli.render.core import Lines, Request, changes, short
from memfold.notices import counted
from memfold.terminal import Pen

if TYPE_CHECKING:
    from memfold.okf.commands.export_okf import Exported
    from memfold.okf.commands.import_okf import Imported
    from memfold.okf.commands.migrate import Migrated

_MOST = 20


def _bounded(lines: list[str], pen: Pen, most: int = _MOST) -> Lines:
    yield from (f"  {pen(line)}" for line in lines[:most])
    if lines[most:]:
        yield pen(f"  and {len(lines) - most:,} more; --json has all", "dim")


def export_okf(result: Exported, request: Request, pen: Pen) -> Lines:
    notes = counted(result.note_count, f"{result.visibility} note")
    what = f"{notes} and {counted(result.attachment_count, 'attachment')}"
    done = "dry run, nothing written: would export" if result.dry_run else pen("exported", "green")
    yield f"{done} {what} to {pen(short(result.path), 'bold')}"
    if result.dry_run:
        yield from _bounded(result.files, pen, 200)
    if result.omitted_count:
        yield pen(f"left out {counted(result.omitted_count, 'private note')}", "dim")


def import_okf(result: Imported, request: Request, pen: Pen) -> Lines:
    same = f", {result.unchanged_count:,} already there" * bool(result.unchanged_count)
    yield from changes(f"{pen(result.action, 'green')}: {counted(result.note_count, 'note')}{same}", result, pen)
    if result.diagnostics:
        yield pen("did not conform:", "yellow")
        yield from _bounded([f"{each.path}:{each.line}  {each.message}" for each in result.diagnostics], pen)


def migrate(result: Migrated, request: Request, pen: Pen) -> Lines:
    place = f"the {result.layout} store {pen(short(result.path), 'bold')}"
    yield from changes(f"{pen(result.action, 'green')}: {counted(result.note_count, 'note')} in {place}", result, pen)
    if result.omitted:
        yield pen("had no place:", "yellow")
        yield from _bounded([f"{each.path}  {each.reason}" for each in result.omitted], pen)
