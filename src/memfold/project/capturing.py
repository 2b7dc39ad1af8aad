"""Planning a capture: capsules, their source snapshots, the nodes that list them, indexes and the log."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from memfold.catalog.facets import mappings
from memfold.errors import MemfoldError
from memfold.layouts.merging import merged_log
from memfold.layouts.naming import is_reserved
from memfold.layouts.okf.project_memory import CAPSULE, FOLDERS, NAMESPACE
from memfold.layouts.planner import Planner
from memfold.markdown.dates import utc_stamp
from memfold.markdown.folding import name_key
from memfold.markdown.header import Header
from memfold.markdown.header_edit import set_field
from memfold.markdown.links import encode_target
from memfold.markdown.listing import Item
from memfold.markdown.note import Note
from memfold.markdown.visibility import PRIVATE_LINE
from memfold.project import managed
from memfold.project.areas import areas_of, slug_of
from memfold.project.capsule_body import CapsuleBody, snapshot_text, snapshot_title
from memfold.project.capsule_header import header_of, scopes_of, within_limits
from memfold.project.config import Config
from memfold.project.excerpts import as_text, link, web_address, without_secrets
from memfold.project.managed import Block, namespaced
from memfold.project.sections import uncited
from memfold.sources.keys import file_stem
from memfold.sources.records import Evidence

_CAPSULE, _SNAPSHOT, _NODE = Block("ISSUE CAPSULE"), Block("SOURCE SNAPSHOT"), Block("ISSUE LIST")
_MOST_LISTED = 100
_KEPT = "Its capsule came from a tracker and only git was read now, so it was kept. To replace it, use --force."


class Captured(NamedTuple):
    key: str
    path: str
    action: str
    areas: Sequence[str] = ()
    warnings: Sequence[str] = ()


class Options(NamedTuple):
    visibility: str | None
    force: bool
    # The issues that this run will capture. Links to them lead to their capsules already.
    expected: set[str]


class Capture:
    """One change. Each shared file is written once, however many issues it takes."""

    def __init__(self, planner: Planner, options: Options) -> None:
        self._planner, self._options, self.config = planner, options, Config(planner.change.scope)
        self._now = utc_stamp(planner.now)
        self._new: list[tuple[Item, str | None]] = []
        self._events = defaultdict[str, list[str]](list)
        # By kind and name: each node to rewrite, with its new capsules by path, and the areas' confidence.
        self._members = defaultdict[tuple[str, str], dict[str, tuple[str, str]]](dict)
        self._confidence = defaultdict[str, int](int)
        self._rewritten: set[str] = set()

    def issue(self, given: Evidence) -> Captured:
        key, path = given.issue.identifier, self._path_of(given.issue.identifier)
        # Hashed once redacted, so that a new deny pattern counts as a change.
        whole = without_secrets(given, self.config.denied)
        digest = hashlib.sha256(whole.model_dump_json(exclude={"issue": {"updated_at"}}).encode()).hexdigest()
        old = self._earlier(path)
        if old and not self._options.force:
            is_poorer = given.kind == "git_history" and _is_from_a_tracker(old)
            if is_poorer or old.header.text("opensymphony.source_hash") == digest:
                return Captured(key, path, self._set_visibility(path), old.header.texts("areas"), [_KEPT] * is_poorer)
        evidence = within_limits(whole)
        areas = areas_of(evidence, self.config)
        fields = header_of(evidence, list(areas), digest, self._now)
        if old:  # tags that people added stay
            own = [tag for tag in old.header.texts("tags") if tag not in old.header.texts("areas")]
            fields["tags"] = list(dict.fromkeys([*areas, *own]))
            fields |= {"docs_sync": {"status": "pending"}} if "docs_sync" in old.header.tree else {}
        nodes = [*scopes_of(evidence.issue, evidence.repository).items(), *(("area", area) for area in areas)]
        body = CapsuleBody(evidence, self._snapshot(whole), self._link_to).text(
            [(kind, link(name, _from_root(_node_path(kind, name)))) for kind, name in nodes],
            [self.config.area(area).docs_target for area in areas if self.config.has_doc(area, areas[area])],
        )
        self.save(path, _CAPSULE, fields, _with_private_marks(body, old) if old else body, logged=True)
        self._set_visibility(path)
        self._file_under(nodes, path, fields, old)
        for area, confidence in areas.items():
            self._confidence[area] = max(self._confidence[area], confidence)
        return Captured(key, path, "updated" if old else "created", list(areas), evidence.warnings)

    def _path_of(self, key: str) -> str:
        """A capsule is found wherever it has been moved."""
        rows, stem = self._planner.tables.with_facet("capsule", key.upper()), file_stem(key)
        return rows[0].path if rows else f"{FOLDERS[CAPSULE]}/{stem}{'-issue' * is_reserved(stem)}.md"

    def _earlier(self, path: str) -> Note | None:
        change = self._planner.change
        if not change.exists(path):
            return None
        if not _CAPSULE.is_in((old := change.note(path)).text) and not self._options.force:
            message = f"{path} has no managed block, so someone wrote it. With --force, the block is added below it."
            raise MemfoldError("unmanaged", message)
        return old

    def _set_visibility(self, path: str) -> str:
        if not self._options.visibility:
            return "unchanged"
        text = old = self._planner.change.text(path) or ""
        for key in [f"{NAMESPACE}.visibility", *["visibility"] * bool(Header(text).text("visibility"))]:
            text = set_field(text, key, self._options.visibility)
        self._planner.change.write(path, text)
        return "unchanged" if text == old else "updated"

    def _link_to(self, key: str) -> str | None:
        path = self._path_of(key)
        return _from_root(path) if key in self._options.expected or self._planner.change.exists(path) else None

    def _snapshot(self, evidence: Evidence) -> str:
        issue = evidence.issue
        path = f"{FOLDERS['reference']}/{file_stem(issue.identifier)}-snapshot.md"
        fields = {
            "type": "reference",
            "title": snapshot_title(issue),
            "description": f"The text of {issue.identifier} and its changes, as it was captured.",
            "resource": web_address(issue.url),
            "tags": ["snapshot"],
            "timestamp": self._now,
        }
        self.save(path, _SNAPSHOT, fields | namespaced("source_snapshot"), snapshot_text(evidence), "private")
        return _from_root(path)

    def _file_under(
        self, nodes: Iterable[tuple[str, str]], path: str, fields: dict[str, Any], old: Note | None
    ) -> None:
        self._rewritten.add(path)
        for node in nodes:
            self._members[node][path] = fields["timestamp"], fields["title"]
        for kind in ("project", "milestone", "repository", "area"):
            for name in old.header.texts(kind + "s" * (kind == "area")) if old else ():
                self._members.setdefault((kind, name), {})  # it may have left this one

    def save(
        self, path: str, block: Block, fields: dict[str, Any], body: str, visibility: str = "", *, logged: bool = False
    ) -> None:
        planner, item = self._planner, Item(path, fields["title"], fields["description"])
        old = planner.change.note(path) if planner.change.exists(path) else None
        visibility = visibility or self._options.visibility or self.config.visibility
        managed.save(planner, path, block, fields, body, visibility=visibility)
        if not old or not planner.indexes.above(path):
            self._new.append((item, fields["type"]))
        elif (old.field("title"), old.field("description")) != item[1:]:
            label = item.label if item.label != old.field("title") else None
            planner.reword(path, label, None if planner.has_own_hook(old) else item.hook)
        if logged:
            day = (None if old else fields.get("completed_at")) or self._now
            self._events[day[:10]].append(
                f"* **{'Update' if old else 'Create'}**: {link(item.label, _from_root(path))}"
            )

    def finish(self) -> None:
        by_path = defaultdict[str, dict[tuple[str, str], dict[str, tuple[str, str]]]](dict)
        for node, members in self._members.items():
            by_path[_node_path(*node)][node] = members
        for path, spellings in by_path.items():
            self._node(path, *next(iter(spellings)), {k: v for each in spellings.values() for k, v in each.items()})
        planner = self._planner
        if self._new:
            # The first root index lists the notes that were there before it, too.
            earlier = [] if planner.indexes.above("") else planner.tables.notes()
            listed = {row.path: (Item(row.path, row.title, row.description), row.type) for row in earlier}
            planner.list_arrivals(list((listed | {new[0].path: new for new in self._new}).values()), {})
        if self._events:
            log = (planner.indexes.files_above("", "log.md") or ["log.md"])[0]
            days = "".join(f"## {day}\n" + "\n".join(lines) + "\n" for day, lines in self._events.items())
            planner.change.write(log, merged_log(planner.change.text(log) or "# Log\n", days), shared=True)

    def _node(self, path: str, kind: str, name: str, new: dict[str, tuple[str, str]]) -> None:
        change = self._planner.change
        rows = self._planner.tables.with_facet(kind, name_key(name))
        members = {row.path: (row.date, row.title) for row in rows if row.path not in self._rewritten} | new
        old = change.note(path) if change.exists(path) else None
        title = (old and old.field("title")) or (self.config.area(name).title if kind == "area" else name)
        fields: dict[str, Any] = {
            "type": f"{kind}-memory-node",
            "title": title,
            "description": (old and old.field("description")) or f"The captured work of this {kind}, newest first.",
            "tags": (old and old.header.texts("tags")) or [kind],
            "timestamp": (old and old.field("timestamp")) or self._now,
        } | namespaced(f"{kind}_memory_node", scope_refs=[{"kind": kind, "id": slug_of(name), "label": title}])
        if kind == "area":
            earlier = (old and old.header.text("opensymphony.confidence")) or ""
            fields[NAMESPACE]["confidence"] = max(self._confidence[name], int(earlier) if earlier.isdigit() else 0)
        newest = sorted(members, key=lambda path: (members[path][0][:10], path), reverse=True)
        lines = [f"- {link(members[path][1], _from_root(path))}" for path in newest[:_MOST_LISTED]]
        lines += [f"- and {len(newest) - _MOST_LISTED:,} earlier issues"] * bool(newest[_MOST_LISTED:])
        if old or members:
            self.save(path, _NODE, fields, f"# {as_text(title)}\n\n" + "\n".join(lines), "private")


def _with_private_marks(body: str, old: Note) -> str:
    """A line that someone marked private stays so."""
    lines = old.body.splitlines()
    marked = {uncited(line.replace(PRIVATE_LINE, "").strip()) for line in lines if PRIVATE_LINE in line} - {""}
    return "\n".join(line + f" {PRIVATE_LINE}" * (uncited(line) in marked) for line in body.split("\n"))


def _is_from_a_tracker(capsule: Note) -> bool:
    """So is every capsule that OpenSymphony wrote."""
    refs = (ref for own in mappings(capsule.header.tree.get(NAMESPACE)) for ref in mappings(own.get("source_refs")))
    return all(ref.get("kind") != "git_history" for ref in refs)


def _node_path(kind: str, name: str) -> str:
    return f"{FOLDERS[f'{kind}-memory-node']}/{slug_of(name)}.md"


def _from_root(path: str) -> str:
    return encode_target(f"/{path}")
