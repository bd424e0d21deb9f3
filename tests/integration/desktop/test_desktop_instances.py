"""One Velour for each device, and the commands that choose between them."""

import json
import time

import pytest

from harness import play, wait_for
from probe import DRY, WET, Probe, tone

QUIETER = "input.gain = -20\nbass.enabled = off\nsuppress.enabled = off\n"


@pytest.fixture
def two_apps(pipewire, velour, speakers, phones, music):
    """One plays on the speakers, and one on the phones, which have a preset of their own."""
    play(pipewire, tone(), name="film", target="phones")
    phones.expect(DRY)
    pipewire.write(velour.presets / "quieter.ini", QUIETER)
    velour("device", "bind", "quieter", "phones")


def test_an_app_on_a_second_device_stays_there(pipewire, velour, speakers, phones, two_apps):
    second = DRY - 20
    with speakers.hand_over(DRY, WET), phones.hand_over(DRY, second):
        velour("up")
    assert {name: row["through"] for name, row in velour.apps().items()} == {
        "app": True, "film": True}
    with speakers.hand_over(WET, DRY), phones.hand_over(second, DRY):
        velour("down")


def test_commands_act_on_the_default_device_or_the_named_one(velour, speakers, phones, two_apps):
    def on_phones(*args):
        return velour("--device", "phones", *args)

    velour("up")
    speakers.expect(WET)
    phones.expect(DRY - 20)
    with phones.stays(DRY - 20):
        velour("set", "input.gain", "-12")
        speakers.expect(DRY - 12)
    with speakers.stays(DRY - 12):
        on_phones("set", "input.gain", "3+")
        phones.expect(DRY - 17)
        assert (velour("get", "input.gain"), on_phones("get", "input.gain")) == ("-12", "-17")
        assert "-17" in on_phones("list", "input")
        status = json.loads(on_phones("status", "--json"))
        assert (status["device"], status["preset"]) == ("phones", "quieter")
        on_phones("toggle", "chorus")
        assert (velour("get", "chorus.enabled"), on_phones("get", "chorus.enabled")) == (
            "off", "on")
        on_phones("preset", "load", "quieter")
        phones.expect(DRY - 20)
    assert "nowhere" in velour.error(1, "--device", "nowhere", "get", "input.gain")


def test_d_bus_acts_on_the_default_device(pipewire, velour, speakers, phones, two_apps):
    velour("up")
    phones.expect(DRY - 20)
    with phones.stays(DRY - 20):
        velour.busctl("Set", "a{ss}", 1, "input.gain", "-15")
        speakers.expect(DRY - 15)
    pipewire.pick_sink("phones")
    velour.await_status(device="phones")
    assert json.loads(velour.busctl("Get", "s", "input.gain").stdout)["data"] == [-20]


def test_instances_come_and_go_with_their_devices(pipewire, velour, music):
    def served():
        return sorted(sink.get("velour.device", "") for sink in velour.sinks())

    velour("up")
    pipewire.add_sink("cinema", "5.1")
    wait_for(lambda: served() == ["cinema", "speakers"], "an instance for each device", timeout=8)
    assert len(velour.filter_pids()) == 2
    cinema = Probe.on(pipewire, "cinema")
    film = play(pipewire, tone([1000] * 6), name="film", target="cinema")
    cinema.expect(WET)
    film.kill()
    pipewire.remove_sink("cinema")
    wait_for(lambda: served() == ["speakers"], "the instance to go")


def test_idle_instances_never_wake(pipewire, velour):
    for name in ("phones", "tv", "dac"):
        pipewire.add_sink(name)
    velour("up")
    play(pipewire, tone()[:4800], target="tv").wait(20)
    assert len(velour.filter_pids()) == 4
    pids = [velour.service_pid(), *velour.router_pids(), *velour.filter_pids()]

    def sleeps():
        before = [pipewire.wakeups(pid) for pid in pids]
        time.sleep(2.5)  # longer than a watchdog could wait, if it is to act within 5 s
        return before == [pipewire.wakeups(pid) for pid in pids]

    wait_for(sleeps, "a spell with no wake-up", timeout=10)


def test_the_debug_log_explains_the_routing(pipewire, velour, speakers, music):
    velour("up")
    velour("app", "exclude", "telephone")
    before = len(velour.log())
    play(pipewire, tone(3000), name="telephone")
    speakers.expect(DRY, hz=3000)
    wait_for(lambda: "telephone" in velour.log()[before:], "a line about the app", timeout=8)
    assert "speakers" in velour.log()
