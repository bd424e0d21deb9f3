"""Mixers and sound panels: their meters, event sounds, lists, sliders and moves."""

import json
import signal

import pytest
import soundfile

import software
from harness import BUILD, Recording, play, wait_for, wire
from harness.signals import RATE
from probe import DRY, HALF, SILENT, WET, Probe, tone, volume_db
from user import choose, move

OTHER_HZ = 3000


def pulse_list(server, kind):
    return json.loads(server.run("pactl", "--format=json", "list", kind).stdout)


def stream_index(server):
    return next(row["index"] for row in pulse_list(server, "sink-inputs")
                if row["properties"].get("node.name") == "app")


def panel_entries(server):
    """GNOME and KDE leave out a sink whose ports are all unavailable."""
    return sorted(sink["name"] for sink in pulse_list(server, "sinks") if not sink["ports"]
                  or any(port["availability"] != "not available" for port in sink["ports"]))


def served(velour):
    return sorted(sink["velour.device"] for sink in velour.sinks())


@pytest.mark.parametrize("opens", ["before-up", "after-up"])
def test_an_app_plays_on_under_its_meter(pipewire, velour, wet, speakers, opens):
    def open_meter():
        recording = Recording(pipewire, 2, RATE)
        process = pipewire.spawn(
            "parec", f"--monitor-stream={stream_index(pipewire)}", "--file-format=wav",
            "--format=float32le", f"--rate={RATE}", "--channels=2", "--latency-msec=60",
            recording.file)
        Probe(recording, "the meter").expect(DRY)
        return process

    software.pulse_play(pipewire, tone())
    speakers.expect(DRY)
    meter = open_meter() if opens == "before-up" else None
    velour("up")
    speakers.expect(wet)
    with speakers.between(wet, wet, gaps=1):
        meter = meter or open_meter()
        velour("reload")
        meter.kill()
        speakers.expect(wet)
    velour("down")
    speakers.expect(DRY)


def test_event_sounds_get_the_effects_and_harm_no_one(pipewire, velour, wet, speakers):
    """The program that asks for one is gone before it has played."""
    soundfile.write(pipewire.dir / "bell.wav", tone(OTHER_HZ, seconds=2), RATE, subtype="FLOAT")
    pipewire.run("pactl", "upload-sample", pipewire.dir / "bell.wav", "bell")
    app = software.pulse_play(pipewire, tone())
    speakers.expect(DRY)
    velour("up")
    for step in ("up", "reload", "reload", "down"):
        pipewire.run("pactl", "play-sample", "bell")
        speakers.expect(wet, hz=OTHER_HZ)
        velour(step)
        speakers.expect(SILENT, hz=OTHER_HZ)
    speakers.expect(DRY)
    assert app.poll() is None


def test_an_app_that_is_moved_to_an_instance_stays_on_its_device(pipewire, velour, speakers,
                                                                 phones):
    def move_with_pactl():
        pipewire.run("pactl", "move-sink-input", stream_index(pipewire),
                     pipewire.graph().velour("phones"))
        return pipewire.graph().metadata("target.object", pipewire.node("app")["id"])

    velour("up")
    app = software.pulse_play(pipewire, tone())
    speakers.expect(WET)
    wait_for(move_with_pactl, "pipewire-pulse to pass the move on")
    phones.expect(WET)
    for step, level in (("reload", WET), ("down", DRY), ("up", WET)):
        velour(step)
        phones.expect(level)
    app.kill()
    phones.expect(SILENT)
    software.pulse_play(pipewire, tone())
    phones.expect(WET)


def test_a_move_to_an_instance_lasts_although_it_is_not_announced(pipewire, velour, speakers,
                                                                  phones):
    velour("up")
    play(pipewire, tone())
    speakers.expect(WET)
    pipewire.stop_metadata_events()
    move(pipewire, "app", pipewire.graph().velour("phones"))
    phones.expect(WET)
    velour("reload")
    velour("down")
    phones.expect(DRY)
    speakers.expect(SILENT)


def test_sound_panels_list_what_they_would_without_velour(pipewire, velour, phones):
    before = panel_entries(pipewire)
    velour("up")
    assert served(velour) == ["phones", "speakers"]
    assert panel_entries(pipewire) == before
    velour.disable_service("dead")
    velour("up")
    wait_for(lambda: panel_entries(pipewire) == before, "the next service to hide them again")
    velour("down")
    wait_for(lambda: not pulse_list(pipewire, "cards"), "the card to go")


