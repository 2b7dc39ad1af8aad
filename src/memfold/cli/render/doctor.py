"""What `doctor` found."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memfold.cli.render.core import Lines, Request
from memfold.notices import counted
from memfold.terminal import Pen

if TYPE_CHECKING:
    from memfold.commands.doctor import Examined

# Problems come last, next to the prompt.
_MARKS = {"info": ("ok", "green"), "warning": ("warning", "yellow"), "error": ("error", "red")}


def doctor(result: Examined, request: Request, pen: Pen) -> Lines:
    for level, (mark, colour) in _MARKS.items():
        for each in (each for each in result.diagnostics if each.level == level):
            problem = each.message.removesuffix(each.advice).rstrip(". ")
            yield f"{pen(mark.ljust(7), colour)} {pen(each.code, 'bold')}: {pen(problem)}"
            if each.advice:
                yield pen(f"        {each.advice}", "dim")
    warnings = sum(each.level == "warning" for each in result.diagnostics)
    total = f"{counted(result.errors, 'error')}, {counted(warnings, 'warning')}"
    yield total if result.errors or warnings else "no problems"
