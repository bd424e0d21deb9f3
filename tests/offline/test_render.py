"""What velour-render writes."""

import os
import pty
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from measure.plugin import process
from rendering import BYPASS, RATE, RENDER, attempt, decode, encode, ffmpeg, lag, level_at, noise
from rendering import probe, read, render, ringing, run, settings, write

ALL_ON = {"room.enabled": 1, "chorus.enabled": 1, "bass.gain": 12, "suppress.depth": 6}
ONLY_GAIN = {"input.gain": -6, "bass.enabled": 0, "suppress.enabled": 0}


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
    # Two decoders of a lossy format differ in their last bits.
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


def test_the_files_own_layout_gives_the_roles():
    audio = 0.1 * noise(channels=4)
    encode("in.wav", audio, "-af", "channelmap=0|1|2|3:3.1", "-c:a", "pcm_f32le")
    run("in.wav", "out.wav", "--format=float", "--set=suppress.enabled=0", "--set=bass.enabled=0",
        "--set=room.enabled=1")
    assert list((read("out.wav") == audio).all(axis=0)) == [False, False, True, True]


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
    info = probe("out.wav")
    assert info["streams"][0]["channel_layout"] == "5.1(side)"
    assert info["format"]["tags"]["title"] == "Hi"


def tags_of(path):
    info = probe(path)
    tags = info["streams"][0].get("tags", {}) | info["format"].get("tags", {})
    return {name.lower(): value for name, value in tags.items()}


@pytest.mark.parametrize("source, target", [
    ("flac", "wav"), ("m4a", "flac"), ("mp3", "aiff"), ("ogg", "caf"), ("wav", "ogg"),
    ("webm", "opus"), ("opus", "mp3"),
])
def test_tags_pass_from_each_type_to_another(source, target):
    tags = {"title": 'Été = "5"; 夏', "artist": "A & B", "album": "C", "genre": "Dub"}
    encode("in." + source, noise(0.2), *(word for name, value in tags.items()
                                         for word in ("-metadata", f"{name}={value}")))
    run("in." + source, "out." + target)
    assert tags_of("out." + target).items() >= tags.items()


def test_any_tag_is_kept_but_those_about_the_old_loudness():
    encode("in.flac", noise(0.2), "-metadata", "MOOD=calm",
           "-metadata", "REPLAYGAIN_TRACK_GAIN=+9 dB")
    run("in.flac", "out.mp3")
    assert tags_of("out.mp3")["mood"] == "calm"
    assert "replaygain_track_gain" not in tags_of("out.mp3")


def test_tags_after_the_audio_are_kept():
    mp3 = encode("in.mp3", noise(), "-id3v2_version", "0")
    Path("in.mp3").write_bytes(mp3 + b"TAGLate".ljust(128, b"\0"))
    with soundfile.SoundFile("in.wav", "w", RATE, 2) as wav:
        wav.write(noise())
        wav.title = "Late"
    for source in ("in.mp3", "in.wav"):
        run(source, "out.flac")
        assert tags_of("out.flac")["title"] == "Late" and len(read("out.flac")) == RATE


@pytest.mark.parametrize("source, target", [("mp3", "flac"), ("m4a", "mp3"), ("flac", "aiff")])
def test_the_cover_is_kept(source, target):
    ffmpeg("-f", "lavfi", "-i", "testsrc", "-frames", 1, "cover.jpg")
    encode("in." + source, noise(), "-i", "cover.jpg", "-map", 0, "-map", 1, "-c:v", "copy",
           "-disposition:v", "attached_pic")
    run("in." + source, "out." + target)
    assert Path("cover.jpg").read_bytes() in Path("out." + target).read_bytes()
    run("out." + target, "again.wav")
    assert len(read("again.wav")) >= RATE


@pytest.mark.parametrize("rate, suffix, expected", [
    (44100, "opus", 48000), (22050, "opus", 24000), (16000, "opus", 16000), (96000, "mp3", 48000),
    (37800, "mp3", 44100), (8000, "mp3", 8000), (384000, "ogg", 192000), (8000, "ogg", 8000),
    (384000, "flac", 384000),
])
def test_a_type_that_lacks_the_rate_gets_another(rate, suffix, expected):
    def sweep(at):
        return 0.3 * np.sin(2 * np.pi * 500 * (np.arange(at) / at + 0.2) ** 2)[:, None]

    run(write("in.wav", sweep(rate), rate), "out." + suffix, "--set=enabled=off")
    output = read("out." + suffix)
    assert (soundfile.info("out." + suffix).samplerate, len(output)) == (expected, expected)
    assert abs(lag(output, sweep(expected))) <= 1 and (output - sweep(expected)).std() < 0.03


