"""What game music has too little of: noise, and beeps, drones, held chords and tuned drums."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy import fft, signal

from measure.plugin import Audio
from packages import CLIP_SECONDS, Clip

RATE = 44100
FRAMES = CLIP_SECONDS * RATE


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def _noise(random: Generator, frames: int = FRAMES) -> Audio:
    """From white to brown, with an RMS of 1."""
    hz = fft.rfftfreq(frames, 1 / RATE).astype(np.float32)
    slope = np.maximum(hz, log_uniform(random, 20, 300)) ** np.float32(-random.uniform(0, 1))
    bins = random.standard_normal((2, len(hz), 2), np.float32).view(np.complex64)[..., 0]
    noise: Audio = fft.irfft(bins * slope, frames).T
    return noise / float(noise.std())


def noises(count: int, random: Generator) -> Iterator[Clip]:
    for _ in range(count):
        audio = _noise(random)
        if random.random() < 0.3:
            steps = random.normal(0, 1, int(log_uniform(random, 8, 100)))
            places = np.linspace(0, len(steps) - 1, FRAMES)
            audio *= np.exp(np.interp(places, np.arange(len(steps)), steps))[:, None]
        yield audio[:, [0, random.integers(2)]], RATE


class _Instrument:
    def __init__(self, random: Generator) -> None:
        self.random = random
        count = random.choice([1, 1, 3, 6, 12, 24, 24])
        self.ratios: Audio = np.arange(1., count + 1)
        if random.random() < 0.2:
            self.ratios = np.cumsum(np.r_[1, random.uniform(0.3, 1.6, count - 1)])
        self.slope, self.unevenness = random.uniform(0.5, 2), random.uniform(0, 1)
        self.decay = log_uniform(random, 0.08, 4) if random.random() < 0.6 else 1e3
        self.vibrato = log_uniform(random, 0.001, 0.02) * (random.random() < 0.35)
        self.voices = random.choice([1, 1, 2, 3]) if count > 1 else 1
        self.knock = log_uniform(random, 0.01, 0.5) * (random.random() < 0.6)
        self.edge = log_uniform(random, 0.002, 0.02 if self.decay < 10 else 0.3)

    def note(self, hz: float, frames: int) -> Audio:
        random, time = self.random, np.arange(frames) / RATE
        short_time, wave = time.astype(np.float32), np.zeros(frames, np.float32)
        gains = self.ratios ** -self.slope * np.exp(random.normal(0, self.unevenness,
                                                                  len(self.ratios)))
        for _ in range(self.voices):
            speed = random.uniform(25, 40)
            sway = np.sin(short_time * speed + random.uniform(0, 7)) * (self.vibrato / speed)
            turns = hz * (1 + random.normal(0, 0.003)) * (time + sway)
            for ratio, gain in zip(self.ratios[self.ratios * hz < 18000], gains):
                phase = turns * ratio + random.random()
                partial = np.sin((phase - np.floor(phase)).astype(np.float32) * (2 * np.pi))
                fall = np.maximum(short_time * float(-ratio ** 0.6 / self.decay), -30)
                wave += partial * np.exp(fall) * float(gain)
        wave *= np.minimum(np.minimum(short_time, short_time[::-1]) / self.edge, 1)
        knock = _noise(random, 2048)[:, 0] * np.exp(-np.arange(2048) / 400)
        wave[:2048] += self.knock * abs(wave).max() * knock
        return wave


def _part(random: Generator) -> Audio:
    """One instrument that repeats or holds a few notes."""
    instrument, audio = _Instrument(random), np.zeros((FRAMES, 2), np.float32)
    root = log_uniform(random, 70, 9000 if len(instrument.ratios) == 1 else 900)
    steps = random.choice([0, 2, 3, 5, 7, 10, 12, 15, 19, 24], random.choice([1, 1, 2, 3, 5, 6]))
    frames = min(int(log_uniform(random, 0.1, 40) * RATE), FRAMES)
    period = int(frames * random.choice([0.5, 1, 1, 2]))
    chord = frames > RATE and random.random() < 0.7
    notes = [instrument.note(min(root * 2 ** (step / 12), 15000), frames)[:, None]
             * random.uniform(0.3, 1, 2).astype(np.float32) for step in steps]
    for start in range(0, FRAMES, period if frames < FRAMES else FRAMES):
        for note in notes if chord else [notes[random.integers(len(notes))]]:
            audio[start:start + frames] += note[:FRAMES - start]
    scaled: Audio = audio / audio.std()
    return scaled


def tones(count: int, random: Generator) -> Iterator[Clip]:
    for _ in range(count):
        audio = _part(random)
        if random.random() < 0.3:
            audio += _part(random) * log_uniform(random, 0.1, 1)
        if random.random() < 0.35:
            fall = np.exp(-np.arange(RATE) / RATE / log_uniform(random, 0.03, 0.3))[:, None]
            room = (random.standard_normal((RATE, 2)) * fall).astype(np.float32)
            wet = signal.fftconvolve(audio, room, axes=0)[:FRAMES]
            audio += wet * (log_uniform(random, 0.1, 1) / wet.std())
        if random.random() < 0.6:
            audio += _noise(random) * log_uniform(random, 1e-4, 0.1)
        yield audio, RATE
