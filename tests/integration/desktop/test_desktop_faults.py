"""Velour's own processes die or freeze, and `down` leaves no trace."""

import os
import signal
import time

import numpy as np
import pytest

from ctl.driver import has_ended
from harness import BUILD, Recording, play, wait_for
from harness.signals import RATE
from probe import DRY, HALF, SILENT, WET, Probe, frames_over, tone, volume_db
from user import choose, move, press_mute, press_volume

OTHER_HZ = 3000
REPLACED_SECONDS = 5
PREAMP = "Preamp: -12 dB\nFilter: ON PK Fc 40 Hz Gain 12 dB Q 2\n"
MISHAPS = pytest.mark.parametrize("how", ["dead", "stalled"])
# Each of the two processes stands in for the other. With both dead, hand links stay as they are.
SINGLE_FAULTS = ["dead", "stalled", "router-dead", "router-stalled"]
ONE_PROCESS = pytest.mark.parametrize("how", SINGLE_FAULTS)
ALL_MISHAPS = pytest.mark.parametrize("how", [*SINGLE_FAULTS, "both-dead"])


@pytest.mark.parametrize("engine", ["native", "filter-chain"])
def test_a_frozen_filter_is_replaced_within_five_seconds(velour, wet, speakers, music, engine):
    velour("up", "--engine", engine)
    speakers.expect(wet)
    frozen, = velour.filter_pids()
    with speakers.guard(max(DRY, wet)):
        os.kill(frozen, signal.SIGSTOP)
        # By the clock, since a frozen filter can stop the recording too.
        start = time.monotonic()
        wait_for(lambda: has_ended(frozen), "the frozen filter to end", REPLACED_SECONDS)
        speakers.expect(wet)
        assert time.monotonic() - start < REPLACED_SECONDS + 0.2  # the time that expect() listens


def test_a_filter_that_keeps_dying_is_given_up_and_the_sound_goes_on(velour, wet, speakers, music):
    velour("up")
    speakers.expect(wet)

    def kill_until_given_up():
        velour.kill_filters()
        return "keeps stopping" in velour.status()["problem"]

    with speakers.guard(max(DRY, wet)):
        wait_for(kill_until_given_up, "Velour to give up")
        speakers.expect(DRY)
    assert not velour.filter_pids()
    velour("up")
    speakers.expect(wet)


@MISHAPS
@pytest.mark.parametrize("tool", ["wpctl", "pactl"])
def test_the_volume_keys_and_mute_work_without_the_service(pipewire, velour, half_volume, how,
                                                           tool):
    probe = half_volume
    press_volume(pipewire, "20%", tool)
    probe.expect(DRY + volume_db(0.2))
    velour("up")
    probe.expect(WET + volume_db(0.2))
    revive = velour.disable_service(how)

    for key, before, after in (("+5%", 0.2, 0.25), ("-10%", 0.25, 0.15), ("30%", 0.15, 0.3)):
        with probe.guard(WET + volume_db(max(before, after)), WET + volume_db(min(before, after))):
            press_volume(pipewire, key, tool)
            probe.expect(WET + volume_db(after))

    press_mute(pipewire, True, tool)
    probe.expect(SILENT)
    with probe.guard(SILENT):
        revive()
        velour.await_status(flow="playing")
        velour("down")
    with probe.guard(DRY + volume_db(0.3)):
        press_mute(pipewire, False, tool)
        probe.expect(DRY + volume_db(0.3))


@MISHAPS
def test_a_filter_that_dies_without_the_service_keeps_volume_and_mute(pipewire, velour, wet,
                                                                      half_volume, how):
    velour("up")
    half_volume.expect(wet + HALF)
    velour.disable_service(how)
    press_volume(pipewire, "20%")
    half_volume.expect(wet + volume_db(0.2))
    press_mute(pipewire, True)
    half_volume.expect(SILENT)
    with half_volume.guard(SILENT):
        velour.kill_filters()
        half_volume.recording.take(0.3)
    # Where the dry sound would be louder, the router brings the service back instead.
    with half_volume.guard(wet + volume_db(0.2)):
        press_mute(pipewire, False)
        half_volume.expect(min(DRY, wet) + volume_db(0.2))


