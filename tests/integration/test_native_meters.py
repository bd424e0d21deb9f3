"""The native module's meters, against the signal played and the signal recorded."""

import numpy as np
import pytest

from harness import Recorder, play, wait_for
from harness.engines import config
from harness.signals import noise, peak_db, sine, tone_db, tones

PLAIN = {"suppress.enabled": 0, "bass.enabled": 0}


def published(pipewire):
    return pipewire.graph().props("velour.meters")


def watch(pipewire):
    pipewire.run("pw-cli", "set-param", pipewire.node("velour.meters")["id"], "Props",
                 '{ params = [ "watch" true ] }')


def reading_where(pipewire, condition):
    def read():
        watch(pipewire)
        meters = published(pipewire)
        return meters if meters["watch"] and condition(meters) else None

    return wait_for(read, "a reading")


def test_peaks_limiter_and_load_match_the_signal(pipewire):
    pipewire.start_filter(config(pipewire, "native", PLAIN | {"input.gain": 9}))
    recorder = Recorder(pipewire)
    app = play(pipewire, tones([1000, 1000], 60, dbfs=-6) * np.float32([1, 0.25]))
    wait_for(lambda: peak_db(recorder.take(0.3)[:100]) > -2, "the tone")
    meters = reading_where(pipewire, lambda meters: meters["input.left"] > -120)
    heard = recorder.take(0.2)

    assert [meters["input.left"], meters["input.right"]] == pytest.approx([-6, -18.04], abs=0.05)
    assert [meters["output.left"], meters["output.right"]] == pytest.approx(
        [peak_db(heard[:, 0]), peak_db(heard[:, 1])], abs=0.1)
    assert meters["limiter"] == pytest.approx(-6 + 9 - peak_db(heard), abs=0.1)
    assert meters["load"] > 0
    assert meters["bass"] == meters["action"] == max(meters["suppress.first"]) == 0

    app.kill()
    recorder.stop()
    reading_where(pipewire, lambda meters: meters["input.left"] == meters["output.left"] == -120)


def test_the_curve_shows_where_and_how_deep_the_suppressor_cuts(pipewire):
    pipewire.start_filter(config(pipewire, "native", {"bass.enabled": 0, "suppress.depth": 18}))
    recorder = Recorder(pipewire)
    play(pipewire, noise(60, dbfs=-40) + sine(3000, 60, dbfs=-25))

    def matches(meters):
        cut = -25 - tone_db(recorder.take(0.1), 3000)
        return cut > 1 and cut == pytest.approx(
            np.interp(3000, meters["suppress.hz"], meters["suppress.first"]), rel=0.1)

    meters = reading_where(pipewire, matches)
    deepest = np.argmax(meters["suppress.second"])
    assert meters["suppress.hz"][deepest] == pytest.approx(3000, rel=0.05)


def test_the_action_envelope_and_the_bass_reduction_show(pipewire):
    pipewire.start_filter(config(pipewire, "native", {"action.enabled": 1, "bass.gain": 20}))
    play(pipewire, sine(40, 60, dbfs=-6))
    assert reading_where(pipewire, lambda meters: meters["input.left"] > -7)["action"] == 0
    pipewire.set_controls({"action.hold": 1})
    # Unreduced, the boost would put this tone 14 dB over full scale.
    reading_where(pipewire, lambda meters: meters["action"] == 1 and meters["bass"] > 14)


def test_nothing_is_published_before_a_watcher_comes_or_after_it_has_gone(pipewire):
    pipewire.start_filter(config(pipewire, "native"))
    play(pipewire, noise(60))
    pipewire.wait_for_link("app", "velour")
    assert published(pipewire)["params"] == ["watch", False]
    reading_where(pipewire, lambda meters: meters["input.left"] > -120)
    wait_for(lambda: published(pipewire)["params"] == ["watch", False], "the lease to end")
