from contextlib import ExitStack

import pytest
from servers import serving


@pytest.fixture
def serve(server_command, folder, tmp_path):
    """Start `memfold serve`, or another such command, on `folder`."""
    with ExitStack() as servers:
        logs = (tmp_path / f"server-{number}.log" for number in range(99))
        yield lambda *words: servers.enter_context(serving(server_command, folder, next(logs), *(words or ["serve"])))
