"""Semantic search and reranking with local models. This needs the `semantic` extra, and is imported only on use."""
