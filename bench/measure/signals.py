"""Test signals, and recordings from a folder. All are stereo, at RATE unless a rate is given."""

from pathlib import Path

import numpy as np
import soundfile
from scipy import fft, signal

from measure.plugin import Audio

RATE = 48000
SUFFIXES = {".aiff", ".flac", ".mp3", ".oga", ".ogg", ".opus", ".wav"}


def from_db(db: float) -> float:
    return float(10 ** (db / 20))


def resampled(audio: Audio, rate: int, to: int) -> Audio:
    result: Audio = signal.resample_poly(audio, to, rate, axis=0, window=("kaiser", 10))
    return result


def read(path: Path, start: float = 0, seconds: float | None = None) -> Audio:
    """A recording's front pair, or its one channel twice."""
    with soundfile.SoundFile(path) as file:
        file.seek(int(start * file.samplerate))
        frames = -1 if seconds is None else int(seconds * file.samplerate)
        audio = file.read(frames, always_2d=True)[:, [0, min(1, file.channels - 1)]]
        return resampled(audio, file.samplerate, RATE)


def recordings(folder: Path) -> dict[str, Audio]:
    """Every recording in a folder, by name."""
    paths = sorted(path for path in folder.glob("*") if path.suffix.lower() in SUFFIXES)
    if not paths:
        raise SystemExit(f"{folder} is not a folder with recordings ({' '.join(sorted(SUFFIXES))})")
    return {path.stem: read(path) for path in paths}


def sine(hz: float, seconds: float, amplitude: float = 0.25, rate: int = RATE) -> Audio:
    wave = amplitude * np.sin(2 * np.pi * hz / rate * np.arange(round(seconds * rate)))
    return np.stack([wave, wave], axis=1)


def pink(seconds: float = 10, level: float = -20, seed: int = 1, rate: int = RATE) -> Audio:
    """Pink noise from 20 Hz up, different in each channel, at `level` dBFS RMS."""
    frames = int(seconds * rate)
    hz = fft.rfftfreq(frames, 1 / rate)
    white = fft.rfft(np.random.default_rng(seed).standard_normal((frames, 2)), axis=0)
    slope = np.where(hz >= 20, np.maximum(hz, 1) ** -0.5, 0)
    noise: Audio = fft.irfft(white * slope[:, None], frames, axis=0)
    return noise * (from_db(level) / float(noise.std()))


def bell(hz: float, gain: float, q: float, rate: int = RATE) -> tuple[Audio, Audio]:
    """The Audio EQ Cookbook's peaking filter."""
    root = 10 ** (gain / 40)
    angle = 2 * np.pi * hz / rate
    alpha, middle = np.sin(angle) / (2 * q), -2 * np.cos(angle)
    poles = np.array([1 + alpha / root, middle, 1 - alpha / root])
    return np.array([1 + alpha * root, middle, 1 - alpha * root]) / poles[0], poles / poles[0]


def resonate(audio: Audio, hz: float, gain: float, q: float, rate: int = RATE) -> Audio:
    result: Audio = signal.lfilter(*bell(hz, gain, q, rate), audio, axis=0)
    return result
