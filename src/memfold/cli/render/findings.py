"""What `lint` and `review` found, grouped by code."""

from __future__ import annotations

import os
import shlex
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from memfold.cli.render.core import Lines, Request, changes, short
from memfold.notices import counted
from memfold.terminal import Pen

if TYPE_CHECKING:
    from memfold.commands.lint import Linted
    from memfold.health.commands import Reviewed

_MOST_EXAMPLES, _MOST_OF_ONE_KIND = 5, 200


def _groups(result: Linted | Reviewed, request: Request, pen: Pen) -> Lines:
    most = _MOST_OF_ONE_KIND if request.get("code") or request.get("path") else _MOST_EXAMPLES
    for (level, code), group in groupby(result.diagnostics, lambda each: (each.level, each.code)):
        found = [*group]
        colour = {"error": "red", "warning": "yellow"}.get(level, "dim")
        yield f"{pen(level, colour)} {pen(code, 'bold')} ({len(found):,})"
        for each in found[:most]:
            place = f"{os.path.relpath(each.path, result.store) if result.store else short(each.path)}:{each.line}"
            yield f"  {pen(place, 'cyan')}  {pen(each.message.removesuffix(f'. {each.advice}'))}"
            if each.command:
                yield pen(f"    {each.command}", "dim")
        if found[most:]:
            yield pen(f"  and {len(found) - most:,} more; see --code {code}, or --json for all", "dim")
        yield pen(f"  {found[0].advice}", "dim")


def _fixing(result: Linted, request: Request) -> str:
    """Return the command that repairs these findings and no others, from any folder."""
    words = ["memfold", "lint", *["--okf"] * bool(request.get("okf")), "--fix"]
    words += [word for code in request.get("code", ()) for word in ("--code", code)]
    for place in request.get("path", ()):
        file = Path(place).resolve()
        is_from_here = result.store and file.exists() and file.is_relative_to(result.store)
        words += ["--path", str(file) if is_from_here else place]
    words += ["--layout", request["layout"]] if request.get("layout") else []
    return shlex.join([*words, *(("--store", result.store) if result.store else ("--all",))])


def lint(result: Linted, request: Request, pen: Pen) -> Lines:
    if result.changed:
        done = "repaired" if result.dry_run else f"fixed {counted(result.fixed, 'finding')}"
        yield from changes(pen(done, "green"), result, pen)
    yield from _groups(result, request, pen)
    fixable = 0 if request.get("fix") else sum(each.fixable for each in result.diagnostics)
    hint = f"; `{pen(_fixing(result, request))}` can repair {fixable:,}" if fixable else ""
    total = f"{counted(len(result.diagnostics), 'finding')}, {counted(result.errors, 'error')}{hint}"
    yield total if result.diagnostics else "no findings"


def review(result: Reviewed, request: Request, pen: Pen) -> Lines:
    yield from _groups(result, request, pen)
    against = f", with paths and symbols checked against {pen(result.project)}" if result.project else ""
    yield f"{counted(len(result.diagnostics), 'item') if result.diagnostics else 'nothing'} to review{against}"
