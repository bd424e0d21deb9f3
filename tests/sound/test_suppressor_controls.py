"""Each of the suppressor's controls does to the signal what its help says."""

import numpy as np
import pytest
from scipy import signal

from measure import suppression
from measure.levels import db
from measure.plugin import process
from measure.signals import RATE, from_db, pink, resonate, sine
from measure.suppression import settled

HZ = 3000
NOISE = pink(4)
RINGING = resonate(NOISE, HZ, 18, 10)
TO_MID_SIDE = np.array([[1, 1], [1, -1]]) / np.sqrt(2)  # and back


def keys(values):
    """Depth 12 unless given, where the loudness guard seldom ties one cut to another."""
    return {f"suppress.{key.replace('__', '.')}": value
            for key, value in {"depth": 12, **values}.items()}


def run(audio, side=None, **values):
    return suppression.suppress(audio, keys(values), side=side)


def cut(before, after, hz=HZ, q=20):
    return settled(before).around(hz, q) - settled(after).around(hz, q)


def cut_with(audio=RINGING, hz=HZ, **values):
    return cut(audio, run(audio, **values), hz)


def cuts_of_each(before, after, hz=HZ):
    return [cut(before[:, [channel]], after[:, [channel]], hz) for channel in range(2)]


def rises(values, by):
    return bool(np.all(np.diff(values) >= by))


def ringing_in(channel):
    audio = NOISE.copy()
    audio[:, channel] = RINGING[:, channel]
    return audio


def test_soft_mode_ignores_the_level_and_hard_mode_cuts_louder_input_more():
    louder = [RINGING * from_db(gain) for gain in (-35, -20, -10, 0)]
    assert np.ptp([cut_with(audio, mode=0) for audio in louder]) < 0.01
    hard = [cut_with(audio, mode=1) for audio in louder]
    assert hard[0] < 0.1 and rises(hard, 2)


def test_input_trim_acts_on_the_analysis_only():
    usual = suppression.HEADROOM_DB
    trimmed = run(RINGING, mode=1, input_trim=usual - 12)
    assert np.allclose(trimmed, run(RINGING * from_db(-12), mode=1) / from_db(-12), atol=1e-4)
    assert cut(RINGING, trimmed) < cut_with(mode=1) - 3
    assert np.array_equal(run(RINGING, input_trim=usual - 12), run(RINGING))


def test_depth_goes_from_next_to_nothing_upward():
    cuts = [cut_with(depth=depth) for depth in range(-18, 19, 6)]
    assert abs(cuts[0]) < 0.05 and rises(cuts, 0.3)


@pytest.mark.parametrize("more", [{}, {"sharpness": 10, "selectivity": 0, "mode": 1},
                                  {"band1__enabled": 1, "band1__type": 2, "band1__gain": 18}])
def test_cuts_reach_60_db_and_never_more(more):
    cuts = [cut_with(sine(hz, 1.5), hz, depth=18, oversample=oversample, **more)
            for hz in np.geomspace(400, 16000, 12) for oversample in range(3)]
    assert min(cuts) >= 40
    assert 59 <= max(cuts) <= 60


def test_sharpness_makes_cuts_deeper_and_narrower():
    narrow = resonate(NOISE, HZ, 18, 30)
    outputs = [run(narrow, sharpness=sharpness) for sharpness in (0, 5, 10)]
    depths = np.array([cut(narrow, output, q=60) for output in outputs])
    beside = np.array([cut(narrow, output, HZ * 1.07, 60) for output in outputs])
    assert rises(depths, 1)
    assert rises(-beside / depths, 0.02)


def test_selectivity_picks_the_most_prominent_peaks_and_at_0_takes_everything():
    both = resonate(resonate(NOISE, 1000, 9, 10), 6000, 30, 10)
    weak = [cut_with(both, 1000, selectivity=selectivity) for selectivity in (10, 7, 5)]
    assert weak[0] < 0.3 and rises(weak, 1)
    assert cut_with(both, 6000, selectivity=10) > 8
    everywhere = settled(NOISE).thirds() - settled(run(NOISE, selectivity=0)).thirds()
    assert everywhere[9:].min() > 1


def test_the_number_of_cuts_has_no_limit():
    frequencies = np.geomspace(1000, 16000, 8)
    many = NOISE
    for hz in frequencies:
        many = resonate(many, hz, 18, 30)
    output = run(many)
    assert min(cut(many, output, hz, 40) for hz in frequencies) > 5


