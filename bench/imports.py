#!/usr/bin/python3
"""Plays music through Easy Effects and through Velour's import of each preset in a folder.

It needs Easy Effects, its plugins and Xvfb, and runs them against private servers.
"""

import argparse
import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import soundfile

from measure.levels import Spectrum, lufs
from measure.plugin import BUILD, TOP, Audio
from measure.signals import RATE, recordings

sys.path.insert(0, str(TOP / "tests/integration"))

from harness import PipeWire, play_and_record, wait_for  # noqa: E402
from harness.easy_effects import start_easy_effects  # noqa: E402

CLIPS, CLIP_SECONDS = 3, 8
LOAD_SECONDS = 3
QUANTUM = 4096
NEAR_LU = NEAR_DB = 1.5
# Third-octaves that a preset has all but removed are compared only down to here, under the loudest.
RANGE_DB = 50


def is_loadable(preset: Path) -> bool:
    """Easy Effects loads only a part of a preset of PulseEffects, whose plugins have a state."""
    plugins = json.loads(preset.read_text()).get("output", {}).values()
    return bool(plugins) and not any(isinstance(keys, dict) and "state" in keys for keys in plugins)


def through_theirs(preset: Path, music: Audio) -> Audio:
    with contextlib.closing(PipeWire(quantum=QUANTUM)) as server:
        folder = server.config / "easyeffects"
        if (preset.parent / "irs").is_dir():
            shutil.copytree(preset.parent / "irs", folder / "irs")
        server.write(folder / "output/theirs.json", preset.read_text())
        server.start()
        start_easy_effects(server)
        wait_for(lambda: server.graph().node("easyeffects_sink"), "Easy Effects")
        server.run("easyeffects", "--load-preset", "theirs")
        time.sleep(LOAD_SECONDS)
        lead = np.zeros((LOAD_SECONDS * RATE, 2))
        heard = play_and_record(server, np.concatenate([lead, music]).astype(np.float32),
                                target="easyeffects_sink")
    start = int((abs(heard).max(axis=1) > 1e-5).argmax())
    return np.pad(heard[start:], ((0, len(music)), (0, 0)))[:len(music)]


def through_ours(preset: Path, music: Audio) -> Audio:
    with tempfile.TemporaryDirectory() as folder:
        soundfile.write(f"{folder}/in.wav", music, RATE, "FLOAT")
        subprocess.run([BUILD / "render/velour-render", "--preset", preset.resolve(), "in.wav",
                        "out.wav", "--format=float"], cwd=folder, check=True, capture_output=True)
        result: Audio = soundfile.read(f"{folder}/out.wav")[0]
    return result


def compare(theirs: Audio, ours: Audio) -> tuple[float, float, float]:
    """Ours less theirs: in loudness, in that of the worst clip, and in third-octaves, as RMS."""
    thirds = [Spectrum.of(audio).thirds() for audio in (theirs, ours)]
    error = np.subtract(*np.maximum(thirds, thirds[0].max() - RANGE_DB))
    clips = zip(np.array_split(theirs, CLIPS), np.array_split(ours, CLIPS))
    return (lufs(ours) - lufs(theirs), max(lufs(b) - lufs(a) for a, b in clips),
            float(np.sqrt(np.mean(error ** 2))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", type=Path, help="with any impulse responses in irs/")
    parser.add_argument("music", type=Path, help=f"a folder, of which {CLIPS} clips are played")
    parser.add_argument("recordings", type=Path, help="a folder that keeps Easy Effects' output")
    parser.add_argument("--record-only", action="store_true", help="needs no build of Velour")
    args = parser.parse_args()
    clips = list(recordings(args.music).values())
    music = np.concatenate([clips[index * len(clips) // CLIPS][:CLIP_SECONDS * RATE]
                            for index in range(CLIPS)])
    presets = list(filter(is_loadable, sorted(args.presets.glob("*.json"))))
    args.recordings.mkdir(exist_ok=True)

    def recorded(preset: Path) -> Audio:
        path = args.recordings / f"{preset.stem}.wav"
        if not path.exists():
            soundfile.write(path, through_theirs(preset, music), RATE, "FLOAT")
        result: Audio = soundfile.read(path)[0]
        return result

    with ThreadPoolExecutor(2) as pool:
        originals = list(pool.map(recorded, presets))
    if args.record_only:
        return
    print("| Preset | Its own gain, LU | Loudness, LU | Loudest clip, LU | "
          "Third-octaves, dB | Near |")
    print("|---" * 6 + "|")
    for preset, theirs in zip(presets, originals):
        loudness, worst, error = compare(theirs, through_ours(preset, music))
        near = abs(loudness) <= NEAR_LU and error <= NEAR_DB
        print(f"| {preset.stem} | {lufs(theirs) - lufs(music):+z.1f} | {loudness:+z.1f} | "
              f"{worst:+z.1f} | {error:.1f} | {'yes' if near else 'no'} |")


if __name__ == "__main__":
    main()
