"""Find and update the pages of people, organisations and projects. Each has one page, whatever names it has."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from memfold.catalog.tables import NameKind
from memfold.catalog.terms import simplified
from memfold.errors import MemfoldError, UsageError
from memfold.layout import naming
from memfold.layout.planner import Fields
from memfold.layouts.memorb import bundles, places, recall_counts, wording
from memfold.layouts.memorb.pages import (
    add_to_journal,
    create_page,
    free_path,
    is_taken,
    localise,
    render_sections,
    with_updated_date,
)
from memfold.layouts.memorb.places import script_key
from memfold.layouts.memorb.wording import Phrase
from memfold.markdown import body_edit
from memfold.markdown.links import possible_targets
from memfold.markdown.names import fold_case, folder_of, note_id, stem_of
from memfold.markdown.note import Note
from memfold.notices import some_of, warn
from memfold.storage.change import hash_of
from memfold.store.transaction import Outcome, Transaction
from memfold.store.view import StoreView

_NAME_KINDS = (NameKind.STEM, NameKind.NAME, NameKind.TITLE, NameKind.ALIAS)


class Details(NamedTuple):
    """What the caller knows about an entity. Only the name is required."""

    name: str
    kind: str | None = None
    aliases: Sequence[str] = ()
    org: str | None = None
    role: str | None = None
    email: str | None = None
    domains: Sequence[str] = ()
    emotions: Sequence[str] = ()
    scan: Path | None = None


def checked_kind(kind: str | None) -> str | None:
    if kind is not None and kind.lower() not in places.SHELVES:
        raise UsageError("unknown-kind", f"there is no kind `{kind}`. Choose one of: {', '.join(places.SHELVES)}.")
    return kind and kind.lower()


def find(view: StoreView, name: str, kind: str | None = None) -> list[str]:
    """Return the entity pages whose file name, name, title, heading or alias is `name`.

    If there are none, try the name in the other Chinese script.
    """
    tables = view.tables
    spellings = dict.fromkeys([name, places.pascal_case(name)])
    found = [
        row
        for spelling in spellings
        for name_kind in (NameKind.PATH, *_NAME_KINDS)
        for row in tables.named(spelling, [name_kind])
    ]

    def of_kind(paths: Iterable[str]) -> list[str]:
        pages = [path for path in dict.fromkeys(paths) if places.kind_of(path) and kind in (None, places.kind_of(path))]
        return [path for path in pages if f"{folder_of(path)}.md" not in pages]  # a page comes before its bundle

    if (exact := of_kind(row.path for row in found if not row.retired)) or name.isascii():
        return exact
    wanted = set(map(script_key, spellings))
    return of_kind(path for each, path in tables.names_in(places.LONG_TERM, undated=True) if simplified(each) in wanted)


def find_one(view: StoreView, name: str) -> str:
    found = find(view, name)
    if not found:
        raise MemfoldError(
            "not-found", f"no entity is called `{name}`. Create it with `memfold orb entity NAME --kind KIND`."
        )
    return _only(found, name)


def _only(found: list[str], name: str) -> str:
    if found[1:]:
        ids = some_of([note_id(path) for path in found])
        raise MemfoldError("ambiguous", f"`{name}` matches several entities: {ids}. Give an id, or --kind or --org.")
    return found[0]


def _company_of(person: Note) -> str:
    """Return the `company` field or, if the page has none, the first organisation that it links to."""
    linked = (link.target for link in person.links if places.is_in(link.target, places.SHELVES["org"]))
    return (person.field("company") or "") if "company" in person.header.fields else next(linked, "")


def _works_at(person: Note, org: str) -> bool:
    company = _company_of(person)
    names = map(stem_of, [*possible_targets(company), company])
    return script_key(stem_of(org)) in map(script_key, names)


def save_entity(tx: Transaction, details: Details, *, namesake: bool) -> Outcome:
    """Add new details to an entity's page, creating the page if needed."""
    details = details._replace(kind=checked_kind(details.kind), emotions=places.checked_emotions(details.emotions))
    found = find(tx, details.name, details.kind)
    if details.org and (people := [path for path in found if places.kind_of(path) == "person"]):
        details, found = details._replace(kind="person"), people
    kind = details.kind or (places.kind_of(_only(found, details.name)) if found else None)
    if not kind:
        for row in tx.tables.named(details.name, _NAME_KINDS):
            if row.retired:
                raise MemfoldError(
                    "archived", f"`{row.id}` is archived. Move it back to its shelf with `memfold move`."
                )
        message = f"no entity is called `{details.name}`. To create it, add --kind: {', '.join(places.SHELVES)}."
        raise MemfoldError("not-found", message)
    if kind != "person" and (details.org or details.role or details.email):
        raise UsageError("bad-usage", "--org, --role and --email describe a person. An organisation takes --domain.")
    if details.domains and kind != "org" and not details.org:
        raise UsageError("bad-usage", "--domain describes an organisation. Name one, or give --org.")
    org = _find_or_create_org(tx, details) if details.org else None
    found = _choose_among_namesakes(tx, details, found, org, namesake=namesake)
    path = found[0] if found else _create(tx, details, kind, org)
    _add_details(tx, path, details if kind == "org" else details._replace(domains=()), org, is_new=not found)
    if details.scan:
        path = bundles.attach(tx, tx.change.note(path), details.scan, _scan_name(tx, path, details.scan))
    pages = [edit.path for edit in tx.change.edits if edit.content is not None and places.kind_of(edit.path)]
    if not tx.change.edits:
        return Outcome(path, "found")
    remark = Phrase("更新頁面", "updated the page") if found else Phrase("建立頁面", "made the page")
    add_to_journal(tx, "ingest", details.name, [path, *pages], localise(tx, remark))
    return Outcome(path, "updated" if found else "created")


