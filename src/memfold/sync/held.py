"""Holding back the files that have a secret, with their index and log lines."""

import re
from collections.abc import Callable, Collection

from memfold.markdown.links import path_from, possible_targets
from memfold.markdown.text import newline_of
from memfold.secrets import Secret, secrets_in
from memfold.storage import patch
from memfold.storage.lineage import Lineage, TrackedNote, lines_of
from memfold.storage.purge.notices import salted
from memfold.store.secret_guard import first_secret
from memfold.store.view import StoreView
from memfold.sync.lines import content_of, is_about, text_of, without_items

# A stretch of text in a binary file, such as a database. Shorter ones occur by chance.
_READABLE = re.compile(rb"[\t\n\r -~]{20,}")


class HeldFiles:
    def __init__(self, view: StoreView, found_earlier: dict[str, str], earlier_lines: Collection[str]) -> None:
        """`found_earlier` says where the secret is in each blob that has one. What is found now is added to it.

        `earlier_lines` is the last sync's `line_hashes`.
        """
        self._view, self._found, self._earlier_lines = view, found_earlier, set(earlier_lines)
        self._clean: set[str] = set()
        # Why each file is held back.
        self.reasons: dict[str, str] = {}
        # The indexes and logs among those of which only some lines are held back.
        self.in_part: set[str] = set()
        # The hashes of the lines that stay here because their note has or had a secret.
        self.line_hashes: set[str] = set()

    def check(self, path: str, blob: str, read: Callable[[str], bytes | None]) -> bool:
        """Return whether a file has a secret in its content or its name, and record it if so."""
        if blob not in self._found and blob not in self._clean:
            if reason := _secret_in(path, read(path) or b""):
                self._found[blob] = reason
            else:
                self._clean.add(blob)
        if blob in self._found:
            self.reasons[path] = self._found[blob]
        return path in self.reasons or self._check_name(path)

    def _check_name(self, path: str) -> bool:
        if found := secrets_in(path.removesuffix(".md")):
            self.reasons[path] = f"its name holds a secret ({found[0].kind})"
        return bool(found)

    def part_to_send(
        self, path: str, content: bytes, remote: bytes, held: Collection[str], free: Collection[str]
    ) -> bytes | None:
        """Return an index or a log without its new lines that are about a `held` file, or that have a secret.

        `remote` is the version that the remote has, and `free` the store's files that are not held. Return None if no
        part of the file can be sent.
        """
        if self._check_name(path):
            return None
        known, lines = set(_stripped_lines(remote)), _stripped_lines(content)
        new = {number: line for number, line in enumerate(lines, 1) if line and line not in known}
        about_held = {line for line in new.values() if is_about(path, line, held)}
        about_gone = self._about_gone_notes(path, set(new.values()) - about_held, free)
        for_secrets = about_gone | {line for line in about_held if is_about(path, line, self.reasons)}
        self.line_hashes.update(salted(path, line) for line in for_secrets)
        about_held |= about_gone
        with_secrets = self._secret_lines(path, lines, {n for n, line in new.items() if line not in about_held})
        if left_out := about_held | with_secrets:
            content = without_items(self._view, path, content, lambda line: line.strip() in left_out)
            if not left_out.isdisjoint(_stripped_lines(content)):  # a line outside any item
                self.reasons.setdefault(path, "it names a file that is held back")
                return None
        if with_secrets:
            self.in_part.add(path)
        return (
            _with_remote_lines(path, content, remote, held) if held and self._view.reading.is_index(path) else content
        )

    def _about_gone_notes(self, path: str, lines: set[str], free: Collection[str]) -> set[str]:
        """Return those of these lines whose note had a secret when it was removed or renamed."""
        found = {line for line in lines if salted(path, line) in self._earlier_lines}
        # A note may have come and gone between two syncs. An ordinary sync is spared from reading the history.
        unexplained = {line for line in lines - found if not (line.startswith("#") or _links_to(path, line, free))}
        if unexplained and self._view.reading.is_log(path):
            found |= unexplained & self._logged_with_secrets(path)
        return {line for line in found if not is_about(path, line, free)}

    def _logged_with_secrets(self, log: str) -> set[str]:
        """Return what was written to a log with each note that is held back, or that was removed with a secret."""
        history = self._view.history()
        lineage = Lineage(history)

        def has_secret(note: TrackedNote) -> bool:
            if lineage.is_present(note):
                return note.path in self.reasons and note.path not in self.in_part and note.path != log
            last = lineage.text_of([note]).encode(errors="replace") if note.hash else lineage.last_text_of(note)
            return bool(_secret_in(note.path, last) or secrets_in(note.path.removesuffix(".md")))

        changes = {state.change for note in filter(has_secret, lineage.notes) for state in note.states}
        files = (file for change in changes for file in history.files(change, log))
        return lines_of("\n".join(patch.text_in(file.hunks) for file in files))

    def _secret_lines(self, path: str, lines: list[str], new: set[int]) -> set[str]:
        """Return the lines with the numbers in `new` that hold any part of a secret, and record the first."""
        numbered = {number: lines[number - 1] for number in _with_context(lines, new)}
        # Lines that are not neighbours in the file must not be read as one statement.
        rows = [row for n, line in numbered.items() for row in ([] if n - 1 in numbered else [(n, "")]) + [(n, line)]]
        text, found = "\n".join(line for _, line in rows), set[str]()
        for secret in secrets_in(text):
            own = rows[secret.line - 1 : secret.line + text.count("\n", secret.start, secret.end)]
            for number, line in own:
                if line and number in new:
                    self.reasons.setdefault(path, _reason(number, secret))
                    found.add(line)
        return found


def _links_to(source: str, line: str, paths: Collection[str]) -> bool:
    """Whether a line has the path of one of these files. Unlike `is_about`, this takes no longer for many files."""
    return any(path_from(source, target) in paths for target in possible_targets(line))


def _secret_in(path: str, content: bytes) -> str | None:
    """Say where a file has a secret, if it does."""
    if secret := first_secret(path, content):
        return _reason(secret.line, secret)
    found = secrets_in(b"\n\n".join(_READABLE.findall(content)).decode()) if b"\0" in content else []
    return f"it holds a secret ({found[0].kind})" if found else None


def _with_context(lines: list[str], numbers: set[int]) -> list[int]:
    """Add to some line numbers those of the label or the table above each, which may make a value a secret."""
    wanted = set(numbers)
    for number in numbers:
        while (number := number - 1) and number not in wanted:
            wanted.add(number)
            if not lines[number - 1].startswith("|"):
                break
    return sorted(wanted)


def _reason(line: int, secret: Secret) -> str:
    return f"line {line} holds a secret ({secret.kind})"


def _stripped_lines(content: bytes) -> list[str]:
    return [line.strip() for line in text_of(content).split("\n")]


def _with_remote_lines(path: str, index: bytes, remote: bytes, held: Collection[str]) -> bytes:
    """Put back the lines for the versions of held notes that other machines still have, each after its neighbour."""
    text = text_of(index)
    lines, previous = text.splitlines(), None
    present, count = set(lines), len(lines)
    for line in filter(str.strip, text_of(remote).splitlines()):
        if line not in present and is_about(path, line, held):
            lines.insert(0 if previous is None else lines.index(previous) + 1, line)
            present.add(line)
        previous = line if line in present else previous
    return index if len(lines) == count else content_of("".join(line + newline_of(text) for line in lines), index)
