"""Search a catalog: parse a query, rank the notes, cut snippets, and find related and repeated notes."""
