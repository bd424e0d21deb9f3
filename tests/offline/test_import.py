"""Presets of Easy Effects and PulseEffects, measured through velour-render."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

from measure.plugin import BUILD
from rendering import HZ, attempt, cookbook, noise, read, response, write


def band(kind, mode, hz, gain, q, slope=1):
    return {"type": kind, "mode": mode, "frequency": hz, "gain": gain, "q": q, "slope": f"x{slope}"}


def equalizer(*bands, **keys):
    side = {f"band{index}": each for index, each in enumerate(bands)}
    return {"num-bands": len(bands), "left": side, "right": side} | keys


def preset(plugins, path="theirs.json"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps({"output": {"plugins_order": list(plugins)} | plugins}))
    return path


def as_strings(keys):
    return {key: as_strings(value) if isinstance(value, dict) else str(value).lower()
            if isinstance(value, bool) else str(value) for key, value in keys.items()}


def velourctl(*arguments):
    return subprocess.run([BUILD / "ctl/velourctl", *arguments], capture_output=True, text=True)


BELL = equalizer(band("Bell", "APO (DR)", 700, -5, 2), **{"output-gain": -2})


@pytest.mark.parametrize("plugins", [
    {"equalizer#0": BELL, "reverb#0": {"bypass": True}},
    {"equalizer": BELL},
    {"equalizer": as_strings(BELL | {"state": True}), "reverb": {"state": "false"}},
], ids=["7-and-8", "6", "pulseeffects"])
def test_each_version_does_what_its_file_does_and_no_more(plugins):
    heard, report = response("--preset", preset(plugins))
    assert abs(heard + 2 - cookbook("bell", 700, -5, 2)[:, None]).max() < 0.02
    assert "matched" in report


def butterworth_low_pass(hz, slope):
    sections = signal.butter(2 * slope, hz, fs=48000, output="sos")
    return 20 * np.log10(abs(signal.sosfreqz(sections, HZ, fs=48000)[1]))


GAIN = 10 ** (3 / 20)


@pytest.mark.parametrize("theirs, expected", [
    (band("Bell", "RLC (BT)", 400, 6, 1.5, 2),
     2 * cookbook("bell", 400, 3, 2.5 / (2 * (GAIN + 1 / GAIN) ** 0.5))),
    (band("Lo-shelf", "RLC (BT)", 150, -6, 0.4, 3), 3 * cookbook("low-shelf", 150, -2, 0.7)),
    (band("Lo-pass", "BWC (BT)", 6000, 9, 0, 2), butterworth_low_pass(6000, 2)),
    (band("Lo-pass", "LRX (BT)", 6000, 0, 0, 1), 2 * butterworth_low_pass(6000, 1)),
])
def test_a_band_has_the_transfer_function_of_its_mode(theirs, expected):
    heard, _ = response("--preset", preset({"equalizer#0": equalizer(theirs)}))
    assert abs(heard[:, 0] - expected)[expected > -50].max() < 0.15


@pytest.mark.parametrize("plugins, db", [
    ({"limiter#0": {"threshold": -6, "gain-boost": True}}, 6),
    ({"limiter#0": {"threshold": -6, "gain-boost": False}}, 0),
    ({"maximizer#0": {"threshold": -4}}, 4),
    ({"crystalizer#0": {"output-gain": 9}}, 0),
])
def test_a_plugin_keeps_its_gain_on_quiet_sound(plugins, db):
    heard, _ = response("--preset", preset(plugins))
    assert abs(heard - db).max() < 0.2


def test_the_stereo_base_mixes_the_channels():
    audio = noise(level=0.01)
    attempt(write("in.wav", audio), "out.wav", "--format=float", "--preset",
            preset({"stereo_tools#0": {"stereo-base": 0.4}}))
    assert abs(read("out.wav") - (1.4 * audio - 0.4 * audio[:, ::-1])).max() < 1e-6


def test_nothing_is_dropped_silently():
    result = velourctl("preset", "import", preset({
        "equalizer#0": BELL, "exciter#0": {}, "pitch#0": {},
        "convolver#0": {"kernel-name": "cave"}}))
    lines = {line.split(":")[0].strip(): line for line in result.stdout.splitlines()}
    assert "matched" in lines["equalizer#0"] and "approximated" in lines["exciter#0"]
    assert "dropped" in lines["pitch#0"] and "cave" in lines["convolver#0"]


def test_an_import_outlasts_its_files_and_overwrites_nothing():
    path = preset({"convolver#0": {"kernel-name": "half", "autogain": False}},
                  "ee/output/bass.json")
    Path("ee/irs").mkdir()
    write("ee/irs/half.irs", np.outer(signal.unit_impulse(8), [0.5, 0.5]), format="WAV")
    assert '"bass-2"' in velourctl("preset", "import", path).stdout
    assert "already here" in velourctl("preset", "import", path).stdout
    assert "already a preset" in velourctl("preset", "import", path, "hall").stderr
    Path("ee").rename("gone")
    assert abs(response("--preset", "bass-2")[0] + 6.02).max() < 0.02
    assert abs(response("--preset", "bass-2", "--set=ir.gain=0")[0] + 12.04).max() < 0.02
    assert [file.name for file in Path(".config/velour/presets").glob("*.ini")] == ["bass-2.ini"]


@pytest.mark.parametrize("text, cause", [
    ('{"input": {"plugins_order": []}}', "input preset"),
    ('{"name": "a package"}', "no Easy Effects preset"),
    ("[1, 2", "not JSON"),
])
def test_what_is_no_output_preset_is_called_so(text, cause):
    Path("theirs.json").write_text(text)
    result = velourctl("preset", "import", "theirs.json")
    assert result.returncode == 1 and cause in result.stderr and not Path(".config").exists()
