#!/usr/bin/python3
"""Measures the leveller and the preset `night`, for docs/figures/dynamics.md."""

import argparse
import subprocess
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from measure.levels import K_WEIGHTING, db, lufs
from measure.plugin import BUILD, Audio, process
from measure.signals import RATE, from_db, pink, recordings

LEVELLER = {"bass.enabled": 0, "suppress.enabled": 0, "level.enabled": 1}
PASSAGE = 20 * RATE
PASSAGE_LUFS = (-23, -36, -14, -32, -16)
HISS_LUFS, LOUD_LUFS, DIALOGUE_LUFS = -60, -12, -38
STEP = RATE // 10


@dataclass(frozen=True)
class Levelling:
    spread: float
    music_wander: float
    speech_wander: float
    overshoot: float
    rise_in_hiss: float


def at_loudness(audio: Audio, level: float, frames: int = PASSAGE) -> Audio:
    looped = np.tile(audio, (frames // len(audio) + 1, 1))[:frames]
    result: Audio = looped * from_db(level - lufs(looped))
    return result


def step_powers(audio: Audio) -> Audio:
    power = (signal.sosfilt(K_WEIGHTING, audio, axis=0) ** 2).sum(1)
    result: Audio = power.reshape(-1, STEP).mean(1)
    return result


def level_passages(music: Audio, speech: Audio, values: dict[str, float]) -> Levelling:
    """Music and speech in turn, then hiss, then loud music."""
    parts = [at_loudness(speech if index % 2 else music, level)
             for index, level in enumerate(PASSAGE_LUFS)]
    parts += [at_loudness(pink(5), HISS_LUFS), at_loudness(music, PASSAGE_LUFS[2])]
    played = np.concatenate(parts)
    heard = process(played, values, aligned=True)
    before, after = (step_powers(audio).reshape(len(parts), -1) for audio in (played, heard))
    gain, half = db(after) - db(before), before.shape[1] // 2
    settled = [lufs(part[PASSAGE // 2:]) for part in np.split(heard, len(parts))]

    def wander(index: int) -> float:
        sounding = before[index, half:] > before[index].mean() / 1000
        return float(np.ptp(np.percentile(gain[index, half:][sounding], [5, 95])))

    def overshoot(index: int) -> float:
        momentary = db(np.convolve(after[index], np.ones(4) / 4, "valid")) - 0.691
        return float(momentary.max() - settled[index])

    return Levelling(spread=float(np.ptp(settled[:5])),
                     music_wander=max(map(wander, (0, 2, 4))),
                     speech_wander=max(map(wander, (1, 3))),
                     overshoot=max(map(overshoot, (2, 4, 6))),
                     rise_in_hiss=float(gain[5, 1:].max() - gain[5, 1]))


def night(music: Audio, speech: Audio, seconds: int, channels: int) -> tuple[float, float]:
    """The gap between loud scenes and dialogue that is left, and the dialogue's gain."""
    frames = seconds * RATE
    talk, loud = np.zeros((2, frames, channels))
    loud[:, :2] = at_loudness(music, LOUD_LUFS, frames)
    if channels == 2:
        talk[:] = at_loudness(speech, DIALOGUE_LUFS, frames)
    else:
        talk[:, 2:3] = at_loudness(speech[:, :1], DIALOGUE_LUFS, frames)
    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(f"{folder}/in.wav", np.concatenate([talk, loud] * 3), RATE, "FLOAT")
        subprocess.run([BUILD / "render/velour-render", "--preset=night", "in.wav", "out.wav"],
                       cwd=folder, env={"HOME": folder}, check=True)
        scenes = np.split(soundfile.read(f"{folder}/out.wav")[0], 6)
    dialogue = lufs(np.concatenate(scenes[::2]))
    return lufs(np.concatenate(scenes[1::2])) - dialogue, dialogue - DIALOGUE_LUFS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("music", type=Path, help="a folder of recordings")
    parser.add_argument("speech", type=Path, help="another")
    args = parser.parse_args()
    speech = list(recordings(args.speech).values())
    pairs = [(clip, speech[index % len(speech)])
             for index, clip in enumerate(recordings(args.music).values())]
    rows = [asdict(level_passages(*pair, dict(LEVELLER))) for pair in pairs]
    for row, pair in zip(rows, pairs):
        for seconds, channels in ((4, 2), (20, 2), (4, 6), (20, 6)):
            name = f"night, {channels} channels, scenes of {seconds} s"
            row[f"{name}: gap"], row[f"{name}: dialogue"] = night(*pair, seconds, channels)
    print("| Figure | Least | Median | Most |\n|---|---|---|---|")
    for name in rows[0]:
        cells = np.percentile([row[name] for row in rows], [0, 50, 100])
        print(f"| {name} |", " | ".join(f"{cell:z.1f}" for cell in cells), "|")


if __name__ == "__main__":
    main()
