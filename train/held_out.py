#!/usr/bin/python3
"""Cuts clips from the packages that the network is not trained on, for bench/suppressor.py."""

import argparse
import sys
from pathlib import Path

import soundfile

sys.path.append(str(Path(__file__).resolve().parents[1] / "bench"))

import corpus  # noqa: E402
import packages  # noqa: E402

SECONDS = 10
CLIPS_PER_PACKAGE = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the one for train.py; clips go to its held-out/")
    work = parser.parse_args().folder
    (work / "held-out").mkdir(parents=True, exist_ok=True)
    for package in packages.HELD_OUT:
        for index, path in enumerate(corpus.of_package(package, work)[:CLIPS_PER_PACKAGE]):
            audio, rate = corpus.load(path)
            soundfile.write(work / f"held-out/{package}-{index}.flac", audio[:SECONDS * rate], rate)


if __name__ == "__main__":
    main()
