"""Fixtures that give each test its own private servers."""

import pytest

from harness import PipeWire, Sandbox


def _serve(box):
    try:
        box.start()
        yield box
    finally:
        print(box.logs())  # pytest shows it if the test failed
        box.close()


@pytest.fixture
def sandbox():
    """A home folder and a session bus, with no sound server."""
    yield from _serve(Sandbox())


@pytest.fixture
def pipewire():
    """A sandbox with PipeWire, WirePlumber and a stereo sink called "speakers"."""
    yield from _serve(PipeWire())
