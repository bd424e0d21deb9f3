#!/usr/bin/python3
"""Measures the shipped presets on a folder of recordings, and checks each against its purpose."""

import argparse
import json
import subprocess
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path

import numpy as np
from scipy import signal

from measure.levels import Spectrum, db, lufs
from measure.plugin import BUILD, Audio, process
from measure.signals import RATE, pink, recordings, sine
from measure.suppression import Settings, removals

MOST_LOUDNESS_CHANGE_LU = 3
SILENT_DB = -99
# These are meant to change the loudness, which dynamics.py measures.
LEVELLING = ("night", "even")


@dataclass(frozen=True)
class Figures:
    """Means over the recordings, in dB unless named. docs/figures/presets.md defines them."""

    loudness: float
    deep: float
    bass: float
    warmth: float
    width: float
    cross: float
    overtones: float
    boom_removed: float
    harsh_removed: float
    decay_s: float
    delay_ms: float


PURPOSES: dict[str, Callable[[Figures], bool]] = {
    "default": lambda f: 2 <= f.bass <= 5 and f.harsh_removed >= 2,
    "music": lambda f: f.bass >= 4 and -25 <= f.width <= -12,
    "bass": lambda f: f.deep >= 8,
    "laptop": lambda f: f.warmth >= 2.5 and f.deep <= 0.5 and f.overtones >= -15,
    "movie": lambda f: f.deep >= 5 and abs(f.warmth) <= 1 and 0.4 <= f.decay_s <= 1,
    "night": lambda f: f.bass <= 1,
    "even": lambda f: 2 <= f.bass <= 5 and f.harsh_removed >= 2,
    "headphones": lambda f: -10 <= f.cross <= -3 and f.width == SILENT_DB,
    "hall": lambda f: f.decay_s >= 1.8,
    "wide": lambda f: f.width >= -8 and f.decay_s < 0.2,
    "game": lambda f: f.delay_ms == 0 and f.bass >= 3 and f.width == SILENT_DB
    and abs(f.harsh_removed) < 0.1,
    "smooth": lambda f: f.harsh_removed >= 7,
    "voice": lambda f: f.boom_removed >= 2.5 and f.harsh_removed >= 7 and f.bass <= 1,
}


def shipped(name: str) -> Settings:
    """With no home, none of the user's presets can hide it."""
    text = subprocess.check_output([BUILD / "ctl/velourctl", "preset", "show", name, "--json"],
                                   env={"HOME": "/nonexistent"})
    values: Settings = json.loads(text)["values"]
    return values


def rise(before: Spectrum, after: Spectrum, low: float, high: float) -> float:
    return (after.band(low, high) - before.band(low, high)
            - (after.band(1000, 8000) - before.band(1000, 8000)))


def width(audio: Audio, values: Settings) -> float:
    left, right = process(audio.mean(1, keepdims=True).repeat(2, 1), values).astype(float).T
    return max(float(db(((left - right) ** 2).sum() / ((left + right) ** 2).sum())), SILENT_DB)


def cross(values: Settings) -> float:
    left, right = (process(sine(300, 1, 0.05) * [1, 0], values).astype(float) ** 2).sum(0)
    return max(float(db(right / left)), SILENT_DB)


def overtones(values: Settings) -> float:
    note = sine(60, 3, 0.05)
    added = Spectrum.of(process(note, values)[RATE:]).band(100, 700)
    return float(np.round(max(added - Spectrum.of(note[RATE:]).band(50, 70), SILENT_DB)))


def removed(audio: Audio, values: Settings, frequencies: tuple[float, ...]) -> list[float]:
    return [case.removed for case in removals(audio, values, [(hz, 18, 10) for hz in frequencies])]


def decay_seconds(values: Settings) -> float:
    """Twice the time that an impulse's echoes above 500 Hz take to lose 30 dB."""
    impulse = np.zeros((8 * RATE, 2))
    impulse[0] = 0.1
    high_pass = signal.butter(4, 500, "high", fs=RATE, output="sos")
    response = signal.sosfilt(high_pass, process(impulse, values, aligned=True), axis=0)
    left = db(np.cumsum((response[RATE // 250:] ** 2).sum(1)[::-1])[::-1])
    return 2 * int((left < left[0] - 30).argmax()) / RATE if left[0] > SILENT_DB else 0


def delay_ms(values: Settings) -> float:
    noise = np.diff(pink(0.5, -40), axis=0)
    likeness = signal.correlate(process(noise, values)[:, 0], noise[:, 0])
    return 1000 * (int(likeness.argmax()) - (len(noise) - 1)) / RATE


def measure(clips: list[Audio], name: str) -> Figures:
    values = shipped(name)
    outputs = [process(clip, values, aligned=True) for clip in clips]
    spectra = [(Spectrum.of(clip), Spectrum.of(output)) for clip, output in zip(clips, outputs)]

    def mean_rise(low: float, high: float) -> float:
        return float(np.mean([rise(before, after, low, high) for before, after in spectra]))

    def mean_removed(*frequencies: float) -> float:
        return float(np.mean([x for clip in clips for x in removed(clip, values, frequencies)]))

    return Figures(
        loudness=float(np.mean([lufs(out) - lufs(clip) for clip, out in zip(clips, outputs)])),
        deep=mean_rise(25, 60),
        bass=mean_rise(20, 120),
        warmth=mean_rise(200, 400),
        width=float(np.mean([width(clip, values) for clip in clips])),
        cross=cross(values),
        overtones=overtones(values),
        boom_removed=mean_removed(200, 300),
        harsh_removed=mean_removed(3200, 6500),
        decay_s=decay_seconds(values),
        delay_ms=delay_ms(values),
    )


def holds(name: str, figures: Figures) -> bool:
    as_loud = name in LEVELLING or abs(figures.loudness) <= MOST_LOUDNESS_CHANGE_LU
    return as_loud and PURPOSES[name](figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="recordings of about 10 s each")
    parser.add_argument("--preset", nargs="+", choices=PURPOSES, default=list(PURPOSES))
    args = parser.parse_args()
    if not args.folder.is_dir():
        parser.error(f"{args.folder} is not a folder")

    with ProcessPoolExecutor() as pool:
        rows = dict(zip(args.preset, pool.map(
            partial(measure, list(recordings(args.folder).values())), args.preset)))
    columns = [field.name for field in fields(Figures)]
    titles = [name.capitalize().replace("_", " ") for name in columns]
    print("| Preset |", " | ".join(titles), "| Holds |\n" + "|---" * (len(columns) + 2) + "|")
    for name, figures in rows.items():
        cells = [f"{getattr(figures, column):z.1f}".replace(f"{SILENT_DB}.0", "none")
                 for column in columns]
        print(f"| `{name}` |", " | ".join(cells), "| yes |" if holds(name, figures) else "| NO |")
    raise SystemExit(not all(holds(name, figures) for name, figures in rows.items()))


if __name__ == "__main__":
    main()
