"""The Debian packages that the network learns from, and clips cut from them."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from measure.plugin import Audio

SPEECH = ["fillets-ng-data-cs", "fillets-ng-data-nl"]
TRAINED_ON = ["btanks-data", "drascula-music", "fillets-ng-data-cs", "hedgewars-data",
              "megaglest-data", "nexuiz-music", "supertuxkart-data", "supertux-data",
              "wesnoth-1.16-music"]
HELD_OUT = ["fillets-ng-data-nl", "lincity-ng-data", "planetblupi-music-ogg", "warzone2100-music"]

CLIP_SECONDS = 14
SHORTEST_PIECE_SECONDS = 25
LEAST_RMS = 1e-3

Clip = tuple[Audio, int]  # stereo, and its rate


def fetch(package: str, work: Path) -> Path:
    """The folder with a package's files. The package is not installed."""
    folder, debs = work / "packages" / package, work / "debs"
    if folder.exists():
        return folder
    partial = folder.with_name(package + ".partial")
    for path in (debs, partial):
        path.mkdir(parents=True, exist_ok=True)
    if not any(debs.glob(f"{package}_*.deb")):
        subprocess.run(["apt-get", "download", "-qq", package], cwd=debs, check=True)
    subprocess.run(["dpkg-deb", "-x", next(debs.glob(f"{package}_*.deb")), partial], check=True)
    for archive in sorted(partial.rglob("*.pk3")):
        shutil.unpack_archive(archive, archive.parent, "zip")
    return partial.rename(folder)


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*")
                  if path.suffix in (".ogg", ".opus") and not path.is_symlink())


def _read(path: Path, start: int = 0, frames: int = -1) -> Clip:
    audio, rate = soundfile.read(path, frames, start, dtype="float32", always_2d=True)
    return audio[:, [0, -1]], rate


def music(folder: Path, per_piece: int, random: np.random.Generator) -> Iterator[Clip]:
    """Up to `per_piece` clips of each piece, which do not overlap."""
    for path in _files(folder):
        info = soundfile.info(path)
        frames = CLIP_SECONDS * info.samplerate
        if info.duration < SHORTEST_PIECE_SECONDS:
            continue
        for place in random.permutation(info.frames // frames)[:per_piece]:
            audio, rate = _read(path, int(place) * frames, frames)
            if len(audio) == frames and audio.std() > LEAST_RMS:
                yield audio, rate


def _joined(paths: list[Path], random: np.random.Generator) -> Clip:
    """Short files of one rate in a row, with short pauses."""
    first, rate = _read(paths[random.integers(len(paths))], 0, 48000 * CLIP_SECONDS)
    parts = [first]
    while sum(map(len, parts)) < CLIP_SECONDS * rate:
        audio, its_rate = _read(paths[random.integers(len(paths))], 0, rate * CLIP_SECONDS)
        if its_rate == rate:
            parts += [np.zeros((random.integers(rate // 4), 2), np.float32), audio]
    return np.concatenate(parts)[:CLIP_SECONDS * rate], rate


def speech(folder: Path, count: int, random: np.random.Generator) -> Iterator[Clip]:
    """Each clip has one voice. Files are named LEVEL/LANGUAGE/SCENE-VOICE-LINE."""
    voices: dict[tuple[Path, str], list[Path]] = {}
    for path in _files(folder):
        if path.stem.count("-") >= 2:
            voices.setdefault((path.parent, path.stem.split("-")[1]), []).append(path)
    talkative = [paths for paths in voices.values() if len(paths) >= 4]
    for _ in range(count):
        yield _joined(talkative[random.integers(len(talkative))], random)
