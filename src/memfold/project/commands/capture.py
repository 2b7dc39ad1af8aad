"""The `capture` command."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Annotated

from memfold.errors import MemfoldError, UsageError
from memfold.markdown.names import note_id
from memfold.notices import counted, some_of, tally, warn, with_progress
from memfold.project.capture import Captured, CaptureOptions, CapturePlan
from memfold.project.code import capture_code
from memfold.project.sources.keys import parse_key
from memfold.project.sources.records import Evidence
from memfold.project.work import TRACKER, SourceFile, project_store, sources_for
from memfold.storage.repository import checkout_of, path_in
from memfold.storage.settings import real_path
from memfold.store.command import Argument, Arguments, DryRun, Tool, WriteResult, command, listed
from memfold.store.filters import day_of, visibility_of
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.store.transaction import Outcome, Transaction
from memfold.store.writes import render_changes, write
from memfold.terminal import Output, Pen

if TYPE_CHECKING:
    from memfold.project.sources.collector import Sources

# --since commits in batches of this many issues or seconds. One commit per issue would rewrite every index each time.
_BATCH_ISSUES, _BATCH_SECONDS = 100, 20
_MAX_WARNINGS, _MAX_PRINTED = 10, 20


@dataclass(kw_only=True)
class Capsule:
    """`action` is "created", "updated" or "unchanged"."""

    key: str
    id: str
    path: str
    action: str
    areas: list[str]


@dataclass(kw_only=True)
class Captures(WriteResult):
    store: str
    capsules: list[Capsule] = field(default_factory=list)


@command(
    "admin",
    "memfold capture KILN-7 --source-file issues.yaml",
    is_for_users=False,
    is_long_running=True,
    tool=Tool(is_idempotent=True),
)
def capture(
    call: Call,
    keys: Annotated[str | Sequence[str], Argument("Issues, such as ENG-123 or owner/repo#123.", "KEY")] = (),
    *,
    since: Annotated[str | date | None, Argument("Capture every issue finished on or after this day.", "DATE")] = None,
    commits: Annotated[
        bool, Argument("With --since, read git, and also capture each commit that has an explanation but no issue.")
    ] = False,
    code: Annotated[str | os.PathLike[str] | None, Argument("Describe the code at this path.", "PATH")] = None,
    source_file: SourceFile = None,
    tracker: Annotated[str | None, TRACKER] = None,
    visibility: Annotated[
        str | None, Argument("The capsules' visibility. New ones are private.", "public|private")
    ] = None,
    force: Annotated[
        bool, Argument("Rewrite a capsule even if its evidence is unchanged or it has no markers.")
    ] = False,
    dry_run: DryRun = False,
) -> Captures:
    """Record finished issues and their sub-issues as capsules: notes that cite their sources.

    The evidence comes from Linear, GitHub, a file, or the commits that worked on the issue. Capturing again updates
    a capsule only if the evidence has changed, and keeps what people wrote outside its managed block.
    """
    wanted, day = list(dict.fromkeys(map(parse_key, listed(keys)))), day_of("--since", since)
    if sum(map(bool, (wanted, day, code))) != 1:
        raise UsageError("bad-usage", "exactly one thing to capture is needed. Give issue keys, --since or --code.")
    if commits and (not day or source_file or tracker not in (None, "git")):
        raise UsageError("bad-usage", "--commits reads the git history. Pass it with --since, and no other source.")
    with project_store(call, "capture") as store:
        run = _CaptureRun(store, CaptureOptions(visibility_of(visibility), force, set(wanted)), dry_run)
        if code:
            run.capture_path(code)
        else:
            with sources_for(store, source_file, "git" if commits else tracker) as sources:
                if day:
                    run.capture_since(sources, date.fromisoformat(day), every_commit=commits)
                else:
                    run.capture_issues(sources, wanted)
    return run.finish()


class _CaptureRun:
    def __init__(self, store: Store, options: CaptureOptions, dry_run: bool) -> None:
        self._store, self._options = store, options
        self._result = Captures(store=str(store.root), dry_run=dry_run, diff="" if dry_run else None)
        self._seen: set[str] = set()
        # The keys that each warning is about.
        self._warnings = defaultdict[str, list[str]](list)

    def capture_path(self, typed: str | os.PathLike[str]) -> None:
        checkout = checkout_of(self._store.root) or real_path(".")
        path = path_in(checkout, typed)
        self._commit(lambda capture: [capture_code(capture, checkout, path)])

    def capture_issues(self, sources: "Sources", keys: list[str]) -> None:
        """Capture these issues. Nothing is written until all of them have been read."""
        trees = [list(self._with_sub_issues(sources, key)) for key in with_progress("Reading", keys, len(keys))]
        if trees[1:] and not self._result.dry_run:
            self._check_plan([each for tree in trees for each in tree])
        for tree in filter(None, trees):
            self._commit_issues(tree)

    def capture_since(self, sources: "Sources", day: date, *, every_commit: bool) -> None:
        finished = sources.finished_since(day, every_commit=every_commit)
        self._options.expected.update(key for key, _ in finished)
        if not finished:
            warn("nothing-to-capture", f"no issue or pull request was finished on or after {day}.")
        batch, started = list[Evidence](), time.monotonic()
        try:
            for key in with_progress("Capturing", outdated := self._outdated(finished), len(outdated)):
                batch += list(self._with_sub_issues(sources, key))
                if len(batch) >= _BATCH_ISSUES or (batch and time.monotonic() - started > _BATCH_SECONDS):
                    self._commit_issues(batch)
                    batch, started = [], time.monotonic()
            self._commit_issues(batch)
        except MemfoldError as error:
            if not self._result.changed or self._result.dry_run:
                raise
            kept = f"{counted(len(self._result.capsules), 'issue')} were saved first. Run this again to resume."
            raise MemfoldError(error.code, f"{error.message} {kept}") from None

    def _outdated(self, finished: list[tuple[str, str | None]]) -> list[str]:
        """Return the keys to fetch. An issue that the tracker has not updated since its capture is skipped."""
        if self._options.force or self._options.visibility or not self._store.exists():
            return [key for key, _ in finished]
        view, outdated = self._store.view(), []
        for key, updated in finished:
            rows = view.tables.with_facet("capsule", key.upper()) if updated else []
            header = rows and view.files.note(rows[0].path).header
            if header and header.text("opensymphony.source_updated_at") == updated:
                self._add(Captured(key, rows[0].path, "unchanged", header.texts("areas")))
            else:
                outdated.append(key)
        return outdated

    def _with_sub_issues(self, sources: "Sources", root: str) -> Iterator[Evidence]:
        waiting = [root]
        while waiting:
            if (key := waiting.pop()) in self._seen:
                continue
            try:
                evidence = sources.evidence(key)
            except MemfoldError as error:
                if key == root or error.code != "unknown-issue":
                    raise
                self._warnings[f"this sub-issue of {root} was not captured: {error}"].append(key)
                continue
            found = evidence.issue.identifier
            if not (found.endswith(key) or key.startswith("@")):
                self._warnings[f"it has moved, so it was captured as {found}."].append(key)
            if found in self._seen:
                continue
            self._seen |= {key, found}
            self._options.expected.add(found)
            waiting += [child.identifier for child in reversed(evidence.issue.children)]
            yield evidence

    def _check_plan(self, issues: list[Evidence]) -> None:
        """Plan every issue without writing, so that an error comes before any of them is saved."""
        capture = CapturePlan(self._store.transaction(), self._options)
        for each in issues:
            capture.add_issue(each)
        capture.finish()

    def _commit_issues(self, batch: list[Evidence]) -> None:
        if batch:
            self._commit(lambda capture: list(map(capture.add_issue, batch)))

    def _commit(self, planned: Callable[[CapturePlan], list[Captured]]) -> None:
        captured: list[Captured] = []

        def plan(tx: Transaction) -> Outcome:
            capture = CapturePlan(tx, self._options)
            captured[:] = planned(capture)
            capture.finish()
            return Outcome(captured[0].path, captured[0].action)

        done = write(self._store, "capture", plan, dry_run=self._result.dry_run, allow_secret=True)
        self._result.changed += done.changed
        if self._result.diff is not None:
            self._result.diff += done.diff or ""
        for each in captured:
            self._add(each)

    def _add(self, each: Captured) -> None:
        path = self._store.path_of(each.path)
        capsule = Capsule(key=each.key, id=note_id(each.path), path=path, action=each.action, areas=list(each.areas))
        self._result.capsules.append(capsule)
        for warning in each.warnings:
            self._warnings[warning].append(each.key)

    def finish(self) -> Captures:
        warnings = [f"{some_of(keys)}: {warning}" for warning, keys in self._warnings.items()]
        for warning in warnings[:_MAX_WARNINGS]:
            warn("incomplete-evidence", warning)
        if others := warnings[_MAX_WARNINGS:]:
            warn(
                "incomplete-evidence",
                f"and {counted(len(others), 'more warning')}. Each capsule lists its own under “Capture warnings”.",
            )
        self._result.changed = list(dict.fromkeys(self._result.changed))
        return self._result


@capture.renderer
def _render(result: Captures, request: Arguments, pen: Pen) -> Output:
    for capsule in result.capsules[:_MAX_PRINTED]:
        yield f"{pen(capsule.action, 'green')} {pen(capsule.id, 'bold')}  {pen(', '.join(capsule.areas), 'dim')}"
    yield from render_changes(
        tally(Counter(each.action for each in result.capsules), "nothing to capture"), result, pen
    )
