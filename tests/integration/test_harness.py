"""The other tests' measurements mean something only if the harness itself is transparent."""

import signal
import time

import numpy as np
import pytest

from harness import LAYOUTS, Recorder, play, play_and_record, wait_for
from harness.signals import noise, sine, tone_db, trim

BOTH_SINKS = pytest.mark.parametrize("alsa", [False, True], ids=["null-sink", "alsa"])


@BOTH_SINKS
@pytest.mark.parametrize("layout", ["mono", "5.1"])
@pytest.mark.bits
def test_a_recording_equals_what_was_played(pipewire, layout):
    pipewire.add_sink("card", layout)
    pipewire.restart_server()
    audio = noise(0.3, channels=len(LAYOUTS[layout]))
    assert np.array_equal(trim(play_and_record(pipewire, audio, "card", target="card")), audio)


@BOTH_SINKS
def test_a_recording_follows_the_volume_after_a_swap_and_a_restart(pipewire):
    pipewire.add_sink("headset", "mono", rate=16000, priority=2000)
    wait_for(lambda: pipewire.default_sink() == "headset", "the headset")
    pipewire.remove_sink("headset")
    pipewire.restart_server()
    pipewire.set_volume("speakers", 0.5)
    recorder = Recorder(pipewire)
    play(pipewire, sine(1000, 30, dbfs=-20))
    wait_for(lambda: abs(tone_db(recorder.take(0.1), 1000) + 38.06) < 0.05, "an eighth of the gain")


@pytest.mark.bits
def test_a_server_that_stalls_loses_no_sound(pipewire):
    audio, recorder = noise(1.5), Recorder(pipewire)
    app = play(pipewire, audio)
    for _ in range(3):
        recorder.take(0.3)
        pipewire.daemons[0].send_signal(signal.SIGSTOP)
        time.sleep(0.15)
        pipewire.daemons[0].send_signal(signal.SIGCONT)
    app.wait()
    recorder.take(0.2)
    assert np.array_equal(trim(recorder.audio()), audio)


def test_an_alsa_sink_is_heard_at_its_output_and_not_at_its_monitor(pipewire):
    """The monitor comes before the device's volume and resampler."""
    pipewire.add_sink("headset", rate=16000)
    pipewire.set_volume("headset", 0.5)
    recorder = Recorder(pipewire, "headset")
    play(pipewire, sine(1000, 30, dbfs=-20), target="headset")
    wait_for(lambda: abs(tone_db(recorder.take(0.1), 1000, rate=16000) + 38.06) < 0.05, "the tone")


def test_no_policy_can_move_a_recorder(pipewire):
    pipewire.add_sink("phones")
    recorder = Recorder(pipewire)
    pipewire.run("pw-metadata", pipewire.node(recorder.name)["id"], "target.object", "phones")
    pipewire.pick_sink("phones")
    play(pipewire, sine(1000, 30), name="far")
    play(pipewire, sine(3000, 30), name="near", target="speakers")
    pipewire.wait_for_link("far", "phones")
    wait_for(lambda: tone_db(recorder.take(0.1), 3000) > -31, "the tone on the speakers")
    assert tone_db(recorder.take(0.2), 1000) < -70


def test_pulse_clients_reach_the_device(pipewire):
    file = pipewire.dir / "tone.raw"
    sine(1000, 30).tofile(file)
    recorder = Recorder(pipewire)
    pipewire.spawn("pacat", "--raw", "--format=float32le", "--rate=48000", file)
    wait_for(lambda: abs(tone_db(recorder.take(0.1), 1000) + 30) < 0.05, "the tone")
