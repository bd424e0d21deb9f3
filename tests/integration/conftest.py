"""Fixtures that give each test its own private servers."""

import pytest

from harness import PipeWire, Sandbox

BITS_RERUNS = 2


def pytest_collection_modifyitems(items):
    """No other test gets a second try, which would hide a race."""
    for item in items:
        if item.get_closest_marker("bits"):
            item.add_marker(pytest.mark.flaky(reruns=BITS_RERUNS))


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
def alsa():
    """Whether the sinks of `pipewire` are ALSA nodes. A folder or a test may override it."""
    return False


@pytest.fixture
def pipewire(alsa):
    """A sandbox with PipeWire, WirePlumber, pipewire-pulse and a stereo sink called "speakers"."""
    yield from _serve(PipeWire(pulse=True, alsa=alsa))
