"""What the native module adds: latency reports, whole tails, layouts, and staying power."""

import contextlib
import time

import numpy as np
import pytest
import soundfile

from harness import LAYOUTS, PipeWire, Recorder, play, play_and_record, wait_for
from harness.engines import config, offline
from harness.sandbox import TIMEOUT_SECONDS
from harness.signals import noise, peak_db, sine, tone_db, tones, trim
from harness.streams import pw_link, wire

HALL = {"room.enabled": 1, "room.size": 25, "room.mix": 100}
GAIN_ONLY = {"suppress.enabled": 0, "bass.enabled": 0, "input.gain": -6}
PAIRS_ONLY = {"suppress.enabled": 0, "bass.enabled": 0, "room.enabled": 1, "chorus.enabled": 1}
CHANNEL_HZ = [500, 700, 1100, 1300, 1700, 1900, 2300, 2900]


def start(pipewire, values=None, layout="stereo"):
    """Starts the module in front of a device with that layout, and returns the device's name."""
    device = "speakers"
    if layout != "stereo":
        device = "card"
        pipewire.add_sink(device, layout, priority=2000)
        wait_for(lambda: pipewire.default_sink() == device, "the new device")
    position = {"audio.position": f"[ {' '.join(LAYOUTS[layout])} ]"}
    pipewire.start_filter(config(pipewire, "native", position | (values or {})))
    pipewire.wait_for_link("velour.output", device)
    return device


def latency_seen_by(pipewire, app):
    """In frames, from the app's port to the device."""
    ports = pipewire.graph().ports(app, "output")
    return next((latency["minRate"] for port in ports[:1]
                 for latency in port["info"]["params"]["Latency"]
                 if latency["direction"] == "Input"), None)


def measured_delay(pipewire):
    """Records Velour's input and the device in one stream, so that the two share a clock."""
    pipewire.add_sink("both", priority=0)
    pw_link(pipewire, "app:output_FL", "both:playback_FL")
    pw_link(pipewire, "velour.output:output_FL", "both:playback_FR")
    recorder = Recorder(pipewire, "both")
    wait_for(lambda: recorder.take(0.1).all(), "both signals")
    before, after = recorder.take(0.25).T
    recorder.stop()
    pipewire.remove_sink("both")
    return int(np.argmax(np.correlate(after, before[:4096], "valid")))


def test_the_latency_that_an_app_sees_is_the_measured_delay(pipewire):
    start(pipewire)
    play(pipewire, noise(60))
    pipewire.wait_for_link("app", "velour")
    for enabled, phase, frames in [(1, 0, 96), (0, 0, 0), (1, 1, 608), (1, 0, 96)]:
        pipewire.set_controls({"enabled": enabled, "suppress.phase": phase})
        wait_for(lambda: latency_seen_by(pipewire, "app") == frames, f"a report of {frames} frames")
        wait_for(lambda: measured_delay(pipewire) == frames, f"a delay of {frames} frames")


@pytest.mark.bits
def test_the_tail_is_whole_and_then_everything_sleeps(pipewire):
    pipewire.add_sink("card", priority=2000, props={"session.suspend-timeout-seconds": 0.2})
    wait_for(lambda: pipewire.default_sink() == "card", "the new device")
    process = pipewire.start_filter(config(pipewire, "native", HALL))
    recorder = Recorder(pipewire, "card", passive=True)
    burst = noise(0.1, dbfs=-15)
    play(pipewire, burst).wait()
    wait_for(lambda: pipewire.graph().state("card") == "suspended", "the device to suspend")

    expected = offline(pipewire, burst, recorder.audio(), HALL, seconds_after=10)
    assert 1 < len(expected) / pipewire.rate < 10
    assert np.array_equal(trim(recorder.audio()), expected)

    def sleeps():
        before = pipewire.wakeups(process.pid)
        time.sleep(1)
        return pipewire.wakeups(process.pid) == before

    wait_for(sleeps, "a second with no wake-up", timeout=3)


def test_sound_comes_back_after_the_output_has_missed_some_cycles(pipewire):
    start(pipewire, GAIN_ONLY)
    recorder = Recorder(pipewire)
    play(pipewire, sine(1000, 30))

    def await_tone():
        wait_for(lambda: abs(tone_db(recorder.take(0.1), 1000) + 36) < 0.3, "the tone")

    await_tone()
    output = pipewire.node("velour.output")["id"]
    for command in ("Pause", "Start"):
        pipewire.run("pw-cli", "send-command", output, command, "{}")
        recorder.take(0.2)
    await_tone()