def _scan_name(view: StoreView, page: str, scan: Path) -> str:
    """Return the first file name that is free, or that this same scan already has."""
    own = hash_of(scan) if scan.is_file() else None
    names = (stem + scan.suffix.lower() for stem in naming.Pattern("_").numbered(f"{stem_of(page)}_card"))
    folder = folder_of(page)
    return next(name for name in names if hash_of(view.scope.locate(f"{folder}/{name}")) in (None, own))


def _choose_among_namesakes(
    view: StoreView, details: Details, found: list[str], org: str | None, *, namesake: bool
) -> list[str]:
    """Return the one page that the details refer to, or an empty list if a new page is needed."""
    people = [view.files.note(path) for path in found] if org else []
    colleagues = [person.path for person in people if org and _works_at(person, org)]
    if colleagues:
        return [_only(colleagues, details.name)]
    if namesake or not found:
        return []
    _only(found, details.name)  # refuses if there are several
    if people and (company := _company_of(people[0])):
        message = (
            f"`{people[0].id}` has that name, and works at {company}. For another person, pass --namesake;"
            " for a new job, first run `memfold edit --set company=null`."
        )
        raise MemfoldError("namesake", message)
    return found


def _find_or_create_org(tx: Transaction, person: Details) -> str:
    name = str(person.org)
    found = find(tx, name, "org")
    org = Details(name, "org", domains=person.domains)
    path = _only(found, name) if found else _create(tx, org, "org", None)
    _add_details(tx, path, org, None, is_new=not found)
    return path


def _create(tx: Transaction, details: Details, kind: str, org: str | None) -> str:
    shelf, stem = places.SHELVES[kind], places.pascal_case(details.name)
    if org and (is_taken(tx, f"{shelf}/{stem}.md") or find(tx, details.name, kind)):
        stem = f"{stem}-{stem_of(org)}"
    archived = [row.id for row in tx.tables.named(details.name, _NAME_KINDS) if row.retired]
    if archived:
        warn("earlier-namesake", f"{some_of(archived)} has this name but is archived, so a new page was created.")
    today = tx.today.isoformat()
    fields: Fields = {"title": details.name, "name": details.name, "type": kind, "tags": [kind], "status": "active"}
    if kind == "org":
        fields["domain"] = []
    path = create_page(tx, free_path(tx, shelf, stem), fields, render_sections(tx, kind))
    blank = {"person": ("company", "role"), "org": ("industry",), "project": ("target_date",)}[kind]
    tx.set_fields(path, {**dict.fromkeys(blank), **recall_counts.DEFAULTS, "created": today, "updated": today})
    return path


def _add_details(tx: Transaction, path: str, details: Details, org: str | None, *, is_new: bool) -> None:
    page = tx.change.note(path)
    lists = {
        "aliases": (page.aliases, [*([details.name] if is_new else []), *details.aliases]),
        "orb_emotions": (page.header.texts("orb_emotions"), details.emotions),
        "domain": (page.header.texts("domain"), [_domain_of(domain) for domain in details.domains]),
    }
    fields: Fields = {}
    for key, (known, given) in lists.items():
        if added := [each for each in dict.fromkeys(given) if fold_case(each) not in map(fold_case, known)]:
            fields[key] = [*known, *added]
    for alias in details.aliases:
        if others := [other for other in find(tx, alias, places.kind_of(path)) if other != path]:
            warn("shared-alias", f"`{alias}` is also a name of {some_of([note_id(other) for other in others])}.")
    if org and not _works_at(page, org):
        fields["company"] = places.link(org, tx.change.note(org).field("name") or stem_of(org))
    text = tx.with_fields(page, fields | ({"role": details.role} if details.role else {}))
    if details.email and fold_case(details.email) not in fold_case(text):
        text = body_edit.append_under(
            text, f"- {localise(tx, wording.EMAIL)}: {details.email}", wording.SECTIONS["person"][0].pattern
        )
    if text != page.text:
        tx.change.write(path, with_updated_date(tx, page, text))


def _domain_of(address: str) -> str:
    return address.strip().lower().rpartition("@")[2]


def people_at(view: StoreView, address: str) -> list[str]:
    """Return the people whose organisation has this e-mail domain, or who have an address at it."""
    domain = _domain_of(address)

    def pages(kind: str) -> list[Note]:
        paths = view.tables.paths_in(places.SHELVES[kind])
        return [view.files.note(path) for path in paths if places.kind_of(path)]

    orgs = [org.path for org in pages("org") if domain in map(_domain_of, org.header.texts("domain"))]
    at_domain = re.compile(rf"@{re.escape(domain)}(?![\w-]|\.\w)", re.IGNORECASE)
    return [
        person.path
        for person in pages("person")
        if at_domain.search(person.text) or any(_works_at(person, org) for org in orgs)
    ]
