"""Filter, dismiss and report findings, for both `lint` and `review`."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path
from typing import Annotated, TypeVar

from memfold.errors import MemfoldError, UsageError
from memfold.layout.lint_rules import Finding, Rule
from memfold.notes.advice import shell_line
from memfold.notices import counted, warn, with_progress
from memfold.secrets import redacted
from memfold.storage.scope import absolute
from memfold.storage.sweep import Sweep
from memfold.store.command import Argument, Arguments, Permission, Result, repeat_warnings
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.terminal import Output, Pen, with_tilde

_SIDES = ("here: ", "there:")
# How many findings of one code are printed.
_MAX_PRINTED, _MAX_PRINTED_IF_FILTERED = 5, 200
# A suggested command that only leads to more reading is no remedy.
_NOT_REMEDIES = ("show", "list", "lint")

AnyResult = TypeVar("AnyResult", bound=Result)
All = Annotated[bool, Argument("Check all your stores, across all projects.", needs=Permission.OTHER_STORES)]
Codes = Annotated[str | Sequence[str], Argument("Only findings with this code.")]
Paths = Annotated[str | Sequence[str], Argument("Only findings in this file, folder or glob.", "WHERE")]


@dataclass(kw_only=True)
class QuotedClaim:
    """A sentence, list item or table row that a finding is about, and where it is. Secrets in `text` are redacted."""

    id: str
    path: str
    line: int
    text: str


@dataclass(kw_only=True)
class Diagnostic:
    """`message` is the problem followed by the `advice`. `--fix` tries to repair those that are `fixable`."""

    level: str
    code: str
    path: str
    line: int
    message: str
    advice: str
    fixable: bool
    # A shell command that deals with the problem, if there is one.
    command: str | None = None
    # If that command changes something: its name and then its arguments, without those that select the store.
    remedy: list[str] | None = None
    # In `review`, the scope of the store.
    scope: str | None = None
    # For a duplicate, contradiction or sync conflict, the two sentences: the one in `path`, and then the other.
    claims: list[QuotedClaim] = field(default_factory=list)
    # For a missing path that git knows to have been renamed, the old path and the new.
    renamed: list[str] = field(default_factory=list)
    # For two versions of which one may be wrong, the shell command for each choice, such as "keep only the first".
    choices: dict[str, str] = field(default_factory=dict)


def choices_in_words(choices: Mapping[str, str]) -> str:
    """Return the end of a message that gives the command for each choice."""
    return "".join(f". To {choice}, run `{command}`" for choice, command in choices.items())


def side_by_side(claims: Sequence[QuotedClaim]) -> str:
    """Return the end of a message that quotes two sentences."""
    return ": " + " against ".join(f"“{claim.text}”" for claim in claims)


def require_known_codes(codes: list[str], rules: Iterable[Rule]) -> None:
    known = sorted({rule.code for rule in rules})
    for code in codes:
        if code not in known:
            raise UsageError("bad-usage", f"there is no rule `{code}`. This store's rules are: {', '.join(known)}.")


def _relative_to_store(root: Path, pattern: str) -> str:
    file = Path(pattern).resolve()
    return file.relative_to(root).as_posix() if file.is_relative_to(root) and file.exists() else pattern


def _path_matcher(pattern: str) -> Callable[[str], bool]:
    """Return a test for whether a path matches a --path value, which is a file, a note id, a folder or a glob."""
    folder = pattern.strip("/")
    return lambda path: (
        pattern == "." or f"{path}/".startswith((f"{folder}/", f"{folder}.md/")) or fnmatchcase(path, pattern)
    )


# Dismissing a code also dismisses the milder cases of it that have a code of their own.
_BROADER_CODES = {"unwritten-note": "broken-link", "unquoted-value": "bad-header"}


def is_dismissed(store: Store, code: str, path: str) -> bool:
    """Each `dismiss` setting is a code, optionally followed by a path pattern."""
    dismissals = (entry.strip().partition(" ") for entry in store.settings.dismiss)
    codes = (code, _BROADER_CODES.get(code))
    return any(each in codes and _path_matcher(pattern.strip() or ".")(path) for each, _, pattern in dismissals)


def select_findings(
    store: Store, sweep: Sweep, found: Iterable[tuple[Rule, Finding]], patterns: list[str]
) -> list[tuple[Rule, Finding]]:
    """Keep the findings that match one of the path patterns, and that the store's settings do not dismiss."""
    patterns = [_relative_to_store(store.root, pattern) for pattern in patterns]
    for pattern in patterns:
        if not any(map(_path_matcher(pattern), [*sweep.files, *sweep.skipped])) and pattern != ".":
            raise MemfoldError("not-found", f"--path `{pattern}` matches no file in the store. Check its spelling.")
    chosen = [_path_matcher(pattern) for pattern in patterns or ["."]]
    kept, hidden = [], 0
    for rule, finding in found:
        if any(matches(finding.path) for matches in chosen):
            if is_dismissed(store, rule.code, finding.path):
                hidden += 1
            else:
                kept.append((rule, finding))
    if hidden:
        warn("dismissed", f"{counted(hidden, 'finding')} dismissed by .memfold.toml.")
    return kept


