"""What a migration or an export adds to a note: the recommended fields, the `opensymphony` block and citations."""

import re
from collections.abc import Iterator

from memfold.catalog.facets import as_mappings
from memfold.disclosure.visibility import is_public
from memfold.layout.planner import Fields
from memfold.markdown.body_edit import append, append_between
from memfold.markdown.header import Value, load_block, render_field, top_level_blocks
from memfold.markdown.links import escape_label
from memfold.markdown.note import Note
from memfold.markdown.text import line_start, newline_of
from memfold.okf.project_memory import CAPSULE, NAMESPACE, project_type, timestamp_of
from memfold.okf.provenance import Ref, citations_of, milestone_and_area_refs, scope_refs_of, source_refs_of
from memfold.store.view import StoreView

_CAPSULE_END = "<!-- END OPENSYMPHONY MANAGED ISSUE CAPSULE -->"
_URL = re.compile(r"https?://[^\s<>]+")
_PULL_REQUEST = re.compile(r"(https?://.+)/pull/\d+/?")


def with_quoted_values(note: Note) -> str:
    """Return the text with quotes around values that are invalid YAML but clear, like `title: ENG-7: Retry`."""
    text, header = note.text, note.header
    for key, start, end in reversed(list(top_level_blocks(header.source))) if header.problem else ():
        line = header.source[start:end].partition("\n")[0].rstrip()
        if key in ("title", "description", "milestone") and not load_block(header.source[start:end]):
            quoted = newline_of(text).join(render_field(key, line.partition(":")[2].strip()))
            text = text[: header.start + start] + quoted + text[header.start + start + len(line) :]
    return text


def type_of(note: Note) -> str:
    is_capsule = _CAPSULE_END in note.text or note.header.text("issue")
    return note.field("type") or (CAPSULE if is_capsule else "note")


def implied_type(view: StoreView, path: str) -> str:
    """Return the type of a note that states none: its tier if it is a file of entries, else what its folder implies."""
    rules = view.reading
    return (rules.has_entries(path) and rules.tier_of(path)[1]) or view.planner.implied_type(path) or "note"


def recommended_fields(note: Note, title: str) -> Fields:
    """Return the recommended fields that the note lacks and that can be derived from it."""
    header = note.header
    milestone = header.text("milestone") if project_type(type_of(note)) == "milestone-memory-node" else None
    derived: Fields = {
        "type": type_of(note),
        "title": title,
        "description": note.description or (milestone and f"The issues of the milestone {milestone}."),
        "resource": header.text("linear_url"),
        "tags": header.texts("areas", "area") or [note.stem] * bool(milestone),
        "timestamp": None if header.tree.get("generated") else timestamp_of(note),
    }
    return {key: value for key, value in derived.items() if value and not (header.text(key) or header.tree.get(key))}


def namespaced_fields(note: Note, type: str) -> Fields:
    """Return the fields that the note's `opensymphony` block lacks, by dotted key."""
    derived: Fields = {
        "kind": type.replace("-", "_"),
        "schema_version": 1,
        "visibility": "public" if is_public(note) else "private",
        "scope_refs": list(map(_ref_as_mapping, scope_refs_of(note) or milestone_and_area_refs(note))),
        "source_refs": list(map(_ref_as_mapping, _sources(note))),
        "docs_sync": note.header.tree.get("docs_sync") or ({"status": "pending"} if type == CAPSULE else None),
    }
    block = note.header.tree.get(NAMESPACE)
    if not block:
        return {NAMESPACE: {key: value for key, value in derived.items() if value}}
    stated = {key.lower() for key in block} if isinstance(block, dict) else set()
    return {f"{NAMESPACE}.{key}": value for key, value in derived.items() if value and key not in stated}


def with_citations(note: Note) -> str:
    """Return the text with a Citations section. In a capsule it goes in the managed block, which a capture replaces."""
    entries = dict.fromkeys(_citations(note))
    if not entries or citations_of(note):
        return note.text
    section = "\n\n".join(["Citations", *(f"[{number}] {entry}" for number, entry in enumerate(entries, 1))])
    end = note.text.find(_CAPSULE_END, note.header.body_start)
    if end < 0:
        return append(note.text, f"# {section}")
    end = line_start(note.text, end)
    return append_between(note.text, f"## {section}", note.header.body_start, end)


def _ref_as_mapping(ref: Ref) -> dict[str, Value]:
    return {key: value for key, value in ref._asdict().items() if value}


def _sources(note: Note) -> list[Ref]:
    """Return the note's source refs, then the issue and pull requests that only its other keys name."""
    url = note.header.text("linear_url")
    named = [Ref("linear_issue", key, url=url) for key in note.header.texts("issue") if url]
    prs = (pr for pr in as_mappings(note.header.fields.get("prs")) if pr.get("number"))
    named += [Ref("github_pr", str(pr["number"]), url=str(pr.get("url") or "")) for pr in prs]
    refs = source_refs_of(note)
    known = {ref[:2] for ref in refs}
    return refs + [ref for ref in named if ref[:2] not in known]


def _citations(note: Note) -> Iterator[str]:
    """Yield a citation for each source. One with no URL is cited by name, except a comment, whose id is private."""
    for text in note.header.texts("metadata.source", "source"):
        yield from (_format_citation(url, url) for url in _URL.findall(text))
    for ref in _sources(note):
        label = {"linear_issue": ref.id, "github_pr": f"PR #{ref.id}"}.get(ref.kind)
        if label or ref.url:
            yield _format_citation(label or ref.label or ref.id, ref.url)
    for pr in as_mappings(note.header.tree.get("prs")):  # the unparsed values, since a SHA may look like a number
        if re.fullmatch(r"[0-9a-fA-F]{7,64}", sha := str(pr.get("merge_sha"))):
            repository = _PULL_REQUEST.fullmatch(str(pr.get("url")))
            yield _format_citation(f"Merge commit {sha[:7]}", f"{repository[1]}/commit/{sha}" if repository else None)


def _format_citation(label: str, url: str | None) -> str:
    address = re.sub(r"[\s()<>\\]", lambda found: f"%{ord(found[0]):02X}", url or "")
    return f"[{escape_label(label)}]({address})" if url else escape_label(label)
