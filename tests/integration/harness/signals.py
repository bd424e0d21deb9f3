"""Test signals, and measurements of recordings. Audio is float32, frames by channels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Audio = NDArray[np.float32]

RATE = 48000
FLOOR = 1e-12  # keeps the level of silence finite


def db(amplitude: float) -> float:
    return float(20 * np.log10(max(amplitude, FLOOR)))


def tones(hz: Sequence[float], seconds: float, dbfs: float = -30, rate: int = RATE) -> Audio:
    """One sine for each channel, peaking at `dbfs`."""
    phase = 2 * np.pi * np.outer(np.arange(round(seconds * rate)) / rate, hz)
    audio: Audio = (10 ** (dbfs / 20) * np.sin(phase)).astype(np.float32)
    return audio


def sine(hz: float, seconds: float, dbfs: float = -30, rate: int = RATE) -> Audio:
    """The same sine on two channels."""
    return tones([hz, hz], seconds, dbfs, rate)


def noise(seconds: float, dbfs: float = -30, channels: int = 2, rate: int = RATE) -> Audio:
    """White noise at an RMS of `dbfs`, different on each channel and the same on each call."""
    samples = np.random.default_rng(1).standard_normal((round(seconds * rate), channels))
    audio: Audio = (10 ** (dbfs / 20) * samples).astype(np.float32)
    return audio


def trim(audio: Audio) -> Audio:
    """`audio` without the digital silence at its ends."""
    sounding = np.flatnonzero(audio.any(axis=1))
    return audio[sounding[0]:sounding[-1] + 1] if len(sounding) else audio[:0]


def peak_db(audio: Audio) -> float:
    return db(float(np.abs(audio).max(initial=0)))


def tone_db(audio: Audio, hz: float, channel: int = 0, rate: int = RATE) -> float:
    """The peak level in dBFS of a sine at `hz` that lasts throughout `audio`."""
    window = np.hanning(len(audio))
    probe = window * np.exp(-2j * np.pi * hz * np.arange(len(audio)) / rate)
    return db(float(2 * abs(np.sum(audio[:, channel] * probe)) / window.sum()))


def band_db(audio: Audio, low_hz: float, high_hz: float, rate: int = RATE) -> float:
    """The RMS level in dBFS of a band, over all channels."""
    window = np.hanning(len(audio))
    power = np.abs(np.fft.rfft(audio * window[:, None], axis=0)) ** 2
    hz = np.fft.rfftfreq(len(audio), 1 / rate)
    band = power[(hz >= low_hz) & (hz < high_hz)].sum(axis=0).mean()
    return db(float(np.sqrt(2 * band / (len(audio) * np.sum(window ** 2)))))
