"""What a sentence says about a name in it, in English or Chinese. `before` and `after` are its words on each side."""

import re

_REACH = 240
_BREAK = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)[.!?;](?=\s)|[。！？；]|\n\s*\n|\n[ \t]*(?:[-*+]\s|\d+[.)]\s|[#|]|```)|^#.*\n", re.MULTILINE
)
_GONE = "removed|deleted|dropped|renamed|moved|replaced|retired|merged|split|superseded|gone|obsolete|dead"
_NOUN = "(?:file|folder|director(?:y|ie)|module|script|function|method|class|helper|flag|option|page|link)s?"
_SMALL = f"and|or|the|an?|both|new|unused|{_NOUN}"
_NAME = r"`[^`]*`|\b[\w-]+[./][\w./-]*\w\b"
# Between a cue and a name there may be more names, and small words.
_OTHERS = rf"(?:{_NAME}|[\s,:(*、和]|\b(?:{_SMALL})\b)*+"
_ABSENT_BEFORE = re.compile(
    rf"(?:\b(?:(?:{_GONE}|migrated)(?: from)?|formerly|previously|former|old|no|not|never|without"
    r"|instead of|rather than|(?:was|were|lived|used to (?:be|live))(?: in| at| called| named)?"
    r"|no longer \w+|replaces|got rid of"
    r"|(?:will|to|should|todo:?|never|not|don't) (?:add|create|write|recreate|commit|use)|planned"
    r"|(?:will|would) (?:be|go|live)(?: in| at)?|(?-i:GET|POST|PUT|PATCH|DELETE))\b"
    rf"|~~|(?:[删刪移]除|去掉)了?|原[来來先]的?|[旧舊]的?|不再\w{{0,2}}){_OTHERS}$",
    re.IGNORECASE,
)
_ABSENT_AFTER = re.compile(
    rf"{_OTHERS}(?:[—–)|-]\s*|which |that |but (?:it |that )?)*"
    rf"(?:(?:(?:is|are|was|were|has|have|had|been|got|now|since|long|later|all)\s+)*(?:{_GONE})\b"
    r"(?!\s+(?!(?:in|on|to|into|by|with|from|as|at|and|when|after|during|last|because|since|for|now|\w+day)\b)[a-z])"
    r"|(?:is |are )?no longer|(?:does|do)(?: not|n't) exist|(?:is |are )?not (?:yet|there)|used to\b|became\b"
    r"|is now `|will be (?:added|created|written)|is planned|→|->"
    r"|已?[经經]?被?(?:[删刪移]除|改名|重命名|移到|不存在|[废廢][弃棄]))",
    re.IGNORECASE,
)
_ABSENT_LIST = re.compile(
    rf"^(?:#+ +|\**)(?:(?:{_GONE}|planned|to create)(?: {_NOUN}| in .*)?:?\**"
    rf"|.*\b(?:{_GONE})(?: these| {_NOUN})*:\**)\s*\n"
    r"(?:[ \t]*[-*+] .*\n)*+[ \t]*[-*+] [`*]*\Z",
    re.IGNORECASE | re.MULTILINE,
)
_SUPPOSED = re.compile(
    r"\b(?:e\.g\.|for (?:example|instance)|such as|like|say|if|would|will|plans?|next steps?|todo|propos\w+"
    r"|decided against)(?!\w)|\b(?:add|create|avoid)(?: an?| the)?$|例如|比如|[計计][畫划劃]",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(
    r"\b(?:(?:on|in|inside) (?:the|a|each|our|my|their) (?:[\w-]+ ){0,2}(?:server|host|machine|box|laptop|vm|container"
    r"|image|bucket|archive)|(?!(?:this|the|our)\b)[\w-]+`? (?:repo|repository)|(?:other|another|sibling) project"
    r"|upstream|branch|their|ssh|generate[sd]|creates|writes|written to|outputs?)\b|伺服器|服务器|分支",
    re.IGNORECASE,
)
_CODE_NOUN = r"\b(?:function|method|class|helper|constant|decorator|fixture|component|flag)\b|函[数數式]|方法"
_TOOL = re.compile(
    r"\b(?:git|gh|pip|uv|npm|npx|pnpm|yarn|node|cargo|docker|kubectl|helm|terraform|curl|pytest|ruff|mypy|jest|rsync"
    r"|library|package|built-?in|stdlib|sdk)\b|(?<=[a-z,] )[A-Z][A-Za-z]|\w['’]s\b"
)


def sentence_around(text: str, start: int, end: int) -> tuple[str, str]:
    before = _BREAK.split(text[max(start - _REACH, 0) : start])[-1]
    after = _BREAK.split(text[end : end + _REACH].replace("#", " ", text.startswith("#", end)), maxsplit=1)[0]
    return " ".join(before.split()), " ".join(after.split())


def says_absent(before: str, after: str) -> bool:
    """Whether the name is said to be gone, unwanted or still to come. What it was moved to is not."""
    return bool(_ABSENT_BEFORE.search(before) or _ABSENT_AFTER.match(after))


def is_listed_as_absent(text: str, start: int) -> bool:
    """Whether the name opens an item of a list under a line such as `Removed:`."""
    opens_an_item = text[max(start - 4, 0) : start].rstrip("`*").endswith(("- ", "* ", "+ "))
    return opens_an_item and bool(_ABSENT_LIST.search(text, max(start - 8 * _REACH, 0), start))


def points_elsewhere(before: str, after: str) -> bool:
    """Whether this is an example, a plan, a program's output, or a thing in another repository, branch or machine."""
    return bool(_SUPPOSED.search(before) or _ELSEWHERE.search(f"{before} {after}"))


def calls_it_code(before: str, after: str) -> bool:
    return bool(re.search(rf"(?:{_CODE_NOUN})$", before, re.IGNORECASE) or re.match(_CODE_NOUN, after))


def names_a_product(before: str, after: str) -> bool:
    """Whether a tool, an owner or a proper name is near, whose code this may be."""
    return bool(_TOOL.search(f"{before} it {after}"))
