"""Finding a turn by its id, and writing out its conversation for `show` and the viewer."""

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from memfold.conversations.access import require_allowed
from memfold.conversations.archive import Archive, with_archive
from memfold.conversations.index import Said
from memfold.conversations.logs import Conversation
from memfold.conversations.readers import readers
from memfold.errors import MemfoldError
from memfold.markdown.text import shorten
from memfold.store.audience import is_for_a_model
from memfold.store.session import Call

# How many of the person's turns are shown on each side of the one that was found, with the replies.
_TURNS_AROUND, _MAX_LINES = 1, 200


class Transcript(NamedTuple):
    """A conversation as text. `around` are the lines of the exchange that holds `turn`, counted from 0."""

    turn: Said
    project: Path
    lines: list[str]
    around: range
    title: str
    resume: str


def find_turn(call: Call, id: str) -> tuple[Said, Path, list[Said]]:
    """Return a turn that this caller may read, its project, and all the turns of its conversation."""
    require_allowed(call)

    def work(archive: Archive) -> tuple[Said, Path, list[Said]] | None:
        for is_wide in (False,) if is_for_a_model() else (False, True):
            selection = archive.of_all_projects() if is_wide else archive.of_project(call.session.project)
            for index in selection.indexes:
                if (turn := index.turn(id)) and (project := selection.project_of(index, turn)):
                    return turn, project, index.turns_of(turn.conversation)
        return None

    if not (found := with_archive(work)):
        problem = f"no conversation here has the turn `{id[:80]}`. It may be deleted, forgotten or another project's"
        raise MemfoldError("not-found", f"{problem}. Search again with `memfold recall --conversations`.")
    return found


def transcript_of(call: Call, id: str) -> Transcript:
    found, project, turns = find_turn(call, id)
    lines: list[str] = []
    starts = []
    for turn in turns:
        starts.append(len(lines))
        lines += [f"## {turn.role}, {turn.time}", "", *turn.text.split("\n"), ""]
    at = turns.index(found)
    prompts = [place for place, turn in enumerate(turns) if turn.role == "user"]
    earlier, later = [0, *(each for each in prompts if each <= at)], [each for each in prompts if each > at]
    first = starts[earlier[max(len(earlier) - 1 - _TURNS_AROUND, 0)]]
    end = starts[later[_TURNS_AROUND]] if later[_TURNS_AROUND:] else len(lines)
    if end - first > _MAX_LINES:
        first = max(first, starts[at] - _MAX_LINES // 4)
        end = min(end, max(first + _MAX_LINES, starts[at] + found.text.count("\n") + 3))
    conversation = Conversation(found.conversation_id, found.folder, found.started, resume_id=found.resume_id)
    folder = found.folder if os.path.isdir(found.folder) else str(project)
    resume = f"cd {shlex.quote(folder)} && {shlex.join(readers()[found.harness].resume_command(conversation))}"
    title = shorten(turns[prompts[0] if prompts else 0].text, 80)
    return Transcript(found, project, lines, range(first, end), title, resume)
