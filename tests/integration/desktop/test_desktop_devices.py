"""Devices of every shape keep their channels, levels and habits."""

import contextlib
import time

import numpy as np
import pytest
import soundfile

import software
from harness import BUILD, PipeWire, play, wait_for
from harness.signals import RATE, peak_db
from probe import (DRY, HALF, MARK_DB, SILENT, WET, WITHIN_DB, Probe, levels, matches, tone,
                   volume_db)
from user import Velour, choose, move, press_volume

HEADSET = "bluez_output.AA.1"
BLUETOOTH = {"device.api": "bluez5"}
# The device's positions, then the app's.
LAYOUTS = {
    "mono": ("MONO", "MONO"),
    "stereo-to-mono": ("MONO", "FL,FR"),
    "swapped": ("FR,FL", "FL,FR"),
    "pro-audio-2": ("AUX0,AUX1", "FL,FR"),
    "pro-audio-4": ("AUX0,AUX1,AUX2,AUX3",) * 2,
    "pro-audio-12": (",".join(f"AUX{index}" for index in range(12)),) * 2,
    "repeated": ("FL,FR,FL,FR", "FL,FR"),
    "unknown": ("UNK,UNK", "FL,FR"),
    "partly-unknown": ("FL,FR,UNK,UNK", "FL,FR"),
    "7.1": ("FL,FR,FC,LFE,RL,RR,SL,SR",) * 2,
}


def mix_of(probe, frequencies):
    """The level of each tone on each channel. What is far under DRY counts as absent."""
    audio = probe.recording.take(0.2)
    heard = [np.median(levels(audio, hz, probe.recording.rate), axis=0) for hz in frequencies]
    return np.where(np.array(heard) < DRY - 60, SILENT, heard).round(2)


def expect_mix(probe, frequencies, usual, gains):
    """Waits until each tone is on the channels where it was, changed by one of `gains`."""
    heard = []

    def arrived():
        heard.append(mix_of(probe, frequencies))
        fits = [np.abs(heard[-1] - np.where(usual > SILENT, usual + gain, SILENT)) < WITHIN_DB
                for gain in gains]
        return np.any(fits, axis=0).all() and (fits[0] & (usual > SILENT)).any()

    with contextlib.suppress(TimeoutError):
        return wait_for(arrived, "the mix", timeout=6)
    pytest.fail(f"expected {usual.tolist()} changed by one of {gains}, heard {heard[-1].tolist()}")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_channel_keeps_its_sound_and_its_volume(pipewire, velour, layout):
    device, app = (positions.split(",") for positions in LAYOUTS[layout])
    frequencies = [500 + 200 * channel for channel in range(len(app))]
    pipewire.add_sink("card", ",".join(device))
    probe = Probe.on(pipewire, "card")
    choose(pipewire, "card")
    gains = [0.5 - 0.03 * channel for channel in range(len(device))]
    pipewire.run("pw-cli", "set-param", pipewire.node("card")["id"], "Props",
                 f"{{ channelVolumes = {gains} }}")
    play(pipewire, tone(frequencies, seconds=25), positions=app)
    wait_for(lambda: (mix_of(probe, frequencies).max(axis=1) > SILENT).all(), "every tone", 8)
    probe.listen()
    usual = mix_of(probe, frequencies)
    loudest = 20 * np.log10((10 ** (usual / 20)).sum(axis=0)).max()

    start = probe.recording.frames()
    velour("up")
    expect_mix(probe, frequencies, usual, (MARK_DB,))
    velour("off")
    expect_mix(probe, frequencies, usual, (0,))
    velour("on")
    velour.switch_engine()
    # The LADSPA plugin has eight channels, so on filter-chain Velour steps aside for more.
    expect_mix(probe, frequencies, usual, (MARK_DB,) if len(device) <= 8 else (0,))
    assert (velour.status()["flow"] == "aside") == (len(device) > 8)
    assert ("leaves this device alone" in velour.attempt("up").stderr) == (len(device) > 8)
    velour("down")
    expect_mix(probe, frequencies, usual, (0,))
    assert np.percentile(np.abs(probe.recording.audio(start)).max(axis=1), 99.9) < 10 ** (
        (loudest + 0.5) / 20)
    assert pipewire.graph().props("card")["channelVolumes"] == pytest.approx(gains, abs=1e-4)


