import pytest

import memfold

EVERY_LAYOUT = ("claude", "agent-vault", "okf", "plain", "memorb", "tiered")


@pytest.fixture(params=EVERY_LAYOUT)
def layout(request):
    return request.param


@pytest.fixture
def memory(folder, layout):
    """An empty store, of each layout in turn unless the test chooses."""
    memfold.init(folder, layout=layout)
    with memfold.open(folder) as opened:
        yield opened
