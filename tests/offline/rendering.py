"""What the tests of velour-render share."""

import subprocess

import numpy as np
import soundfile
from scipy import signal

from measure.plugin import BUILD

RENDER = BUILD / "render" / "velour-render"
RATE = 48000


def noise(seconds=1.0, channels=2, rate=RATE, level=0.05, seed=1):
    frames = round(seconds * rate)
    return np.random.default_rng(seed).normal(0, level, (frames, channels)).astype(np.float32)


def ringing(audio, hz, gain=7):
    """`audio` with a narrow resonance."""
    peak = signal.lfilter(*signal.iirpeak(hz, 30, RATE), audio, axis=0)
    return (audio + gain * peak).astype(np.float32)


def level_at(audio, hz):
    """The level in dB within 1 % of a frequency."""
    frequencies, power = signal.welch(audio, RATE, nperseg=8192, axis=0)
    return 10 * np.log10(power[abs(frequencies / hz - 1) < 0.01].mean())


def write(path, audio, rate=RATE, subtype="FLOAT", **options):
    soundfile.write(path, audio, rate, subtype, **options)
    return path


def read(path):
    return soundfile.read(path, dtype="float32", always_2d=True)[0]


def settings(values):
    return [f"--set={key}={value}" for key, value in values.items()]


def attempt(*arguments, **options):
    return subprocess.run([RENDER, *arguments], capture_output=True, text=True, **options)


def run(*arguments, **options):
    result = attempt(*arguments, **options)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def render(audio, *arguments, rate=RATE):
    """`audio` through the program, by way of float files in the present folder."""
    run(write("in.wav", audio, rate), "out.wav", "--format", "float", *arguments)
    return read("out.wav")
