"""A store behind Anthropic's memory tool. `MemoryTool` is public."""

import os
import re
from collections.abc import Callable
from itertools import islice

from pydantic import BaseModel, TypeAdapter, ValidationError

from memfold.adapters import filing, memory_paths, memory_views
from memfold.adapters.memory_paths import ROOT, shown
from memfold.adapters.opening import run, session_of
from memfold.api import Memory
from memfold.disclosure import redact_for_agent
from memfold.errors import MemfoldError, UsageError, needing_extra
from memfold.markdown.names import note_path
from memfold.markdown.text import Lines, line_at, newline_of, shorten, with_newline
from memfold.notes.verbs import verbs_of
from memfold.notices import some_of, warn
from memfold.store.audience import answering_a_model, safe_to_cut
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView
from memfold.store.writing import write

with needing_extra("anthropic"):
    from anthropic.lib.tools import BetaFunctionToolResultType, ToolError
    from anthropic.tools.memory import BetaAbstractMemoryTool
    from anthropic.types import beta

__all__ = ["MemoryTool"]

_MOST_WARNINGS = 5
_COMMAND: TypeAdapter[beta.BetaMemoryTool20250818Command] = TypeAdapter(beta.BetaMemoryTool20250818Command)


class MemoryTool(BetaAbstractMemoryTool):
    """The store is `/memories`. Each command that writes is one change, which `undo` takes back."""

    def __init__(
        self,
        memory: Memory | str | os.PathLike[str],
        *,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._session = session_of(memory)
        self._store = self._session.stores.main

    def call(self, input: object) -> BetaFunctionToolResultType:
        """The library passes on whatever the model sent, so it is checked here."""
        if isinstance(input, dict) and input.get("command") == "str_replace" and input.get("new_str") is None:
            input = input | {"new_str": ""}
        try:
            command = _COMMAND.validate_python(input)
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, fault['loc'][1:])) or 'command'}: {fault['msg']}" for fault in error.errors()
            )
            raise ToolError(f"Invalid input ({shorten('; '.join(faults), 500)}). Correct it and retry.") from None
        return self.execute(command)

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        def look() -> str:
            self._store.exists()
            scope = self._store.source.scope
            path = memory_paths.existing(scope, command.path)
            if (scope.root / path).is_file():
                return memory_views.of_file(scope, path, command.view_range)
            return memory_views.of_folder(scope, path)

        return self._answer(command, look)

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        def plan(tx: Transaction) -> Outcome:
            path = memory_paths.vacant(tx, command.path)
            filing.create(tx, path, command.file_text)
            note = tx.change.note(path) if filing.is_note(tx, path) else None
            if note and (missing := [key for key in tx.planner.required_fields if not note.field(key)]):
                warn("missing-header", f"notes here should have a YAML header with `{'`, `'.join(missing)}`.")
            return Outcome(path, "created")

        return self._write(command, "remember", plan, lambda: f"File created successfully at: {command.path}")

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        edited, first, last = "", 0, 0

        def plan(tx: Transaction) -> Outcome:
            nonlocal edited, first, last
            path, text = _file(tx, command.path)
            start, end = _only_match(text, command.old_str, command.path)
            new = with_newline(command.new_str or "", newline_of(text))
            filing.update(tx, path, asked := text[:start] + new + text[end:])
            edited = tx.change.text(path) or ""
            first = line_at(text, start) + edited.count("\n") - asked.count("\n")  # a layout may stamp the header
            last = first + new.count("\n")
            return Outcome(path, "updated")

        def report() -> str:
            snippet = memory_views.numbered(Lines(safe_to_cut(edited)).all(), first - 2, last + 2)
            return f"The memory file has been edited. Here is the change, with line numbers:\n{snippet}"

        return self._write(command, "edit", plan, report)

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        def plan(tx: Transaction) -> Outcome:
            path, text = _file(tx, command.path)
            lines = Lines(text)
            if not 0 <= command.insert_line <= len(lines):
                message = f"Invalid `insert_line` parameter: {command.insert_line}."
                raise UsageError("bad-number", f"{message} It should be within the range [0, {len(lines)}].")
            lines.insert(command.insert_line, Lines(command.insert_text or "\n").all())
            filing.update(tx, path, str(lines))
            return Outcome(path, "updated")

        return self._write(command, "edit", plan, lambda: f"The file {command.path} has been edited.")

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        def plan(tx: Transaction) -> Outcome:
            path = _removable(tx, command.path)
            # Notes go first: each still edits the indexes above it, and may take its attachments along.
            for file in sorted(_vacate(tx, path), key=lambda file: not filing.is_note(tx, file)):
                if tx.change.exists(file):
                    filing.delete(tx, file)
            return Outcome(path, "deleted")

        return self._write(command, "forget", plan, lambda: f"Successfully deleted {command.path}")

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        def plan(tx: Transaction) -> Outcome:
            old = _removable(tx, command.old_path)
            is_file = (tx.root / old).is_file()
            new = memory_paths.vacant(tx, command.new_path, leaving=old if is_file else None)
            if new.startswith(f"{old}/"):
                raise UsageError("bad-name", f"{shown(old)} cannot be moved into itself. Choose another path.")
            if is_file and filing.is_note(tx, old):
                note = tx.change.note(old)
                # The layout's own move is preferred, unless it would read the name as another place.
                if new == note_path(tx.planner.checked_id(note, new)):
                    outcome = verbs_of(tx).move(note, new, None)
                    if outcome.path != new:
                        warn("moved", f"this layout keeps the note at {shown(outcome.path)}.")
                    return outcome
            filing.move(tx, {file: new + file.removeprefix(old) for file in _vacate(tx, old)})
            tx.change.new_folders += [new + each.removeprefix(old) for each in tx.change.vacated_folders]
            return Outcome(new, "moved")

        return self._write(
            command, "move", plan, lambda: f"Successfully renamed {command.old_path} to {command.new_path}"
        )

    def _write(
        self, command: BaseModel, operation: str, plan: Callable[[Transaction], Outcome], report: Callable[[], str]
    ) -> str:
        def change() -> str:
            done = write(self._store, operation, plan, dry_run=False)
            # The model is told, or it would go on to add the index line or mend the links itself.
            asked = [done.outcome.path, getattr(command, "old_path", ROOT).removeprefix(ROOT).strip("/")]
            changed = (os.path.relpath(file, self._store.root).replace(os.sep, "/") for file in done.changed)
            if others := [shown(path) for path in changed if not any(f"{path}/".startswith(f"{a}/") for a in asked)]:
                warn("also-changed", f"{some_of(others)} changed along with it.")
            return report()

        return self._answer(command, change)

    def _answer(self, command: BaseModel, work: Callable[[], str]) -> str:
        """The error boundary. Warnings follow the result, since the model is their only reader."""
        if any(isinstance(field, str) and re.search("[\0\ud800-\udfff]", field) for _, field in command):
            raise ToolError("The input is not UTF-8 text, or holds a NUL. Send plain text.")
        try:
            with answering_a_model():
                answer, warnings = run(self._session, work)
        except MemfoldError as error:
            raise ToolError(redact_for_agent(error.message)) from error
        notes = [f"Note: {shorten(redact_for_agent(warning), 500)}" for warning in warnings[:_MOST_WARNINGS]]
        if untold := warnings[_MOST_WARNINGS:]:
            notes.append(f"And {len(untold):,} more notes.")
        return "\n".join([redact_for_agent(answer), *notes])


