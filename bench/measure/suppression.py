"""Black-box figures for the resonance suppressor. docs/figures/sound.md says what each means."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import fft, signal

from measure.levels import HALF_A_THIRD, THIRDS, Spectrum, db, lufs
from measure.plugin import Audio, process
from measure.signals import RATE, bell, from_db, pink, resonate, sine

Settings = Mapping[str, float]

FREQUENCIES = (300, 700, 1500, 3200, 8000)
GAINS = (12, 18)
RESONANCES = [(hz, gain, q) for hz in FREQUENCIES for gain in GAINS for q in (10, 30)]

# Audio is played this much lower, so that the limiter stays idle.
HEADROOM_DB = 24


def suppress(audio: Audio, settings: Settings, rate: int = RATE,
             side: Audio | None = None) -> Audio:
    """The suppressor's output alone. Nothing is realigned, so any delay shows."""
    alone = {"bass.enabled": 0, "limiter.lookahead": 0, "suppress.input_trim": HEADROOM_DB}
    low = from_db(-HEADROOM_DB)
    quiet_side = None if side is None else side * low
    return process(audio * low, {**alone, **settings}, rate, quiet_side).astype(float) / low


def settled(audio: Audio, rate: int = RATE) -> Spectrum:
    """The first second is not scored."""
    return Spectrum.of(audio[rate:], rate)


def holds_content(thirds: Audio) -> Audio:
    result: Audio = thirds > thirds.max() - 40
    return result


@dataclass(frozen=True)
class Removal:
    hz: float
    gain: float
    removed: float  # of the excess in the resonance's own band
    collateral: float  # the largest change that it causes in a third over an octave away


def removals(audio: Audio, settings: Settings,
             resonances: Iterable[tuple[float, float, float]] = RESONANCES,
             rate: int = RATE) -> list[Removal]:
    """Adds each resonance, and compares the result with that of the clean audio.

    A resonance where the audio has next to nothing is left out.
    """
    clean_in, clean_out = settled(audio, rate), settled(suppress(audio, settings, rate), rate)
    clean_change = clean_out.thirds() - clean_in.thirds()
    result = []
    for hz, gain, q in resonances:
        if clean_in.around(hz, 25) <= db(clean_in.power.sum()) - 55:
            continue
        ringing = resonate(audio, hz, gain, q, rate)
        going_in = settled(ringing, rate)
        coming_out = settled(suppress(ringing, settings, rate), rate)
        excess_in = going_in.around(hz, q) - clean_in.around(hz, q)
        excess_out = coming_out.around(hz, q) - clean_out.around(hz, q)
        far = (abs(np.log2(THIRDS / hz)) > 1 + 1 / 6) & holds_content(clean_in.thirds())
        change = coming_out.thirds() - going_in.thirds() - clean_change
        result.append(Removal(hz, gain, excess_in - excess_out, float(abs(change[far]).max())))
    return result


def mean_removed(cases: Iterable[Removal], gain: float) -> float:
    return float(np.mean([case.removed for case in cases if case.gain == gain]))


@dataclass(frozen=True)
class Harm:
    loudness_lost: float
    worst_third: float
    pumping: float  # RMS change of the thirds in 85 ms frames


def _third_frames(audio: Audio) -> Audio:
    hz, _, power = signal.spectrogram(audio[RATE:].T, RATE, "hann", 4096, 2048, detrend=False)
    return db([power[:, (hz >= centre / HALF_A_THIRD) & (hz < centre * HALF_A_THIRD)].sum((0, 1))
               for centre in THIRDS[3:]])


def harm(audio: Audio, settings: Settings) -> Harm:
    """What the suppressor does to audio that needs nothing."""
    output = suppress(audio, settings)
    thirds, frames = settled(audio).thirds(), _third_frames(audio)
    change = (settled(output).thirds() - thirds)[holds_content(thirds)]
    moving = (_third_frames(output) - frames)[holds_content(frames)]
    return Harm(lufs(audio[RATE:]) - lufs(output[RATE:]), float(abs(change).max()),
                float(np.sqrt((moving ** 2).mean())))


