"""The engine for AI-agent memory kept as plain Markdown.

    memory = memfold.open("notes")
    memory.remember("Staging runs on port 8443.", title="Staging port")
    memory.recall("which port does staging use?").hits

The public API is the names exported here, those in `memfold.results` and `memfold.layout`, and the classes in
`memfold.adapters`. Every other module is private.
"""

from typing import TYPE_CHECKING

from memfold.errors import MemfoldError, UsageError
from memfold.version import __version__

__all__ = ["AsyncMemory", "MemfoldError", "Memory", "UsageError", "__version__", "init", "open", "open_async"]

if TYPE_CHECKING:
    from memfold.api import Memory, init, open
    from memfold.async_api import AsyncMemory, open_async
else:

    def __getattr__(name: str) -> object:
        # The command line imports this package too, and must not pay for the whole API.
        if name not in __all__:
            raise AttributeError(f"module 'memfold' has no attribute {name!r}")
        if name in ("AsyncMemory", "open_async"):
            from memfold import async_api

            return getattr(async_api, name)
        from memfold import api

        return getattr(api, name)
