"""Find notes that repeat or contradict each other, by rules and word lists.

`similar` picks the pairs to compare, and `same_text` recognises exact copies. For other pairs, `claims` parses each
text, `comparison` scores how much the two share, and `differences` decides whether they are a repeat, an update or two
separate facts.
"""
