"""Linear as a source: its GraphQL queries, the models of their results, and its errors."""

import re
from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from memfold.errors import MemfoldError, UsageError
from memfold.project.sources.client import MAX_PAGES, ApiClient, Model, Reply, header_number, retry_after, seconds_until
from memfold.project.sources.keys import parse_key
from memfold.project.sources.records import Comment, Evidence, Finished, Issue, IssueLink, Tracker
from memfold.project.sources.settings import SourceSettings

Row = TypeVar("Row")

_LINK = "id identifier title url state { name }"
_PAGE_INFO = "pageInfo { hasNextPage endCursor }"
# `inverseRelations` are those that point at this issue, and so hold its blockers.
_CONNECTIONS = {
    "labels": "name",
    "children": _LINK,
    "inverseRelations": f"type issue {{ {_LINK} }}",
    "comments": "id body createdAt updatedAt user { name } botActor { name } externalUser { name }",
    "attachments": "url",
}


def _connection(name: str, after: str = "") -> str:
    return f"{name}(first: 100, includeArchived: true{after}) {{ nodes {{ {_CONNECTIONS[name]} }} {_PAGE_INFO} }}"


_ISSUE_QUERY = f"""query Issue($id: String!) {{ issue(id: $id) {{
  {_LINK} description updatedAt completedAt project {{ name }} projectMilestone {{ id name }} parent {{ {_LINK} }}
  {" ".join(map(_connection, _CONNECTIONS))}
}} }}"""
_FINISHED_QUERY = f"""query Finished($filter: IssueFilter, $after: String) {{
  issues(filter: $filter, first: 100, includeArchived: true, after: $after) {{
    nodes {{ identifier updatedAt completedAt }} {_PAGE_INFO}
  }}
}}"""


def _page_query(name: str) -> str:
    return f"query Page($id: String!, $after: String) {{ issue(id: $id) {{ {_connection(name, ', after: $after')} }} }}"


