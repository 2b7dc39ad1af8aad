"""Linear as a source."""

import re
from datetime import date

from memfold.errors import UsageError
from memfold.project.sources.keys import checked_key
from memfold.project.sources.linear_api import (
    FINISHED_QUERY,
    ISSUE_QUERY,
    CommentNode,
    FinishedNode,
    IssueNode,
    LinearApi,
    LinkNode,
    Page,
    Row,
    page_query,
)
from memfold.project.sources.records import Comment, Evidence, Finished, Issue, IssueLink, Tracker


class Linear(Tracker):
    kind = "linear_issue"

    def __init__(self, api: LinearApi) -> None:
        self._api = api
        # One query brings the first page of everything, so `add_to` seldom needs another.
        self._latest: IssueNode | None = None

    def _node(self, key: str) -> IssueNode:
        return self._api.query(ISSUE_QUERY, {"id": key}, IssueNode, "issue")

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
        team = {"team": {"key": {"eq": self._api.access.linear_team}}} if self._api.access.linear_team else {}

        def page_after(cursor: str | None) -> Page[FinishedNode]:
            variables = {"filter": {**wanted, **team}, "after": cursor}
            return self._api.query(FINISHED_QUERY, variables, Page[FinishedNode], "issues")

        nodes = sorted(self._api.rows(page_after(None), page_after), key=lambda node: node.completed_at)
        return list({self._key(node.identifier): node.updated_at for node in nodes}.items())

    def _all(self, node: IssueNode, name: str, first: Page[Row]) -> list[Row]:
        def page_after(cursor: str) -> Page[Row]:
            return self._api.query(page_query(name), {"id": node.id, "after": cursor}, type(first), "issue", name)

        return self._api.rows(first, page_after)

    def _links(self, nodes: list[LinkNode]) -> list[IssueLink]:
        """In the order of their numbers, so that the same evidence always reads the same."""
        return sorted(map(self._link, nodes), key=lambda link: (len(link.identifier), link.identifier))

    def _link(self, node: LinkNode) -> IssueLink:
        key = self._key(node.identifier)
        return IssueLink(identifier=key, id=node.id, title=node.title, url=node.url, state=node.state.name)

    def _key(self, identifier: str) -> str:
        try:
            return checked_key(identifier)
        except UsageError:
            raise self._api.malformed(f"`{self._api.quoted(identifier)}` is not an issue's key") from None


def _comment(node: CommentNode) -> Comment:
    author = node.user or node.bot_actor or node.external_user
    name = author.name if author else None
    return Comment(id=node.id, author=name, body=node.body, updated_at=node.updated_at, source="linear")
