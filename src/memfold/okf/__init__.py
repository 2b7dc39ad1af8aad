"""The Open Knowledge Format (OKF): its rules, and export to and import from its bundles."""

from memfold.catalog.source import ReadingRules

READING = ReadingRules(
    index_name="index.md",
    log_name="log.md",
    nested=True,
    titles=("first-heading",),
    utc_days=True,
    exact_paths=True,
    deprecates=True,
)
