"""Fixtures that give each test its own private servers."""

import pytest

from harness import PipeWire, Sandbox
from harness.scheduling import one_core

BITS_RERUNS = 2


def pytest_collection_modifyitems(items):
    """No other test gets a second try, which would hide a race."""
    for item in items:
        if item.get_closest_marker("bits"):
            item.add_marker(pytest.mark.flaky(reruns=BITS_RERUNS))


@pytest.fixture(autouse=True)
def core(worker_id):
    """Each worker's tests keep to one core."""
    with one_core(int(worker_id.removeprefix("gw")) if worker_id != "master" else 0):
        yield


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
    """Whether the sinks of `pipewire` are ALSA nodes. A test may override it to get null sinks."""
    return True


@pytest.fixture
def pipewire(alsa):
    """A sandbox with PipeWire, WirePlumber, pipewire-pulse and a stereo sink called "speakers"."""
    yield from _serve(PipeWire(pulse=True, alsa=alsa))
