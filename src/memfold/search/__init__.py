"""Search a catalog: parse a query, rank the notes, choose what to quote, and find related and repeated notes."""
