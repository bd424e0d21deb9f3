#!/usr/bin/python3
"""Scores the resonance suppressor on synthetic signals and on a folder of recordings."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from measure import suppression
from measure.plugin import Audio
from measure.signals import pink, recordings, sine
from measure.suppression import FREQUENCIES, GAINS, mean_removed

TONES = (440, 1000, 3217, 7919)


def pair(first: float, second: float) -> str:
    return f"{first:.2f} / {second:.2f}"


def score(clips: list[Audio], depth: float) -> dict[str, str]:
    settings = {"suppress.depth": depth}
    in_noise = suppression.removals(pink(), settings)
    in_clips = [case for clip in clips for case in suppression.removals(clip, settings)]
    harms = [suppression.harm(clip, settings) for clip in clips]
    thirds = [harm.worst_third for harm in harms]
    lost = [harm.loudness_lost for harm in harms]
    return {
        "Removed from pink noise, +12 / +18": pair(*(mean_removed(in_noise, g) for g in GAINS)),
        "Removed from the clips, +12 / +18": pair(*(mean_removed(in_clips, g) for g in GAINS)),
        **{f"… at {hz} Hz": pair(*(mean_removed((c for c in in_clips if c.hz == hz), gain)
                                   for gain in GAINS))
           for hz in FREQUENCIES},
        "Change over an octave away, mean":
            f"{np.mean([case.collateral for case in in_noise + in_clips]):.2f}",
        "Clean pink noise, worst third": f"{suppression.harm(pink(), settings).worst_third:.2f}",
        "Clean clips, LU lost, mean / worst": pair(float(np.mean(lost)), max(lost)),
        "Clean clips, worst third, mean / worst": pair(float(np.mean(thirds)), max(thirds)),
        "A lone tone, LU lost":
            f"{max(suppression.harm(sine(hz, 8), settings).loudness_lost for hz in TONES):z.2f}",
        "Clean clips, pumping, mean": f"{np.mean([harm.pumping for harm in harms]):.2f}",
        "Removed from a sweep, 0.5 / 2 octaves a second":
            pair(*(suppression.removed_from_sweep(settings, speed) for speed in (0.5, 2))),
        "Spread of removal, −50 to −10 dBFS":
            f"{np.ptp(suppression.removed_by_level(settings)):.2f}",
        "Sidebands on a steady sine": f"{suppression.sidebands(settings):.0f}",
        "Pre-echo or latency, frames": str(suppression.click_onset(settings)),
        "Attack / release at 1.5 kHz, ms":
            "{} / {}".format(*suppression.reaction_ms(settings, 1500)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="recordings of about 10 s each")
    parser.add_argument("--depth", type=float, nargs="+", default=[0, 6, 12], metavar="DB")
    args = parser.parse_args()

    with ProcessPoolExecutor() as pool:
        columns = list(pool.map(partial(score, list(recordings(args.folder).values())), args.depth))
    print("| dB |", " | ".join(f"depth {depth:g}" for depth in args.depth), "|")
    print("|---" * (len(columns) + 1) + "|")
    for row in columns[0]:
        print(f"| {row} |", " | ".join(column[row] for column in columns), "|")


if __name__ == "__main__":
    main()
