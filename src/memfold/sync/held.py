"""Holding back the files that have a secret, with their index and log lines."""

from collections.abc import Collection

from memfold.markdown.text import newline_of
from memfold.secrets import secrets_in
from memfold.store.secret_guard import first_secret
from memfold.store.view import StoreView
from memfold.sync.lines import content_of, is_about, text_of, without_items


class HeldFiles:
    def __init__(self, view: StoreView) -> None:
        self._view = view
        # Where the secret is in each file that has one.
        self.reasons: dict[str, str] = {}
        self._clean: dict[str, bytes] = {}

    def check(self, path: str, content: bytes) -> bool:
        """Return whether a file has a secret in its name or its content, and record it if so."""
        if self._clean.get(path) == content:
            return False
        if found := secrets_in(path.removesuffix(".md")):
            self.reasons[path] = f"its name holds a secret ({found[0].kind})"
        elif secret := first_secret(path, content):
            self.reasons[path] = f"line {secret.line} holds a secret ({secret.kind})"
        else:
            self._clean[path] = content
        return path not in self._clean or self._clean[path] != content

    def part_that_travels(self, path: str, content: bytes, remote: bytes, held: Collection[str]) -> bytes | None:
        """Return an index or a log without its new lines that have a secret or are about a `held` file.

        `remote` is the version that the remote has. Return None if no part of the file can travel.
        """
        known = set(map(str.strip, text_of(remote).split("\n")))

        def new_secret_lines(data: bytes) -> dict[str, str]:
            # The known lines stay as blank ones, so that the others keep their numbers.
            lines = ["" if line.strip() in known else line for line in text_of(data).split("\n")]
            found = secrets_in("\n".join(lines))
            return {lines[each.line - 1].strip(): f"line {each.line} holds a secret ({each.kind})" for each in found}

        secret_lines = new_secret_lines(content)

        def is_held(line: str) -> bool:
            return line.strip() not in known and (line.strip() in secret_lines or is_about(path, line, held))

        if not (held or secret_lines):
            return content
        kept = without_items(self._view, path, content, is_held)
        if own := [reason for line, reason in secret_lines.items() if not is_about(path, line, held)]:
            self.reasons[path] = own[0]
        if secret_lines and (left := new_secret_lines(kept)):
            self.reasons.setdefault(path, min(left.values()))
            return None
        return _with_remote_lines(path, kept, remote, held) if self._view.reading.is_index(path) else kept


def _with_remote_lines(path: str, index: bytes, remote: bytes, held: Collection[str]) -> bytes:
    """Put back the lines for the versions of held notes that other machines still have, each after its neighbour."""
    text = text_of(index)
    lines, previous = text.splitlines(), None
    count = len(lines)
    for line in text_of(remote).splitlines():
        if line not in lines and is_about(path, line, held):
            lines.insert(0 if previous is None else lines.index(previous) + 1, line)
        previous = line if line.strip() and line in lines else previous
    return index if len(lines) == count else content_of("".join(line + newline_of(text) for line in lines), index)
