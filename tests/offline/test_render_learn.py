"""velour-render --learn."""

import re

import pytest

from rendering import RATE, attempt, level_at, noise, read, render, ringing, write


@pytest.mark.parametrize("phase", ["minimum", "linear"])
def test_a_resonance_is_listed_and_cut_from_the_start(phase):
    audio = ringing(ringing(noise(6, level=0.01), 900, 3), 4000, 3)
    options = ["--set=bass.enabled=off", f"--set=suppress.phase={phase}"]
    result = attempt(write("in.wav", audio), "learnt.wav", "--learn", *options)
    found = [tuple(map(int, pair)) for pair in re.findall(r"(\d+) Hz, (\d+) dB", result.stderr)]
    assert [hz for hz, _ in found] == pytest.approx([900, 4000], rel=0.02)
    assert [db for _, db in found] == pytest.approx([12, 12], abs=3)

    def cut_at_the_start(output):
        return level_at(audio[:RATE // 5], 4000) - level_at(output[:RATE // 5], 4000)

    assert cut_at_the_start(read("learnt.wav")) > cut_at_the_start(render(audio, *options)) + 3
    assert cut_at_the_start(read("learnt.wav")) > 7
    assert (read("learnt.wav")[:64] - audio[:64]).std() > 0.02 * audio.std()


def test_clean_sound_has_none_and_a_pipe_is_refused():
    assert "No lasting" in attempt(write("in.wav", noise(4)), "out.wav", "--learn").stderr
    assert "twice" in attempt("-", "out.wav", "--learn", input="").stderr
