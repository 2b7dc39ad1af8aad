"""Anthropic's memory tool, backed by a memfold store. Only `MemoryTool` and `AsyncMemoryTool` are public."""

import os
import re
from collections.abc import Callable
from itertools import islice

from pydantic import BaseModel, TypeAdapter, ValidationError

from memfold.adapters import anthropic_paths, anthropic_views, file_changes
from memfold.adapters.anthropic_paths import ROOT, tool_path
from memfold.adapters.sessions import AdaptedMemory, GivenMemory
from memfold.agents.mcp.wording import ToolRewording
from memfold.async_api import AsyncMemory
from memfold.errors import MemfoldError, UsageError, needing_extra
from memfold.layout.planner import Fact
from memfold.markdown.names import folder_of, is_markdown, note_path
from memfold.markdown.note import Note
from memfold.markdown.text import Lines, line_at, newline_of, shorten, with_newline
from memfold.notes.verbs import verbs_of
from memfold.notices import some_of, warn
from memfold.secrets import redacted
from memfold.store.audience import answering_a_model, safe_to_cut
from memfold.store.sent_text import cleaned_request, without_recalled_notes
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView
from memfold.store.writes import write

with needing_extra("anthropic"):
    from anthropic.lib.tools import BetaFunctionToolResultType, ToolError
    from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
    from anthropic.types import beta

__all__ = ["AsyncMemoryTool", "MemoryTool"]

_MAX_WARNINGS = 5
# The model has none of memfold's commands, so advice to run one is replaced by advice to ask the user.
_REWORDING = ToolRewording({})
_COMMAND: TypeAdapter[beta.BetaMemoryTool20250818Command] = TypeAdapter(beta.BetaMemoryTool20250818Command)


class MemoryTool(BetaAbstractMemoryTool):
    """The model sees the store as `/memories`. Each command that writes is one change, which can be undone."""

    def __init__(
        self,
        memory: GivenMemory,
        *,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._memory = AdaptedMemory(memory)

    @property
    def _store(self) -> Store:
        return self._memory.store

    def call(self, input: object) -> BetaFunctionToolResultType:
        """Validate the model's input, which the SDK does not, and run it."""
        if isinstance(input, dict) and input.get("command") == "str_replace" and input.get("new_str") is None:
            input = input | {"new_str": ""}
        try:
            command = _COMMAND.validate_python(input)
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, each['loc'][1:])) or 'command'}: {each['msg']}" for each in error.errors())
            raise ToolError(f"Invalid input ({shorten('; '.join(problems), 500)}). Correct it and retry.") from None
        return self.execute(command)

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        def read() -> str:
            self._store.exists()
            scope = self._store.source.scope
            path = anthropic_paths.resolve_existing(scope, command.path)
            if (scope.root / path).is_file():
                return anthropic_views.view_file(scope, path, command.view_range)
            return anthropic_views.view_folder(scope, path)

        return self._run(command, read)

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        def plan(tx: Transaction) -> Outcome:
            path = anthropic_paths.resolve_new(tx, command.path)
            file_changes.create(tx, path, _as_meant(command, "file_text", path))
            note = tx.change.note(path) if file_changes.is_note(tx, path) else None
            if note and (missing := [key for key in tx.planner.required_fields if not note.field(key)]):
                warn("missing-header", f"notes here should have a YAML header with `{'`, `'.join(missing)}`.")
            return Outcome(path, "created")

        return self._write(command, "remember", plan, lambda: f"File created successfully at: {command.path}")

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        edited, first, last = "", 0, 0

        def plan(tx: Transaction) -> Outcome:
            nonlocal edited, first, last
            path, text = _read_file(tx, command.path)
            start, end = _only_match(text, command.old_str, command.path)
            new = with_newline(_as_meant(command, "new_str", path), newline_of(text))
            file_changes.update(tx, path, asked := text[:start] + new + text[end:])
            edited = tx.change.text(path) or ""
            first = line_at(text, start) + edited.count("\n") - asked.count("\n")  # a layout may stamp the header
            last = first + new.count("\n")
            return Outcome(path, "updated")

        def report() -> str:
            snippet = anthropic_views.number_lines(Lines(safe_to_cut(edited)).all(), first - 2, last + 2)
            return f"The memory file has been edited. Here is the change, with line numbers:\n{snippet}"

        return self._write(command, "edit", plan, report)

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        def plan(tx: Transaction) -> Outcome:
            path, text = _read_file(tx, command.path)
            lines = Lines(text)
            if not 0 <= command.insert_line <= len(lines):
                message = f"Invalid `insert_line` parameter: {command.insert_line}."
                raise UsageError("bad-number", f"{message} It should be within the range [0, {len(lines)}].")
            lines.insert(command.insert_line, Lines(_as_meant(command, "insert_text", path) or "\n").all())
            file_changes.update(tx, path, str(lines))
            return Outcome(path, "updated")

        return self._write(command, "edit", plan, lambda: f"The file {command.path} has been edited.")

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        def plan(tx: Transaction) -> Outcome:
            path = _resolve_removable(tx, command.path)
            # Delete the notes first, since that edits their indexes and may delete their attachments.
            for file in sorted(_files_to_remove(tx, path), key=lambda file: not file_changes.is_note(tx, file)):
                if tx.change.exists(file):
                    file_changes.delete(tx, file)
            return Outcome(path, "deleted")

        return self._write(command, "forget", plan, lambda: f"Successfully deleted {command.path}")

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        def plan(tx: Transaction) -> Outcome:
            old = _resolve_removable(tx, command.old_path)
            is_file = (tx.root / old).is_file()
            new = anthropic_paths.resolve_new(tx, command.new_path, moved_from=old if is_file else None)
            if new.startswith(f"{old}/"):
                raise UsageError("bad-name", f"{tool_path(old)} cannot be moved into itself. Choose another path.")
            if is_file and file_changes.is_note(tx, old):
                note = tx.change.note(old)
                if _has_own_move(tx, note, new):
                    outcome = verbs_of(tx).move(note, new, None)
                    if outcome.path != new:
                        warn("moved", f"this layout keeps the note at {tool_path(outcome.path)}.")
                    return outcome
            file_changes.move(tx, {file: new + file.removeprefix(old) for file in _files_to_remove(tx, old)})
            tx.change.new_folders += [new + each.removeprefix(old) for each in tx.change.vacated_folders]
            return Outcome(new, "moved")

        return self._write(
            command, "move", plan, lambda: f"Successfully renamed {command.old_path} to {command.new_path}"
        )

    def _write(
        self, command: BaseModel, command_name: str, plan: Callable[[Transaction], Outcome], report: Callable[[], str]
    ) -> str:
        def change() -> str:
            done = write(self._store, command_name, plan, dry_run=False)
            # Name the other files that changed, or the model would update the index and the links again.
            targets = [done.outcome.path, getattr(command, "old_path", ROOT).removeprefix(ROOT).strip("/")]
            changed = (os.path.relpath(file, self._store.root).replace(os.sep, "/") for file in done.changed)
            prefixes = tuple(f"{target}/" for target in targets)
            if others := [tool_path(path) for path in changed if not f"{path}/".startswith(prefixes)]:
                warn("also-changed", f"this also changed {some_of(others)}.")
            return report()

        return self._run(command, change)

    def _run(self, command: BaseModel, work: Callable[[], str]) -> str:
        """Return the work's answer with its warnings, which only the model will see. This is the error boundary."""
        if any(isinstance(field, str) and re.search("[\0\ud800-\udfff]", field) for _, field in command):
            raise ToolError("The input is not UTF-8 text, or holds a NUL. Send plain text.")
        try:
            with answering_a_model():
                answer, warnings = self._memory.run(work, _REWORDING)
        except MemfoldError as error:
            raise ToolError(redacted(error.message)) from error
        notes = [f"Note: {shorten(redacted(warning), 500)}" for warning in warnings[:_MAX_WARNINGS]]
        if rest := warnings[_MAX_WARNINGS:]:
            notes.append(f"And {len(rest):,} more warnings.")
        return "\n".join([redacted(answer), *notes])


