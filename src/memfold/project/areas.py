"""Deciding which areas of a project an issue belongs to, each with a confidence from 0 to 100."""

import re

from memfold.catalog.terms import STOP_WORDS
from memfold.layout.naming import Pattern, slug_words
from memfold.markdown.names import name_key
from memfold.okf.config import Config
from memfold.project.sources.records import Evidence

GENERAL = "general"
_GENERIC_LABEL = re.compile(
    r"bugs?|fix|docs?|documentation|feature|enhancement|improvement|task|chore|question|duplicate|wontfix|invalid"
    r"|urgent|high|medium|low|blocked|triage|backlog|done|p\d|good first issue|help wanted|needs .*"
    r"|(?:priority|size|status|type|kind|effort|severity)\b.*"
)
_NUMBER_ONLY = re.compile(r"(?:m|v|milestone|sprint|cycle|phase|release|version|q|week|[\d\W])*", re.IGNORECASE)


def slug_of(name: str) -> str:
    return Pattern().stem(name)


def areas_of(evidence: Evidence, config: Config) -> dict[str, int]:
    """Return the confidence in each area, by slug.

    Changed files are ignored, or a wide change would be in every area.
    """
    issue = evidence.issue
    labels = [re.sub(r"^area\s*[:/]", "", label.strip(), flags=re.IGNORECASE) for label in issue.labels]
    chosen = [new for new, old in zip(labels, issue.labels, strict=True) if new != old or not _is_generic(old)]
    scores = dict.fromkeys(evidence.areas, 90) or (
        dict.fromkeys(_mentioned_areas(evidence, config), 60) | dict.fromkeys(filter(str.strip, chosen), 90)
    )
    if not scores and evidence.kind == "git_history" and issue.identifier.isalpha():
        scores = {issue.identifier: 65}  # commits that were selected by a word are about that word
    if not scores and issue.milestone and not _NUMBER_ONLY.fullmatch(issue.milestone):
        scores = {re.sub(r"^\w{0,9}\s?[\d.]+\s*[:–-]\s*", "", issue.milestone): 65}
    # An area named after the title gets no milestone bonus. With it, a private title could name a public doc.
    bonus = 10 * bool(evidence.prs or evidence.commits) + 5 * bool(issue.milestone and scores)
    if not scores:
        words = [word for word in slug_words(issue.title or "") if word not in STOP_WORDS]
        scores = {" ".join(words[:3]): 60} if words else {GENERAL: 40}
    known = {name_key(name): area.slug for area in config.areas.values() for name in (*area.aliases, area.slug)}
    return {slug_of(known.get(name_key(name), name)): min(score + bonus, 95) for name, score in scores.items()}


def _is_generic(label: str) -> bool:
    return bool(_GENERIC_LABEL.fullmatch(name_key(label)))


def _mentioned_areas(evidence: Evidence, config: Config) -> list[str]:
    issue = evidence.issue
    texts = [issue.title, issue.description, issue.milestone, *(pr.title for pr in evidence.prs)]
    texts += [pr.body for pr in evidence.prs]
    words = _spaced_words(" . ".join(filter(None, texts))) if config.areas else ""
    return [
        area.slug
        for area in config.areas.values()
        if any(len(name) >= 4 and _spaced_words(name) in words for name in (area.slug, area.title, *area.aliases))
    ]


def _spaced_words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])
