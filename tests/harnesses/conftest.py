import pytest
from stand_in_model import stand_in_model


@pytest.fixture
def model():
    with stand_in_model() as started:
        yield started
