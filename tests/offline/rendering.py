"""What the tests of velour-render share."""

import json
import subprocess
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from measure.plugin import BUILD

RENDER = BUILD / "render" / "velour-render"
RATE = 48000
BYPASS = ["--set=enabled=off", "--format=float"]
PLAIN = ["--set=bass.enabled=off", "--set=suppress.enabled=off"]
HZ = np.geomspace(20, 20000, 200).round()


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


def ffmpeg(*arguments, **options):
    command = ["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.check_output(command, **options)


def encode(name, audio, *options, rate=RATE):
    """The bytes of a file that ffmpeg makes of `audio`."""
    ffmpeg("-i", write("plain.wav", audio, rate), *options, name)
    return Path(name).read_bytes()


def decode(path):
    """A file's audio as ffmpeg decodes it."""
    ffmpeg("-i", path, "-c:a", "pcm_f32le", "decoded.wav")
    return read("decoded.wav")


def probe(path):
    return json.loads(subprocess.check_output(
        ["ffprobe", "-v", "error", "-of", "json", "-show_format", "-show_streams", path]))


def lag(late, early):
    return signal.correlate(late[:, 0], early[:, 0]).argmax() - (len(early) - 1)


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


def response(*arguments, hz=HZ):
    """The gain in dB at `hz` for each channel, and what the program printed."""
    impulse = np.zeros((2 * RATE, 2))
    impulse[RATE // 10] = 0.01
    result = attempt(write("in.wav", impulse), "out.wav", "--format=float", *arguments)
    assert result.returncode == 0, result.stderr
    gain = abs(np.fft.rfft(read("out.wav").astype(float), axis=0)[(2 * hz).astype(int)]) / 0.01
    return 20 * np.log10(gain), result.stderr


def cookbook(kind, hz, db, q):
    """The gain in dB at HZ of a filter from the Audio EQ Cookbook, by its analogue prototype."""
    a, s = 10 ** (db / 40), 1j * np.tan(np.pi * HZ / RATE) / np.tan(np.pi * hz / RATE)
    if kind == "bell":
        return 20 * np.log10(abs((s * s + s * a / q + 1) / (s * s + s / a / q + 1)))
    s = s if kind == "low-shelf" else 1 / s
    middle = s * a ** 0.5 / q
    return 20 * np.log10(abs(a * (s * s + middle + a) / (a * s * s + middle + 1)))