def test_a_tail_that_was_cut_off_does_not_come_out_later(pipewire):
    start(pipewire, HALL | {"room.size": 100})
    play(pipewire, noise(0.2, dbfs=-15)).wait()
    assert pipewire.graph().state("velour") == "running"
    for channel in ("FL", "FR"):
        pw_link(pipewire, "-d", "velour.meters:hold", f"velour:playback_{channel}")
    wait_for(lambda: pipewire.graph().state("velour") != "running", "the sink to stop")
    # If the cut fell within a cycle, PipeWire finishes that at the next start, with the block that
    # is still in the old link. No client can take it back. A new link has only what comes later.
    pipewire.add_sink("phones")
    wire(pipewire, "velour.output", "phones", passive=True)
    recorder = Recorder(pipewire, "phones", passive=True)
    play(pipewire, np.zeros((pipewire.rate // 2, 2), np.float32)).wait()
    assert len(recorder.audio()) > pipewire.rate // 4
    assert not recorder.audio().any()


@pytest.mark.parametrize("layout", ["5.1", "7.1"])
@pytest.mark.bits
def test_each_pair_gets_the_effects_and_the_centre_and_lfe_stay_dry(pipewire, layout):
    device = start(pipewire, PAIRS_ONLY, layout)
    audio = tones(CHANNEL_HZ[:len(LAYOUTS[layout])], 0.5)
    heard = trim(play_and_record(pipewire, audio, device))
    # A sine starts at 0, so the trimmed recording starts at its second sample.
    assert np.array_equal(heard[:len(audio) - 1, 2:4], audio[1:, 2:4])
    for left in (0, *range(4, audio.shape[1], 2)):
        pair = slice(left, left + 2)
        expected = offline(pipewire, audio[:, pair], heard[:, pair], PAIRS_ONLY)
        assert len(expected) > 0.49 * pipewire.rate
        assert np.array_equal(heard[:len(expected), pair], expected)


@pytest.mark.bits
def test_each_role_is_found_wherever_it_stands(pipewire):
    device = start(pipewire, PAIRS_ONLY | {"audio.position": "[ FC LFE FR FL RL RR ]"}, "5.1")
    audio = tones(CHANNEL_HZ[:6], 0.4)
    heard = trim(play_and_record(pipewire, audio, device))[:14400]
    dry = [np.array_equal(heard[:, c], audio[1:14401, c]) for c in range(6)]
    assert dry == [False, False, True, True, False, False]


@pytest.mark.parametrize("values", [{}, {"enabled": 0}], ids=["defaults", "bypass"])
@pytest.mark.bits
def test_mono_is_one_channel(pipewire, values):
    device = start(pipewire, values, layout="mono")
    audio = noise(0.5, dbfs=-6, channels=1)
    heard = trim(play_and_record(pipewire, audio, device))
    if values:
        assert np.array_equal(heard, audio)
    else:
        assert len(heard) > 0.49 * pipewire.rate
        assert -3 < peak_db(heard) <= -1


def holds_every_channel(graph):
    """A channel that is not held starts later than the others for about one new app in 60."""
    hold, = graph.ports("velour.meters", "output")
    held = {input_ for output, input_ in graph.port_links() if output == hold["id"]}
    return held == {port["id"] for port in graph.ports("velour", "input")}


@pytest.mark.parametrize("positions", [
    "AUX0 AUX1", "AUX0 AUX1 AUX2 AUX3", "UNK UNK", "UNK UNK UNK UNK", "FL FL", "FL FR FL FR",
    "MONO MONO", "FL FR UNK UNK", "FR FL", " ".join(f"AUX{c}" for c in range(12))])
def test_any_positions_keep_each_channel_and_its_level(pipewire, positions):
    """Wired by hand, port by port, so that only the module's own channel handling is measured."""
    count = len(positions.split())
    wiring = {"audio.position": ",".join(f"AUX{c}" for c in range(count)), "audio.channels": count}
    pipewire.add_sink("source", priority=0, props=wiring)
    pipewire.add_sink("probe", priority=0, props=wiring)
    pipewire.add_sink("card", priority=2000, props=wiring | {"audio.position": positions})
    wait_for(lambda: pipewire.default_sink() == "card", "the new device")
    pipewire.start_filter(config(pipewire, "native",
                                 GAIN_ONLY | {"audio.position": f"[ {positions} ]"}))
    pipewire.wait_for_link("velour.output", "card")
    for source, sink in [("source", "velour"), ("velour.output", "probe")]:
        graph = pipewire.graph()
        assert len(graph.ports(source, "output")) == len(graph.ports(sink, "input")) == count
        wire(pipewire, source, sink, count)

    hz = [500 + 200 * c for c in range(count)]
    file = pipewire.dir / "tones.wav"
    soundfile.write(file, tones(hz, 10), pipewire.rate, subtype="FLOAT")
    recorder = Recorder(pipewire, "probe")
    pipewire.spawn("pw-play", "--target", "source", "--channel-map", wiring["audio.position"],
                   "-P", "{ stream.dont-remix = true }", file)
    wait_for(lambda: recorder.take(0.1).any(), "sound")
    heard = recorder.take(0.3)
    assert [tone_db(heard, hz[c], c) for c in range(count)] == pytest.approx([-36] * count, abs=0.1)
    wait_for(lambda: holds_every_channel(pipewire.graph()), "the tail's links")


def test_it_plays_at_a_quantum_over_8192(pipewire):
    pipewire.stop_server()
    pipewire.quantum = 16384
    pipewire.write(pipewire.config / "pipewire/pipewire.conf.d/10-limit.conf",
                   "context.properties = { default.clock.quantum-limit = 16384 }")
    pipewire.start_server()
    start(pipewire, GAIN_ONLY)
    # The app and the recorder need the limit too.
    for name in ("client", "client-rt"):
        pipewire.write(pipewire.config / f"pipewire/{name}.conf.d/10-limit.conf",
                       "context.properties = { default.clock.quantum-limit = 16384 }")
    play(pipewire, sine(1000, 30))
    recorder = Recorder(pipewire)
    wait_for(lambda: recorder.take(0.1).any(), "sound")
    assert tone_db(recorder.take(1), 1000) == pytest.approx(-36, abs=0.1)


def test_the_tuning_follows_changes_of_rate_and_quantum(pipewire):
    """The middle of the bass shelf is where a wrong rate shows most."""
    start(pipewire, {"suppress.enabled": 0, "bass.gain": 10})
    play(pipewire, sine(140, 90, dbfs=-50))
    for rate, quantum in [(96000, 2048), (16000, 512), (44100, 4096), (48000, 512)]:
        pipewire.set_clock(rate, quantum)
        recorder = Recorder(pipewire)
        wait_for(lambda: 4.8 < tone_db(recorder.take(0.3), 140, rate=rate) + 50 < 5.3,
                 f"the shelf's middle at {rate} Hz")
        wait_for(lambda: latency_seen_by(pipewire, "app") == rate // 500, "2 ms of latency")
        recorder.stop()


def test_fifty_swaps_of_device_leave_sound_and_no_feedback(pipewire):
    start(pipewire, GAIN_ONLY)
    play(pipewire, sine(1000, 120))
    node = pipewire.node("velour")["info"]["props"]["object.serial"]
    failures = 0

    def follows(device):
        # WirePlumber 0.5.12 may link any stream by a stale port, and retries only on a change.
        nonlocal failures
        if pipewire.log(pipewire.daemons[1]).count("links failed to activate") > failures:
            failures += 1
            output = pipewire.node("velour.output")["id"]
            pipewire.run("pw-metadata", "--", output, "target.object", -1)
            pipewire.run("pw-metadata", "-d", output, "target.object")
        graph = pipewire.graph()
        assert ("velour.output", "velour") not in graph.links()
        return {("app", "velour"), ("velour.output", device)} <= graph.links(playing=True)

    def assert_sound(device):
        recorder = Recorder(pipewire, device)
        # The gain of a downmix to mono differs between versions.
        wait_for(lambda: -36.1 < tone_db(recorder.take(0.1), 1000, rate=recorder.rate) < -32.9,
                 f"sound on {device}")
        assert peak_db(recorder.stop()) < -30

    for swap in range(25):
        pipewire.add_sink("headset", "mono", rate=16000, priority=2000)
        wait_for(lambda: follows("headset"), "the output to follow the headset")
        if swap % 12 == 0:
            assert_sound("headset")
        pipewire.remove_sink("headset")
        wait_for(lambda: follows("speakers"), "the output to come back")
    assert_sound("speakers")
    assert pipewire.node("velour")["info"]["props"]["object.serial"] == node


@pytest.mark.parametrize("key, value, named", [
    ("bass.gain", "5dB", "bass.gain = 5dB"),
    ("bass.gain", "21", "from 0 to 20"),
    ("bass.gain", "nan", "bass.gain = nan"),
    ("bass.gain", "5 bass.gian = 3", "bass.gian after bass.gain"),
    ("suppress.mode", "0.5", "whole number"),
    ("audio.position", "[ FL LEFT ]", "audio.position"),
    ("audio.position", f"[ {33 * 'UNK '}]", "audio.position"),
    ("audio.position", "[ FL FR ] audio.channels = 6", "audio.channels"),
    ("audio.position", "[ FL FR ] controls = { }", "controls"),
])
def test_a_bad_argument_is_named_and_the_desktop_keeps_its_sound(pipewire, key, value, named):
    result = pipewire.run("pipewire", "-c", config(pipewire, "native", {key: value}),
                          env=pipewire.plugin_env(), check=False)
    assert result.returncode > 0
    assert any("velour: " in line and named in line for line in result.stderr.splitlines())
    assert peak_db(play_and_record(pipewire, sine(1000, 0.2))) == pytest.approx(-30, abs=0.01)


@pytest.mark.parametrize("server_first", [False, True])
def test_the_module_leaves_cleanly_in_the_middle_of_a_stream(pipewire, server_first):
    process = pipewire.start_filter(config(pipewire, "native"))
    play(pipewire, noise(30))
    pipewire.wait_for_link("velour.meters", "velour")
    if server_first:
        pipewire.stop_server()
    process.terminate()
    assert process.wait(20) == 0


def test_the_module_leaves_cleanly_while_its_sink_triggers_its_output():
    """Short cycles make it likely that one falls between the stopping of the two streams."""
    with contextlib.closing(PipeWire(quantum=32)) as server:
        server.start()
        for _ in range(10):
            process = server.start_filter(config(server, "native"))
            # On a busy machine, all the rounds together would outlast one app.
            app = play(server, noise(TIMEOUT_SECONDS))
            server.wait_for_link("velour.meters", "velour")
            process.terminate()
            assert process.wait(20) == 0
            app.kill()
