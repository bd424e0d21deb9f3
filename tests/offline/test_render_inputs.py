"""velour-render reads all of the files that people have, by name and through a pipe."""

import itertools
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from rendering import BYPASS, RATE, RENDER, decode, encode, ffmpeg, lag, noise, read, run, write

ID3V1 = b"TAG".ljust(128, b"\0")
LYRICS = b"LYRICSBEGININD0000211000021LYRICS200"
PICTURE = np.random.default_rng(1).bytes(100000)


def ape_tag(item):
    def mark(flags):
        return struct.pack("<8s4I8x", b"APETAGEX", 2000, len(item) + 32, 0, flags)

    return mark(0xA0000000) + item + mark(0x80000000)


def id3v2_tag(data):
    def size(count):
        return bytes(count >> shift & 127 for shift in (21, 14, 7, 0))

    frame = b"PRIV" + size(len(data) + 2) + b"\0\0x\0" + data
    return b"ID3\4\0\0" + size(len(frame)) + frame


def bypass(data):
    """The audio of these bytes, which must be the same from a file with no telling name."""
    Path("input").write_bytes(data)
    run("input", "named.wav", *BYPASS)
    result = subprocess.run([RENDER, "-", "piped.wav", *BYPASS], input=data, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
    assert np.array_equal(read("named.wav"), read("piped.wav"))
    return read("named.wav")


def assert_same(output, expected):
    assert output.shape == expected.shape and np.allclose(output, expected, atol=1e-5)


@pytest.mark.parametrize("line", [
    "a.m4a", "-movflags faststart a.m4a", "-movflags frag_keyframe+empty_moov a.m4a",
    "-c:a alac a.m4a", "-c:a alac a.caf", "a.aac", "a.webm", "-c:a libvorbis a.webm", "a.mka",
    "-c:a flac a.oga", "a.ac3", "a.wma", "a.wv", "a.mp2", "a.au", "a.w64", "a.aiff", "a.flac",
    "-q:a 2 a.mp3", "-q:a 2 -write_xing 0 a.mp3", "-ar 8000 -ac 1 a.mp3", "-ar 22050 a.mp3",
    "-c:a pcm_u8 a.wav", "-c:a pcm_f64le a.wav", "-c:a pcm_mulaw a.wav", "-c:a adpcm_ms a.wav",
    "-rf64 always a.wav", "-c:a libmp3lame a.wav",
])
def test_each_format_is_read_whole(line):
    *options, name = line.split()
    fading = noise(3)
    fading[20000:] /= 1000
    output = bypass(encode(name, fading, *options))
    assert len(output) >= 2.95 * soundfile.info("named.wav").samplerate
    assert_same(output, decode(name))


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "mov", "avi", "ts", "flv"])
def test_a_videos_sound_is_read(suffix):
    video = [] if suffix == "flv" else ["-c:v", "mpeg4"]
    data = encode("film." + suffix, noise(2), "-f", "lavfi", "-i", "testsrc=d=3:s=32x32", *video)
    output = bypass(data)
    assert len(output) >= 2 * RATE
    assert_same(output, decode("film." + suffix))


@pytest.mark.parametrize("suffix", ["m4a", "webm", "mp3", "ogg", "opus"])
def test_the_encoders_delay_is_taken_out(suffix):
    assert lag(bypass(encode("a." + suffix, noise())), noise()) == 0


TAGS = {"id3v1": ID3V1, "ape": ape_tag(PICTURE) + LYRICS + ID3V1, "id3v2": id3v2_tag(PICTURE),
        "padding": bytes(500) + ID3V1}


@pytest.mark.parametrize("line, tag", [
    *itertools.product(["-q:a 2 a.mp3", "a.ogg", "a.wav", "a.flac"], [None, *TAGS]),
    ("-id3v2_version 0 a.mp3", None), ("-fflags +bitexact a.ogg", None), ("a.opus", None),
    ("-c:a flac a.oga", None),
])
def test_joined_files_give_each_ones_audio_in_turn(line, tag):
    *options, name = line.split()
    files = [encode(name, noise(seconds, seed=seed), *options)
             for seed, seconds in enumerate([1.5, 0.3, 1.1])]
    output = bypass(b"".join(file + TAGS.get(tag, b"") for file in files))
    assert len(output) == round(2.9 * RATE)
    assert_same(output, np.concatenate([bypass(file) for file in files]))


@pytest.mark.parametrize("line", ["-q:a 2 -write_xing 0 a.mp3", "-write_id3v2 1 a.aac"])
def test_joined_files_with_no_index_are_read_whole(line):
    *options, name = line.split()
    data = encode(name, noise(), *options) + ID3V1
    assert len(bypass(3 * data)) == 3 * len(bypass(data))