class AsyncMemoryTool(BetaAsyncAbstractMemoryTool):
    """`MemoryTool` for the asynchronous client."""

    def __init__(
        self, memory: GivenMemory, *, cache_control: beta.BetaCacheControlEphemeralParam | None = None
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._tool = MemoryTool(AsyncMemory(memory) if isinstance(memory, str | os.PathLike) else memory)

    async def call(self, input: object) -> BetaFunctionToolResultType:
        return await self._tool._memory.in_turn(lambda: self._tool.call(input))

    async def execute(self, command: beta.BetaMemoryTool20250818Command) -> BetaFunctionToolResultType:
        return await self._tool._memory.in_turn(lambda: self._tool.execute(command))

    view = create = str_replace = insert = delete = rename = execute


def _as_meant(command: BaseModel, name: str, path: str) -> str:
    """Return a command's text without a hook's notes. Refuse a call's markup, unless the file may be XML itself."""
    text = getattr(command, name) or ""
    if not is_markdown(path):
        return without_recalled_notes(name, text)
    return str(cleaned_request({name: text}, type(command).model_fields)[name])


def _has_own_move(view: StoreView, note: Note, new: str) -> bool:
    """Tell whether the layout's own move would take a note to exactly this path."""
    try:
        return new == note_path(view.planner.checked_id(note, new))
    except MemfoldError:
        # A model that may create a file in a folder of its own must be able to rename it there.
        if folder_of(new) == folder_of(note.path) != view.planner.folder_for(Fact("")):
            return False
        raise


def _read_file(view: StoreView, given: str) -> tuple[str, str]:
    path = anthropic_paths.resolve_existing(view.scope, given)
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
    quoted = f"old_str “{shorten(old, 200)}”"
    if not spans:
        message = f"No replacement was performed, {quoted} did not appear verbatim in {given}."
        if "[redacted " in old:
            message += " `[redacted …]` stands for a secret that you are not shown. Replace only the text around it."
        raise MemfoldError("text-not-found", message)
    lines = ", ".join(str(line_at(text, start)) for start, _ in spans[:20]) + " and more" * (len(spans) > 20)
    message = f"No replacement was performed. Multiple occurrences of {quoted} in lines: {lines}."
    raise MemfoldError("text-ambiguous", f"{message} Please ensure it is unique.")


def _resolve_removable(view: StoreView, given: str) -> str:
    path = anthropic_paths.resolve_existing(view.scope, given)
    if not path or ("/" not in path and view.reading.is_reserved(path)):
        raise MemfoldError("reserved", f"{tool_path(path)} cannot be deleted or renamed. Edit its contents instead.")
    return path


def _files_to_remove(tx: Transaction, path: str) -> list[str]:
    """Return the files at or under `path`, and mark its folders for removal once they are empty."""
    scope = tx.scope
    if (scope.root / path).is_file():
        return [path]
    inside = list(anthropic_paths.walk(scope, path))
    folders = [path, *(each[:-1] for each in inside if each.endswith("/"))]
    tx.change.vacated_folders += folders
    if sum(len(os.listdir(scope.root / folder)) for folder in folders) > len(inside):
        warn("folder-kept", f"{tool_path(path)} remains, because it holds hidden files or symbolic links.")
    return [each for each in inside if not each.endswith("/")]