@ONE_PROCESS
def test_sound_comes_back_when_the_filter_dies_without_the_service(pipewire, velour, wet, speakers,
                                                                   music, how):
    play(pipewire, tone(OTHER_HZ), name="game", target="speakers")
    speakers.expect(DRY, hz=OTHER_HZ)
    velour("up")
    speakers.expect(wet)
    speakers.expect(wet, hz=OTHER_HZ)
    velour.disable_service(how)
    with speakers.guard(max(DRY, wet)), speakers.guard(max(DRY, wet), hz=OTHER_HZ):
        velour.kill_filters()
        speakers.listen()
        speakers.expect(DRY, wet)
        speakers.expect(DRY, wet, hz=OTHER_HZ)


@ALL_MISHAPS
def test_a_new_app_is_heard_once_without_the_service(pipewire, velour, wet, speakers, music, how):
    velour("up")
    speakers.expect(wet)
    revive = velour.disable_service(how)
    with speakers.between(DRY, wet, gaps=2), speakers.guard(max(DRY, wet), hz=OTHER_HZ):
        play(pipewire, tone(OTHER_HZ), name="game")
        speakers.expect(wet, DRY, hz=OTHER_HZ)
        revive()
        speakers.expect(wet, hz=OTHER_HZ)
        speakers.expect(wet)


@ONE_PROCESS
def test_picks_and_unplugs_work_without_the_service(pipewire, velour, wet, speakers, phones, music,
                                                    how):
    play(pipewire, tone(OTHER_HZ), name="call")
    speakers.expect(DRY, hz=OTHER_HZ)
    velour("up")
    velour("app", "exclude", "call")
    speakers.expect(wet)
    speakers.expect(DRY, hz=OTHER_HZ)
    velour.disable_service(how)

    with phones.guard(max(DRY, wet)), phones.guard(max(DRY, wet), hz=OTHER_HZ):
        pipewire.pick_sink("phones")
        for hz in (1000, OTHER_HZ):
            phones.expect(wet, DRY, hz=hz)
            speakers.expect(SILENT, hz=hz)
    with speakers.guard(max(DRY, wet)), speakers.guard(max(DRY, wet), hz=OTHER_HZ):
        pipewire.remove_sink("phones")
        for hz in (1000, OTHER_HZ):
            speakers.expect(wet, DRY, hz=hz)


@MISHAPS
def test_the_device_in_use_may_go_without_the_service(pipewire, velour, wet, phones, half_volume,
                                                      how):
    velour("up")
    half_volume.expect(wet + HALF)
    others = [phones] + ([] if half_volume.name == "speakers" else [Probe.on(pipewire)])
    velour.disable_service(how)
    pipewire.remove_sink(half_volume.name)
    others[-1].expect(wet, DRY)


@ALL_MISHAPS
def test_down_works_without_the_service(pipewire, velour, wet, half_volume, how):
    velour("up")
    half_volume.expect(wet + HALF)
    ours = {velour.service_pid(), *velour.filter_pids()}
    velour.disable_service(how)
    with half_volume.hand_over(wet + HALF, DRY + HALF):
        velour("down")
    wait_for(lambda: all(map(has_ended, ours)) and not velour.sinks(), "all of Velour to leave")
    assert pipewire.default_sink() == pipewire.default_sink(configured=True) == half_volume.name


def test_a_killed_filter_is_never_louder_than_the_volume(velour, wet, half_volume):
    velour("up")
    half_volume.expect(wet + HALF)
    # A crash has two hand-overs: to the device, and to the new filter.
    with half_volume.between(DRY + HALF, wet + HALF, gaps=2):
        velour.kill_filters()
        half_volume.listen()
        half_volume.expect(wet + HALF)


def test_the_router_is_ahead_of_other_processes_where_that_is_allowed(pipewire, velour):
    if pipewire.run("chrt", 1, "true", check=False).returncode != 0:
        pytest.skip("needs leave to run in real time")
    velour("up")
    router, = velour.router_pids()
    assert os.sched_getscheduler(router) == os.SCHED_RR | os.SCHED_RESET_ON_FORK


