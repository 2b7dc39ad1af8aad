"""Find notes that repeat or contradict each other, sentence by sentence.

`similar` checks one new text, and `pairs` a whole store, for which `candidates` picks the sentences to
compare. `same_text` recognises exact copies. Otherwise `sentences` splits each note, `claims` parses each sentence,
`comparison` scores how much two share, and `differences` and `opposition` decide whether they are a repeat, an update
or two separate facts. Last, `pages` drops the likenesses that the two notes explain, such as a shared template,
`reporting` picks the matches to show, and `replacement` says whether the newer note may supersede the older.
"""
