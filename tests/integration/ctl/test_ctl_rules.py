"""Devices with their own preset, and apps that go around Velour."""

import pytest

from driver import DRY, HZ, WET, await_level, tone
from harness import BUILD, Recorder, play, wait_for

QUIETER = "input.gain = -20\nbass.enabled = off\nsuppress.enabled = off\n"


def test_a_device_gets_its_preset_and_others_the_ordinary_settings(pipewire, velour):
    pipewire.write(velour.presets / "quieter.ini", QUIETER)
    speakers = Recorder(pipewire)
    play(pipewire, tone())
    pipewire.add_sink("phones", priority=2000)
    velour.await_status(device="phones")
    velour("device", "bind", "quieter")
    await_level(Recorder(pipewire, "phones"), DRY - 20)
    velour("set", "input.gain", "3+")

    pipewire.remove_sink("phones")
    await_level(speakers, WET)
    velour.await_status(device="speakers", preset="")
    assert [(row["id"], row["preset"], row["present"], row["in_use"])
            for row in velour.json("device", "list")] == [
        ("speakers", "", True, True), ("phones", "quieter", False, False)]

    velour("down")
    velour("up")
    pipewire.add_sink("phones", priority=2000)
    phones = Recorder(pipewire, "phones")
    await_level(phones, DRY - 17)
    velour.await_status(device="phones")
    assert "* phones  (Phones)  preset quieter" in velour("device", "list")
    assert "unbind phones" in velour.error(3, "preset", "delete", "quieter")
    velour("device", "unbind")
    await_level(phones, WET)


def test_a_device_whose_preset_is_gone_gets_the_ordinary_settings(pipewire, ctl):
    preset = pipewire.write(ctl.presets / "quieter.ini", QUIETER)
    ctl("device", "bind", "quieter", "Speakers")
    preset.unlink()
    ctl("up")
    assert ctl("get", "input.gain") == "0"
    assert "quieter" in ctl.status()["problem"]


class Card:
    """A sound card with two routes, each with its own volume, and a null sink."""

    def __init__(self, pipewire):
        self.pipewire = pipewire
        pipewire.spawn(BUILD / "ctl/test-card")
        self.id = wait_for(lambda: [card["id"] for card in pipewire.graph().all("Device")
                                    if card["info"]["props"]["device.name"] == "card"],
                           "the card")[0]
        pipewire.add_sink("analog", priority=2000, props={
            "device.id": self.id, "card.profile.device": 0, "device.routes": 2})

    def select(self, index):
        self.pipewire.run("pw-cli", "set-param", self.id, "Route",
                          f"{{ index = {index}, device = 0 }}")


def test_each_route_of_a_card_can_have_a_preset(pipewire, ctl):
    card = Card(pipewire)
    ctl("up")
    card.select(1)
    ctl.await_status(device="analog:headphones", device_description="Analog, Headphones")
    ctl("device", "bind", "hall")
    card.select(0)
    ctl.await_status(device="analog:speaker", preset="")
    wait_for(lambda: pipewire.control("room.enabled") == 0, "the speakers' settings")
    card.select(1)
    ctl.await_status(preset="hall")
    wait_for(lambda: pipewire.control("room.enabled") == 1, "the headphones' settings")


def test_a_correction_stays_with_its_route(pipewire, velour):
    card = Card(pipewire)
    recorder = Recorder(pipewire, "analog")
    play(pipewire, tone())
    card.select(1)
    velour.await_status(device="analog:headphones")
    velour("eq", "import",
           pipewire.write("eq.txt", f"Preamp: 0 dB\nFilter: ON PK Fc {HZ} Hz Gain -6 dB Q 1"))
    for route, level in ((1, WET - 6), (0, WET), (1, WET - 6)):
        card.select(route)
        await_level(recorder, level)


def start_call(pipewire):
    return play(pipewire, tone(2000), "Meeting", props={"media.role": "Communication"})


def test_only_excluded_apps_go_around(pipewire, velour):
    recorder = Recorder(pipewire)
    play(pipewire, tone(500), "Player")
    start_call(pipewire)
    await_level(recorder, WET, 500)
    await_level(recorder, WET, 2000)
    velour("doctor")

    velour("app", "exclude", "player")
    velour("app", "exclude", "Absent")
    await_level(recorder, DRY, 500)
    await_level(recorder, WET, 2000)
    assert {row["name"]: (row["excluded"], row["playing"], row["through"])
            for row in velour.json("app", "list")} == {
        "Player": (True, True, False), "Meeting": (False, True, True),
        "Absent": (True, False, False)}

    pipewire.add_sink("phones")
    phones = Recorder(pipewire, "phones")
    pipewire.pick_sink("phones")
    await_level(phones, DRY, 500)
    await_level(phones, WET, 2000)
    velour("app", "include", "PLAYER")
    await_level(phones, WET, 500)
    velour("app", "include", "Absent")
    assert "Absent" not in velour("app", "list")


def move(pipewire, app, sink):
    """As a mixer does it, so that WirePlumber saves the choice."""
    serial = pipewire.node(sink)["info"]["props"]["object.serial"]
    pipewire.run("pw-metadata", pipewire.node(app)["id"], "target.object", serial, "Spa:Id")
    pipewire.wait_for_link(app, sink)


def stop(pipewire, app, name):
    app.kill()
    wait_for(lambda: not pipewire.graph().node(name), f"{name} to go")


def test_no_saved_output_is_made(pipewire, ctl):
    pipewire.add_sink("phones")
    ctl("up")
    ctl("app", "exclude", "Meeting")
    call = start_call(pipewire)
    pipewire.wait_for_link("Meeting", "speakers")
    ctl("down")
    pipewire.pick_sink("phones")
    pipewire.wait_for_link("Meeting", "phones")
    stop(pipewire, call, "Meeting")
    start_call(pipewire)
    pipewire.wait_for_link("Meeting", "phones")


@pytest.mark.parametrize("unplugged", [False, True])
@pytest.mark.parametrize("call_first", [False, True])
def test_no_saved_output_is_lost(pipewire, ctl, unplugged, call_first):
    pipewire.add_sink("headset")
    call = start_call(pipewire)
    pipewire.wait_for_link("Meeting", "speakers")
    move(pipewire, "Meeting", "headset")
    stop(pipewire, call, "Meeting")
    name = "restore-stream" if pipewire.wireplumber_version < (0, 5) else "stream-properties"
    saved = pipewire.state / "wireplumber" / name
    wait_for(lambda: saved.exists() and "headset" in saved.read_text(), "its save")
    if unplugged:
        pipewire.remove_sink("headset")

    if not call_first:
        ctl("up")
        ctl("app", "exclude", "Meeting")
    call = start_call(pipewire)
    pipewire.wait_for_link("Meeting", "speakers" if unplugged else "headset")
    ctl("up")
    ctl("app", "exclude", "Meeting")
    pipewire.wait_for_link("Meeting", "speakers" if unplugged else "headset")
    ctl("down")
    stop(pipewire, call, "Meeting")

    if unplugged:
        pipewire.add_sink("headset")
    start_call(pipewire)
    pipewire.wait_for_link("Meeting", "headset")
