"""Each test here first checks its set-up with no Velour, and then what Velour makes of it."""

import pytest

from harness import BUILD, play, wait_for
from probe import BOOST_DB, DRY, HALF, MARK_DB, Probe, tone
from user import MARKED, Velour, choose


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    velour = getattr(item, "funcargs", {}).get("velour")
    if report.failed and velour:
        title = "Velour's log" if velour.has_run else "The set-up failed before Velour ran"
        report.sections.append((title, velour.log()))


@pytest.fixture
def velour(pipewire):
    """velourctl, not yet run."""
    return Velour(pipewire)


@pytest.fixture(params=[MARK_DB, BOOST_DB], ids=["cut", "boost"])
def wet(request, velour):
    """The level of a tone that went through Velour, in place of WET.

    Apps are held back from the device only while the settings turn the sound down, so a test of
    routing runs with a cut and with a boost.
    """
    velour.write_state(values=MARKED | {"input.gain": request.param})
    return DRY + request.param


@pytest.fixture
def smart_filters(pipewire):
    if not pipewire.has_smart_filters:
        pytest.skip("needs WirePlumber 0.5")


@pytest.fixture
def is_smart(pipewire):
    """Whether WirePlumber itself sends apps through the instances."""
    return pipewire.has_smart_filters and pipewire.wireplumber_version < (0, 5, 18)


@pytest.fixture
def speakers(pipewire):
    return Probe.on(pipewire)


@pytest.fixture
def phones(pipewire):
    """A second device, which is not the default."""
    pipewire.add_sink("phones")
    return Probe.on(pipewire, "phones")


@pytest.fixture
def music(pipewire, speakers):
    """An app, "app", that is heard on the speakers."""
    process = play(pipewire, tone())
    speakers.expect(DRY)
    return process


@pytest.fixture(params=["plain-sink", "card-with-routes"])
def half_volume(request, pipewire):
    """A probe on the default device, which plays an app at a volume of 50 %."""
    name = "speakers"
    if request.param == "card-with-routes":
        name = "analog"
        pipewire.spawn(BUILD / "ctl/test-card", name)
        card = wait_for(lambda: pipewire.graph().all("Device"), "the card")[0]
        pipewire.add_sink(name, priority=2000, props={
            "device.id": card["id"], "card.profile.device": 0, "device.routes": 2})
    probe = Probe.on(pipewire, name)
    choose(pipewire, name)
    pipewire.set_volume(name, 0.5)
    play(pipewire, tone())
    probe.expect(DRY + HALF)
    return probe
