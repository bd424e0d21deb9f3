"""What velour-render writes."""

import os
import pty
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy import signal

from measure.plugin import process
from rendering import RATE, RENDER, attempt, level_at, noise, read, render, ringing, run
from rendering import settings, write

ALL_ON = {"room.enabled": 1, "chorus.enabled": 1, "bass.gain": 12, "suppress.depth": 6}
ONLY_GAIN = {"input.gain": -6, "bass.enabled": 0, "suppress.enabled": 0}


def lag(late, early):
    return signal.correlate(late[:, 0], early[:, 0]).argmax() - (len(early) - 1)


@pytest.mark.parametrize("rate", [8000, 44100, 48000, 384000])
@pytest.mark.parametrize("values", [{}, ALL_ON, {"limiter.lookahead": 0}])
def test_float_output_is_the_plugins_very_bits(values, rate):
    audio = noise(0.5, rate=rate, level=0.3)
    expected = process(audio, values, rate, aligned=True)
    assert not np.array_equal(expected, audio)
    assert render(audio, *settings(values), rate=rate).tobytes() == expected.tobytes()


@pytest.mark.parametrize("frames", [0, 1, 50, 511, 512, 513, 1000, 1024])
def test_output_is_aligned_and_has_the_inputs_length(frames):
    audio = noise()[:frames]
    output = render(audio, *settings(ONLY_GAIN))
    assert output.shape == audio.shape
    assert np.allclose(output, audio * 10 ** (-6 / 20), atol=1e-6)


@pytest.mark.parametrize("name, subtype", [
    ("a.wav", "PCM_16"), ("a.flac", "PCM_24"), ("a.aiff", "PCM_16"), ("a.ogg", "VORBIS"),
    ("a.opus", "OPUS"), ("a.mp3", "MPEG_LAYER_III"),
])
def test_each_type_is_read_and_written(name, subtype):
    kind = {"format": "OGG"} if subtype == "OPUS" else {}
    source = write(name, noise(), subtype=subtype, **kind)
    run(source, "float.wav", "--format=float")
    # MP3 decoders differ in their last bit with the size of a read.
    assert np.allclose(read("float.wav"), process(read(source), aligned=True), atol=1e-4)

    run("float.wav", "copy-" + name, "--set", "enabled=off")
    info = soundfile.info("copy-" + name)
    assert (info.frames, info.subtype) == (RATE, subtype.replace("16", "24"))
    assert lag(read("copy-" + name), read("float.wav")) == 0


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.aiff", "a.caf"])
@pytest.mark.parametrize("bits", ["16", "24"])
def test_a_bypass_keeps_integer_samples_exactly(name, bits):
    source = write("in.wav", noise(level=0.5).clip(-1, 1), subtype=f"PCM_{bits}")
    run(source, name, "--set", "enabled=off", "--format", bits)
    assert np.array_equal(read(name), read(source))


def test_samples_over_full_scale_are_clipped_with_a_warning():
    source = write("in.wav", np.array([[1.5, -1.5], [np.nan, 0.25]]))
    result = attempt(source, "out.wav", "--set", "enabled=off")
    assert result.returncode == 0 and "2 samples were over full scale" in result.stderr
    assert np.allclose(read("out.wav"), [[1, -1], [0, 0.25]])


def test_mono_stays_mono():
    audio = noise(channels=1)
    assert np.abs(render(audio) - process(audio.repeat(2, 1), aligned=True)[:, :1]).max() < 1e-6


@pytest.mark.parametrize("channels", [3, 6, 12])
def test_every_channel_is_processed(channels):
    audio = noise(channels=channels)
    assert np.allclose(render(audio, *settings(ONLY_GAIN)), audio * 10 ** (-6 / 20), atol=1e-6)


def test_the_room_leaves_the_centre_and_lfe_of_a_surround_file_dry():
    audio = 0.1 * noise(channels=6)
    room = {"suppress.enabled": 0, "bass.enabled": 0, "room.enabled": 1}
    output = render(audio, *settings(room))
    assert np.array_equal(output[:, 2:4], audio[:, 2:4])
    for pair in (slice(0, 2), slice(4, 6)):
        assert np.array_equal(output[:, pair], process(audio[:, pair], room, aligned=True))


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *arguments], check=True)


@pytest.mark.parametrize("source, target", [("in.ogg", "out.wav"), ("in.flac", "out.ogg")])
def test_ogg_surround_keeps_each_tone_on_its_speaker(source, target):
    tones = [300, 500, 700, 60, 1100, 1300]
    write("tones.wav", 0.2 * np.sin(2 * np.pi * np.outer(np.arange(RATE), tones) / RATE))
    ffmpeg("-i", "tones.wav", source)
    run(source, target, *settings(ONLY_GAIN))
    ffmpeg("-i", target, "-c:a", "pcm_f32le", "back.wav")
    back = read("back.wav")[:RATE]
    assert list(abs(np.fft.rfft(back, RATE, axis=0)).argmax(axis=0)) == tones
    # Vorbis keeps the level of the LFE channel only roughly.
    assert back.std(axis=0) * 2 ** 0.5 == pytest.approx([0.1] * 6, rel=0.3)


