#!/usr/bin/python3
"""Measures the leveller and the presets `even` and `night`, for docs/figures/dynamics.md."""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import soundfile

from measure import levelling
from measure.levelling import at_loudness, powers
from measure.levels import db, lufs
from measure.plugin import BUILD, Audio, process
from measure.signals import RATE, SUFFIXES, pink, read, recordings
from presets import shipped

LEVELLER = {"bass.enabled": 0, "suppress.enabled": 0, "level.enabled": 1}
PASSAGE_SECONDS = 20
PASSAGE_LUFS = (-23, -36, -14, -32, -16)
HISS_LUFS, LOUD_LUFS, DIALOGUE_LUFS = -60, -12, -38
# Speech and the noise under it, in LUFS.
NOISY = ((-16, -40), (-24, -45), (-36, -55))
PLAIN = {"bass.enabled": 0, "suppress.enabled": 0}

Figure = tuple[str, float]


@dataclass(frozen=True)
class Levelling:
    spread: float
    music_wander: float
    speech_wander: float
    overshoot: float
    rise_in_hiss: float


def level_passages(music: Audio, speech: Audio, values: dict[str, float]) -> Levelling:
    """Music and speech in turn, then hiss, then loud music."""
    parts = [at_loudness(speech if index % 2 else music, level, PASSAGE_SECONDS)
             for index, level in enumerate(PASSAGE_LUFS)]
    parts += [at_loudness(pink(5), HISS_LUFS, PASSAGE_SECONDS),
              at_loudness(music, PASSAGE_LUFS[2], PASSAGE_SECONDS)]
    played = np.concatenate(parts)
    heard = process(played, values, aligned=True)
    before, after = (powers(audio, 0.1).reshape(len(parts), -1) for audio in (played, heard))
    gain, half = db(after) - db(before), before.shape[1] // 2
    settled = [lufs(part[len(part) // 2:]) for part in np.split(heard, len(parts))]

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
    talk, loud = np.zeros((2, seconds * RATE, channels))
    loud[:, :2] = at_loudness(music, LOUD_LUFS, seconds)
    if channels == 2:
        talk[:] = at_loudness(speech, DIALOGUE_LUFS, seconds)
    else:
        talk[:, 2:3] = at_loudness(speech[:, :1], DIALOGUE_LUFS, seconds)
    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(f"{folder}/in.wav", np.concatenate([talk, loud] * 3), RATE, "FLOAT")
        subprocess.run([BUILD / "render/velour-render", "--preset=night", "in.wav", "out.wav"],
                       cwd=folder, env={"HOME": folder}, check=True)
        scenes = np.split(soundfile.read(f"{folder}/out.wav")[0], 6)
    dialogue = lufs(np.concatenate(scenes[::2]))
    return lufs(np.concatenate(scenes[1::2])) - dialogue, dialogue - DIALOGUE_LUFS


def in_turn(many: Sequence[Audio], few: Sequence[Audio]) -> Iterator[tuple[Audio, Audio]]:
    for index in range(max(len(many), len(few))):
        yield many[index % len(many)], few[index % len(few)]


def of_pairs(music: list[Audio], voices: list[Audio]) -> Iterator[Figure]:
    even = {**shipped("even"), **PLAIN}
    for clip, voice in in_turn(music, voices):
        yield from asdict(level_passages(clip, voice, dict(LEVELLER))).items()
        for loud, quiet in ((-12, -36), (-14, -28)):
            yield (f"speech at {quiet} LUFS, 3 s after music at {loud}",
                   levelling.error_after_music(clip, loud, voice, quiet, even))
        for seconds, channels in ((4, 2), (20, 2), (4, 6), (20, 6)):
            name = f"night, {channels} channels, scenes of {seconds} s"
            yield from zip((f"{name}: gap", f"{name}: dialogue"),
                           night(clip, voice, seconds, channels))
    for clip in music:
        for name, figure in asdict(levelling.fresh_start(clip, even)).items():
            yield f"fresh start: {name}", figure


def of_alerts(alerts: list[Audio], voices: list[Audio]) -> Iterator[Figure]:
    even = {**shipped("even"), **PLAIN}
    for alert, voice in in_turn(alerts, voices):
        for level in (-36, -28):
            yield (f"speech at {level} LUFS, 1 s after an alert",
                   levelling.error_after_alert(voice, level, alert, even))


def of_noises(noises: list[Audio], voices: list[Audio]) -> Iterator[Figure]:
    values = {**shipped("night"), **PLAIN}
    for noise, voice in in_turn(noises, voices):
        for levels in NOISY:
            for seconds in (3, 10):
                yield (f"night: extra gain in a pause of {seconds} s",
                       levelling.gain_in_pause(voice, noise, levels, seconds, values))


def of_pieces(folder: Path) -> Iterator[Figure]:
    presets = {name: {**shipped(name), **PLAIN} for name in ("even", "night")}
    for path in sorted(path for path in folder.glob("*") if path.suffix in SUFFIXES):
        piece = read(path)
        for figures in levelling.restarts(piece, presets["even"]):
            yield from zip(("restart: most gain", "restart: seconds"), figures)
        for preset, values in presets.items():
            for name, figure in asdict(levelling.pumping(piece, values)).items():
                yield f"{preset} on pieces: {name}", figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("music", type=Path, help="a folder of clips of about 10 s")
    parser.add_argument("speech", type=Path, help="a folder with one voice in each file")
    parser.add_argument("--alerts", type=Path, help="a folder of notification sounds")
    parser.add_argument("--noises", type=Path, help="a folder of background noises")
    parser.add_argument("--pieces", type=Path, help="a folder of whole pieces of music")
    args = parser.parse_args()
    voices = [levelling.from_onset(voice) for voice in recordings(args.speech).values()]
    figures = list(of_pairs(list(recordings(args.music).values()), voices))
    if args.alerts:
        figures += of_alerts(list(recordings(args.alerts).values()), voices)
    if args.noises:
        figures += of_noises(list(recordings(args.noises).values()), voices)
    if args.pieces:
        figures += of_pieces(args.pieces)
    print("| Figure | Cases | Least | Median | 90 % | Most | Mean |\n" + "|---" * 7 + "|")
    for name in dict(figures):
        cases = [figure for its_name, figure in figures if its_name == name]
        cells = [*np.percentile(cases, [0, 50, 90, 100]), np.mean(cases)]
        print(f"| {name} | {len(cases)} |", " | ".join(f"{cell:z.1f}" for cell in cells), "|")


if __name__ == "__main__":
    main()
