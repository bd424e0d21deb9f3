"""What the bass stage and the limiter do to music. docs/figures/sound.md says what each means."""

from collections.abc import Mapping

import numpy as np

from measure.levels import Spectrum, band_frames, true_peak
from measure.plugin import Audio, process
from measure.signals import RATE, from_db

TREBLE = (2000, 8000)
BASS_AT_10 = {"suppress.enabled": 0, "bass.gain": 10, "bass.headroom": 0}
LIMITER = {"suppress.enabled": 0, "bass.enabled": 0}


def peaking_at(audio: Audio, dbfs: float) -> Audio:
    scaled: Audio = audio * (from_db(dbfs) / abs(audio).max())
    return scaled


def _changes(before: Audio, after: Audio) -> tuple[float, float]:
    """How far the bass rose against the treble, and how far the treble sank."""
    old, new = Spectrum.of(before), Spectrum.of(after)
    treble = new.band(*TREBLE) - old.band(*TREBLE)
    return new.band(0, 120) - old.band(0, 120) - treble, -treble


def treble_ducking(clip: Audio) -> float:
    """The 99th percentile over the 50 ms frames that have any treble."""
    audio = peaking_at(clip, -1)
    before = band_frames(audio, *TREBLE, 0.05)
    after = band_frames(process(audio, BASS_AT_10, aligned=True), *TREBLE, 0.05)
    return float(np.percentile((before - after)[before > before.max() - 60], 99))


def bass_rise(clip: Audio, input_gain: float) -> float:
    audio = peaking_at(clip, -1)
    return _changes(audio, process(audio, {**BASS_AT_10, "input.gain": input_gain}))[0]


def on_loud_master(clip: Audio) -> tuple[float, float]:
    """The bass's rise and the treble's sinking at the default settings, after 10 s."""
    master = process(peaking_at(clip, 0), {**LIMITER, "input.gain": 6, "limiter.ceiling": 0})
    looped = np.tile(master, (1 + int(np.ceil(10 * RATE / len(master))), 1))
    return _changes(master, process(looped, {"suppress.enabled": 0}, aligned=True)[-len(master):])


def overshoot(clip: Audio, over_db: float, rate: int = RATE,
              settings: Mapping[str, float] = LIMITER) -> float:
    """The true peak against a ceiling of -1 dBTP, of music that would peak `over_db` above it."""
    loud = {"input.gain": over_db, **settings, "limiter.ceiling": -1}
    return true_peak(process(peaking_at(clip, -1), loud, rate)) + 1
