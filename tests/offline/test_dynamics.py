"""The leveller, and the presets that even out loudness, on synthetic music and speech."""

import numpy as np
import pytest

import dynamics
import presets
from measure.signals import RATE, pink

SECONDS = np.arange(10 * RATE)[:, None] / RATE
MUSIC = pink(10, seed=2) * (0.4 + np.exp(-8 * (SECONDS % 0.5)))
# Syllables of changing weight, and a pause after each phrase.
SPEECH = (pink(10, seed=3) * np.sin(4 * np.pi * SECONDS) ** 2 * (1.3 + np.sin(2.3 * SECONDS))
          * (SECONDS % 2.5 < 2))


def test_the_leveller_evens_out_passages_without_pumping():
    figures = dynamics.level_passages(MUSIC, SPEECH, dynamics.LEVELLER)
    assert figures.spread <= 4 and figures.overshoot <= 8 and figures.rise_in_hiss <= 0.05, figures
    assert figures.music_wander <= 1 and figures.speech_wander <= 3.5, figures


def test_even_gives_one_loudness():
    assert dynamics.level_passages(MUSIC, SPEECH, presets.shipped("even")).spread <= 4


@pytest.mark.parametrize("seconds", [3, 15])
@pytest.mark.parametrize("channels", [2, 6])
def test_night_brings_explosions_near_the_dialogue(seconds, channels):
    gap, dialogue_gain = dynamics.night(MUSIC, SPEECH, seconds, channels)
    assert 0 <= gap <= 8 and dialogue_gain >= 0
