"""CMRC 2018 as one store, with a note a paragraph."""

import json
from pathlib import Path

from benchmarks.quality.cases import Case, Question

FILE = "recall/cmrc2018_dev.json"


def paragraphs(data: Path) -> list[Case]:
    """A question's evidence is its own paragraph."""
    notes, questions = {}, []
    for article in json.loads((data / FILE).read_bytes())["data"]:
        title = json.dumps(article["title"], ensure_ascii=False)
        for paragraph in article["paragraphs"]:
            id = f"paragraphs/{paragraph['id']}"
            notes[id] = f"---\ntype: reference\ntitle: {title}\n---\n\n{paragraph['context']}\n"
            questions += [Question(asked["question"], frozenset({id})) for asked in paragraph["qas"]]
    return [Case("cmrc", notes, {id: frozenset({id}) for id in notes}, questions)]
