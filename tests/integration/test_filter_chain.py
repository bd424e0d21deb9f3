"""The example configs do what their comments say."""

import time

import numpy as np
import pytest

from harness import BUILD, Recorder, play, play_and_record, wait_for
from harness.engines import config, shipped
from harness.signals import band_db, noise, peak_db, sine, tone_db, tones, trim


def test_the_equaliser_comes_before_velour(pipewire):
    pipewire.start_filter(config(pipewire, "example-eq", {"suppress.enabled": 0, "bass.gain": 0,
                                                          "input.gain": -6}))
    heard = trim(play_and_record(pipewire, sine(300, 0.5) + sine(16000, 0.5)))[4800:19200]
    for channel in (0, 1):
        assert tone_db(heard, 300, channel) == pytest.approx(-30 - 3 - 6, abs=0.1)
        assert tone_db(heard, 16000, channel) == pytest.approx(-30 + 2 - 6, abs=0.1)


def test_the_equaliser_is_limited_with_every_effect_off(pipewire):
    pipewire.start_filter(config(pipewire, "example-eq", {"suppress.enabled": 0, "bass.gain": 0}))
    assert -1.5 < peak_db(play_and_record(pipewire, sine(12000, 0.5, dbfs=0))) <= -0.999


def test_position_controls_give_the_surround_label_its_roles(pipewire):
    """With the rear pair before the centre, the room must still leave the centre and LFE dry."""
    ports = ["l", "r", 3, 4, 5, 6]
    text = shipped("filter-chain", {
        "label": "velour_surround", "audio.channels": 6, "audio.position": "[ FL FR RL RR FC LFE ]",
        "suppress.enabled": 0, "bass.enabled": 0, "room.mix": 100,
        "room.enabled": "1 position_3 = 6 position_4 = 7 position_5 = 4 position_6 = 5 "
                        "position_7 = -1 position_8 = -1",
    } | {f"{way}puts": "[ " + " ".join(f'"velour:{way}_{port}"' for port in ports) + " ]"
         for way in ("in", "out")})
    pipewire.add_sink("cinema", "5.1", priority=2000)
    wait_for(lambda: pipewire.default_sink() == "cinema", "the new device")
    pipewire.start_filter(pipewire.write("surround.conf", text))
    recorder = Recorder(pipewire, "cinema")
    play(pipewire, tones([500, 700, 1100, 1300, 1700, 1900], 20))
    wait_for(lambda: recorder.take(0.3).any(), "sound")
    peaks = np.array([peak_db(channel) for channel in recorder.take(0.3).T])
    assert list(abs(peaks + 30) < 0.05) == [False, False, True, True, False, False]


def test_an_action_fired_while_nothing_plays_is_not_heard_later(pipewire):
    pipewire.start_filter(config(pipewire, "filter-chain", {
        "suppress.enabled": 0, "bass.gain": 20, "action.enabled": 1, "action.fade": 30}))
    play(pipewire, sine(50, 0.2)).wait()
    wait_for(lambda: pipewire.graph().state("velour") != "running", "the sink to stop")
    pipewire.set_controls({"action.trigger": 1})
    time.sleep(1)
    recorder = Recorder(pipewire, passive=True)
    play(pipewire, sine(50, 20))
    wait_for(lambda: recorder.take(0.3).any(), "sound")
    assert tone_db(recorder.take(0.2), 50) == pytest.approx(-30, abs=0.1)
    pipewire.set_controls({"action.trigger": 2})
    wait_for(lambda: tone_db(recorder.take(0.2), 50) > -24, "an action during playback")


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
