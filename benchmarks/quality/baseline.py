"""The baseline: SQLite FTS5's BM25 over whole files, stemmed, with an OR of the words that are not stop words."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from benchmarks.quality.cases import CUTS, Ask, Case

_STOP_TEXT = """
a about after all also an and any are as at be been before being but by can could did do does for from had has
have he her hers him his how i if in into is it its me my no not of on or our she should so some than that the
their them then there these they this those to up us was we were what when where which who whom whose why will
with would you your s t
"""
_STOP_WORDS = frozenset(_STOP_TEXT.split())
_CJK_RUN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")


@contextmanager
def bm25(case: Case) -> Iterator[Ask]:
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE notes USING fts5(id UNINDEXED, text, tokenize='porter unicode61')")
        database.executemany("INSERT INTO notes VALUES (?, ?)", ((id, _spaced(t)) for id, t in case.notes.items()))

        def ask(question: str) -> list[str]:
            words = dict.fromkeys(re.findall(r"\w+", _spaced(question).lower()))
            match = " OR ".join(f'"{word}"' for word in words if word not in _STOP_WORDS)
            search = "SELECT id FROM notes WHERE notes MATCH ? ORDER BY bm25(notes), id LIMIT ?"
            return [id for (id,) in database.execute(search, (match, max(CUTS)))] if match else []

        yield ask


def _spaced(text: str) -> str:
    """CJK text as unigrams and bigrams."""

    def grams(match: re.Match[str]) -> str:
        run = match[0]
        return f" {' '.join([*run, *(run[at : at + 2] for at in range(len(run) - 1))])} "

    return _CJK_RUN.sub(grams, text)
