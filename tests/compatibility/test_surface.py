"""A program written against a release keeps working."""

from compatibility import surface


def test_nothing_that_was_released_has_disappeared():
    assert sorted(surface.recorded() - surface.current() - surface.RECORDED_BY_MISTAKE) == []


def test_every_addition_is_deliberate():
    assert sorted(surface.current() - surface.recorded()) == [], "if it is to be kept for good, run: make docs"
