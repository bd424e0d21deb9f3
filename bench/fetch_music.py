#!/usr/bin/python3
"""Fills a folder with 10 s clips of the music in Debian packages, which are not installed.

The clips keep their packages' licences, whose texts are put beside them.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import soundfile

from measure.signals import RATE, SUFFIXES, from_db, read

# The suppressor's constants were not tuned on these.
PACKAGES = ["extremetuxracer-data", "frozen-bubble-data", "xmoto-data"]
CLIP_SECONDS = 10
SHORTEST_PIECE_SECONDS = 40


def cut_clips(package: str, folder: Path, work: Path) -> None:
    subprocess.run(["apt-get", "download", "-qq", package], cwd=work, check=True)
    subprocess.run(["dpkg-deb", "-x", next(work.glob("*.deb")), work], check=True)
    shutil.copy(work / "usr/share/doc" / package / "copyright", folder / f"{package}.copyright")
    for path in sorted(work.rglob("*")):
        if path.suffix not in SUFFIXES or path.is_symlink():
            continue
        seconds = soundfile.info(path).duration
        if seconds >= SHORTEST_PIECE_SECONDS:
            clip = read(path, seconds / 3, CLIP_SECONDS)
            clip *= min(1, from_db(-0.1) / abs(clip).max())
            soundfile.write(folder / f"{package}-{path.stem}.flac", clip, RATE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("packages", nargs="*", default=PACKAGES)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for package in args.packages:
        with tempfile.TemporaryDirectory() as work:
            cut_clips(package, args.folder, Path(work))


if __name__ == "__main__":
    main()