def test_an_ogg_file_that_overstates_its_length_a_little_is_read():
    data = bytearray(write(Path("in.ogg"), noise(5), subtype="VORBIS").read_bytes())
    page = memoryview(data)[data.rfind(b"OggS"):]
    struct.pack_into("<q", page, 6, 5 * RATE + 3000)
    struct.pack_into("<I", page, 22, 0)
    checksum = 0
    for byte in page:
        checksum ^= byte << 24
        for _ in range(8):
            checksum = checksum << 1 ^ (0x104C11DB7 if checksum >> 31 else 0)
    struct.pack_into("<I", page, 22, checksum)
    Path("in.ogg").write_bytes(data)
    run("in.ogg", "out.wav")
    assert 5 * RATE <= len(read("out.wav")) < soundfile.info("in.ogg").frames


def test_tags_and_the_speaker_layout_are_carried_over():
    ffmpeg("-f", "lavfi", "-i", "anullsrc=cl=5.1(side):d=0.1", "-metadata", "title=Hi", "in.wav")
    run("in.wav", "out.wav")
    probe = subprocess.run(["ffprobe", "out.wav"], capture_output=True, text=True).stderr
    assert "5.1(side)" in probe and ": Hi" in probe


def test_the_tail_rings_out_and_changes_nothing_before_it():
    audio, room = noise(0.3), ["--set=room.enabled=on", "--set=room.size=100"]
    cut, whole = render(audio, *room), render(audio, *room, "--tail")
    assert np.array_equal(whole[:len(audio)], cut)
    assert abs(whole[2 * RATE:]).max() > 1e-4 and abs(whole[-RATE // 10:]).max() < 1e-5
    assert len(whole) < 40 * RATE
    assert len(render(audio, "--set=enabled=off", "--tail")) == len(audio)


def test_changes_apply_over_the_preset_in_any_order(home):
    folder = home / ".config/velour/presets"
    folder.mkdir(parents=True)
    (folder / "mine.ini").write_text("[bass]\ngain = 9\nfrequency = 100\n")
    audio = noise()
    expected = process(audio, {"bass.gain": 11.5, "bass.frequency": 100}, aligned=True)
    assert np.array_equal(render(audio, "-s", "Bass.Gain = 2,5dB+", "--preset", "mine"), expected)


def test_the_sidechain_decides_what_is_cut():
    audio, voice = noise(4), ringing(noise(3, channels=1, seed=2), 2000)
    output = render(audio, "--sidechain", write("voice.wav", voice))
    side = np.pad(voice.repeat(2, 1), ((0, RATE), (0, 0)))
    assert np.array_equal(output, process(audio, {"suppress.sidechain": 1}, RATE, side, True))
    assert level_at(output, 2000) < level_at(render(audio), 2000) - 2


def test_a_pipe_is_read_to_its_end():
    source = write("in.wav", noise())
    wav = subprocess.check_output(["ffmpeg", "-v", "error", "-i", source, "-f", "wav", "-"])
    subprocess.run([RENDER, "/dev/stdin", "out.wav"], input=wav, check=True)
    with open("piped.wav", "wb") as piped:
        piped.write(wav)
    run("piped.wav", "again.wav")
    assert len(read("out.wav")) == RATE and np.array_equal(read("out.wav"), read("again.wav"))


def peak_kilobytes(seconds):
    """Read while the program waits at the end of a pipe, since rusage would count our own."""
    child = subprocess.Popen([RENDER, "/dev/stdin", "out.wav", "--plot", "a.svg"],
                             stdin=subprocess.PIPE)
    subprocess.run(["sox", "-V1", "-n", "-b", "16", "-t", "wav", "-", "synth", str(seconds),
                    "pinknoise"], stdout=child.stdin, check=True)
    with open(f"/proc/{child.pid}/status") as status:
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    child.stdin.close()
    assert child.wait() == 0 and soundfile.info("out.wav").duration == seconds
    return peak


def test_memory_does_not_grow_with_the_length():
    assert peak_kilobytes(120) < peak_kilobytes(5) + 1000


def test_progress_is_shown_on_a_terminal():
    ours, theirs = pty.openpty()
    subprocess.run([RENDER, write("in.wav", noise()), "out.wav"], stderr=theirs, check=True)
    shown = b""
    while not shown.endswith(b"\033[K"):
        shown += os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    assert b" 50 %" in shown and b"100 %" in shown
