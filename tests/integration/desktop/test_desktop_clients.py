"""Velour beside recorders, JACK programs, and streams that want a device to themselves."""

import sys
from pathlib import Path

import pytest

import software
from harness import BUILD, play, pw_link, wait_for, wire
from probe import DRY, HZ, WET, Probe, tone
from user import choose

CALL_HZ = 3000
RECORDERS = {
    "named": lambda server: software.monitor_record(server, "speakers"),
    "default": software.monitor_record,
    "pulse-named": lambda server: software.pulse_record(server, "speakers.monitor"),
    "pulse-default": lambda server: software.pulse_record(server, "@DEFAULT_MONITOR@"),
}


@pytest.mark.parametrize("kind", RECORDERS)
def test_a_recorder_of_the_monitor_gets_all_that_is_heard(pipewire, velour, speakers, music, kind):
    def start_recorder():
        return Probe(RECORDERS[kind](pipewire), f"the {kind} recorder")

    def expect(level, *probes):
        for probe in probes:
            probe.expect(level)
            probe.expect(DRY, hz=CALL_HZ)

    play(pipewire, tone(CALL_HZ), name="call")
    early = start_recorder()
    expect(DRY, speakers, early)

    with early.guard(DRY), early.guard(DRY, hz=CALL_HZ):
        velour("up")
        velour("app", "exclude", "call")
        late = start_recorder()
        expect(WET, speakers, early, late)
        velour("reload")
        expect(WET, early, late)
        velour("down")
        expect(DRY, early, late)


@pytest.fixture
def daw(pipewire, speakers):
    """A JACK program that is wired to the speakers."""
    library = next(Path("/usr/lib").glob("*/pipewire-0.3/jack/libjack.so.0"), None)
    if not library:
        pytest.skip("needs pipewire-jack")
    pipewire.spawn(sys.executable, Path(__file__).with_name("jack_client.py"), library, HZ, DRY)
    wire(pipewire, "daw", "speakers")
    speakers.expect(DRY)


def test_a_jack_program_on_the_device_plays_once_throughout(velour, speakers, daw):
    with speakers.guard(DRY, WET, gaps=1):
        velour("up")
        wait_for(lambda: (speakers.expect(WET, DRY) == WET)
                 == (velour.status()["flow"] == "playing"), "the status to agree with the sound")
    with speakers.hand_over(WET, DRY):
        velour("down")


def test_status_sees_a_jack_program_that_plays_into_velour(pipewire, velour, speakers, daw):
    for side, position in (("left", "FL"), ("right", "FR")):
        pw_link(pipewire, "-d", f"daw:{side}", f"speakers:playback_{position}")
    velour("up")
    wire(pipewire, "daw", velour.sinks()[0]["node.name"])
    speakers.expect(WET)
    velour.await_status(flow="playing")


@pytest.mark.parametrize("target", ["speakers", None])
def test_an_exclusive_stream_plays_and_the_next_app_gets_the_effects(pipewire, velour, wet,
                                                                     speakers, target):
    def play_exclusively(*choices):
        player = play(pipewire, tone(), name="hifi", target=target, props={"node.exclusive": True})
        with speakers.stays(speakers.expect(*choices)):
            speakers.listen()
        player.kill()
        wait_for(lambda: not pipewire.graph().node("hifi"), "the player to go")

    play_exclusively(DRY)
    velour("up")
    with speakers.guard(max(DRY, wet)):
        play_exclusively(DRY, wet)
        play(pipewire, tone())
        speakers.expect(wet)


@pytest.mark.usefixtures("wet")
@pytest.mark.parametrize("target", [["hdmi"], []], ids=["named", "default"])
@pytest.mark.parametrize("when", ["before", "after"], ids=["up-before-a-film", "up-after-a-film"])
def test_passthrough_reaches_the_device_and_pcm_comes_back(pipewire, velour, target, when):
    if pipewire.version < (1, 0):
        pytest.skip("the simulated sink cannot change its format on this PipeWire")
    hdmi = pipewire.spawn(BUILD / "ctl/test-iec958", "sink")
    pipewire.wait_for_sink("hdmi")
    choose(pipewire, "hdmi")

    def receives(format_):
        wait_for(lambda: pipewire.log(hdmi).split()[-1:] == [format_], f"{format_} at the sink", 8)

    def film():
        player = pipewire.spawn(BUILD / "ctl/test-iec958", "app", *target)
        wait_for(lambda: ("ac3", "hdmi") in pipewire.graph().links(playing=True), "the film", 8)
        receives("ac3")
        player.kill()
        wait_for(lambda: not pipewire.graph().node("ac3"), "the film to end")

    def music():
        app = play(pipewire, tone())
        receives("pcm")
        return app

    def stop(app):
        app.kill()
        wait_for(lambda: not pipewire.graph().node("app"), "the music to end")

    film()
    stop(music())
    if when == "after":
        film()
    result = velour.attempt("up")
    assert (result.returncode, "passthrough" in result.stderr) == (0, when == "after")
    film()
    app = music()
    velour.await_status(flow="playing", problem="")
    stop(app)
    velour("down")
    film()
    music()