def test_attack_and_release_are_slower_when_higher_and_quicker_at_high_frequencies():
    def reaction(hz=1500, **values):
        return suppression.reaction_ms(keys(values), hz)

    attack, release = reaction()
    assert rises([reaction(attack=0)[0], attack, reaction(attack=10)[0]], 5)
    assert rises([reaction(release=0)[1], release, reaction(release=8)[1]], 5)
    low, high = reaction(500), reaction(6000)
    assert high[0] < low[0] and high[1] < low[1]


def test_oversampling_fits_narrow_low_cuts_more_closely():
    """A clear tone asks for the deepest cut that depth 12 has, 18 dB."""
    hums = {hz: NOISE + sine(hz, 4, 0.1) for hz in np.geomspace(450, 1100, 8).round()}
    errors = [np.mean([abs(cut(hum, run(hum, oversample=oversample), hz, 400) - 18)
                       for hz, hum in hums.items()]) for oversample in (2, 1, 0)]
    assert errors[0] < 0.5 and rises(errors, 0.2)


def test_resolution_sets_how_often_the_filter_changes():
    """Whenever a whistle starts, its cut can only start with a hop."""
    noise = NOISE[:RATE // 4]

    def first_cut(start, resolution):
        side = np.concatenate([np.zeros((start, 2)), sine(HZ, 1)])[:len(noise)]
        output = run(noise, side, sidechain=1, resolution=resolution, depth=0)
        return (output != run(noise, side * 0, sidechain=1)).any(1).argmax()

    for resolution, hop in enumerate((1024, 512, 256, 128)):
        onsets = [first_cut(start, resolution) for start in range(2000, 5100, 100)]
        steps = np.diff(onsets)
        assert np.median(steps[steps > 64]) == pytest.approx(hop, rel=0.1)


def test_link_goes_from_dual_mono_to_one_cut_for_both():
    audio = ringing_in(0)
    outputs = [run(audio, link=link) for link in (0, 30, 100)]
    left, right = np.transpose([cuts_of_each(audio, output) for output in outputs])
    assert left[0] > 10 and right[0] < 0.2 and rises(right, 1)
    assert left[2] == pytest.approx(right[2], abs=0.5)
    other_right = np.stack([audio[:, 0], sine(700, 4)[:, 0]], axis=1)
    assert np.allclose(run(audio, link=0)[:, 0], run(other_right, link=0)[:, 0], atol=1e-3)


@pytest.mark.parametrize("channel", [0, 1])
def test_mid_side_detects_and_cuts_in_that_domain(channel):
    encoded = ringing_in(channel)
    audio = encoded @ TO_MID_SIDE
    cuts = cuts_of_each(encoded, run(audio, link=0, stereo=1) @ TO_MID_SIDE)
    assert cuts[channel] > 10 and cuts[1 - channel] < 0.2
    assert min(cuts_of_each(encoded, run(audio, link=0, stereo=0) @ TO_MID_SIDE)) > 5


@pytest.mark.parametrize("balance, spared", [(-100, 1), (100, 0)])
def test_balance_shifts_the_cut_and_at_its_end_spares_the_other_channel(balance, spared):
    output = run(RINGING, balance=balance)
    assert np.allclose(output[:, spared], RINGING[:, spared], rtol=0, atol=1e-6)
    assert np.allclose(output[:, 1 - spared], run(RINGING)[:, 1 - spared], atol=1e-5)
    half = cuts_of_each(RINGING, run(RINGING, balance=balance / 2))
    assert half[spared] == pytest.approx(half[1 - spared] / 2, abs=0.5)

    encoded = run(RINGING @ TO_MID_SIDE, balance=balance, stereo=1) @ TO_MID_SIDE
    assert np.allclose(encoded[:, spared], RINGING[:, spared], rtol=0, atol=1e-6)


@pytest.mark.parametrize("trim, mix", [(-12, 100), (6, 100), (0, 40), (6, 40), (6, 0)])
def test_trim_mix_and_delta_follow_their_formula(trim, mix):
    expected = RINGING + mix / 100 * (from_db(trim) * run(RINGING) - RINGING)
    assert np.allclose(run(RINGING, trim=trim, mix=mix), expected, rtol=0, atol=1e-6)
    assert np.allclose(run(RINGING, trim=trim, mix=mix, delta=1), RINGING - expected, rtol=0,
                       atol=1e-6)


def test_the_sidechain_is_analysed_instead_and_is_not_heard():
    other = resonate(pink(4, seed=7), 1000, 18, 10)
    output = run(RINGING, other, sidechain=1)
    assert cut(RINGING, output, 1000) > 10 and cut(RINGING, output) < 0.2
    assert not run(RINGING * 0, other, sidechain=1).any()
    assert np.allclose(run(RINGING, other * 0, sidechain=1), RINGING, rtol=0, atol=1e-6)


def test_the_sidechain_needs_both_its_switch_and_its_ports():
    assert np.array_equal(run(RINGING, NOISE, sidechain=0), run(RINGING))
    assert np.array_equal(run(RINGING, sidechain=1), run(RINGING))


def test_the_guard_weighs_the_main_input_and_not_the_sidechain():
    tone = sine(HZ, 4)
    assert cut(tone, run(tone, RINGING, sidechain=1, depth=0)) == pytest.approx(1, abs=0.2)
    assert cut(NOISE, run(NOISE, tone, sidechain=1, depth=0)) > 6


SPREAD = (450, 1500, 5000)
THREE_PEAKS = resonate(resonate(resonate(NOISE, 450, 15, 10), 1500, 15, 10), 5000, 15, 10)


def shares(**values):
    """Each peak's cut against its cut with no band in use."""
    plain, output = run(THREE_PEAKS, lowcut__enabled=0), run(THREE_PEAKS, **values)
    return [cut(THREE_PEAKS, output, hz) / cut(THREE_PEAKS, plain, hz) for hz in SPREAD]


def band(number=1, **values):
    return {f"band{number}__{key}": value
            for key, value in {"enabled": 1, "frequency": 1500, **values}.items()}


@pytest.mark.parametrize("values, expected", [
    ({"lowcut__frequency": 1500}, [0, 0.5, 1]),
    ({"lowcut__frequency": 1500, "lowcut__enabled": 0}, [1, 1, 1]),
    ({"lowcut__frequency": 1100, "lowcut__q": 4.9}, [0, 1, 1]),
    ({"lowcut__frequency": 1500, "lowcut__q": 0.1}, [0.2, 0.5, 0.8]),
    ({"highcut__enabled": 1, "highcut__frequency": 1500}, [1, 0.5, 0]),
    ({"highcut__enabled": 1, "highcut__frequency": 2000, "highcut__q": 4.9}, [1, 1, 0]),
    *[(band(number, gain=-6, q=2), [1, 0.5, 1]) for number in range(1, 5)],
    (band(gain=-6, enabled=0), [1, 1, 1]),
    (band(gain=4, q=2), [1, 1.6, 1]),
    (band(gain=-6, q=0.1), [0.53, 0.5, 0.53]),
    (band(type=1, gain=-12), [0.25, 0.5, 1]),
    (band(type=2, gain=-12), [1, 0.5, 0.25]),
    (band(type=3), [1, 0, 1]),
    (band(type=4, gain=-6), [1.45, 1, 0.7]),
    ({**band(1, gain=-9, q=2), **band(4, gain=3, q=2)}, [1, 0.5, 1]),
], ids=str)
def test_the_bands_weigh_the_cut(values, expected):
    assert shares(**values) == pytest.approx(expected, abs=0.1, rel=0.1)


def test_the_default_low_cut_spares_the_bass():
    boom = resonate(NOISE, 80, 18, 3)
    assert cut_with(boom, 80) < 0.1 * cut_with(boom, 80, lowcut__enabled=0)


@pytest.mark.parametrize("balance, chosen", [(-100, 0), (100, 1)])
def test_a_bands_balance_shifts_it_to_one_channel(balance, chosen):
    cuts = cuts_of_each(RINGING, run(RINGING, **band(type=3, frequency=HZ, balance=balance)))
    assert cuts[chosen] < 0.1 and cuts[1 - chosen] > 10


def test_the_bands_filter_no_audio():
    output = run(NOISE, depth=0, highcut__enabled=1, highcut__frequency=5000, **band(gain=12))
    assert db(((output - NOISE) ** 2).sum() / (NOISE ** 2).sum()) < -45


@pytest.mark.parametrize("oversample, delay", [(0, 512), (1, 1024), (2, 1024)])
def test_linear_phase_is_the_same_cut_with_a_delay_that_it_reports(oversample, delay):
    values = keys({"phase": 1, "oversample": oversample}) | {"bass.enabled": 0,
                                                             "limiter.lookahead": 0}
    audio = THREE_PEAKS / 16
    late, aligned = process(audio, values), process(audio, values, aligned=True)
    assert np.array_equal(late[delay:], aligned[:-delay])
    minimum = run(audio, oversample=oversample)
    for hz in SPREAD:
        assert cut(audio, aligned, hz) == pytest.approx(cut(audio, minimum, hz), abs=0.5)
    hz, cross = signal.csd(audio[RATE:, 0], aligned[RATE:, 0], RATE, nperseg=8192)
    assert abs(np.angle(cross[(hz > 200) & (hz < 10000)])).max() < 0.15
    dry = process(audio, values | {"suppress.mix": 0.001}, aligned=True)
    assert np.allclose(dry, audio, rtol=0, atol=1e-6)
