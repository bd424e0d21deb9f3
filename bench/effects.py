#!/usr/bin/python3
"""Measures the bass stage and the limiter on a folder of recordings."""

import argparse
from pathlib import Path

import numpy as np

from measure import music
from measure.signals import recordings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="recordings of about 10 s each")
    clips = recordings(parser.parse_args().folder).values()
    rise, sinking = np.transpose([music.on_loud_master(clip) for clip in clips])
    rows = {
        "Treble ducked at `bass.gain` 10, worst clip": max(map(music.treble_ducking, clips)),
        **{f"Bass rise at `input.gain` {gain}, mean":
           np.mean([music.bass_rise(clip, gain) for clip in clips]) for gain in (0, -6)},
        "Loud masters: bass rise, mean": rise.mean(),
        "Loud masters: treble sinks, worst clip": sinking.max(),
        **{f"True peak over the ceiling, input {over} dB over, worst clip":
           max(music.overshoot(clip, over) for clip in clips) for over in (6, 12)},
    }
    print("| | dB |\n|---|---|")
    for name, value in rows.items():
        print(f"| {name} | {value:.2f} |")


if __name__ == "__main__":
    main()
