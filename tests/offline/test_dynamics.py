"""The leveller, and the presets that even out loudness, on synthetic music and speech."""

import numpy as np
import pytest

import dynamics
import presets
from measure import levelling
from measure.levelling import at_loudness, at_second, gains, steps
from measure.signals import RATE, pink, sine

SECONDS = np.arange(10 * RATE)[:, None] / RATE
MUSIC = pink(10, seed=2) * (0.4 + np.exp(-8 * (SECONDS % 0.5)))
# Syllables of changing weight, and a pause after each phrase.
SPEECH = (pink(10, seed=3) * np.sin(4 * np.pi * SECONDS) ** 2 * (1.3 + np.sin(2.3 * SECONDS))
          * (SECONDS % 2.5 < 2))
HISS = pink(10, seed=4)
TRAFFIC = HISS * (2.5 + np.sin(5 * SECONDS))
ALERTS = {
    "click": pink(0.02, seed=5),
    "ding": sine(1320, 0.25) * np.exp(-SECONDS[:RATE // 4] / 0.08),
    "jingle": MUSIC[:3 * RATE // 2],
}


@pytest.fixture(scope="module")
def even():
    return {**presets.shipped("even"), **dynamics.PLAIN}


@pytest.fixture(scope="module")
def night():
    return {**presets.shipped("night"), **dynamics.PLAIN}


def test_the_leveller_evens_out_passages_without_pumping():
    figures = dynamics.level_passages(MUSIC, SPEECH, dynamics.LEVELLER)
    assert figures.spread <= 4 and figures.overshoot <= 8 and figures.rise_in_hiss <= 0.05, figures
    assert figures.music_wander <= 1 and figures.speech_wander <= 3.5, figures


def test_even_gives_one_loudness():
    assert dynamics.level_passages(MUSIC, SPEECH, presets.shipped("even")).spread <= 4


def test_quiet_music_comes_up_after_loud_speech(even):
    assert dynamics.level_passages(SPEECH, MUSIC, even).spread <= 4


@pytest.mark.parametrize("level", [-36, -28])
@pytest.mark.parametrize("alert", ALERTS)
def test_quiet_speech_is_back_a_second_after_an_alert(even, alert, level):
    assert levelling.error_after_alert(SPEECH, level, ALERTS[alert], even) <= 3


@pytest.mark.parametrize("starts", [(2.6,), (16.8,), (11, 13, 15)],
                         ids=["early", "before a digital silence", "three"])
def test_it_does_not_matter_when_the_alert_comes(even, starts):
    assert levelling.error_after_alert(SPEECH, -36, ALERTS["ding"], even, starts) <= 3


def test_quiet_music_is_back_a_second_after_an_alert(even):
    assert levelling.error_after_alert(MUSIC, -36, ALERTS["ding"], even) <= 3


@pytest.mark.parametrize("loud, quiet, silent_seconds",
                         [(-12, -36, 0), (-16, -24, 0), (-12, -36, 1), (-12, -36, 6)])
def test_quiet_speech_is_up_3_s_after_loud_music(even, loud, quiet, silent_seconds):
    assert levelling.error_after_music(MUSIC, loud, SPEECH, quiet, even, silent_seconds) <= 4


def test_a_soft_bar_in_music_is_left_alone(even):
    loud = at_loudness(MUSIC, -14, 10)
    gain = gains(np.concatenate([loud, at_loudness(MUSIC, -30, 4), loud]), even)
    assert np.ptp(gain[steps(8):]) <= 1


def test_accents_that_recur_are_not_undone_each_time(even):
    accents = np.tile(MUSIC * np.where(SECONDS % 2 > 1.7, 10, 1), (6, 1))
    assert levelling.pumping(np.concatenate([MUSIC, accents]), even).rises_a_minute <= 4


def test_a_new_instance_starts_no_louder_than_it_goes_on(even):
    figures = levelling.fresh_start(MUSIC, even)
    assert figures.first_50_ms <= 3 and figures.momentary <= 1, figures
    assert figures.seconds_over <= 0.02 and abs(figures.first_2_s) <= 2, figures


@pytest.mark.parametrize("seconds", [3, 15])
@pytest.mark.parametrize("channels", [2, 6])
def test_night_brings_explosions_near_the_dialogue(seconds, channels):
    gap, dialogue_gain = dynamics.night(MUSIC, SPEECH, seconds, channels)
    assert 0 <= gap <= 8 and dialogue_gain >= 0


def test_night_has_the_dialogue_back_a_second_after_a_loud_scene(night):
    talk = at_loudness(SPEECH, -38, 10)
    gain = gains(np.concatenate([talk, at_loudness(MUSIC, -12, 10), talk]), night)
    assert abs(at_second(gain, 21.1) - at_second(gain, 9)) <= 4


@pytest.mark.parametrize("levels", dynamics.NOISY, ids=str)
@pytest.mark.parametrize("noise, seconds", [(HISS, 30), (TRAFFIC, 10)], ids=["hiss", "traffic"])
def test_night_does_not_raise_the_noise_in_a_pause(night, noise, seconds, levels):
    assert levelling.gain_in_pause(SPEECH, noise, levels, seconds, night) <= 3


@pytest.mark.parametrize("hiss_dbfs", [-60, -50])
def test_night_does_not_raise_hiss_after_steady_sound(hiss_dbfs):
    white = np.random.default_rng(1).standard_normal((20 * RATE, 2))
    white[:5 * RATE] *= 10 ** (-26 / 20)
    white[5 * RATE:] *= 10 ** (hiss_dbfs / 20)
    gain = gains(white, presets.shipped("night"))
    assert np.percentile(gain[steps(5.1):], 99) - at_second(gain, 4) <= 3


def test_hiss_that_hovers_at_the_gate_is_not_raised(even):
    assert gains(at_loudness(HISS, -49.5, 20), even).max() <= 0.1