def diagnostic_of(root: Path, rule: Rule, finding: Finding, flags: Sequence[str]) -> Diagnostic:
    """Convert a finding for output. Its command selects the store with `flags` or, if there are none, by its path."""
    return Diagnostic(
        level=rule.level,
        code=rule.code,
        path=absolute(root, finding.path),
        line=finding.line,
        message=f"{redacted(finding.problem)}. {rule.advice}",
        advice=rule.advice,
        fixable=finding.repair is not None,
        command=shell_line(finding.command, flags or ("--store", str(root))) if finding.command else None,
        remedy=list(finding.command) if finding.command and finding.command[0] not in _NOT_REMEDIES else None,
        claims=list(finding.claims),
        renamed=list(finding.renamed),
        choices=dict(finding.choices),
    )


def in_every_store(call: Call, check: Callable[[Call], AnyResult]) -> list[AnyResult]:
    """Run a command in every store. If it fails in one, warn and go on to the next."""
    results, locations = [], call.session.all_locations()
    for location in with_progress("Checking stores", locations, len(locations)):
        with closing(Store(location)) as store:
            try:
                results.append(result := check(call.on(store)))
                repeat_warnings(result, f"{location.root}: ")
            except MemfoldError as error:
                warn("skipped-store", f"skipped {location.root}: {error}")
    return results


def render_diagnostics(diagnostics: Sequence[Diagnostic], store: str | None, request: Arguments, pen: Pen) -> Output:
    limit = _MAX_PRINTED_IF_FILTERED if request.get("code") or request.get("path") else _MAX_PRINTED
    for (level, code), group in groupby(diagnostics, lambda each: (each.level, each.code)):
        found = [*group]
        colour = {"error": "red", "warning": "yellow"}.get(level, "dim")
        yield f"{pen(level, colour)} {pen(code, 'bold')} ({len(found):,})"
        for each in found[:limit]:
            location = f"{os.path.relpath(each.path, store) if store else with_tilde(each.path)}:{each.line}"
            problem, quotes = each.message.removesuffix(f". {each.advice}"), side_by_side(each.claims)
            problem = problem.removesuffix(choices_in_words(each.choices))
            yield f"  {pen(location, 'cyan')}  {pen(problem.removesuffix(quotes))}"
            if problem.endswith(quotes):
                yield from (f"    {side} {pen(claim.text)}" for side, claim in zip(_SIDES, each.claims, strict=False))
            yield from _render_commands(each, pen)
        if found[limit:]:
            yield pen(f"  and {len(found) - limit:,} more; use --code {code}, or --json to see all", "dim")
        yield pen(f"  {found[0].advice}", "dim")


def _render_commands(diagnostic: Diagnostic, pen: Pen) -> Output:
    for choice, command in diagnostic.choices.items():
        yield f"    to {choice}:"
        yield pen(f"      {command}", "dim")
    if diagnostic.command and diagnostic.choices:
        yield "    to keep the text of both:"
    if diagnostic.command:
        yield pen(f"    {'  ' * bool(diagnostic.choices)}{diagnostic.command}", "dim")
