"""Equaliser text and impulse responses, through velour-render."""

from pathlib import Path

import numpy as np
import pytest
from scipy import signal

from rendering import HZ, PLAIN, RATE, attempt, cookbook, noise, render, response, write

TEXT = """Preamp: -6.5 dB
Filter 1: ON LSC Fc 105 Hz Gain 6.4 dB Q 0.70
Filter 2: ON PK Fc 1250 Hz Gain -3.5 dB Q 2.5
Filter 3: ON HSC Fc 10000 Hz Gain -2.1 dB Q 0.70
"""
CURVE = (-6.5 + cookbook("low-shelf", 105, 6.4, 0.7) + cookbook("bell", 1250, -3.5, 2.5)
         + cookbook("high-shelf", 10000, -2.1, 0.7))


def corrected(text):
    Path("eq.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return response(*PLAIN, "--eq", "eq.txt")


@pytest.mark.parametrize("text", [
    TEXT,
    TEXT.replace(".", ","),
    TEXT.replace("\n", "\r\n").rstrip(),
    TEXT.encode("utf-8-sig"),
    ("Kopfhörer\n" + TEXT).encode("latin-1"),
    "My headphones\n# measured twice\n" + TEXT.replace("Gain 6", "Gain +6"),
    TEXT.replace("1250", "1,250").replace("10000", "10\u00a0000").replace(" ", "\u00a0"),
    TEXT + "Filter 4: OFF PK Fc 0 Hz Gain 0.0 dB Q 0.000\nFilter 5: ON None\n",
    TEXT.replace("Preamp: -6.5 dB", "Preamp: -4 dB\nPreamp: -2.5 dB").replace("Filter 2", "Filter"),
], ids=["clean", "commas", "crlf", "bom", "latin-1", "title", "thousands", "padded", "two-preamps"])
def test_a_file_as_people_save_it_gives_its_formulas(text):
    heard, _ = corrected(text)
    assert abs(heard - CURVE[:, None]).max() < 0.05


def test_channels_and_includes_are_followed():
    Path("more.txt").write_text("Filter: ON PK Fc 300 Hz Gain -4 dB BW Oct 1\n")
    heard, _ = corrected("Preamp: -1 dB\nChannel: R\nPreamp: -2 dB\nInclude: more.txt\n")
    assert abs(heard[:, 0] + 1).max() < 0.05
    assert abs(heard[:, 1] + 3 - cookbook("bell", 300, -4, 2 ** 0.5)).max() < 0.05


def test_with_no_preamp_the_largest_boost_is_taken_off():
    heard, notes = corrected("Filter: ON PK Fc 900 Hz Gain 5 dB Q 1\n" * 2)
    assert -0.15 < heard.max() < 0.01 and "10" in notes


@pytest.mark.parametrize("seed", range(12))
def test_a_graphic_curve_is_followed_at_every_frequency(seed):
    rng = np.random.default_rng(seed)
    hz, every_hz = np.geomspace(20, 19900, 127).round(), np.arange(20, 20001)
    db = -10 + sum(rng.uniform(0, 4) / k * np.sin(k * rng.uniform(0.5, 2.5) * np.log(hz) + k)
                   for k in range(1, 5))
    points = "; ".join(f"{f:.0f} {gain:.1f}" for f, gain in zip(hz, db))
    Path("eq.txt").write_text(f"GraphicEQ: {points}")
    heard, _ = response(*PLAIN, "--eq", "eq.txt", hz=every_hz)
    assert abs(heard[:, 0] - np.interp(np.log(every_hz), np.log(hz), db)).max() < 0.75


def test_each_skipped_line_is_named():
    _, notes = corrected(TEXT + "Delay: 3 ms\nCopy: L=R\nInclude: gone.txt\n")
    assert "eq.txt:5" in notes and "eq.txt:6" in notes and "gone.txt" in notes


@pytest.mark.parametrize("text, cause", [
    ("Just some notes\n", "no filter"),
    (TEXT.replace("-3.5", "nan"), "eq.txt:3"),
    (TEXT.replace("-3.5", "480"), "eq.txt:3"),
    ("Filter: ON PK Fc 900 Hz Gain -1 dB Q 1\n" * 65, "eq.txt:65"),
    ("Include: eq.txt\n", "eq.txt:1"),
    ("\0".join(TEXT), "UTF-8"),
])
def test_a_bad_file_is_refused_with_its_line(text, cause):
    Path("eq.txt").write_text(text)
    result = attempt(write("in.wav", noise()), "out.wav", "--eq", "eq.txt")
    assert result.returncode != 0 and cause in result.stderr and not Path("out.wav").exists()


@pytest.mark.parametrize("paths", [1, 2, 4])
def test_an_impulse_response_plays_at_its_own_level(paths):
    taps = noise(0.3, paths, level=0.01, seed=2) * np.exp(-np.arange(14400) / 3000)[:, None]
    audio = noise(1, level=0.02)
    matrix = {1: {(0, 0): 0, (1, 1): 0}, 2: {(0, 0): 0, (1, 1): 1},
              4: {(0, 0): 0, (0, 1): 1, (1, 0): 2, (1, 1): 3}}[paths]
    expected = np.zeros(audio.shape)
    for (source, ear), path in matrix.items():
        expected[:, ear] += signal.fftconvolve(audio[:, source].astype(float), taps[:, path])[:RATE]
    heard = render(audio, *PLAIN, "--ir", write("room.irs", taps, format="WAV"))
    assert np.std(heard - expected) < 1e-6 * np.std(expected)


def test_a_response_at_another_rate_keeps_its_curve():
    taps = signal.lfilter([0.5, -0.2], [1, -0.6], signal.unit_impulse(500))
    heard, _ = response(*PLAIN, "--ir", write("room.wav", taps, 44100))
    expected = 20 * np.log10(abs(signal.freqz(taps, 1, HZ, fs=44100)[1]))
    assert abs(heard[:, 0] - expected)[HZ <= 18000].max() < 0.1


@pytest.mark.parametrize("samples, cause", [
    (None, "No such file"),
    (b"RIFF and no more", "as audio"),
    (np.zeros(99), "silence"),
    (np.full(99, np.nan), "not a number"),
    (np.ones((99, 3)), "3 channels"),
    (np.ones(2 ** 19 + 1), "limit"),
], ids=["missing", "damaged", "silent", "nan", "three-channels", "too-long"])
def test_a_bad_response_is_named_with_the_cause(samples, cause):
    if isinstance(samples, bytes):
        Path("room.wav").write_bytes(samples)
    elif samples is not None:
        write("room.wav", samples)
    result = attempt(write("in.wav", noise()), "out.wav", "--ir", "room.wav")
    assert result.returncode != 0 and not Path("out.wav").exists()
    assert "room.wav" in result.stderr and cause in result.stderr


def test_a_preset_file_brings_its_response_and_the_plot_shows_it():
    Path("mine").mkdir()
    write("mine/half.wav", 0.5 * signal.unit_impulse(8))
    Path("mine/a.ini").write_text("ir = half.wav\neq.band1.type = bell\neq.band1.gain = -3\n"
                                  "eq.band1.frequency = 2 kHz\neq.band1.q = 1\n")
    heard, _ = response("--preset", "mine/a.ini", *PLAIN, "--plot", "plot.svg")
    assert abs(heard[:, 0] + 6.02 - cookbook("bell", 2000, -3, 1)).max() < 0.05
    assert "equaliser" in Path("plot.svg").read_text()


def test_the_volume_stands_in_for_the_device():
    heard, _ = response(*PLAIN, "--set=loudness.enabled=on", "--volume=-20")
    lift = np.interp([63, 125], HZ, heard[:, 0]) - np.interp(1000, HZ, heard[:, 0])
    assert lift == pytest.approx([7.6, 5.5], abs=1)
