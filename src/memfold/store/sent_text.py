"""Keep two accidents of a model's tool call out of memory: the call's own markup, and notes that a hook recalled."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from memfold.errors import MemfoldError
from memfold.markdown.outline import Outline, covers
from memfold.notices import warn

# Some models put a namespace or a special token before a tag's name.
_TAG = re.compile(r"<(?P<slash>/?)(?:\w{1,20}:|[|｜]+\w{1,20}[|｜]+)?(?P<name>\w+)(?P<attributes>[\s=][^<>]{0,200})?>")
_NEXT_ARGUMENT = re.compile(r"""(?:\s+name=|=)["']?(\w+)["']?(?:\s+string=\S+)?\s*""")
_CALL_TAGS = ("invoke", "tool_call", "tool_calls", "tool_use", "function_calls", "use_mcp_tool")
# These close an argument, but ordinary XML has them too.
_ARGUMENT_TAGS = ("parameter", "function", "arguments", "arg_value", "content", "text")
_TAG_OR_END = re.compile(r"\s*+(?:<(?P<argument>parameter\b)?|\Z)")
# A tag straight after a closing fence would keep the fence open, and so pass for code.
_FENCE_BEFORE_TAG = re.compile(r"^[ \t]*+(?:`{3,}+|~{3,}+)(?=</)", re.MULTILINE)
# Gemini spells the brackets as entities.
_BLOCK_TAG = re.compile(
    r"(?:<|&lt;)(?P<slash>/?)memfold-memory(?:>|&gt;)(?P<notice>\s*+Recalled from saved notes\.)?", re.IGNORECASE
)
# As in "between <memfold-memory> and </memfold-memory>".
_BETWEEN_MENTIONS = re.compile(r"[ .…]*+(?:and|to|or)? *")


def cleaned_request(request: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """Return a write's arguments without recalled notes, or refuse them. `names` are all that the command takes."""

    def cleaned(name: str, value: Any) -> Any:
        if isinstance(value, str):
            text = without_recalled_notes(name, value)
            _refuse_call_markup(name, text, names)
            return text
        if isinstance(value, Mapping):
            return {key: cleaned(name, item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            # The text to replace is never saved, and has to be quoted exactly to repair a note.
            return [item if (name, at) == ("replace", 0) else cleaned(name, item) for at, item in enumerate(value)]
        return value

    return {name: cleaned(name, value) for name, value in request.items()}


def _refuse_call_markup(name: str, text: str, names: Collection[str]) -> None:
    if tag := next(_stray_tags(_FENCE_BEFORE_TAG.sub("\\g<0>\n", text), names), None):
        cause = f"the {name} argument holds “{tag}”, which is part of a tool call, so other arguments may be lost"
        advice = "Send the call again. To save such a tag, put it in backticks."
        raise MemfoldError("broken-call", f"nothing was saved: {cause}. {advice}")


def _stray_tags(text: str, names: Collection[str]) -> Iterator[str]:
    """Yield the tags outside code that end the call, end an argument, or start one of the command's arguments."""
    outline, opened = Outline(text), set()
    for tag in _TAG.finditer(text):
        name = tag["name"]
        if tag["slash"]:
            following = _TAG_OR_END.match(text, tag.end())
            ends_argument = name in _ARGUMENT_TAGS or name in names or (following and following["argument"])
            is_stray = bool(following and (name in _CALL_TAGS or (ends_argument and name not in opened)))
        else:
            opened.add(name)
            argument = _NEXT_ARGUMENT.fullmatch(tag["attributes"] or "") if name == "parameter" else None
            is_stray = bool(argument and argument[1] in names)
        if is_stray and not covers(outline.code, tag.start()):
            yield " ".join(tag[0].split())


def without_recalled_notes(name: str, text: str) -> str:
    """Return the text of the argument `name` without the blocks that a hook added. Refuse one that has nothing else."""
    if not (_BLOCK_TAG.search(text) and (blocks := list(_recalled_blocks(text)))):
        return text
    starts, ends = zip(*blocks, strict=True)
    pieces = (text[start:end].strip() for start, end in zip((0, *ends), (*starts, len(text)), strict=True))
    if not (kept := "\n\n".join(filter(None, pieces))):
        problem = f"the {name} argument holds only notes that a hook recalled, which are saved already"
        raise MemfoldError("empty-text", f"nothing was saved: {problem}. Give the new fact alone.")
    warn("recalled-text", f"left out the `<memfold-memory>` block in the {name} argument, since it is saved already.")
    return kept + text[len(text.rstrip("\r\n")) :]


def _recalled_blocks(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each block. A tag in code, or a lone one in mid-sentence, only mentions the block."""
    outline, start, inside, needs_closing = Outline(text), None, 0, True
    for tag in _BLOCK_TAG.finditer(text):
        if tag["slash"]:
            if start is not None and not _BETWEEN_MENTIONS.fullmatch(text, inside, tag.start()):
                yield start, tag.end()
            start, needs_closing = None, True
        elif needs_closing and (tag["notice"] or not covers(outline.code, tag.start())):
            start, inside = tag.start(), tag.start() + len(tag[0]) - len(tag["notice"] or "")
            needs_closing = not (tag["notice"] or text.startswith(("\n", "\r"), tag.end()))
    if start is not None and not needs_closing:
        yield start, len(text)
