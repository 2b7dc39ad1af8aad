"""The messages in memfold's source that a front end must reword, for tests of each front end."""

import ast
import re
from functools import cache
from pathlib import Path

import memfold
from memfold.commands import table

SOURCE = Path(memfold.__file__).parent
BELOW_THE_FRONT_ENDS = (
    "catalog commands health layout layouts markdown notes okf opensearch project search sql storage store"
)
# The texts that these take are help, and not messages.
DECLARATIONS = ("command", "Argument", "Table", "Column")
COMMANDS = "|".join(name.replace("-", "[-_]") for name in table.NAMES)
FLAG = r"(?<![\w-])(?:--[a-z]|-k\b)"


@cache
def messages():
    """Return every sentence in the source that names a command or a flag, with `x` for each value."""
    found = []
    for file in sorted(file for package in BELOW_THE_FRONT_ENDS.split() for file in (SOURCE / package).rglob("*.py")):
        tree, skipped = ast.parse(file.read_text(encoding="utf-8")), set()
        for node in ast.walk(tree):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                skipped.add(node.value)
            if isinstance(node, ast.FunctionDef) and node.name.startswith("_render"):
                skipped.update(ast.walk(node))
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in DECLARATIONS:
                skipped.update(node.args)
            if node in skipped or not isinstance(node, ast.JoinedStr | ast.Constant):
                continue
            parts = getattr(node, "values", [node])
            skipped.update(parts)
            text = "".join(str(part.value) if isinstance(part, ast.Constant) else "x" for part in parts)
            if text.endswith(".") and "\n" not in text and re.search(rf"{FLAG}|`(?:memfold )?(?:{COMMANDS})\b", text):
                found.append(text)
    return found


def command_line_in(text):
    """Return the memfold commands and the flags that a text names. Git's are not memfold's to reword."""
    return re.findall(rf"{FLAG}[\w-]*|`memfold [^`]*`|\0", re.sub("`git [^`]*`", "", text))
