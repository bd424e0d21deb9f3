"""The figures for music: on a synthesised piece, and on the recordings in $VELOUR_TEST_AUDIO."""

import os
from pathlib import Path

import numpy as np
import pytest

from measure import music, suppression
from measure.signals import RATE, recordings, resampled
from measure.song import song

FOLDER = os.environ.get("VELOUR_TEST_AUDIO")

EVERYTHING_UP = {
    "input.gain": 12, "bass.gain": 20, "bass.frequency": 280, "bass.headroom": 12,
    "room.enabled": 1, "room.size": 100, "room.mix": 100,
    "chorus.enabled": 1, "chorus.amount": 100, "chorus.rate": 2.4,
    "suppress.depth": 18, "suppress.trim": 12,
}


@pytest.fixture(scope="module", params=["synthesised"] + ["recordings"] * bool(FOLDER))
def clips(request):
    return list(recordings(Path(FOLDER)).values()) if request.param == "recordings" else [song()]


def test_bass_does_not_duck_the_treble(clips):
    assert max(map(music.treble_ducking, clips)) <= 0.5


@pytest.mark.parametrize("input_gain, least", [(0, 4), (-6, 6.5)])
def test_bass_rises_against_the_treble(clips, input_gain, least):
    assert np.mean([music.bass_rise(clip, input_gain) for clip in clips]) >= least


def test_loud_masters_get_bass_for_a_little_level(clips):
    rise, sinking = np.transpose([music.on_loud_master(clip) for clip in clips])
    assert rise.mean() >= 2.5
    assert sinking.max() <= 3.3


@pytest.mark.parametrize("rate", [44100, 48000, 96000])
def test_true_peaks_stay_at_the_ceiling(clips, rate):
    for clip in clips:
        part = resampled(clip[2 * RATE:4 * RATE], RATE, rate)
        for over_db in (6, 12):
            assert -0.5 <= music.overshoot(part, over_db, rate) <= 0.1
        assert music.overshoot(part, 12, rate, EVERYTHING_UP) <= 0.1


# Depth; then the most for: LU lost as a mean, LU lost by any clip, the mean of the worst third.
@pytest.mark.parametrize("depth, mean_lost, worst_lost, third",
                         [(0, 0.15, 0.9, 1.1), (6, 0.25, 1.5, 2.4), (12, 0.6, 3, 4)])
def test_the_suppressor_leaves_clean_music_nearly_alone(clips, depth, mean_lost, worst_lost, third):
    harms = [suppression.harm(clip, {"suppress.depth": depth}) for clip in clips]
    assert np.mean([harm.loudness_lost for harm in harms]) <= mean_lost
    assert max(harm.loudness_lost for harm in harms) <= worst_lost
    assert np.mean([harm.worst_third for harm in harms]) <= third


@pytest.mark.parametrize("depth, of_12, of_18", [(0, 4.8, 8), (6, 6.3, 9.8), (12, 7.2, 10.8)])
@pytest.mark.skipif(not FOLDER, reason="needs recordings: scripts/test --audio FOLDER")
def test_the_suppressor_removes_resonances_from_recordings(depth, of_12, of_18):
    clips = recordings(Path(FOLDER)).values()
    # Many clips share the resonances out, so that each one meets every third clip.
    step = 1 if len(clips) < 8 else 3
    cases = [case for i, clip in enumerate(clips)
             for case in suppression.removals(clip, {"suppress.depth": depth},
                                              suppression.RESONANCES[i % step::step])]
    assert suppression.mean_removed(cases, 12) >= of_12
    assert suppression.mean_removed(cases, 18) >= of_18
    assert np.mean([case.collateral for case in cases]) <= 0.2
