"""Decodes the clips once, and keeps them on disk."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

import packages
import synthetic
from packages import Clip

CLIPS_PER_PIECE = 5
SPEECH_CLIPS = 220
FULL_SCALE = 32767


def cached(folder: Path, clips: Iterable[Clip]) -> list[Path]:
    """The clips' files. `clips` is only read if an earlier run has not finished with it."""
    if not folder.exists():
        partial = folder.with_name(folder.name + ".partial")
        partial.mkdir(parents=True, exist_ok=True)
        for index, (audio, rate) in enumerate(clips):
            scaled = np.rint(audio * np.float32(FULL_SCALE / abs(audio).max()))
            np.save(partial / f"{index:04}-{rate}.npy", scaled.astype(np.int16, order="C"))
        partial.rename(folder)
    return sorted(folder.glob("*.npy"))


def load(path: Path) -> Clip:
    return np.load(path) * np.float32(1 / FULL_SCALE), int(path.stem.split("-")[1])


def of_package(package: str, work: Path) -> list[Path]:
    folder, random = packages.fetch(package, work), np.random.default_rng(list(package.encode()))
    held_out = package in packages.HELD_OUT
    if package in packages.SPEECH:
        clips = packages.speech(folder, 8 if held_out else SPEECH_CLIPS, random)
    else:
        clips = packages.music(folder, 1 if held_out else CLIPS_PER_PIECE, random)
    return cached(work / "clips" / package, clips)


def for_training(work: Path) -> list[tuple[list[Path], float]]:
    """Each kind of clip, with its share of the scenes."""
    clips = {package: of_package(package, work) for package in packages.TRAINED_ON}
    speech = [path for package in packages.SPEECH for path in clips.pop(package, [])]
    noises = cached(work / "clips/noises", synthetic.noises(40, np.random.default_rng(1)))
    tones = cached(work / "clips/tones", synthetic.tones(240, np.random.default_rng(2)))
    return [([path for paths in clips.values() for path in paths], 0.68), (speech, 0.13),
            (noises, 0.07), (tones, 0.12)]
