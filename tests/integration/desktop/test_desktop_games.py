"""Games, calls and screen shares: apps that stop, may not be moved, or listen to the others."""

import json
import os
import shutil
import signal
import time

import pytest
import soundfile

import software
from ctl.driver import has_ended
from harness import BUILD, Recording, play, wait_for, wire
from harness.signals import RATE
from probe import DRY, HZ, SILENT, WET, Probe, tone
from user import MARKED, NOTICE_SECONDS

OTHER_HZ = 3000
CALL = {"media.role": "Communication"}
WATCHDOG_SECONDS = 3  # more than it gives a frozen instance


@pytest.mark.parametrize("engine", ["native", "filter-chain"])
@pytest.mark.parametrize("way", ["direct", "equaliser"])
def test_a_stopped_app_holds_up_no_other(pipewire, velour, speakers, music, engine, way):
    if way == "equaliser":
        software.equaliser(pipewire)
    game = play(pipewire, tone(OTHER_HZ), name="game", target="eq" if way != "direct" else None)
    level = WET + (software.EQ_DB if way == "equaliser" else 0)
    velour("up", "--engine", engine)
    speakers.expect(level, hz=OTHER_HZ)
    instance = velour.filter_pid()

    with speakers.guard(WET), speakers.guard(level, hz=OTHER_HZ):
        game.send_signal(signal.SIGSTOP)
        speakers.expect(SILENT, hz=OTHER_HZ)
        speakers.expect(WET, timeout=WATCHDOG_SECONDS)
        with speakers.stays(WET):
            speakers.recording.take(WATCHDOG_SECONDS)
        game.send_signal(signal.SIGCONT)
        speakers.expect(level, hz=OTHER_HZ)
    assert not has_ended(instance)


@pytest.mark.parametrize("stops", ["before-up", "after-up"])
def test_a_stopped_app_outlasts_new_apps_reload_and_down(pipewire, velour, speakers, music, stops):
    game = play(pipewire, tone(OTHER_HZ), name="game")
    speakers.expect(DRY, hz=OTHER_HZ)
    if stops == "after-up":
        velour("up")
        speakers.expect(WET, hz=OTHER_HZ)
    game.send_signal(signal.SIGSTOP)
    speakers.expect(SILENT, hz=OTHER_HZ)
    if stops == "after-up":
        speakers.expect(WET)
    for step, level in (("up", WET), ("reload", WET), ("down", DRY)):
        velour(step)
        speakers.expect(level)
        other = play(pipewire, tone(5000), name="other")
        speakers.expect(level, hz=5000)
        other.kill()
        speakers.expect(SILENT, hz=5000)
    game.send_signal(signal.SIGCONT)
    speakers.expect(DRY, hz=OTHER_HZ)


@pytest.mark.parametrize("excluded", [False, True], ids=["included", "excluded"])
@pytest.mark.parametrize("step", ["crash", "reload", "down"])
def test_a_stopped_app_holds_up_no_other_when_its_instance_goes(pipewire, velour, wet, speakers,
                                                                music, excluded, step):
    velour("up")
    velour("app", "exclude", "game" if excluded else "other")
    game = play(pipewire, tone(OTHER_HZ), name="game")
    speakers.expect(DRY if excluded else wet, hz=OTHER_HZ)
    game.send_signal(signal.SIGSTOP)
    speakers.expect(SILENT, hz=OTHER_HZ)
    if step == "crash":
        time.sleep(NOTICE_SECONDS)
        velour.kill_filters()
    else:
        velour(step)
    speakers.expect(DRY if step == "down" else wet)
    game.send_signal(signal.SIGCONT)
    speakers.expect(DRY if excluded or step == "down" else wet, hz=OTHER_HZ)


def test_an_app_that_is_stopped_alone_costs_no_instance(pipewire, velour):
    velour("up")
    instance, game = velour.filter_pid(), play(pipewire, tone())
    velour.await_status(flow="playing")
    game.send_signal(signal.SIGSTOP)
    time.sleep(2 * WATCHDOG_SECONDS)
    assert not has_ended(instance)


@pytest.fixture
def idle_speakers(pipewire):
    """Unlike `speakers`, this keeps neither the device nor its instance running."""
    return Probe(Recording(pipewire, 2, RATE, pipewire.output_file("speakers")), "speakers")


def test_an_idle_instance_that_has_frozen_holds_up_no_app(pipewire, velour, idle_speakers):
    velour("up")
    velour("app", "exclude", "game")
    os.kill(velour.filter_pid(), signal.SIGSTOP)
    play(pipewire, tone(OTHER_HZ), name="game")
    idle_speakers.expect(DRY, hz=OTHER_HZ)
    play(pipewire, tone())
    idle_speakers.expect(WET)


def test_a_frozen_instance_on_a_recorded_device_holds_up_no_other(pipewire, velour, idle_speakers):
    pipewire.add_sink("phones")
    velour("up")
    for pid in velour.filter_pids():
        os.kill(pid, signal.SIGSTOP)
    pipewire.spawn("parec", "--device=phones.monitor", "--file-format=wav", os.devnull)
    pipewire.node("parec")
    play(pipewire, tone())
    idle_speakers.expect(WET)


@pytest.mark.parametrize("app", ["new", "resumed"])
def test_an_instance_that_has_frozen_during_a_pause_is_replaced(pipewire, velour, idle_speakers,
                                                                app):
    velour("up")
    instance, game = velour.filter_pid(), pipewire.spawn(BUILD / "ctl/test-game", HZ, DRY)
    idle_speakers.expect(WET)
    game.send_signal(signal.SIGUSR1)
    time.sleep(2 * WATCHDOG_SECONDS)
    assert not has_ended(instance)
    os.kill(instance, signal.SIGSTOP)
    if app == "new":
        play(pipewire, tone())
    else:
        game.send_signal(signal.SIGUSR1)
    idle_speakers.expect(WET)


