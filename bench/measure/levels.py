"""Spectra, band levels, loudness and true peaks. Levels are in dB."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft, signal

from measure.plugin import Audio
from measure.signals import RATE

THIRDS = 1000 * 2.0 ** (np.arange(-13, 13) / 3)  # centres, from 50 Hz to 16 kHz
HALF_A_THIRD = 2 ** (1 / 6)

# BS.1770's shelf and high-pass at 48 kHz.
K_WEIGHTING = [
    [1.53512485958697, -2.69169618940638, 1.19839281085285, 1, -1.69065929318241, 0.73248077421585],
    [1, -2, 1, 1, -1.99004745483398, 0.99007225036621],
]


def db(power: ArrayLike) -> Audio:
    result: Audio = 10 * np.log10(np.maximum(power, 1e-30))
    return result


@dataclass(frozen=True)
class Spectrum:
    """The long-term power spectrum, summed over the channels."""

    hz: Audio
    power: Audio

    @classmethod
    def of(cls, audio: Audio, rate: int = RATE) -> "Spectrum":
        faded = (audio.T * signal.windows.tukey(len(audio), 0.05)).astype(np.float32)
        power = (abs(fft.rfft(faded)) ** 2).sum(0, dtype=float)
        return cls(fft.rfftfreq(len(audio), 1 / rate), power)

    def band(self, low: float, high: float) -> float:
        first, end = np.searchsorted(self.hz, [low, high])
        return float(db(self.power[first:end].sum()))

    def around(self, hz: float, q: float) -> float:
        return self.band(hz * (1 - 0.5 / q), hz * (1 + 0.5 / q))

    def thirds(self) -> Audio:
        return np.array([self.band(hz / HALF_A_THIRD, hz * HALF_A_THIRD) for hz in THIRDS])


def band_frames(audio: Audio, low: float, high: float, seconds: float, rate: int = RATE) -> Audio:
    """A band's level in consecutive frames."""
    sections = signal.butter(6, [low, high], "band", fs=rate, output="sos")
    power = (signal.sosfilt(sections, audio, axis=0) ** 2).sum(1)
    size = round(seconds * rate)
    return db(power[:len(power) // size * size].reshape(-1, size).mean(1))


def lufs(audio: Audio) -> float:
    """Gated loudness after BS.1770, of audio at RATE."""
    power = (signal.sosfilt(K_WEIGHTING, audio, axis=0) ** 2).sum(1)
    step = RATE // 10
    blocks = power[:len(power) // step * step].reshape(-1, step).mean(1)
    blocks = np.convolve(blocks, np.ones(4) / 4, "valid")
    blocks = blocks[db(blocks) - 0.691 > -70]
    return float(db(blocks[blocks > blocks.mean() / 10].mean()) - 0.691)


def true_peak(audio: Audio) -> float:
    """In dBTP, by eight times oversampling with 64 taps a phase. The ends are left out."""
    taps = signal.firwin(8 * 64 + 1, 1 / 8, window=("kaiser", 8)) * 8
    dense = signal.oaconvolve(audio.T[:, None], np.append(taps, np.zeros(7)).reshape(-1, 8).T[None],
                              axes=2)
    return float(db(abs(dense[..., 64:-64]).max() ** 2))