@pytest.mark.parametrize("first, second", [("mp3", "mp3"), ("ogg", "ogg"), ("ogg", "opus"),
                                           ("mp3", "ogg"), ("flac", "flac")])
def test_joined_files_take_the_rate_and_channels_of_the_first(first, second):
    tone = 0.3 * np.sin(2 * np.pi * 440 * np.arange(24000) / 24000)
    output = bypass(encode("a." + first, noise()) + encode("b." + second, tone, rate=24000))
    assert output.shape == (2 * RATE, 2)
    assert list(abs(np.fft.rfft(output[RATE:], axis=0)).argmax(axis=0)) == [440, 440]


def test_a_recording_of_an_mp3_stream_may_begin_and_end_anywhere():
    data = encode("a.mp3", noise(4), "-write_xing", 0)
    assert len(bypass(data[len(data) // 4:-len(data) // 4])) == pytest.approx(2 * RATE, abs=3500)


@pytest.mark.parametrize("suffix", ["mp3", "flac"])
def test_a_large_tag_before_the_audio_and_a_small_one_after_it_do_no_harm(suffix):
    data = encode("a." + suffix, noise())
    assert_same(bypass(id3v2_tag(15 * PICTURE) + data + ID3V1), bypass(data))


def wav_header(size, channels=2, bits=32, code=3):
    frame = channels * bits // 8
    return struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", size and min(size + 36, 2 ** 32 - 1),
                       b"WAVEfmt ", 16, code, channels, RATE, RATE * frame, frame, bits, b"data",
                       size)


@pytest.mark.parametrize("size", [0, 80000, 0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF])
def test_a_wav_file_is_read_to_its_end_whatever_size_its_writer_left(size):
    audio = noise()
    assert np.array_equal(bypass(wav_header(size) + audio.tobytes()), audio)


@pytest.mark.parametrize("frames", [0, 1001])
@pytest.mark.parametrize("pad", [b"", b"\0"])
def test_chunks_after_a_wav_files_audio_are_not_taken_for_audio(frames, pad):
    audio = bytes([192]) * frames
    rest = audio + pad * (frames % 2) + struct.pack("<4sI", b"_PMX", len(PICTURE)) + PICTURE
    data = bytearray(wav_header(frames, 1, 8, 1) + rest)
    struct.pack_into("<I", data, 4, len(data) - 8)
    assert np.array_equal(bypass(data), np.full((frames, 1), 0.5))


@pytest.mark.parametrize("options", [{"endian": "BIG"}, {"format": "RF64"}, {"format": "WAVEX"}])
def test_the_other_kinds_of_wav_are_read(options):
    write("a.wav", noise(), subtype="PCM_16", **options)
    assert np.array_equal(bypass(Path("a.wav").read_bytes()), read("a.wav"))


@pytest.mark.parametrize("muxer", ["wav", "flac", "au", "mp3", "webm"])
def test_what_ffmpeg_writes_to_a_pipe_is_read_whole(muxer):
    data = ffmpeg("-i", write("a.wav", noise()), "-f", muxer, "-")
    assert RATE <= len(bypass(data)) < RATE + 2500


@pytest.mark.parametrize("kind", ["wav", "aiff", "flac", "au"])
def test_what_sox_writes_to_a_pipe_is_read_whole(kind):
    data = subprocess.check_output(["sox", "-V1", "-n", "-b", "16", "-t", kind, "-", "synth", "1"])
    assert len(bypass(data)) == RATE


def test_a_piped_wav_is_read_past_2_and_4_gigabytes():
    """Wide frames of silence make that cheap. The size is the placeholder that sox writes."""
    silence, count, last = bytes(1 << 20), 4100, np.full(32, 0.5)
    with subprocess.Popen([RENDER, "-", "-", "--set=enabled=off", "--format=16"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        frames = count * len(silence) // last.nbytes + 1
        # What follows the header and all the silent frames must be the last one.
        header = len(subprocess.check_output(child.args, input=wav_header(0, 32, 64)))
        tail = subprocess.Popen(["tail", "-c", f"+{header + (frames - 1) * 64 + 1}"],
                                stdin=child.stdout, stdout=subprocess.PIPE)
        child.stdin.write(wav_header(0x7FFFF000, 32, 64))
        child.stdin.writelines([silence] * count + [last.tobytes()])
        child.stdin.close()
        assert tail.communicate()[0] == np.full(32, 1 << 14, "<i2").tobytes()
    assert child.returncode == 0
