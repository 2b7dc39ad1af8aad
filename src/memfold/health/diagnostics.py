"""What `lint` and `review` share: choosing findings by code and place, dismissing them, and reporting them."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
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
from memfold.store import discovery
from memfold.store.command import Argument, Arguments, Permission, Result, repeat_warnings
from memfold.store.session import Call
from memfold.store.store import Store
from memfold.terminal import Output, Pen, with_tilde

_MOST_EXAMPLES, _MOST_OF_ONE_KIND = 5, 200

Answer = TypeVar("Answer", bound=Result)
All = Annotated[bool, Argument("Check all your stores, of every project.", needs=Permission.OTHER_STORES)]
Codes = Annotated[str | Sequence[str], Argument("Only findings with this code.")]
Paths = Annotated[str | Sequence[str], Argument("Only findings in this file, folder or glob.", "WHERE")]


@dataclass(kw_only=True)
class Diagnostic:
    """`message` is the problem, then the `advice`. `--fix` attempts those that are `fixable`."""

    level: str
    code: str
    path: str
    line: int
    message: str
    advice: str
    fixable: bool
    # A shell line that acts on it, where one is known.
    command: str | None = None


def require_known_codes(codes: list[str], rules: Iterable[Rule]) -> None:
    known = sorted({rule.code for rule in rules})
    for code in codes:
        if code not in known:
            raise UsageError("bad-usage", f"there is no rule `{code}`. The codes here are: {', '.join(known)}.")


def _relative(root: Path, place: str) -> str:
    file = Path(place).resolve()
    return file.relative_to(root).as_posix() if file.is_relative_to(root) and file.exists() else place


def _is_at(place: str) -> Callable[[str], bool]:
    folder = place.strip("/")
    return lambda path: (
        place == "." or f"{path}/".startswith((f"{folder}/", f"{folder}.md/")) or fnmatchcase(path, place)
    )


def select_findings(
    store: Store, sweep: Sweep, found: Iterable[tuple[Rule, Finding]], places: list[str]
) -> list[tuple[Rule, Finding]]:
    places = [_relative(store.root, place) for place in places]
    for place in places:
        if not any(map(_is_at(place), [*sweep.files, *sweep.skipped])) and place != ".":
            raise MemfoldError("not-found", f"--path `{place}` matches no file in the store. Check its spelling.")
    chosen = [_is_at(place) for place in places or ["."]]
    # A dismissal is a code, alone or followed by where it applies.
    dismissals = [entry.strip().partition(" ") for entry in store.settings.dismiss]
    dismissed = [(code, _is_at(place.strip() or ".")) for code, _, place in dismissals]
    kept, hidden = [], 0
    for rule, finding in found:
        if any(is_at(finding.path) for is_at in chosen):
            if any(code == rule.code and is_at(finding.path) for code, is_at in dismissed):
                hidden += 1
            else:
                kept.append((rule, finding))
    if hidden:
        warn("dismissed", f"{counted(hidden, 'finding')} dismissed by .memfold.toml.")
    return kept


def diagnostic_of(root: Path, rule: Rule, finding: Finding, flags: Sequence[str] = ()) -> Diagnostic:
    """Describe a finding. Its command names the store with `flags`, or else by its folder."""
    return Diagnostic(
        level=rule.level,
        code=rule.code,
        path=absolute(root, finding.path),
        line=finding.line,
        message=f"{redacted(finding.problem)}. {rule.advice}",
        advice=rule.advice,
        fixable=finding.repair is not None,
        command=shell_line(finding.command, flags or ("--store", str(root))) if finding.command else None,
    )


def in_every_store(call: Call, check: Callable[[Call], Answer]) -> list[Answer]:
    """Run a command in each store. One that cannot be checked gives a warning, and does not stop the others."""
    answers, locations = [], discovery.all_stores()
    for location in with_progress("Checking stores", locations, len(locations)):
        with closing(Store(location)) as store:
            try:
                answers.append(answer := check(call.on(store)))
                repeat_warnings(answer, f"{location.root}: ")
            except MemfoldError as error:
                warn("skipped-store", f"skipped {location.root}: {error}")
    return answers


def render_diagnostics(diagnostics: Sequence[Diagnostic], store: str | None, request: Arguments, pen: Pen) -> Output:
    most = _MOST_OF_ONE_KIND if request.get("code") or request.get("path") else _MOST_EXAMPLES
    for (level, code), group in groupby(diagnostics, lambda each: (each.level, each.code)):
        found = [*group]
        colour = {"error": "red", "warning": "yellow"}.get(level, "dim")
        yield f"{pen(level, colour)} {pen(code, 'bold')} ({len(found):,})"
        for each in found[:most]:
            place = f"{os.path.relpath(each.path, store) if store else with_tilde(each.path)}:{each.line}"
            yield f"  {pen(place, 'cyan')}  {pen(each.message.removesuffix(f'. {each.advice}'))}"
            if each.command:
                yield pen(f"    {each.command}", "dim")
        if found[most:]:
            yield pen(f"  and {len(found) - most:,} more; see --code {code}, or --json for all", "dim")
        yield pen(f"  {found[0].advice}", "dim")
