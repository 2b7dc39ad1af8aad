"""The Open Knowledge Format (OKF): its rules, and the export and import of its bundles.

A bundle is a folder of Markdown files. Each `index.md` lists its folder, `log.md` records changes, and every other
Markdown file is a concept: a note whose header has a `type`.
"""

from memfold.catalog.source import ReadingRules

# How to read a bundle's files. It is defined here so that finding a store imports nothing else from this package.
READING = ReadingRules(
    index_name="index.md",
    log_name="log.md",
    nested=True,
    titles=("first-heading",),
    utc_days=True,
    exact_paths=True,
    deprecates=True,
)
