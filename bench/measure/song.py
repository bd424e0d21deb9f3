"""A synthesised piece in A minor, for measuring where there are no recordings."""

import numpy as np
from scipy import signal

from measure.plugin import Audio
from measure.signals import RATE, from_db

TONIC_HZ = 440.0
BEAT = RATE // 2
# In semitones from the tonic: one chord a bar, and the scale that the tune walks on.
CHORDS = [(0, 3, 7), (-4, 0, 3), (0, 3, 7), (-2, 2, 5)]
SCALE = [0, 2, 3, 5, 7, 8, 10, 12]


def _note(semitones: float, frames: int, decay_seconds: float) -> Audio:
    seconds = np.arange(frames) / RATE
    hz = TONIC_HZ * 2 ** (semitones / 12)
    partials = np.arange(1, 9)[:, None]
    wave = (np.sin(2 * np.pi * hz * partials * seconds) / partials ** 1.3).sum(0)
    note: Audio = wave * np.exp(-seconds / decay_seconds) * signal.windows.tukey(frames, 0.02)
    return note


def _kick() -> Audio:
    seconds = np.arange(BEAT) / RATE
    turns = 50 * seconds + 3 * (1 - np.exp(-seconds / 0.03))
    kick: Audio = np.sin(2 * np.pi * turns) * np.exp(-seconds / 0.07)
    return kick


def song(seconds: float = 10, seed: int = 1) -> Audio:
    """Drums, bass, chords and a tune that favours the tonic, peaking at -1 dBFS."""
    random = np.random.default_rng(seed)
    n_beats = int(np.ceil(seconds * RATE / BEAT))
    audio = np.zeros(((n_beats + 4) * BEAT, 2))
    notes = {(step, beats): _note(step, beats * BEAT, 0.4 * beats)
             for step in range(-40, 13) for beats in (1, 4)}

    def play(beat: float, sound: Audio, gain: float, pan: float = 0) -> None:
        at = int(beat * BEAT)
        audio[at:at + len(sound)] += gain * sound[:, None] * [1 - pan, 1 + pan]

    def hiss(decay_seconds: float, low: float, high: float) -> Audio:
        burst = random.standard_normal(BEAT) * np.exp(-np.arange(BEAT) / RATE / decay_seconds)
        sound: Audio = signal.lfilter(*signal.butter(1, [low, high], "band", fs=RATE), burst)
        return sound

    for beat in range(n_beats):
        chord = CHORDS[beat // 4 % len(CHORDS)]
        if beat % 4 == 0:
            for voice, step in enumerate(chord):
                play(beat, notes[step - 12, 4], 0.1, 0.5 * (voice - 1))
        play(beat, notes[chord[0] - 36, 1], 0.15)
        play(beat, notes[0 if random.random() < 0.3 else random.choice(SCALE), 1], 0.12, 0.2)
        play(beat, hiss(0.08, 200, 4000) if beat % 2 else _kick(), 0.5)
        play(beat + 0.5, hiss(0.04, 5000, 12000), 0.15, -0.3)

    audio = audio[:round(seconds * RATE)]
    piece: Audio = audio * (from_db(-1) / abs(audio).max())
    return piece