@MISHAPS
def test_corrected_headphones_wait_for_their_settings_when_plugged(pipewire, velour, phones, music,
                                                                   how):
    velour("up")
    velour("eq", "import", pipewire.write("eq.txt", PREAMP), "phones")
    pipewire.remove_sink("phones")
    wait_for(lambda: len(velour.sinks()) == 1, "their instance to go")
    velour.disable_service(how)
    pipewire.add_sink("phones", priority=2000)
    phones = Probe(Recording(pipewire, 2, RATE, pipewire.output_file("phones")), "phones")
    pipewire.pick_sink("phones")
    wait_for(phones.recording.frames, "the headphones to start")
    phones.expect(WET - 12)
    # WirePlumber links the app to a new device itself, and a cycle may start before that is undone.
    left = np.fromfile(pipewire.output_file("phones"), np.float32)[::2, None]
    assert frames_over(left, WET - 12) <= pipewire.quantum


@pytest.mark.parametrize("how", ["alive", "dead", "stalled"])
def test_a_corrected_socket_is_never_loud(pipewire, velour, how):
    def select(route):
        pipewire.run("pw-cli", "set-param", card["id"], "Route", f"{{ index = {route} }}")

    pipewire.spawn(BUILD / "ctl/test-card")
    card = wait_for(lambda: pipewire.graph().all("Device"), "the card")[0]
    pipewire.add_sink("analog", priority=2000,
                      props={"device.id": card["id"], "card.profile.device": 0})
    probe = Probe.on(pipewire, "analog")
    select(1)
    velour("up")
    velour.await_status(device="analog:headphones")
    velour("eq", "import", pipewire.write("eq.txt", PREAMP))
    select(0)
    play(pipewire, tone())
    probe.expect(WET)
    if how != "alive":
        velour.disable_service(how)
    select(1)
    # What was already on its way to the card comes out first.
    probe.recording.take(3 * pipewire.quantum / RATE)
    with probe.guard(WET - 12):
        probe.expect(WET - 12)


def choices(server):
    """All that the user has chosen, and anything that Velour might have put among it."""
    graph = server.graph()
    names = {node["id"]: node["info"]["props"]["node.name"] for node in graph.all("Node")}
    return {
        "metadata": {(names.get(entry["subject"]), entry["key"]): entry["value"]
                     for store in graph.all("Metadata")
                     if store.get("props", {}).get("metadata.name") in ("default", "filters")
                     for entry in store.get("metadata", []) if entry["value"] != -1},
        "volumes": {name: (graph.props(name).get("channelVolumes"), graph.props(name).get("mute"))
                    for name in names.values()},
        "links": graph.links(),
    }


@pytest.mark.parametrize("picked", [True, False], ids=["picked", "never-picked"])
@pytest.mark.parametrize("ending", ["down", "crash-then-down"])
def test_down_leaves_no_trace(pipewire, velour, wet, speakers, phones, music, picked, ending):
    if picked:
        choose(pipewire, "speakers")
    pipewire.set_volume("speakers", 0.5)
    pipewire.set_volume("phones", 0.2)
    # WirePlumber may file a saved target under the stream's role.
    game = {"name": "game", "props": {"media.role": "Game"}}
    call = {"name": "call", "props": {"media.role": "Communication"}}
    apps = [music, play(pipewire, tone(2000), **game), play(pipewire, tone(OTHER_HZ), **call)]
    move(pipewire, "game", "phones")
    phones.expect(DRY + volume_db(0.2), hz=2000)
    speakers.expect(DRY + HALF, hz=OTHER_HZ)
    before = choices(pipewire)

    for step in ("up", "reload", "switch"):
        velour.step(step)
        speakers.expect(wet + HALF)
    if ending == "crash-then-down":
        velour.disable_service("dead")
        velour.kill_filters()
    velour("down")
    speakers.expect(DRY + HALF)
    wait_for(lambda: not velour.sinks(), "the filters to leave")
    assert choices(pipewire) == before

    # What WirePlumber has saved shows when the apps start again, with another default.
    for app in apps:
        app.kill()
    pipewire.add_sink("dac", priority=2000)
    dac = Probe.on(pipewire, "dac")
    if picked:
        pipewire.pick_sink("dac")
    play(pipewire, tone())
    play(pipewire, tone(2000), **game)
    play(pipewire, tone(OTHER_HZ), **call)
    dac.expect(DRY)
    dac.expect(DRY, hz=OTHER_HZ)
    phones.expect(DRY + volume_db(0.2), hz=2000)
