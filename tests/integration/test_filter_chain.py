"""The example configs do what their comments say."""

import pytest

from harness import BUILD, Recorder, play, play_and_record, wait_for
from harness.engines import config
from harness.signals import band_db, noise, sine, tone_db, trim


def test_the_equaliser_comes_before_velour(pipewire):
    pipewire.start_filter(config(pipewire, "example-eq", {"suppress.enabled": 0, "bass.gain": 0,
                                                          "input.gain": -6}))
    heard = trim(play_and_record(pipewire, sine(300, 0.5) + sine(16000, 0.5)))[4800:19200]
    for channel in (0, 1):
        assert tone_db(heard, 300, channel) == pytest.approx(-30 - 3 - 6, abs=0.1)
        assert tone_db(heard, 16000, channel) == pytest.approx(-30 + 2 - 6, abs=0.1)


def test_music_is_ducked_only_where_the_voice_is(pipewire):
    pipewire.start_filter(BUILD / "conf/example-ducking.conf")
    pipewire.set_controls({"enabled": 0})
    pipewire.wait_for_link("velour.voice.output", "velour")
    recorder = Recorder(pipewire)
    play(pipewire, noise(30), name="music")
    wait_for(lambda: recorder.take(0.1).all(), "the music")
    alone = recorder.take(1)

    play(pipewire, sine(1000, 30, dbfs=-15), name="voice", target="velour.voice")
    wait_for(lambda: abs(tone_db(recorder.take(0.2), 1000) + 15) < 0.2, "the voice, at its level")
    both = recorder.take(1)
    assert band_db(both, 1010, 1080) < band_db(alone, 1010, 1080) - 6
    assert band_db(both, 5000, 10000) == pytest.approx(band_db(alone, 5000, 10000), abs=0.5)
