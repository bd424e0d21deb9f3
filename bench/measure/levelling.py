"""How a preset's gain moves with the sound. docs/figures/dynamics.md says what each means."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import signal

from measure.levels import K_WEIGHTING, db, lufs
from measure.plugin import Audio, process
from measure.signals import RATE, from_db

Values = Mapping[str, float]

STEP_SECONDS = 0.01
LUFS_OF_FULL_POWER = -0.691
ALERT_PEAK_DBFS = -6
PIECE_LUFS, FRESH_LUFS = -18, -10
# A step has no gain to speak of if it is digital silence.
LEAST_POWER = 1e-14


def steps(seconds: float) -> int:
    return round(seconds / STEP_SECONDS)


def at_loudness(audio: Audio, level: float, seconds: float) -> Audio:
    frames = round(seconds * RATE)
    looped = np.tile(audio, (frames // len(audio) + 1, 1))[:frames]
    result: Audio = looped * from_db(level - lufs(looped))
    return result


def from_onset(audio: Audio) -> Audio:
    size = abs(audio).max(1)
    return audio[int((size > size.max() / 10).argmax()):]


def powers(audio: Audio, seconds: float = STEP_SECONDS) -> Audio:
    """The K-weighted power of each step."""
    power = (signal.sosfilt(K_WEIGHTING, audio, axis=0) ** 2).sum(1)
    size = round(seconds * RATE)
    result: Audio = power[:len(power) // size * size].reshape(-1, size).mean(1)
    return result


def sliding_lufs(power: Audio, seconds: float) -> Audio:
    window = np.ones(steps(seconds)) / steps(seconds)
    return db(np.convolve(power, window, "valid")) + LUFS_OF_FULL_POWER


def gains(played: Audio, values: Values) -> Audio:
    """In dB, for each step. A step of silence has the gain of the next sound."""
    before, after = powers(played), powers(process(played, values, aligned=True))
    sounding = np.flatnonzero(before > LEAST_POWER)
    following = np.searchsorted(sounding, np.arange(len(before))).clip(max=len(sounding) - 1)
    result: Audio = (db(after) - db(before))[sounding[following]]
    return result


def at_second(gain: Audio, second: float) -> float:
    return float(np.median(gain[steps(second):steps(second + 0.1)]))


def error_after_alert(speech: Audio, level: float, alert: Audio, values: Values,
                      starts: tuple[float, ...] = (15,)) -> float:
    """How far the gain is from that of undisturbed speech, 1 s after the last alert's end."""
    end = starts[-1] + len(alert) / RATE
    calm = at_loudness(speech, level, end + 4)
    disturbed = calm.copy()
    for start in starts:
        disturbed[round(start * RATE):][:len(alert)] += (
            alert * from_db(ALERT_PEAK_DBFS) / abs(alert).max())
    return abs(at_second(gains(disturbed, values) - gains(calm, values), end + 1))


def error_after_music(music: Audio, music_level: float, speech: Audio, speech_level: float,
                      values: Values, silent_seconds: int = 0) -> float:
    """How far the gain is from its final value, 3 s into the speech."""
    gain = gains(np.concatenate([at_loudness(music, music_level, 14),
                                 np.zeros((silent_seconds * RATE, 2)),
                                 at_loudness(speech, speech_level, 20)]), values)[-steps(20):]
    return abs(at_second(gain, 3) - float(np.median(gain[steps(15):])))


def gain_in_pause(speech: Audio, noise: Audio, levels: tuple[float, float], seconds: int,
                  values: Values) -> float:
    """The most gain that a pause or a gap between words gets, less that of the vowels around it."""
    talk = at_loudness(speech, levels[0], 12)
    played = np.concatenate([talk, np.zeros((seconds * RATE, 2)), talk])
    played += at_loudness(noise, levels[1], len(played) / RATE)
    gain, power = gains(played, values), powers(played)
    around = np.r_[steps(6):steps(12), steps(12 + seconds):steps(18 + seconds)]
    low, high = np.percentile(power[around], [12, 70])
    in_gaps = np.median(gain[around][power[around] <= low])
    in_pause = max(at_second(gain, second) for second in np.arange(12, 11.9 + seconds, 0.1))
    return float(max(in_gaps, in_pause) - np.median(gain[around][power[around] >= high]))


@dataclass(frozen=True)
class Pumping:
    range_in: float
    range_out: float
    falls_a_minute: float
    rises_a_minute: float


def pumping(piece: Audio, values: Values) -> Pumping:
    """Moves count from 3 dB within 0.3 s, after the first 5 s."""
    played = at_loudness(piece, PIECE_LUFS, len(piece) / RATE)
    gain, power = gains(played, values), powers(played)
    span = steps(0.3)
    audible = db(np.minimum(power[span:], power[:-span])) > -60
    moves: Audio = np.where(audible, gain[span:] - gain[:-span], 0)

    def a_minute(sizes: Audio) -> float:
        found = signal.find_peaks(sizes[steps(5):], height=3, distance=steps(0.5))[0]
        return len(found) * steps(60) / len(gain)

    def loudness_range(of: Audio) -> float:
        short_term = sliding_lufs(of, 3)
        counted = short_term[short_term > short_term.max() - 35]
        return float(np.ptp(np.percentile(counted, [10, 95])))

    return Pumping(loudness_range(power), loudness_range(power * 10 ** (gain / 10)),
                   a_minute(-moves), a_minute(moves))


@dataclass(frozen=True)
class FreshStart:
    """Against an instance that has already played the same music for 20 s."""

    first_50_ms: float
    momentary: float
    seconds_over: float
    first_2_s: float


def fresh_start(music: Audio, values: Values) -> FreshStart:
    loop = np.roll(at_loudness(music, FRESH_LUFS, 10), -RATE, axis=0)
    fresh, _, settled = np.split(powers(process(np.tile(loop, (3, 1)), values, aligned=True)), 3)

    def excess(seconds: float) -> Audio:
        result: Audio = sliding_lufs(fresh, seconds) - sliding_lufs(settled, seconds)
        return result

    loudest = [sliding_lufs(power[:steps(3)], 0.4).max() for power in (fresh, settled)]
    return FreshStart(first_50_ms=float(excess(0.05)[0]),
                      momentary=float(loudest[0] - loudest[1]),
                      seconds_over=float((excess(STEP_SECONDS) > 3).sum() * STEP_SECONDS),
                      first_2_s=float(excess(2)[0]))


def restarts(piece: Audio, values: Values) -> Iterator[tuple[float, float]]:
    """For a new instance at every 30th second, against one that ran on: its most extra gain, as a
    mean of 400 ms, and for how many of the next 20 s it has over 3 dB more."""
    played = at_loudness(piece, FRESH_LUFS, len(piece) / RATE)
    running = gains(played, values)
    for start in range(15, len(played) // RATE - 20, 30):
        fresh = gains(played[start * RATE:][:20 * RATE], values)
        excess = fresh - running[steps(start):][:steps(20)]
        yield (float(np.convolve(excess, np.ones(steps(0.4)), "valid").max() / steps(0.4)),
               float((excess > 3).sum() * STEP_SECONDS))
