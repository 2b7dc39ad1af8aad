"""LoCoMo as two tasks, each with one store a conversation: a note a session, and a note an observation."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.corpus.log_formats import ClaudeCodeLog
from benchmarks.quality.cases import Case, Question

FILE = "recall/locomo10.json"
_SCORED_CATEGORIES = (1, 2, 3, 4)

Sample = dict[str, Any]


def conversations(data: Path) -> list[Case]:
    """The evidence is sessions, named as in `D3`."""
    cases = []
    for name, sample in _samples(data):
        notes, covers = {}, {}
        for number, day, turns in _sessions(sample):
            id = f"sessions/s{number:02}"
            header = f"---\ntype: conversation\ntitle: Session {number}\ndate: {day}\n---\n\n"
            notes[id] = header + "".join(map(_line, turns))
            covers[id] = frozenset({f"D{number}"})
        questions = [
            question._replace(evidence=frozenset(turn.partition(":")[0] for turn in question.evidence))
            for question in _questions(sample)
        ]
        cases.append(Case(f"conversations-{name}", notes, covers, questions))
    return cases


def evidence_lines(data: Path) -> Iterator[list[list[str]]]:
    """For each case of `conversations`, and each of its questions, the lines of the turns that answer it."""
    for _, sample in _samples(data):
        lines = {
            id: _line(turn) for _, _, turns in _sessions(sample) for turn in turns for id in _turn_ids(turn["dia_id"])
        }
        yield [[lines[id] for id in question.evidence] for question in _questions(sample)]


def write_as_logs(case: Case, home: Path, project: Path) -> dict[str, str]:
    """Write each note of `conversations` as a Claude Code log, with a turn for each line. Return the ids by log."""
    project.mkdir(parents=True)
    random, ids, user = Random(case.name), {}, ""
    for id, note in case.notes.items():
        header, _, body = note.partition("\n---\n\n")
        day = date.fromisoformat(header.rpartition("date: ")[2])
        log = ClaudeCodeLog(home, project, datetime.combine(day, time(12), UTC), random)
        user = user or body.partition(":")[0]
        for line in body.splitlines():
            (log.prompt if line.startswith(f"{user}:") else log.reply)(line)
        log.save()
        ids[str(log.path)] = id
    return ids


def facts(data: Path) -> list[Case]:
    """The evidence is turns, named as in `D3:12`."""
    cases = []
    for name, sample in _samples(data):
        notes, covers = {}, {}
        for number, day, _ in _sessions(sample):
            speakers = sample["observation"].get(f"session_{number}_observation", {})
            for place, (text, cited) in enumerate((fact for said in speakers.values() for fact in said), 1):
                id = f"facts/s{number:02}-{place:02}"
                notes[id] = f"---\ntype: fact\ndate: {day}\n---\n\n{text}\n"
                covers[id] = _turn_ids(cited)
        cases.append(Case(f"facts-{name}", notes, covers, _questions(sample)))
    return cases


def _samples(data: Path) -> Iterator[tuple[str, Sample]]:
    return ((sample["sample_id"], sample) for sample in json.loads((data / FILE).read_bytes()))


def _sessions(sample: Sample) -> Iterator[tuple[int, date, list[dict[str, str]]]]:
    conversation = sample["conversation"]
    for key, turns in conversation.items():
        if match := re.fullmatch(r"session_(\d+)", key):
            held = datetime.strptime(conversation[f"{key}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            yield int(match[1]), held.date(), turns


def _line(turn: dict[str, str]) -> str:
    caption = f" [{turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return " ".join(f"{turn['speaker']}: {turn['text']}{caption}".split()) + "\n"


def _turn_ids(cited: object) -> frozenset[str]:
    """The data cites turns as a string or a list, several to a string, and with leading zeros."""
    return frozenset(f"D{int(session)}:{int(turn)}" for session, turn in re.findall(r"D(\d+):(\d+)", str(cited)))


def _questions(sample: Sample) -> list[Question]:
    known = _turn_ids([turn["dia_id"] for _, _, turns in _sessions(sample) for turn in turns])
    return [
        Question(asked["question"], evidence, asked["category"])
        for asked in sample["qa"]
        if asked["category"] in _SCORED_CATEGORIES and (evidence := _turn_ids(asked["evidence"]) & known)
    ]