@pytest.mark.parametrize("tool", ["pactl", "wpctl"])
def test_an_instances_slider_and_mute_act_on_its_device(pipewire, velour, half_volume, tool):
    def shown():
        sink, = (sink for sink in pulse_list(pipewire, "sinks") if sink["name"] == name)
        return {channel["value_percent"] for channel in sink["volume"].values()}, sink["mute"]

    def press(what, value):
        if tool == "pactl":
            pipewire.run("pactl", f"set-sink-{what}", name, value)
        else:
            pipewire.run("wpctl", f"set-{what}", pipewire.node(name)["id"], value)

    with half_volume.guard(DRY + HALF):
        velour("up")
        half_volume.expect(WET + HALF)
    name = pipewire.graph().velour(half_volume.name)
    assert shown() == ({"50%"}, False)
    with half_volume.guard(WET + HALF):
        press("volume", "30%")
        half_volume.expect(WET + volume_db(0.3))
    assert pipewire.volume(half_volume.name) == 0.3
    press("mute", 1)
    half_volume.expect(SILENT)
    wait_for(lambda: shown() == ({"30%"}, True), "the mixer to show it")
    with half_volume.guard(SILENT):
        velour("down")


def test_a_mute_shows_on_both_sinks_by_the_time_that_pactl_ends(pipewire, velour, half_volume):
    velour("up")
    names = {half_volume.name, instance := pipewire.graph().velour(half_volume.name)}
    for mute in [True, False] * 10:
        pipewire.run("pactl", "set-sink-mute", instance, int(mute))
        muted = {sink["name"] for sink in pulse_list(pipewire, "sinks") if sink["mute"]}
        assert muted == (names if mute else set())
    assert velour.log().count("stop waiting for the server") < 5


@pytest.fixture
def cable(pipewire):
    """Plugs or unplugs the socket of a device, "jack", whose sink stays. It starts empty."""
    process = pipewire.spawn(BUILD / "ctl/test-card")
    card = wait_for(lambda: pipewire.graph().all("Device"), "the card")[0]
    process.send_signal(signal.SIGUSR1)
    pipewire.add_sink("jack", props={"device.id": card["id"], "card.profile.device": 0})
    return lambda: process.send_signal(signal.SIGUSR1)


def test_a_socket_has_an_instance_only_while_it_is_in_use(pipewire, velour, wet, speakers, music,
                                                          cable):
    jack = Probe.on(pipewire, "jack")
    velour("up")
    assert served(velour) == ["speakers"]
    assert "plugged" in velour.json("status", "--device", "jack")["problem"]
    cable()
    wait_for(lambda: served(velour) == ["jack", "speakers"], "an instance for the socket")
    pipewire.pick_sink(pipewire.graph().velour("jack"))
    jack.expect(wet)
    cable()
    speakers.expect(wet)
    wait_for(lambda: served(velour) == ["speakers"], "that instance to go")

    play(pipewire, tone(OTHER_HZ), name="stubborn", target="jack")
    jack.expect(wet, hz=OTHER_HZ)


@pytest.mark.parametrize("use", ["default", "target"])
def test_a_game_behind_a_null_sink_and_a_loopback_gets_the_devices_settings(pipewire, velour,
                                                                            speakers, use):
    pipewire.run("pactl", "load-module", "module-null-sink", "sink_name=game")
    pipewire.run("pactl", "load-module", "module-loopback", "source=game.monitor", "sink=speakers")
    choose(pipewire, "game" if use == "default" else "speakers")
    play(pipewire, tone(), target="game")
    speakers.expect(DRY)
    velour("up")
    speakers.expect(WET)
    velour("--device", "speakers", "set", "input.gain", "-16")
    speakers.expect(DRY - 16)
    assert served(velour) == ["speakers"]


def test_a_null_sink_that_is_patched_into_an_instance_gets_the_effects_once(pipewire, velour,
                                                                            speakers):
    pipewire.run("pactl", "load-module", "module-null-sink", "sink_name=game")
    choose(pipewire, "speakers")
    play(pipewire, tone(), target="game")
    velour("up")
    wire(pipewire, "game", pipewire.graph().velour("speakers"))
    for step, level in (("up", WET), ("reload", WET), ("down", DRY)):
        velour(step)
        speakers.expect(level)
