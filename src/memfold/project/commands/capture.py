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
from memfold.project.capture import Capture, Captured, Options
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
from memfold.store.writing import render_changes, write
from memfold.terminal import Output, Pen

_MOST_PRINTED = 20

if TYPE_CHECKING:
    from memfold.project.sources.collector import Sources

# A backfill commits whole trees, this many or this often. A change for each would rewrite every index each time.
_BATCH_ISSUES, _BATCH_SECONDS = 100, 20
_MOST_WARNINGS = 10


@dataclass(kw_only=True)
class Capsule:
    """`action` is created, updated or unchanged."""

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
    "admin", "memfold capture KILN-7 --source-file issues.yaml", is_long_running=True, tool=Tool(is_idempotent=True)
)
def capture(
    call: Call,
    keys: Annotated[str | Sequence[str], Argument("Issues, such as ENG-123 or owner/repo#123.", "KEY")] = (),
    *,
    since: Annotated[str | date | None, Argument("Capture all that was finished from this day on.", "DATE")] = None,
    code: Annotated[str | os.PathLike[str] | None, Argument("Describe the code at this path.", "PATH")] = None,
    source_file: SourceFile = None,
    tracker: Annotated[str | None, TRACKER] = None,
    visibility: Annotated[str | None, Argument("Who the capsules are for. Private, if new.", "public|private")] = None,
    force: Annotated[
        bool, Argument("Write a capsule anew, though its evidence is the same or it has no markers.")
    ] = False,
    dry_run: DryRun = False,
) -> Captures:
    """Record finished issues, with their sub-issues, as cited capsules.

    The evidence comes from Linear, GitHub, a file, or the commits that name the key. Capturing again changes nothing
    unless the evidence has, and keeps what people wrote outside the managed block.
    """
    wanted, day = list(dict.fromkeys(map(parse_key, listed(keys)))), day_of("--since", since)
    if sum(map(bool, (wanted, day, code))) != 1:
        raise UsageError("bad-usage", "say what to capture: some keys, --since DATE or --code PATH.")
    with project_store(call, "capture") as store:
        run = _Run(store, Options(visibility_of(visibility), force, set(wanted)), dry_run)
        if code:
            run.code(code)
        else:
            with sources_for(store, source_file, tracker) as sources:
                if day:
                    run.backfill(sources, date.fromisoformat(day))
                else:
                    run.issues(sources, wanted)
    return run.finished()


class _Run:
    def __init__(self, store: Store, options: Options, dry_run: bool) -> None:
        self._store, self._options = store, options
        self._result = Captures(store=str(store.root), dry_run=dry_run, diff="" if dry_run else None)
        self._seen: set[str] = set()
        # The keys that each warning is about.
        self._warnings = defaultdict[str, list[str]](list)

    def code(self, typed: str | os.PathLike[str]) -> None:
        checkout = checkout_of(self._store.root) or real_path(".")
        path = path_in(checkout, typed)
        self._commit(lambda capture: [capture_code(capture, checkout, path)])

    def issues(self, sources: "Sources", keys: list[str]) -> None:
        """Nothing is written until every source has answered."""
        trees = [list(self._tree(sources, key)) for key in with_progress("Reading", keys, len(keys))]
        if trees[1:] and not self._result.dry_run:
            self._rehearse([each for tree in trees for each in tree])
        for tree in filter(None, trees):
            self._commit_issues(tree)

    def backfill(self, sources: "Sources", day: date) -> None:
        finished = sources.finished_since(day)
        self._options.expected.update(key for key, _ in finished)
        if not finished:
            warn("nothing-to-capture", f"nothing was finished on or after {day}.")
        batch, started = list[Evidence](), time.monotonic()
        try:
            for key in with_progress("Capturing", stale := self._stale(finished), len(stale)):
                batch += list(self._tree(sources, key))
                if len(batch) >= _BATCH_ISSUES or (batch and time.monotonic() - started > _BATCH_SECONDS):
                    self._commit_issues(batch)
                    batch, started = [], time.monotonic()
            self._commit_issues(batch)
        except MemfoldError as error:
            if not self._result.changed or self._result.dry_run:
                raise
            kept = f"{counted(len(self._result.capsules), 'issue')} were saved first; the same command resumes."
            raise MemfoldError(error.code, f"{error.message} {kept}") from None

    def _stale(self, finished: list[tuple[str, str | None]]) -> list[str]:
        """An issue that the tracker has not touched since its capture is not asked for again."""
        if self._options.force or self._options.visibility or not self._store.exists():
            return [key for key, _ in finished]
        view, stale = self._store.view(), []
        for key, updated in finished:
            rows = view.tables.with_facet("capsule", key.upper()) if updated else []
            header = rows and view.files.note(rows[0].path).header
            if header and header.text("opensymphony.source_updated_at") == updated:
                self._add(Captured(key, rows[0].path, "unchanged", header.texts("areas")))
            else:
                stale.append(key)
        return stale

    def _tree(self, sources: "Sources", root: str) -> Iterator[Evidence]:
        waiting = [root]
        while waiting:
            if (key := waiting.pop()) in self._seen:
                continue
            try:
                evidence = sources.evidence(key)
            except MemfoldError as error:
                if key == root or error.code != "unknown-issue":
                    raise
                self._warnings[f"this sub-issue of {root} was not captured. {error}"].append(key)
                continue
            found = evidence.issue.identifier
            if not found.endswith(key):
                self._warnings[f"it has moved, and is captured as {found}."].append(key)
            if found in self._seen:
                continue
            self._seen |= {key, found}
            self._options.expected.add(found)
            waiting += [child.identifier for child in reversed(evidence.issue.children)]
            yield evidence

    def _rehearse(self, issues: list[Evidence]) -> None:
        """Be refused now, and not after some of the trees are written."""
        capture = Capture(self._store.transaction(), self._options)
        for each in issues:
            capture.issue(each)
        capture.finish()

    def _commit_issues(self, batch: list[Evidence]) -> None:
        if batch:
            self._commit(lambda capture: list(map(capture.issue, batch)))

    def _commit(self, planned: Callable[[Capture], list[Captured]]) -> None:
        captured: list[Captured] = []

        def plan(tx: Transaction) -> Outcome:
            capture = Capture(tx, self._options)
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

    def finished(self) -> Captures:
        warnings = [f"{some_of(keys)}: {warning}" for warning, keys in self._warnings.items()]
        for warning in warnings[:_MOST_WARNINGS]:
            warn("incomplete-evidence", warning)
        if others := warnings[_MOST_WARNINGS:]:
            warn(
                "incomplete-evidence",
                f"and {counted(len(others), 'more warning')}. A capsule lists its own under Capture warnings.",
            )
        self._result.changed = list(dict.fromkeys(self._result.changed))
        return self._result


@capture.renderer
def _render(result: Captures, request: Arguments, pen: Pen) -> Output:
    for capsule in result.capsules[:_MOST_PRINTED]:
        yield f"{pen(capsule.action, 'green')} {pen(capsule.id, 'bold')}  {pen(', '.join(capsule.areas), 'dim')}"
    yield from render_changes(
        tally(Counter(each.action for each in result.capsules), "nothing to capture"), result, pen
    )