@pytest.mark.parametrize("suffix", ["wav", "flac", "aiff", "caf", "ogg", "opus", "mp3"])
@pytest.mark.parametrize("frames", [1, 100, 3000, 47001, 100001])
def test_each_type_keeps_the_length_there_and_back(suffix, frames):
    run(write("in.wav", noise(3)[:frames]), "there." + suffix)
    run("there." + suffix, "back.wav")
    assert len(read("there." + suffix)) == len(read("back.wav")) == frames


@pytest.mark.parametrize("suffix", ["wav", "flac", "aiff", "caf", "ogg", "opus", "mp3"])
def test_each_type_takes_nothing_and_takes_wild_samples(suffix):
    run(write("empty.wav", noise(0)), "none." + suffix)
    wild = np.tile([[np.nan, np.inf], [-1e30, 1e30]], (5000, 1))
    assert attempt(write("in.wav", wild), "out." + suffix, "--set=enabled=off").returncode == 0
    assert np.isfinite(decode("out." + suffix)).all()


@pytest.mark.parametrize("suffix", ["aiff", "caf", "ogg", "opus"])
@pytest.mark.parametrize("channels", [3, 4, 5, 7, 8, 12])
def test_each_channel_keeps_its_place(suffix, channels):
    tones = [40 + 7 * channel for channel in range(channels)]
    write("in.wav", 0.2 * np.sin(2 * np.pi * np.outer(np.arange(RATE), tones) / RATE))
    run("in.wav", "there." + suffix, "--set=enabled=off")
    run("there." + suffix, "back.wav", *BYPASS)
    assert list(abs(np.fft.rfft(read("back.wav"), axis=0)).argmax(axis=0)) == tones


@pytest.mark.parametrize("suffix", ["wav", "aiff", "caf"])
def test_each_lossless_type_but_flac_holds_floats(suffix):
    audio = noise(level=1)
    run(write("in.wav", audio), "out." + suffix, *BYPASS)
    assert np.array_equal(read("out." + suffix), audio)


def test_a_dash_is_standard_input_and_output():
    expected = render(noise(2))
    piped = subprocess.check_output([RENDER, "-", "-", "--format=float"],
                                    input=Path("in.wav").read_bytes())
    assert ffmpeg("-i", "-", "-f", "f32le", "-", input=piped) == expected.tobytes()
    with open("in.wav") as source, open("redirected.wav", "w") as target:
        subprocess.run([RENDER, "-", "-", "--format=float"], stdin=source, stdout=target)
    assert Path("redirected.wav").read_bytes() == Path("out.wav").read_bytes()
    assert not Path("-").exists()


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


def test_a_sidechain_at_another_rate_is_resampled():
    audio = noise(3)
    encode("voice.flac", ringing(noise(3, seed=2), 2000), "-ar", 22050)
    output = render(audio, "--sidechain", "voice.flac")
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
        sizes = {line.split(":")[0]: int(line.split()[1]) for line in status if " kB" in line}
    child.stdin.close()
    assert child.wait() == 0 and soundfile.info("out.wav").duration == seconds
    # How much of its libraries is mapped differs from run to run.
    return sizes["VmHWM"] - sizes["RssFile"]


def test_memory_does_not_grow_with_the_length():
    assert peak_kilobytes(120) < peak_kilobytes(5) + 1000


def test_progress_is_shown_on_a_terminal():
    ours, theirs = pty.openpty()
    subprocess.run([RENDER, write("in.wav", noise()), "out.wav"], stderr=theirs, check=True)
    shown = b""
    while not shown.endswith(b"\033[K"):
        shown += os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    steps = [int(step) for step in re.findall(rb"(\d+) %", shown)]
    assert steps == sorted(steps) and len(steps) > 5 and steps[0] < 50 and steps[-1] == 100
