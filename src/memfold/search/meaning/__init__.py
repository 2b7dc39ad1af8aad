"""Semantic search and reranking with local models.

Every search imports `policy` and `presence`. The modules that need the `semantic` extra are imported only on use.
"""
