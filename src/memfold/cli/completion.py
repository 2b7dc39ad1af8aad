"""Shell completion. The script is static, so pressing Tab never starts Python."""

import argparse
from typing import Any

import shtab

from memfold.store.discovery import layouts


def script(parser: argparse.ArgumentParser, shell: str) -> str:
    _annotate(parser)
    return str(shtab.complete(parser, shell))


def _annotate(parser: argparse.ArgumentParser) -> None:
    action: Any
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for command in action.choices.values():
                _annotate(command)
        elif action.dest == "layout":
            action.choices = sorted(layouts())
        elif action.metavar == "PATH":
            action.complete = shtab.DIRECTORY
