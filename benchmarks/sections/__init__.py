"""The measurements. To add one, write a module with `measure(bench) -> Report`, list it here, and give it a
heading and a placeholder of the same name in `page/template.md`.
"""

from collections.abc import Callable

from benchmarks.bench import Bench
from benchmarks.report import Report
from benchmarks.sections import (
    agents,
    all_stores,
    cold,
    concurrency,
    conversations,
    exchange,
    hooks,
    hosting,
    index,
    lint,
    meaning,
    passages,
    project,
    quality,
    scaling,
    scopes,
    secrets,
    statements,
    sync,
    upkeep,
    users,
    verbs,
    warm,
    writes,
)

# `index` comes before the other timings, which reuse the indexes that it builds.
SECTIONS: dict[str, Callable[[Bench], Report]] = {
    "quality": quality.measure,
    "semantic": quality.measure_semantic,
    "rerank": quality.measure_reranked,
    "labelled": quality.measure_labelled,
    "passages": passages.measure,
    "logged": quality.measure_logged,
    "index": index.measure,
    "cold": cold.measure,
    "warm": warm.measure,
    "meaning": meaning.measure,
    "all": all_stores.measure,
    "scopes": scopes.measure,
    "conversations": conversations.measure,
    "writes": writes.measure,
    "agents": agents.measure,
    "footprint": agents.measure_memory,
    "hooks": hooks.measure,
    "prompts": hooks.measure_relevance,
    "verbs": verbs.measure,
    "lint": lint.measure,
    "exchange": exchange.measure,
    "sql": exchange.measure_sql,
    "project": project.measure,
    "upkeep": upkeep.measure,
    "sync": sync.measure,
    "secrets": secrets.measure,
    "statements": statements.measure,
    "hosting": hosting.measure,
    "concurrency": concurrency.measure,
    "users": users.measure,
    "scaling": scaling.measure,
}
