"""Files on disk: listing a store, committing changes atomically, history, settings and memfold's own folders."""