def test_a_mono_device_stays_under_the_ceiling(pipewire, velour):
    pipewire.add_sink("one", "mono")
    one = Probe.on(pipewire, "one")
    choose(pipewire, "one")
    play(pipewire, tone([1000], dbfs=-0.2))
    one.expect(-0.2)
    velour.write_state(values={"suppress.enabled": 0})
    with one.guard(-0.2, -2, gaps=1):
        velour("up")
        wait_for(lambda: -2 < peak_db(one.recording.take(0.2)) < -0.9, "the limiter", timeout=8)
        velour("off")
        one.expect(-0.2)


def test_a_balance_survives_velour_and_the_volume_keys(pipewire, velour, half_volume):
    pipewire.run("pactl", "set-sink-volume", "@DEFAULT_SINK@", "50%", "25%")
    balance = volume_db(np.array([0.5, 0.25]))
    half_volume.expect(DRY + balance)
    with half_volume.hand_over(DRY + balance, WET + balance):
        velour("up")
    lower = volume_db(np.array([0.4, 0.15]))
    with half_volume.guard(WET + balance, WET + lower):
        pipewire.run("pactl", "set-sink-volume", "@DEFAULT_SINK@", "40%", "15%")
        half_volume.expect(WET + lower)
    with half_volume.hand_over(WET + lower, DRY + lower):
        velour("down")


def test_a_headset_switches_to_its_microphone_for_a_call(pipewire, velour):
    if pipewire.has_smart_filters:
        pytest.skip("WirePlumber 0.5 goes by the microphone, and not by the default sink")
    headset = pipewire.spawn(BUILD / "ctl/test-headset")
    wait_for(lambda: pipewire.graph().all("Device"), "the headset")
    pipewire.add_sink(HEADSET, priority=1010)
    software.microphone(pipewire)
    probe = Probe.on(pipewire, HEADSET)
    play(pipewire, tone())

    def has_profile(name):
        wait_for(lambda: pipewire.log(headset).split()[-1:] == [name], f"the profile {name}", 8)

    def call(level):
        probe.expect(level)
        with probe.stays(level):
            recorder = pipewire.spawn("pw-record", "--media-role", "Communication",
                                      pipewire.memory / "call.wav")
            has_profile("headset-head-unit")
            recorder.kill()
            has_profile("a2dp-sink")

    call(DRY)
    velour("up")
    call(WET)


@pytest.mark.parametrize("layout", ["stereo", "mono"])
def test_nothing_leaks_while_a_headset_changes_profile(smart_filters, pipewire, velour, wet,
                                                       speakers, layout):
    if pipewire.wireplumber_version >= (0, 5, 18):
        pytest.skip("this WirePlumber moves the app to the speakers without Velour too")

    def change_profile(new_layout, level):
        with speakers.guard(SILENT):
            pipewire.remove_sink(HEADSET)
            speakers.recording.take(0.5)
            pipewire.add_sink(HEADSET, new_layout, priority=1010, props=BLUETOOTH)
            # PipeWire's own mix of stereo to mono may add 3 dB.
            Probe.on(pipewire, HEADSET).expect(level, level + 3)

    pipewire.add_sink(HEADSET, priority=1010, props=BLUETOOTH)
    wait_for(lambda: pipewire.default_sink() == HEADSET, "the headset")
    play(pipewire, tone())
    Probe.on(pipewire, HEADSET).expect(DRY)
    change_profile("stereo", DRY)
    velour("up")
    velour.await_status(flow="playing")
    change_profile(layout, wet)
    change_profile("stereo", wet)


def test_a_change_made_while_a_device_is_briefly_away_is_kept(pipewire, velour, music):
    pipewire.add_sink(HEADSET, priority=2000)
    velour("up")
    Probe.on(pipewire, HEADSET).expect(WET)
    pipewire.remove_sink(HEADSET)
    velour.await_status(device="speakers")
    velour("set", "input.gain", "-20")

    pipewire.add_sink(HEADSET, priority=2000)
    Probe.on(pipewire, HEADSET).expect(DRY - 20)
    assert velour.status()["values"]["input.gain"] == -20


