"""The suppressor's required figures on synthetic signals, at depth 0, +6 and +12."""

import numpy as np
import pytest

from measure import suppression
from measure.levels import Spectrum
from measure.signals import RATE, pink, resampled, resonate, sine
from measure.song import TONIC_HZ, song

DEPTHS = [0, 6, 12]


def at(depth):
    return {"suppress.depth": depth}


@pytest.mark.parametrize("depth, of_12, of_18", [(0, 5, 7), (6, 7, 11.5), (12, 9.5, 13.5)])
def test_resonances_are_removed_from_noise_and_little_else(depth, of_12, of_18):
    cases = suppression.removals(pink(), at(depth))
    assert len(cases) == len(suppression.RESONANCES)
    assert suppression.mean_removed(cases, 12) >= of_12
    assert suppression.mean_removed(cases, 18) >= of_18
    assert np.mean([case.collateral for case in cases]) <= 0.2


@pytest.mark.parametrize("depth, most", [(0, 0.1), (6, 0.1), (12, 0.2)])
def test_clean_noise_is_left_alone(depth, most):
    assert suppression.harm(pink(), at(depth)).worst_third <= most


@pytest.mark.parametrize("depth, slow, fast", [(0, 2.9, 1.1), (6, 5, 1.8), (12, 7, 3.2)])
def test_a_moving_resonance_is_followed(depth, slow, fast):
    assert suppression.removed_from_sweep(at(depth), 0.5) >= slow
    assert suppression.removed_from_sweep(at(depth), 2) >= fast


@pytest.mark.parametrize("depth", DEPTHS)
def test_the_volume_does_not_matter(depth):
    removed = suppression.removed_by_level(at(depth))
    assert min(removed) > 3
    assert np.ptp(removed) <= 0.1


@pytest.mark.parametrize("depth", DEPTHS)
def test_a_steady_sine_gets_no_sidebands(depth):
    assert suppression.sidebands(at(depth)) <= -100


@pytest.mark.parametrize("depth", DEPTHS)
def test_there_is_no_pre_echo_and_no_latency(depth):
    assert suppression.click_onset(at(depth)) == 0


@pytest.mark.parametrize("rate", [8000, 16000, 44100, 96000, 192000, 384000])
def test_every_rate_removes_the_same(rate):
    noise, cases = pink(4), [(700, 18, 10), (1500, 12, 10)]
    here = suppression.removals(resampled(noise, RATE, rate), at(6), cases, rate)
    for case, usual in zip(here, suppression.removals(noise, at(6), cases), strict=True):
        assert -0.5 <= case.removed - usual.removed <= 1.5


def test_antiphase_sound_is_seen():
    mono, case = pink(5)[:, [0, 0]], [(1500, 18, 10)]
    expected = suppression.removals(mono, {}, case)[0].removed
    assert expected > 3
    antiphase = suppression.removals(mono * [1, -1], {}, case)[0].removed
    assert antiphase == pytest.approx(expected, 0.01)


def test_a_resonance_is_remembered_over_a_pause():
    ringing = resonate(pink(6), 3200, 12, 10)
    word = ringing[:RATE // 4]

    def cut_of_word_after(past):
        output = suppression.suppress(np.concatenate([past, np.zeros((RATE, 2)), word]), {})
        heard = output[-len(word):]
        return Spectrum.of(word).around(3200, 10) - Spectrum.of(heard).around(3200, 10)

    assert cut_of_word_after(ringing) >= cut_of_word_after(pink(6)) + 3


def test_minutes_in_one_key_do_not_eat_the_tonic():
    verse = song(32)
    output = suppression.suppress(np.tile(verse, (6, 1)), {}).reshape(6, -1, 2)
    for hz in (TONIC_HZ / 2, TONIC_HZ, TONIC_HZ * 2):
        lost = [Spectrum.of(verse).around(hz, 20) - Spectrum.of(each).around(hz, 20)
                for each in output]
        assert lost[-1] <= lost[0] + 0.3
        assert lost[-1] <= 2


@pytest.mark.parametrize("hz", [440, 1000, 3217, 7919])
def test_a_lone_tone_is_left_alone(hz):
    assert suppression.harm(sine(hz, 8), {}).loudness_lost <= 0.5


@pytest.mark.parametrize("after", [song(8), pink(8, seed=4)], ids=["it-ends", "another-track"])
def test_the_cut_is_let_go_within_seconds(after):
    before = resonate(song(16), 2600, 18, 10)
    output = suppression.suppress(np.concatenate([before, after]), {})

    def cut(going_in, coming_out):
        return Spectrum.of(going_in).around(2600, 10) - Spectrum.of(coming_out).around(2600, 10)

    assert cut(before[-4 * RATE:], output[len(before) - 4 * RATE:len(before)]) > 6
    assert cut(after[3 * RATE:], output[len(before) + 3 * RATE:]) < 1