def _file(view: StoreView, given: str) -> tuple[str, str]:
    path = memory_paths.existing(view.scope, given)
    if not (view.root / path).is_file():
        raise UsageError("bad-path", f"The path {given} is a folder. Please provide the path of a file.")
    return path, view.files.text(path) or ""


def _only_match(text: str, old: str, given: str) -> tuple[int, int]:
    if not old:
        raise UsageError("empty-text", "No replacement was performed: old_str is empty. To add text, use insert.")
    # `view` hides carriage returns, so a line end matches either kind.
    pattern = r"(?:\r\n|(?<!\r)\n)".join(map(re.escape, old.replace("\r\n", "\n").split("\n")))
    spans = [found.span(1) for found in islice(re.finditer(f"(?=({pattern}))", text), 21)]
    if len(spans) == 1:
        return spans[0]
    quoted = f"old_str `{shorten(old, 200)}`"
    if not spans:
        message = f"No replacement was performed, {quoted} did not appear verbatim in {given}."
        if "[redacted " in old:
            message += " `[redacted …]` stands for a secret that you are not shown. Replace only the text around it."
        raise MemfoldError("text-not-found", message)
    lines = ", ".join(str(line_at(text, start)) for start, _ in spans[:20]) + " and more" * (len(spans) > 20)
    message = f"No replacement was performed. Multiple occurrences of {quoted} in lines: {lines}."
    raise MemfoldError("text-ambiguous", f"{message} Please ensure it is unique.")


def _removable(view: StoreView, given: str) -> str:
    path = memory_paths.existing(view.scope, given)
    if not path or ("/" not in path and view.reading.is_reserved(path)):
        raise MemfoldError("reserved", f"{shown(path)} cannot be deleted or renamed. Change what is in it instead.")
    return path


def _vacate(tx: Transaction, path: str) -> list[str]:
    """The files at or under `path`. Its folders go once they are empty."""
    scope = tx.scope
    if (scope.root / path).is_file():
        return [path]
    inside = list(memory_paths.below(scope, path))
    folders = [path, *(each[:-1] for each in inside if each.endswith("/"))]
    tx.change.vacated_folders += folders
    if sum(len(os.listdir(scope.root / folder)) for folder in folders) > len(inside):
        warn("folder-kept", f"{shown(path)} remains, with the hidden files or links that it holds.")
    return [each for each in inside if not each.endswith("/")]