def test_swaps_between_stereo_and_mono_keep_the_sound(pipewire, velour, wet, speakers, music):
    def swap(level, times):
        for layout in ("mono", "stereo") * times:
            pipewire.add_sink("headset", layout, priority=2000)
            Probe.on(pipewire, "headset").expect(level, level + 3)
            pipewire.remove_sink("headset")
        speakers.expect(level)

    swap(DRY, 1)
    velour("up")
    swap(wet, 3)


def test_a_surround_device_may_come_and_go_while_an_app_plays(pipewire, velour, wet, speakers,
                                                              music):
    velour("up", "--engine", "filter-chain")
    for _ in range(6):
        pipewire.add_sink("cinema", "5.1", priority=2000)
        cinema = Probe.on(pipewire, "cinema")
        wait_for(lambda probe=cinema: matches(probe.listen()[:, :2], wet), "the front pair", 8)
        pipewire.remove_sink("cinema")
        speakers.expect(wet)


def test_an_unplug_is_not_loud_while_the_settings_turn_it_down(pipewire, velour, speakers, music,
                                                               is_smart):
    velour("up")
    # A probe returns in step with the graph, so each round waits for another point of the cycle.
    for phase in np.linspace(0, pipewire.quantum / RATE, 15, endpoint=False):
        pipewire.add_sink("dac", priority=2000)
        dac = Probe.on(pipewire, "dac")
        dac.expect(WET)
        speakers.expect(SILENT)
        dac.recording.stop()
        with speakers.guard_link(WET, is_smart, pipewire.quantum):
            time.sleep(phase)
            pipewire.remove_sink("dac")
            speakers.expect(WET)


@pytest.mark.parametrize("deed", ["move", "mute", "turn-up"])
def test_a_mixer_does_no_lasting_harm_to_velours_stream(pipewire, velour, speakers, phones, music,
                                                        deed):
    choose(pipewire, "speakers")
    velour("up")
    speakers.expect(WET)
    outputs = [node for node in pipewire.graph().all("Node")
               if node["info"]["props"]["node.name"].endswith(".output")]
    assert outputs
    for node in outputs:
        if deed == "move":
            move(pipewire, node["info"]["props"]["node.name"], "speakers")
        else:
            pipewire.run("pw-cli", "set-param", node["id"], "Props", "{ mute = true }"
                         if deed == "mute" else "{ channelVolumes = [ 2.0 2.0 ] }")
    speakers.listen()
    speakers.expect(WET)

    velour("down")
    speakers.expect(DRY)
    with speakers.hand_over(DRY, WET):
        velour("up")
    pipewire.pick_sink("phones")
    phones.expect(WET)
    speakers.expect(SILENT)


def test_picking_velours_own_sink_keeps_the_sound_and_the_keys(pipewire, velour, wet, half_volume):
    velour("up")
    half_volume.expect(wet + HALF)
    sink, = (sink for sink in velour.sinks() if sink.get("velour.device") == half_volume.name)
    with half_volume.between(DRY + HALF, wet + HALF, gaps=2):
        pipewire.pick_sink(sink["node.name"])
        half_volume.recording.take(0.3)
        half_volume.expect(wet + HALF)
    press_volume(pipewire, "20%")
    half_volume.expect(wet + volume_db(0.2))
    with half_volume.hand_over(wet + volume_db(0.2), DRY + volume_db(0.2)):
        velour("down")
    assert pipewire.default_sink(configured=True) == half_volume.name


def test_an_unannounced_pick_of_velours_sink_costs_no_key_press(pipewire, velour, half_volume):
    velour("up")
    half_volume.expect(WET + HALF)
    sink, = (sink for sink in velour.sinks() if sink.get("velour.device") == half_volume.name)
    pipewire.stop_metadata_events()
    with half_volume.guard(WET + HALF):
        pipewire.pick_sink(sink["node.name"])
        press_volume(pipewire, "20%")
        half_volume.expect(WET + volume_db(0.2))
    assert pipewire.default_sink() == half_volume.name


def test_the_native_engine_plays_at_a_quantum_over_8192():
    with contextlib.closing(PipeWire(quantum=16384, pulse=True, alsa=True)) as server:
        limit = "context.properties = { default.clock.quantum-limit = 16384 }"
        for client in ("client", "client-rt"):
            server.write(server.config / f"pipewire/{client}.conf.d/quantum.conf", limit)
        server.start()
        speakers = Probe.on(server)
        play(server, tone())
        speakers.expect(DRY)
        with speakers.stays(DRY):
            speakers.recording.take(0.5)
        Velour(server)("up", "--engine", "native")
        speakers.expect(WET)
        with speakers.stays(WET):
            speakers.recording.take(1)


