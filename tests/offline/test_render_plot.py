"""The picture is read back through its own axis labels, and compared with the audio."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from rendering import RATE, level_at, noise, read, ringing, run, write


class Picture:
    def __init__(self, *arguments):
        run(*arguments, "--plot", "a.svg")
        self.root = ElementTree.parse("a.svg").getroot()
        self.text = "".join(self.root.itertext())

    def place(self, label, axis, which=0):
        found = [e for e in self.root.findall(".//{*}text") if e.text == label]
        return float(found[which].get(axis)) - (4 if axis == "y" else 0)

    def x(self, hz):
        return self.place("1k", "x") + np.log10(hz / 1000) * (
            self.place("1k", "x") - self.place("100", "x"))

    def curve_at(self, name, hz, first, second):
        """A curve's value, on the axis that has these two labels."""
        points = self.root.find(f".//*[@id='{name}']").get("points").split()
        x, y = np.array([point.split(",") for point in points], float).T
        top, low = (self.place(f"{db} dB".replace("-", "\u2212"), "y") for db in (first, second))
        along = (np.interp(self.x(hz), x, y) - top) / (low - top)
        return float(first) + along * (float(second) - float(first))

    def is_cut(self, db, hz, label):
        x, y = self.x(hz), self.place(label, "y", -1)
        path = self.root.find(f".//*[@id='cut-{db}']").get("d")
        boxes = np.array(re.findall(r"M(\d+) (\d+)h(\d+)v(\d+)", path), float).reshape(-1, 4)
        return any(a <= x <= a + width and b <= y <= b + height for a, b, width, height in boxes)


def test_the_spectra_show_a_tones_level_before_and_after():
    tone = 0.1 * np.sin(2 * np.pi * 5000 * np.arange(RATE) / RATE)
    picture = Picture(write("in.wav", tone), "-s", "suppress.enabled=0", "-s", "input.gain=-9")
    assert picture.curve_at("before", 5000, -20, -40) == pytest.approx(-20, abs=1.2)
    assert picture.curve_at("after", 5000, -20, -40) == pytest.approx(-29, abs=1.2)
    assert picture.curve_at("before", 4000, -20, -40) < -60
    assert "input.gain -9 dB" in picture.text and "the suppressor cut nothing" in picture.text


def test_the_reduction_is_drawn_where_and_when_it_happened():
    audio = np.concatenate([ringing(noise(10), 1000), ringing(noise(14), 5000)])
    picture = Picture(write("in.wav", audio), "out.wav", "--set", "suppress.depth=6")
    assert picture.is_cut(5, 1000, "5 s") and picture.is_cut(5, 5000, "20 s")
    assert not picture.is_cut(1, 5000, "5 s") and not picture.is_cut(1, 1000, "20 s")

    removed = level_at(audio, 5000) - level_at(read("out.wav"), 5000)
    before, after = (picture.curve_at(name, 5000, -40, -50) for name in ("before", "after"))
    assert removed > 5 and before - after == pytest.approx(removed, abs=3)


def test_the_sensitivity_curve_shows_the_bands():
    picture = Picture(write("in.wav", noise()), "-s", "suppress.band4.enabled=on",
                      "-s", "suppress.band4.gain=9")
    assert picture.curve_at("sensitivity", 4000, "+12", -12) == pytest.approx(9, abs=0.5)
    assert picture.curve_at("sensitivity", 500, "+12", -12) == pytest.approx(0, abs=1)
    assert picture.curve_at("sensitivity", 60, "+12", -12) < -12


@pytest.mark.parametrize("audio", [
    np.zeros((0, 2)), np.zeros((RATE, 2)), np.full((9, 1), np.nan), np.full((RATE, 2), 1e30),
])
def test_any_audio_gives_a_valid_picture(audio):
    picture = Picture(write("in.wav", audio, 8000))
    assert not re.search(r"\bnan\b|\binf\b", ElementTree.tostring(picture.root, "unicode"))


def test_names_stay_text(home):
    name = "<script>&\"caf\u00e9\"]]>"
    (home / ".config/velour/presets").mkdir(parents=True)
    (home / f".config/velour/presets/{name}.ini").touch()
    picture = Picture(write(name + "\x01.wav", noise()), "--preset", name)
    assert f"{name}?.wav" in picture.text and f"preset {name}" in picture.text