@pytest.mark.parametrize("engine", ["native", "filter-chain"])
@pytest.mark.parametrize("meanwhile", ["rests", "freezes"])
def test_a_new_app_gets_the_effects_after_only_an_excluded_one_has_played(
        pipewire, velour, idle_speakers, engine, meanwhile):
    velour("up", "--engine", engine)
    velour("app", "exclude", "game")
    instance = velour.filter_pid()
    play(pipewire, tone(OTHER_HZ), name="game")
    idle_speakers.expect(DRY, hz=OTHER_HZ)
    with idle_speakers.stays(DRY, hz=OTHER_HZ):
        idle_speakers.recording.take(WATCHDOG_SECONDS)
    if meanwhile == "freezes":
        os.kill(instance, signal.SIGSTOP)
    play(pipewire, tone())
    idle_speakers.expect(WET)
    idle_speakers.expect(DRY, hz=OTHER_HZ)
    assert has_ended(instance) == (meanwhile == "freezes")


@pytest.mark.parametrize("pinned", [True, False], ids=["pinned", "movable"])
def test_a_new_stream_is_heard_once_though_wireplumber_is_slow(pipewire, velour, wet, speakers,
                                                               pinned):
    """The router then learns of each link before WirePlumber has seen that it works."""
    velour("up")
    os.sched_setscheduler(pipewire.daemons[1].pid, os.SCHED_IDLE, os.sched_param(0))
    for _ in range(5):
        with speakers.guard(max(DRY, wet)):
            game = play(pipewire, tone(), props={"node.dont-reconnect": pinned})
            speakers.expect(wet)
            with speakers.stays(wet):
                speakers.listen()
        game.kill()
        speakers.expect(SILENT)


@pytest.mark.parametrize("kind", ["game", "recorder", "combined"])
def test_a_pinned_stream_outlives_a_crash(pipewire, velour, wet, speakers, phones, kind):
    velour("up")
    probe = speakers
    if kind == "combined":
        software.combine(pipewire, "pactl")
    play(pipewire, tone(), target="both" if kind == "combined" else None,
         props={"node.dont-reconnect": kind == "game"})
    if kind == "recorder":
        probe = Probe(Recording(pipewire, 2, RATE), "the recorder")
        pipewire.spawn("pw-record", "--format", "f32", "-P",
                       "{ stream.capture.sink = true node.dont-reconnect = true }",
                       probe.recording.file)
    probe.expect(wet)
    velour.kill_filters()
    velour.await_status(flow="playing")
    probe.expect(wet)
    velour("down")
    probe.expect(DRY)


@pytest.mark.parametrize("by", ["id", "program"])
def test_an_app_can_be_excluded_by_its_id_or_its_program(pipewire, velour, speakers, by):
    """A native client's stream does not name its program."""
    program = shutil.copy(shutil.which("pw-cat"), pipewire.dir / "quake")
    soundfile.write(pipewire.dir / "tone.wav", tone(), RATE, subtype="FLOAT")
    pipewire.spawn(program, "-p", "-P", "{ application.name = Game node.name = alsa_playback "
                   "application.id = org.example.Game }", pipewire.dir / "tone.wav")
    velour("up")
    speakers.expect(WET)
    velour("app", "exclude", "org.example.Game" if by == "id" else "quake")
    speakers.expect(DRY)
    assert velour.apps()["Game"]["excluded"]


@pytest.mark.parametrize("engine", ["native", "filter-chain"])
@pytest.mark.parametrize("effect", ["room", "chorus"])
def test_the_room_and_the_chorus_rest_during_a_call(pipewire, velour, speakers, music, engine,
                                                    effect):
    def await_effect():
        wait_for(lambda: abs(speakers.listen() - WET).max() > 1, "the effect")

    velour.write_state(values=MARKED | {f"{effect}.enabled": 1, "room.mix": 100,
                                        "chorus.amount": 100})
    velour("up", "--engine", engine)
    await_effect()
    call = play(pipewire, tone(OTHER_HZ), name="call", props=CALL)
    speakers.expect(WET, hz=OTHER_HZ)
    speakers.expect(WET)
    velour.disable_service("dead")()
    assert velour("get", f"{effect}.enabled") == "on"
    call.kill()
    await_effect()


def test_a_screen_share_gets_the_game_and_not_the_call(pipewire, velour, wet, speakers, music):
    """As venmic does, the share takes each stream that is linked to the device, but its own."""
    def share():
        for source, sink in pipewire.graph().links():
            if sink == "speakers" and source != "chat" and source not in taken:
                taken.add(source)
                wire(pipewire, source, "vencord-screen-share")
        return abs(viewer.listen() - DRY).max() < 1

    play(pipewire, tone(OTHER_HZ), name="chat", props={"application.process.binary": "chat"})
    velour("up")
    speakers.expect(wet, hz=OTHER_HZ)
    taken, viewer = set(), Probe(Recording(pipewire, 2, RATE), "the share")
    with speakers.guard(wet):
        sharer = pipewire.spawn(
            "pw-record", "--target", 0, "--format", "f32", "-P", json.dumps({
                "node.name": "vencord-screen-share", "node.autoconnect": False,
                "media.class": "Stream/Input/Audio", "application.process.binary": "chat"}),
            viewer.recording.file)
        pipewire.wait_for_sink("vencord-screen-share")
        wait_for(share, "the game in the share")
        viewer.expect(SILENT, hz=OTHER_HZ)
        sharer.kill()
        speakers.expect(wet)