class _Model(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _PageInfo(_Model):
    has_next_page: bool
    end_cursor: str | None = None


class Page(_Model, Generic[Row]):
    nodes: list[Row]
    page_info: _PageInfo


class Named(_Model):
    id: str | None = None
    name: str | None


class LinkNode(_Model):
    id: str
    identifier: str
    title: str
    url: str
    state: Named


class _Relation(_Model):
    type: str
    issue: LinkNode


class CommentNode(_Model):
    id: str
    body: str
    created_at: str
    updated_at: str | None = None
    user: Named | None = None
    bot_actor: Named | None = None
    external_user: Named | None = None


class _Attachment(_Model):
    url: str


class IssueNode(LinkNode):
    description: str | None
    updated_at: str
    completed_at: str | None
    project: Named | None
    project_milestone: Named | None
    parent: LinkNode | None
    labels: Page[Named]
    children: Page[LinkNode]
    inverse_relations: Page[_Relation]
    comments: Page[CommentNode]
    attachments: Page[_Attachment]


class FinishedNode(_Model):
    identifier: str
    updated_at: str
    completed_at: str


class LinearApi(ApiClient):
    name = "Linear"
    url_setting = "linear_url"

    def __init__(self, settings: SourceSettings, token: str) -> None:
        # An API key is sent as it is. Only an OAuth token takes the `Bearer` prefix.
        super().__init__(
            settings, token, {"Authorization": f"Bearer {token}" if token.startswith("lin_oauth_") else token}
        )

    def rate_limit_wait(self, reply: Reply) -> float | None:
        if reply.status != 429 and "RATELIMITED" not in _errors(reply):
            return None
        if (seconds := retry_after(reply)) is not None:
            return seconds
        waits = {
            limit: seconds_until(reset / 1000)
            for limit in ("requests", "endpoint-requests", "complexity")
            if (reset := header_number(reply, f"x-ratelimit-{limit}-reset"))
        }
        exhausted = [
            wait for limit, wait in waits.items() if header_number(reply, f"x-ratelimit-{limit}-remaining") == 0
        ]
        # If no limit is at zero, the query needed more complexity points than remain.
        return max(exhausted or [waits.get("complexity", min(waits.values(), default=60))])

    def query(self, text: str, variables: Mapping[str, Any], model: type[Model], *path: str) -> Model:
        """Return the result's value at `path`. A result with any error is refused, even if it has data."""
        reply = self.send(str(self.url), {"query": text, "variables": variables})
        errors = _errors(reply)
        cause = self.quote("; ".join(errors.values()) or f"HTTP {reply.status}")
        if reply.status == 401 or "AUTHENTICATION_ERROR" in errors:
            raise MemfoldError("bad-token", f"Linear refused the token ({cause}). Set LINEAR_API_KEY to a current key.")
        if reply.status == 403 or "FORBIDDEN" in errors:
            raise MemfoldError("forbidden", f"Linear denied access ({cause}). Give LINEAR_API_KEY read access.")
        found = reply.json.get("data") if isinstance(reply.json, dict) else None
        no_issue = (
            found in (None, {"issue": None}) and "not found" in cause.lower() if errors else found == {"issue": None}
        )
        if no_issue and "id" in variables:
            advice = "Check the key, or use --tracker git."
            raise MemfoldError(
                "unknown-issue", f"Linear has no issue {variables['id']} that this token can see. {advice}"
            )
        if errors or reply.status != 200:
            raise self.bad_reply(f"it {'is partial' if found else 'is an error'} ({cause})")
        for step in path:
            found = found.get(step) if isinstance(found, dict) else None
        return self.parse(model, found)

    def rows(self, page: Page[Row], page_after: Callable[[str], Page[Row]]) -> list[Row]:
        """Return the rows of `page` and of every later page."""
        rows, cursors = list(page.nodes), set[str]()
        while page.page_info.has_next_page:
            cursor = page.page_info.end_cursor
            if not cursor or cursor in cursors or len(cursors) >= MAX_PAGES:
                raise self.bad_reply("its pages never end")
            cursors.add(cursor)
            page = page_after(cursor)
            rows += page.nodes
        return rows


def _errors(reply: Reply) -> dict[str, str]:
    """Return each error's message, by its code. Linear can report errors with any HTTP status."""
    listed = reply.json.get("errors") if isinstance(reply.json, dict) else None
    errors = {}
    for error in listed if isinstance(listed, list) else filter(None, [listed]):
        match error:
            case {"extensions": {"code": str(code)}}:
                errors[code] = str(error.get("message", code))
            case {"message": message} | message:
                errors[""] = str(message)
    return errors


class Linear(Tracker):
    kind = "linear_issue"

    def __init__(self, api: LinearApi) -> None:
        self._api = api
        # One query fetches the first page of everything, so `add_to` can usually reuse it.
        self._latest: IssueNode | None = None

    def _node(self, key: str) -> IssueNode:
        return self._api.query(_ISSUE_QUERY, {"id": key}, IssueNode, "issue")

    def issue(self, key: str) -> Issue:
        node = self._latest = self._node(key)
        relations = self._all(node, "inverseRelations", node.inverse_relations)
        milestone = node.project_milestone
        return Issue(
            **self._link(node).model_dump(),
            description=node.description,
            project=node.project.name if node.project else None,
            milestone=milestone.name if milestone else None,
            milestone_id=milestone.id if milestone else None,
            labels=sorted(label.name for label in self._all(node, "labels", node.labels) if label.name),
            updated_at=node.updated_at,
            completed_at=node.completed_at,
            parent=self._link(node.parent) if node.parent else None,
            children=self._links(self._all(node, "children", node.children)),
            blocked_by=self._links([relation.issue for relation in relations if relation.type == "blocks"]),
        )

    def add_to(self, evidence: Evidence) -> None:
        issue = evidence.issue
        node = self._latest if self._latest and self._latest.id == issue.id else self._node(issue.identifier)
        comments = sorted(self._all(node, "comments", node.comments), key=lambda comment: comment.created_at)
        issue.comments = [_comment(comment) for comment in comments]
        attached = {attachment.url for attachment in self._all(node, "attachments", node.attachments)}
        issue.linked_pr_urls = sorted(url for url in attached if re.search(r"/pull/[0-9]", url))

    def finished_since(self, day: date) -> list[Finished]:
        wanted = {"completedAt": {"gte": f"{day.isoformat()}T00:00:00Z"}}
        team = {"team": {"key": {"eq": self._api.settings.linear_team}}} if self._api.settings.linear_team else {}

        def page_after(cursor: str | None) -> Page[FinishedNode]:
            variables = {"filter": {**wanted, **team}, "after": cursor}
            return self._api.query(_FINISHED_QUERY, variables, Page[FinishedNode], "issues")

        nodes = sorted(self._api.rows(page_after(None), page_after), key=lambda node: node.completed_at)
        return list({self._key(node.identifier): node.updated_at for node in nodes}.items())

    def _all(self, node: IssueNode, name: str, first: Page[Row]) -> list[Row]:
        def page_after(cursor: str) -> Page[Row]:
            return self._api.query(_page_query(name), {"id": node.id, "after": cursor}, type(first), "issue", name)

        return self._api.rows(first, page_after)

    def _links(self, nodes: list[LinkNode]) -> list[IssueLink]:
        """Return links sorted by issue number, so that the same evidence always gives the same capsule."""
        return sorted(map(self._link, nodes), key=lambda link: (len(link.identifier), link.identifier))

    def _link(self, node: LinkNode) -> IssueLink:
        key = self._key(node.identifier)
        return IssueLink(identifier=key, id=node.id, title=node.title, url=node.url, state=node.state.name)

    def _key(self, identifier: str) -> str:
        try:
            return parse_key(identifier)
        except UsageError:
            raise self._api.bad_reply(f"`{self._api.quote(identifier)}` is not an issue key") from None


def _comment(node: CommentNode) -> Comment:
    author = node.user or node.bot_actor or node.external_user
    name = author.name if author else None
    return Comment(id=node.id, author=name, body=node.body, updated_at=node.updated_at, source="linear")
