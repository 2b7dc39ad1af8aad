"""Planning a capture: the capsules, their source snapshots, the nodes that list them, the indexes and the log."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from memfold.disclosure import redact_summary
from memfold.disclosure.visibility import is_marked_public
from memfold.errors import MemfoldError
from memfold.layout.naming import is_reserved
from memfold.markdown.dates import utc_stamp
from memfold.markdown.import_merge import merge_logs
from memfold.markdown.index_file import IndexItem
from memfold.markdown.names import name_key, stem_of
from memfold.markdown.note import Note
from memfold.okf.config import Config
from memfold.okf.conformance import LOG
from memfold.okf.importer.rules import import_rules_of
from memfold.okf.indexes import link_from_root
from memfold.okf.project_memory import (
    CAPSULE,
    FOLDERS,
    NAMESPACE,
    NODE_KINDS,
    confidence_of,
    is_from_git,
    is_unfinished,
    node_path,
    with_visibility,
)
from memfold.project.areas import Confidence, areas_of, slug_of
from memfold.project.capsule_body import CapsuleBody, snapshot_text, snapshot_title
from memfold.project.capsule_header import build_header, scopes_of, trim_to_fit
from memfold.project.excerpts import escape_markup, link, redact_evidence, safe_url
from memfold.project.gitignore import keep_out_of_git
from memfold.project.managed import ManagedBlock, ManagedNote, namespaced
from memfold.project.private_text import with_private_marks, without_private_passages
from memfold.project.sources.keys import file_stem
from memfold.project.sources.records import REVERTED, SHALLOW_WARNING, Evidence, Issue
from memfold.store.transaction import Transaction

_CAPSULE, _SNAPSHOT, _NODE = ManagedBlock("ISSUE CAPSULE"), ManagedBlock("SOURCE SNAPSHOT"), ManagedBlock("ISSUE LIST")
_MAX_LISTED = 100
_MADE_PRIVATE = "its capsule now quotes the tracker, so it was made private. To publish it, pass --visibility public."


class Captured(NamedTuple):
    key: str
    path: str
    action: str
    areas: Sequence[str] = ()
    warnings: Sequence[str] = ()


class CaptureOptions(NamedTuple):
    visibility: str | None
    force: bool
    # The issues that this run will capture. Links to them already point to their capsules.
    expected: set[str]


@dataclass
class _Node:
    """A node to rewrite. `earlier` and `members` give the date and title of its old and new capsules, by path."""

    kind: str
    name: str
    earlier: dict[str, tuple[str, str]]
    members: dict[str, tuple[str, str]] = field(default_factory=dict)
    confidences: set[Confidence] = field(default_factory=set)


class CapturePlan:
    """Plans one change for any number of issues. `finish` then writes each node, index and log once."""

    def __init__(self, tx: Transaction, options: CaptureOptions) -> None:
        self.tx, self._options, self._config = tx, options, Config(tx.scope)
        self._now = utc_stamp(tx.now)
        self._new: list[tuple[IndexItem, str | None]] = []
        self._events = defaultdict[str, list[str]](list)
        self._nodes: dict[str, _Node] = {}
        self._rewritten: set[str] = set()

    def add_issue(self, given: Evidence) -> Captured:
        stored_key = self._stored_key(given.issue.identifier, given.repository)
        if given.is_from_git:  # a tracker's key replaces the stored one, but git's does not
            given = given.model_copy(update={"issue": given.issue.model_copy(update={"identifier": stored_key})})
        key, path = given.issue.identifier, self._path_of(stored_key)
        # Hash the redacted evidence, so that a new deny pattern counts as a change.
        redacted = redact_evidence(given, self._config.denied)
        hashed = redacted.model_dump_json(exclude={"issue": {"updated_at"}})
        digest = hashlib.sha256(
            (hashed + "without a snapshot" * (not self._config.keeps_snapshots)).encode()
        ).hexdigest()
        unfinished = _warnings_if_unfinished(redacted.issue)
        old = self.existing(path)
        if old and not self._options.force:
            if not _CAPSULE.is_in(old.text):
                message = f"{path} has no managed block, so it was written by hand. Pass --force to append one."
                raise MemfoldError("unmanaged", message)
            kept = _warnings_if_less_evidence(given, old)
            if kept or old.header.text("opensymphony.source_hash") == digest:
                action = "updated" if self._set_visibility(path, self._options.visibility) else "unchanged"
                return Captured(key, path, action, old.header.texts("areas"), kept or unfinished)
        evidence = trim_to_fit(without_private_passages(redacted))
        areas = areas_of(evidence, self._config)
        fields = build_header(evidence, list(areas), digest, self._now)
        if old:  # keep the tags that people added
            own = [tag for tag in old.header.texts("tags") if tag not in old.header.texts("areas")]
            fields["tags"] = list(dict.fromkeys([*areas, *own]))
            if "docs_sync" in old.header.tree:
                fields["docs_sync"] = {"status": "pending"}
        nodes = [*scopes_of(evidence).items(), *(("area", area) for area in areas)]
        self._add_to_nodes(nodes, path, fields, old)
        for area, confidence in areas.items():
            self._node("area", area).confidences.add(confidence)
        snapshot = self._write_snapshot(redacted, path) if self._config.keeps_snapshots else None
        body = CapsuleBody(evidence, snapshot, self._link_to).text(
            [(kind, link(name, link_from_root(node_path(kind, name)))) for kind, name in nodes],
            [self._config.area(area).docs_target for area in areas if self._has_doc(area)],
        )
        self.save(ManagedNote(path, _CAPSULE, fields, with_private_marks(body, old) if old else body), old)
        warnings = evidence.warnings + unfinished
        if old and self._would_publish_tracker(given, old):
            self._set_visibility(path, "private")
            warnings.append(_MADE_PRIVATE)
        self._set_visibility(path, self._options.visibility)
        return Captured(key, path, "updated" if old else "created", list(areas), warnings)

    def _would_publish_tracker(self, evidence: Evidence, old: Note) -> bool:
        """Whoever published a capsule of commit messages did not choose to publish the tracker's text too."""
        is_wanted = (self._options.visibility or self._config.visibility) == "public"
        return not evidence.is_from_git and is_from_git(old) and is_marked_public(old) and not is_wanted

    def _has_doc(self, area: str) -> bool:
        return self._config.has_doc(area, self._confidence_in(self._node("area", area)))

    def _confidence_in(self, node: _Node) -> int:
        issues = len(self._members(node))
        return max((confidence.after(issues) for confidence in node.confidences), default=0)

    def _members(self, node: _Node) -> dict[str, tuple[str, str]]:
        return {path: each for path, each in node.earlier.items() if path not in self._rewritten} | node.members

    def _stored_key(self, key: str, checkout: str | None = None) -> str:
        """Return the key that the issue's capsule has. In a checkout of `owner/name`, `#7` is `owner/name#7`."""
        tables, (named, sign, number) = self.tx.tables, key.rpartition("#")
        repository = (named or checkout or "").lower()
        if not (sign and repository) or tables.with_facet("capsule", key.upper()):
            return key
        other = f"#{number}" if named else f"{repository}#{number}"
        notes = (self.tx.change.note(row.path) for row in tables.with_facet("capsule", other.upper()))
        return other if any((note.field("repository") or "").lower() == repository for note in notes) else key

    def _path_of(self, key: str) -> str:
        """Return the path of the issue's capsule, even if it has been moved, or the path for a new one."""
        rows, stem = self.tx.tables.with_facet("capsule", key.upper()), file_stem(key)
        return rows[0].path if rows else f"{FOLDERS[CAPSULE]}/{stem}{'-issue' * is_reserved(stem)}.md"

    def existing(self, path: str) -> Note | None:
        change = self.tx.change
        return change.note(path) if change.exists(path) else None

    def _set_visibility(self, path: str, visibility: str | None) -> bool:
        """Apply the visibility, if there is one, and return whether that changed the file."""
        if not visibility:
            return False
        old = self.tx.change.text(path) or ""
        self.tx.change.write(path, text := with_visibility(old, visibility))
        return text != old

    def _link_to(self, key: str) -> str | None:
        path = self._path_of(self._stored_key(key))
        return link_from_root(path) if key in self._options.expected or self.tx.change.exists(path) else None

    def _write_snapshot(self, evidence: Evidence, capsule: str) -> str:
        issue = evidence.issue
        # When `#7` becomes `owner/name#7`, it keeps its snapshot as well as its capsule.
        short = file_stem("#" + issue.identifier.rpartition("#")[2])
        stem = short if short == stem_of(capsule) else file_stem(issue.identifier)
        path = f"{FOLDERS['reference']}/{stem}-snapshot.md"
        fields = {
            "type": "reference",
            "title": snapshot_title(issue),
            "description": f"The text of {issue.identifier} and its changes, as it was captured.",
            "resource": safe_url(issue.url),
            "tags": ["snapshot"],
            "timestamp": self._now,
        }
        snapshot = ManagedNote(path, _SNAPSHOT, fields | namespaced("source_snapshot"), snapshot_text(evidence))
        self._write(snapshot, self.existing(path), "private")
        return link_from_root(path)

    def _add_to_nodes(
        self, nodes: Iterable[tuple[str, str]], path: str, fields: dict[str, Any], old: Note | None
    ) -> None:
        self._rewritten.add(path)
        for kind, name in nodes:
            self._node(kind, name).members[path] = fields["timestamp"], fields["title"]
        for kind in NODE_KINDS:
            for name in old.header.texts("areas" if kind == "area" else kind) if old else ():
                self._node(kind, name)  # rewrite its former nodes too

    def _node(self, kind: str, name: str) -> _Node:
        """Return the node to rewrite. Names that differ only in spelling share one."""
        if (path := node_path(kind, name)) not in self._nodes:
            rows = self.tx.tables.with_facet(kind, name_key(name))
            self._nodes[path] = _Node(kind, name, {row.path: (row.date, row.title) for row in rows})
        return self._nodes[path]

    def save(self, new: ManagedNote, old: Note | None) -> None:
        """Write a note that the user asked for, and log it."""
        self._write(new, old, self._options.visibility or self._config.visibility)
        verb, moment = ("Update", None) if old else ("Create", new.fields.get("completed_at"))
        line = f"* **{verb}**: {link(new.fields['title'], link_from_root(new.path))}"
        self._events[(moment or self._now)[:10]].append(line)

    def _write(self, new: ManagedNote, old: Note | None, visibility: str) -> None:
        tx, item = self.tx, IndexItem(new.path, new.fields["title"], new.fields["description"])
        tx.change.write(new.path, new.write_into(old) if old else new.as_new(visibility))
        if not old or not tx.indexes.above(new.path):
            self._new.append((item, new.fields["type"]))
        elif (old.field("title"), old.field("description")) != (item.label, item.summary):
            label = item.label if item.label != old.field("title") else None
            tx.reword(new.path, label, None if tx.has_own_summary(old) else item.summary)

    def finish(self) -> None:
        for path, node in self._nodes.items():
            self._write_node(path, node)
        tx = self.tx
        if self._new:
            # A new root index must also list the existing notes.
            earlier = [] if tx.indexes.above("") else tx.tables.notes()
            listed = {row.path: (IndexItem(row.path, row.title, row.description), row.type) for row in earlier}
            import_rules_of(tx).add_to_indexes(list((listed | {new[0].path: new for new in self._new}).values()), {})
        if self._events:
            log = (tx.indexes.files_above("", LOG) or [LOG])[0]
            days = "".join(f"## {day}\n" + "\n".join(lines) + "\n" for day, lines in self._events.items())
            tx.change.write(log, merge_logs(tx.change.text(log) or "# Log\n", days), shared=True)
        keep_out_of_git(tx)

    def _write_node(self, path: str, node: _Node) -> None:
        kind, name, old = node.kind, node.name, self.existing(path)
        members = self._members(node)
        title = (old and old.field("title")) or (self._config.area(name).title if kind == "area" else name)
        fields: dict[str, Any] = {
            "type": f"{kind}-memory-node",
            "title": title,
            "description": (old and old.field("description")) or f"The captured work of this {kind}, newest first.",
            "tags": (old and old.header.texts("tags")) or [kind],
            "timestamp": (old and old.field("timestamp")) or self._now,
        } | namespaced(f"{kind}_memory_node", scope_refs=[{"kind": kind, "id": slug_of(name), "label": title}])
        if kind == "area":
            fields[NAMESPACE]["confidence"] = max(self._confidence_in(node), confidence_of(old) if old else 0)
        newest = sorted(members, key=lambda path: (members[path][0][:10], path), reverse=True)
        lines = [f"- {link(redact_summary(members[path][1]), link_from_root(path))}" for path in newest[:_MAX_LISTED]]
        if unlisted := newest[_MAX_LISTED:]:
            lines.append(f"- and {len(unlisted):,} earlier issues")
        if old or members:
            self._write(
                ManagedNote(path, _NODE, fields, f"# {escape_markup(title)}\n\n" + "\n".join(lines)), old, "private"
            )


def _warnings_if_less_evidence(evidence: Evidence, old: Note) -> list[str]:
    if not evidence.is_from_git:
        return []
    if not is_from_git(old):
        cause = "it came from a tracker and only git was read now"
    elif SHALLOW_WARNING in evidence.warnings and SHALLOW_WARNING not in old.header.texts("opensymphony.warnings"):
        cause = "it came from the whole history and this clone is shallow"
    else:
        return []
    return [f"its capsule was kept, since {cause}. To replace it, pass --force."]


def _warnings_if_unfinished(issue: Issue) -> list[str]:
    if issue.state == REVERTED or not is_unfinished(issue.state, issue.completed_at):
        return []
    return [f"it is unfinished (its state is {issue.state}), so topic docs leave it out. Capture it again when done."]