@cache
def _swept(octaves_a_second: float) -> tuple[Audio, Audio, Audio]:
    clean = pink(10, seed=2)
    octaves = np.arange(len(clean)) / RATE * octaves_a_second
    track: Audio = 500 * np.exp2(3 - abs(octaves % 6 - 3))
    ringing, state = np.empty_like(clean), np.zeros((2, 2))
    for at in range(0, len(clean), 32):
        part = slice(at, at + 32)
        ringing[part], state = signal.lfilter(*bell(track[at], 18, 10), clean[part], 0, state)
    return clean, ringing, track


def removed_from_sweep(settings: Settings, octaves_a_second: float) -> float:
    """Along the track of a bell of 18 dB, Q 10, that moves between 500 and 4000 Hz."""
    clean, ringing, track = _swept(octaves_a_second)

    def level(audio: Audio) -> float:
        hz, times, power = signal.spectrogram(audio.T, RATE, "hann", 2048, 1536, detrend=False)
        on_track = abs(hz[:, None] / track[(times * RATE).astype(int)] - 1) < 0.05
        return float(db((power.sum(0) * on_track).sum(0))[times > 1].mean())

    excess_out = level(suppress(ringing, settings)) - level(suppress(clean, settings))
    return level(ringing) - level(clean) - excess_out


def removed_by_level(settings: Settings) -> list[float]:
    """From pink noise at -50, -40, ... -10 dBFS."""
    return [removals(pink(5, level), settings, [(1500, 18, 10)])[0].removed
            for level in range(-50, 0, 10)]


def sidebands(settings: Settings) -> float:
    """All output over 10 Hz away from a steady sine, against the sine; the worst of four."""
    worst = -np.inf
    for hz in (440, 1000, 3217, 7919):
        output = suppress(sine(hz, 8), settings)[5 * RATE:7 * RATE, 0]
        power = abs(fft.rfft(output * signal.windows.kaiser(len(output), 20))) ** 2
        near = abs(fft.rfftfreq(len(output), 1 / RATE) - hz) <= 10
        worst = max(worst, float(db(power[~near].sum() / power[near].sum())))
    return worst


def click_onset(settings: Settings) -> int:
    """Frames from a click to the first output that it changes, while a cut is active.

    Under 0 is pre-echo, and over 0 is latency. It is the furthest from 0 of four clicks.
    """
    noise = resonate(pink(3, -40), 1500, 18, 10)
    plain, onsets = suppress(noise, settings), []
    for at in range(2 * RATE, 2 * RATE + 4 * 131, 131):
        clicked = noise.copy()
        clicked[at] += 0.5
        onsets.append(int((suppress(clicked, settings) != plain).any(1).argmax()) - at)
    return max(onsets, key=abs)


def reaction_ms(settings: Settings, hz: float) -> tuple[int, int]:
    """Attack to 63 % and release to 37 % of the cut on a bell that rings for 0.5 s in every 3."""
    clean = pink(37, seed=3)
    seconds = np.arange(len(clean)) / RATE
    on = ((seconds - 1) % 3 < 0.5) & (seconds >= 1)
    audio = np.where(on[:, None], resonate(clean, hz, 18, 10), clean)
    band = signal.butter(1, [hz * 0.96, hz * 1.04], "band", fs=RATE, output="sos")

    def each_ms(sound: Audio) -> Audio:
        power = (signal.sosfiltfilt(band, sound, axis=0) ** 2).sum(1)[RATE // 2:][:36 * RATE]
        return db(np.convolve(power.reshape(12, -1, 48).mean((0, 2)), np.ones(7), "same"))

    cut = each_ms(audio) - each_ms(suppress(audio, settings))
    cut -= cut[100:400].mean()
    top = cut[850:980].mean()
    return int((cut[450:] > 0.63 * top).argmax()) - 50, int((cut[980:] < 0.37 * top).argmax()) - 20
