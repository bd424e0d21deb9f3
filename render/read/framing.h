/* SPDX-License-Identifier: MIT */
/*
 * Where the audio of a FLAC, MP3, Ogg or WAV file ends. FFmpeg's demuxers for these are made for
 * playing: they pass over holes and a lost end in silence, and stop or stumble where two files
 * were joined. So each gets one file's bytes at a time, and only bytes that are accounted for.
 */
#pragma once

#include "render/read/source.h"

#define CUT_SHORT "it is cut short"
#define AUDIO_MISSING "part of its audio is missing"

/* This much of unknown kind after the audio is taken for tags or padding. */
#define MAX_TRAILER_BYTES 8192

/* Zeroed at the start of each file. */
struct framing {
	struct source *source;
	const char *damage; /* why it ended too early, or NULL */
	bool is_whole;      /* it ended where the file says that it does */
	union {
		struct {
			bool has_begun, has_metadata;
		} flac;
		struct {
			int64_t n_frames;
			int64_t n_promised; /* by the index frame; 0 without one */
		} mp3;
		struct {
			int n_streams;
			bool has_data, has_audio;
			/* Of the last page. */
			uint32_t serial, sequence;
			int64_t granule;
		} ogg;
		struct {
			enum {
				WAV_HEADER,
				WAV_DATA,
				WAV_END
			} stage;
			bool is_big_endian;
			int64_t riff_end, data_bytes, data_end;
		} wav;
	};
};

/* Each returns how many of the source's next bytes are for the demuxer, and 0 at the end. */
typedef int64_t framing_function(struct framing *framing);
framing_function framing_flac, framing_mp3, framing_ogg, framing_wav;

/* Skips to the first of two MP3 frames in a row. False if there is none near. */
bool framing_find_mp3(struct source *source);

/* Whether a file of `size` bytes is shorter than its header says. */
bool framing_is_short(int64_t size, int64_t promised);
