"""Tell a statement about the person from one about the project at hand."""

import re

_EVERYWHERE = (
    r"\b(?:all|any|every)(?: of)?(?: my)? (?:projects?|repos?|repositor(?:y|ies))\b"
    r"|(?:所有|每[个個])的?(?:项目|項目|專案)"
)
_THIS_PROJECT = r"\b(?:we|our|us|here|this|these|team)\b"
_ABOUT_THE_PERSON = (
    r"\b(?:i (?:always |never )?(?:prefer|speak|live|write)|my (?:name|time ?zone|pronouns)|call me"
    r"|(?:answer|reply|respond|talk|speak)(?: to)?(?: me)? (?:in (?!json|xml)|briefly)"
    r"|(?:keep|your) (?:answers|replies|explanations))\b"
)


def is_for_every_project(statement: str) -> bool:
    """In doubt it is not, since a wrong rule does less harm in one project than in all."""
    text = statement.lower()
    return not re.search(_THIS_PROJECT, text) and bool(re.search(f"{_EVERYWHERE}|{_ABOUT_THE_PERSON}", text))