@pytest.mark.parametrize("alsa", [False, True], ids=["null-sink", "alsa"])
@pytest.mark.parametrize("engine", ["native", "filter-chain"])
def test_status_shows_the_rate_that_an_app_brings(request, pipewire, velour, engine):
    if pipewire.alsa and not pipewire.has_smart_filters:
        request.applymarker(pytest.mark.xfail(
            reason="the graph can fall back to its usual rate as an app gets its hand links"))

    @contextlib.contextmanager
    def playing_at(rate):
        soundfile.write(pipewire.dir / "song.wav", tone(rate=rate, seconds=20), rate)
        # Each second, it prints the clock of the graph.
        app = pipewire.spawn("stdbuf", "-oL", "pw-play", "--verbose", "song.wav")
        wait_for(lambda: f"rate:1/{rate}" in pipewire.log(app), f"a graph at {rate} Hz", timeout=8)
        yield
        app.kill()
        wait_for(lambda: pipewire.graph().state("speakers") != "running", "the device to rest")

    pipewire.run("pw-metadata", "-n", "settings", 0, "clock.allowed-rates", "[ 44100 48000 ]")
    with playing_at(44100):
        pass
    velour("up", "--engine", engine)
    for rate in (48000, 44100):
        with playing_at(rate):
            velour.await_status(rate=rate, flow="playing")


def test_status_shows_the_real_rate_when_a_tail_has_kept_the_last_one(pipewire, velour):
    pipewire.run("pw-metadata", "-n", "settings", 0, "clock.allowed-rates", "[ 44100 48000 ]")
    velour("up")
    velour("set", "room.enabled", "on", "room.size", "100")
    first = play(pipewire, tone())
    velour.await_status(rate=48000, flow="playing")
    time.sleep(0.3)
    first.kill()
    velour.await_status(flow="idle")

    soundfile.write(pipewire.dir / "song.wav", tone(rate=44100, seconds=20), 44100)
    app = pipewire.spawn("stdbuf", "-oL", "pw-play", "--verbose", "song.wav")
    wait_for(lambda: "rate:1/48000" in pipewire.log(app), "the graph's clock", timeout=8)
    velour.await_status(flow="playing")
    assert velour.status()["rate"] == 48000


def test_a_moment_with_no_device_keeps_the_users_pick(pipewire, velour, wet, phones):
    def unplug_everything(level, seconds=0):
        for name in ("phones", "speakers"):
            pipewire.remove_sink(name)
        time.sleep(seconds)
        for name, priority in (("speakers", 1000), ("phones", 500)):
            pipewire.add_sink(name, priority=priority)
        app = play(pipewire, tone())
        Probe.on(pipewire, "phones").expect(level)
        Probe.on(pipewire).expect(SILENT)
        app.kill()

    choose(pipewire, "phones")
    unplug_everything(DRY)
    velour("up")
    for seconds in (0, 3):  # shorter and longer than a headset's change of profile
        unplug_everything(wet, seconds)
    velour("down")
    assert pipewire.default_sink(configured=True) == "phones"


@pytest.mark.parametrize("step", ["up", "reload"])
def test_a_device_that_plays_changes_hands_before_idle_ones(pipewire, velour, step):
    for name in ("phones", "dac", "cinema"):
        pipewire.add_sink(name)
    choose(pipewire, "cinema")
    cinema = Probe.on(pipewire, "cinema")
    play(pipewire, tone())
    if step == "reload":
        velour("up")
    before = WET if step == "reload" else DRY
    cinema.expect(before)
    with cinema.hand_over(before, WET):
        velour(step)
    graph = pipewire.graph()
    output = graph.node(graph.velour("cinema") + ".output")
    linked = max(link["info"]["props"]["object.serial"] for link in graph.all("Link")
                 if link["info"]["output-node-id"] == output["id"])
    assert {sink["velour.device"] for sink in graph.velour_sinks()
            if sink["object.serial"] > linked} == {"speakers", "phones", "dac"}
