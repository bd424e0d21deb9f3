"""Adds faults to a clip, so that the truth is known."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

import front_end
from front_end import CELLS, SPECTRUM_SECONDS, cell_to_hz
from measure.plugin import Audio
from synthetic import log_uniform

BLOCKS_PER_HOP = 4


@dataclass(frozen=True)
class Fault:
    """A pair of poles and a pair of zeros. With no `skew`, it is the Cookbook's bell."""
    hz: Audio  # for each spectrum
    gain: Audio  # in dB, for each spectrum; 0 while it is off
    q: float
    skew: float  # moves the zeros, as when a resonator is mixed in at another phase
    lasting: bool

    def sections(self, rate: float, hz: Audio, gain: Audio) -> Audio:
        angle, root = 2 * np.pi * hz / rate, 10 ** (gain / 40)
        alpha = np.sin(angle) / (2 * self.q)
        zero_angle = angle + self.skew * alpha * (root - 1 / root)
        sections: Audio = np.stack([1 + alpha * root, -2 * np.cos(zero_angle), 1 - alpha * root,
                                    -2 * np.cos(angle), 1 - alpha / root], 1)
        scaled: Audio = sections / (1 + alpha / root)[:, None]
        return scaled

    def heights(self, rate: float) -> Audio:
        """A lasting fault's highest gain in each cell."""
        b0, b1, b2, a1, a2 = self.sections(rate, self.hz[:1], self.gain.max(keepdims=True))[0]
        hz = np.minimum(cell_to_hz(np.arange(-0.45, CELLS - 0.5, 0.1)), rate / 2)
        z = np.exp(-2j * np.pi * hz / rate)
        gain = abs((b0 + z * (b1 + z * b2)) / (1 + z * (a1 + z * a2)))
        heights: Audio = 20 * np.log10(gain.reshape(CELLS, 10).max(1))
        return heights


@dataclass(frozen=True)
class Scene:
    power: Audio  # spectra by cells
    faults: list[tuple[Fault, Audio]]  # each with its heights

    def then(self, other: "Scene", at: int) -> "Scene":
        """A change of track after `at` spectra."""
        n = len(other.power)
        before = [(replace(f, hz=np.pad(f.hz[:at], (0, n), "edge"),
                           gain=np.pad(f.gain[:at], (0, n))), h) for f, h in self.faults]
        after = [(replace(f, hz=np.pad(f.hz, (at, 0), "edge"), gain=np.pad(f.gain, (at, 0))), h)
                 for f, h in other.faults]
        return Scene(np.concatenate([self.power[:at], other.power]), before + after)


def _lasting(hz: float, n: int, random: Generator) -> Fault:
    height = random.uniform(8, 21) if random.random() < 0.93 else random.uniform(21, 30)
    gain, switch = np.full(n, height), random.random()
    if switch < 0.08:
        gain[:random.integers(n // 8, n * 3 // 4)] = 0
    elif switch < 0.2:
        gain[random.integers(n // 8, n * 3 // 4):] = 0
    skew = random.uniform(-0.5, 0.5) * (random.random() < 0.3)
    return Fault(np.full(n, hz), gain, log_uniform(random, 4 if hz > 3000 else 6, 45), skew, True)


def _passing(n: int, top_hz: float, random: Generator) -> Fault:
    """A resonance that sweeps, or one that rings now and then."""
    time, gain = np.arange(n) * SPECTRUM_SECONDS, np.full(n, random.uniform(12, 24))
    hz = np.full(n, log_uniform(random, 250, top_hz / 2))
    if random.random() < 0.6:
        span = min(random.uniform(1, 4), np.log2(top_hz / hz[0]))
        hz *= np.exp2(abs((time * log_uniform(random, 0.25, 3) + 9) % (2 * span) - span))
    else:
        gain *= (time + 9) % random.uniform(1.5, 4) < random.uniform(0.15, 0.6)
    return Fault(hz, gain, log_uniform(random, 6, 25), 0, False)


def _faults(n: int, top_hz: float, passing: float, random: Generator) -> list[Fault]:
    if random.random() < passing:
        return [_passing(n, top_hz, random)]
    top_cell = float(front_end.hz_to_cell(top_hz))
    cells: list[float] = []
    count = random.choice([0, 1, 2, 3, 4, 5, 9], p=[0.16, 0.2, 0.16, 0.16, 0.16, 0.13, 0.03])
    # Low resonances are the hard ones, so they come up more often.
    for cell in 6 + (top_cell - 6) * random.random(count) ** 1.25:
        if all(abs(cell - other) > (14 if random.random() < 0.8 else 4) for other in cells):
            cells.append(cell)
    return [_lasting(float(cell_to_hz(cell)), n, random) for cell in cells]


def _colour(random: Generator) -> Audio:
    """A broad equaliser curve, sometimes with a codec's or a telephone's cut-off. No fault."""
    cells, db = np.arange(CELLS), np.zeros(CELLS)
    for _ in range(random.integers(3)):
        db += random.normal(0, 5) * np.exp(-((cells - random.uniform(0, CELLS))
                                             / random.uniform(20, 60)) ** 2)
    if random.random() < 0.2:
        db -= np.clip((cells - random.uniform(100, 180)) * log_uniform(random, 3, 40), 0, 100)
    colour: Audio = (10 ** (db / 10)).astype(np.float32)
    return colour


def scene(audio: Audio, true_rate: int, is_noise: bool, random: Generator) -> Scene:
    """`audio` is overwritten. It is played at another rate, which changes its pitch and tempo."""
    rate = min(true_rate * log_uniform(random, 0.72, 1.3), 48000 * random.uniform(0.97, 1))
    hop = front_end.hop_at(rate)
    n = len(audio) // hop
    audio = audio[:n * hop]
    faults = _faults(n, min(14000, 0.42 * rate), 0.4 if is_noise else 0.08, random)
    places = np.arange(n * BLOCKS_PER_HOP) / BLOCKS_PER_HOP
    for fault in faults:
        hz, gain = np.interp(places, np.arange(n), fault.hz), fault.gain.repeat(BLOCKS_PER_HOP)
        front_end.filter_in_place(audio, fault.sections(rate, hz, gain), hop // BLOCKS_PER_HOP)
    if is_noise and random.random() < 0.2:
        whistle = log_uniform(random, 300, 0.4 * rate)
        wave = np.sin(2 * np.pi * whistle / rate * np.arange(len(audio)))
        audio += (wave * audio.std() * log_uniform(random, 0.1, 3)).astype(np.float32)[:, None]
        faults.append(Fault(np.full(n, whistle), np.full(n, 20.), 30, 0, False))
    return Scene(front_end.spectra(audio, rate) * _colour(random),
                 [(fault, fault.heights(rate)) for fault in faults])
