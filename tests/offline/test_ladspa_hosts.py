"""velour.so in hosts that we didn't write, against the result of our own small host."""

import os
import re
import subprocess

import numpy as np
import pytest
import soundfile

from harness.engines import ALL_EFFECTS
from harness.signals import noise, sine
from measure.plugin import BUILD, PLUGIN, TOP, process

RATE = 44100
STEP_16_BIT = 2 ** -15


def run(*args):
    return subprocess.run([str(arg) for arg in args], check=True, capture_output=True, text=True,
                          env=os.environ | {"LADSPA_PATH": str(PLUGIN.parent)}).stdout


def table():
    """Each key's default, as the generated page gives it."""
    page = (BUILD / "conf/parameters.md").read_text()
    return {key: float(value) for key, value in re.findall(r"^\| `(.+?)` \| (\S+)", page, re.M)}


def ports():
    """Each control's default, in the order of the ports."""
    text = run("analyseplugin", PLUGIN, "velour")
    return {key: float(value) for key, value in
            re.findall(r'"(\S+)" input, control.*default ([^,\s]+)', text)}


def in_port_order(values):
    return (ports() | table() | values).values()


@pytest.fixture
def clip(tmp_path):
    """A 16-bit file, which every host reads exactly, and its samples."""
    file = tmp_path / "in.wav"
    audio = noise(1, -20, rate=RATE) + sine(2500, 1, -14, RATE) + sine(60, 1, -14, RATE)
    soundfile.write(file, audio, RATE, subtype="PCM_16")
    return file, soundfile.read(file, dtype="float32")[0]


def test_the_parameter_page_is_current():
    page = (TOP / "docs/parameters.md").read_text()
    assert page == (BUILD / "conf/parameters.md").read_text(), "copy it from build/conf/"


def test_analyseplugin_shows_every_control_with_its_default():
    assert re.findall(r"^\S+", run("analyseplugin", "-l", PLUGIN), re.M) == [
        "velour", "velour_sidechain", "velour_surround", "velour_mono"]
    text = run("analyseplugin", PLUGIN, "velour")
    assert "ERROR" not in text
    assert re.findall(r'"(\S+)" \w+, audio', text) == ["in_l", "in_r", "out_l", "out_r"]
    assert '"latency" output, control' in text
    assert {key: ports()[key] for key in table()} == pytest.approx(table(), rel=1e-5)


def test_applyplugin_gives_the_offline_result(clip, tmp_path):
    file, audio = clip
    # applyplugin reads only a header of exactly 44 bytes, which libsndfile writes for 16 bits.
    run("applyplugin", file, tmp_path / "out.wav", PLUGIN, "velour",
        *in_port_order(ALL_EFFECTS))
    heard = soundfile.read(tmp_path / "out.wav")[0]
    assert np.abs(heard - process(audio, ALL_EFFECTS, RATE)).max() <= 2 * STEP_16_BIT


@pytest.mark.parametrize("aligned", [False, True])
def test_sox_gives_the_offline_result_and_can_take_the_latency_out(clip, tmp_path, aligned):
    file, audio = clip
    values = list(in_port_order(ALL_EFFECTS))
    if not aligned:
        # Without -l, sox takes a value for the latency port too.
        values.insert(list(ports()).index("limiter.always"), 0)
    run("sox", file, "-e", "signed", "-b", 32, tmp_path / "out.wav", "ladspa",
        *(["-l"] if aligned else []), PLUGIN, "velour", *values)
    heard = soundfile.read(tmp_path / "out.wav")[0]
    assert np.abs(heard - process(audio, ALL_EFFECTS, RATE, aligned=aligned)).max() < 1e-6


@pytest.mark.parametrize("values", [{}, ALL_EFFECTS], ids=["defaults", "all-effects"])
def test_ffmpeg_gives_the_offline_result(clip, tmp_path, values):
    file, audio = clip
    controls = "|".join(f"c{list(ports()).index(key)}={value}" for key, value in values.items())
    run("ffmpeg", "-nostdin", "-i", file, "-c:a", "pcm_f32le",
        "-af", "ladspa=file=velour:plugin=velour" + (f":controls={controls}" if values else ""),
        tmp_path / "out.wav")
    heard = soundfile.read(tmp_path / "out.wav", dtype="float32")[0]
    # ffmpeg works the defaults out from the port hints, with rounding of its own.
    assert np.abs(heard - process(audio, values, RATE)).max() < 1e-5
