/* SPDX-License-Identifier: MIT */
#include "render/write/filetype.h"

#include <errno.h>
#include <string.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"
#include "render/converter.h"

/* Sizes in an AIFF header have 32 bits. The margin is for tags. */
#define MAX_AIFF_BYTES 4000000000

static const char *const sample_names[N_SAMPLE_FORMATS] = { "24", "16", "float" };

static const int opus_rates[] = { 8000, 12000, 16000, 24000, 48000, 0 };
static const int mp3_rates[] = { 8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000, 0 };

/* A global_quality is the encoder's own scale times 118: 5 for Vorbis, and V2 for LAME. */
static const struct filetype types[] = {
	{
		.suffix = ".wav",
		.muxer = "wav",
		.encoders = { "pcm_s24le", "pcm_s16le", "pcm_f32le" },
		.options = "rf64=auto",
		.max_channels = MAX_CHANNELS,
	},
	{
		.suffix = ".flac",
		.muxer = "flac",
		.encoders = { "flac", "flac" },
		.options = "",
		.has_cover = true,
		.max_channels = 8,
	},
	{
		.suffix = ".aiff",
		.muxer = "aiff",
		.encoders = { "pcm_s24be", "pcm_s16be", "pcm_f32be" },
		.options = "write_id3v2=1",
		.has_cover = true,
		.max_channels = MAX_CHANNELS,
		.max_bytes = MAX_AIFF_BYTES,
	},
	{
		.suffix = ".caf",
		.muxer = "caf",
		.encoders = { "pcm_s24be", "pcm_s16be", "pcm_f32be" },
		.options = "",
		.max_channels = MAX_CHANNELS,
	},
	{
		.suffix = ".ogg",
		.muxer = "ogg",
		.encoders = { "libvorbis" },
		.options = "flags=+qscale:global_quality=590",
		.is_lossy = true,
		.has_ogg_layouts = true,
		.max_channels = MAX_CHANNELS,
		.max_rate = 192000,
	},
	{
		.suffix = ".opus",
		.muxer = "ogg",
		.encoders = { "libopus" },
		.options = "",
		.is_lossy = true,
		.has_ogg_layouts = true,
		.max_channels = MAX_CHANNELS,
		.max_rate = 48000,
		.rates = opus_rates,
	},
	{
		.suffix = ".mp3",
		.muxer = "mp3",
		.encoders = { "libmp3lame" },
		.options = "flags=+qscale:global_quality=236",
		.is_lossy = true,
		.has_cover = true,
		.max_channels = 2,
		.max_rate = 48000,
		.rates = mp3_rates,
	},
};

static const struct filetype *find_type(const char *path)
{
	const char *suffix = strcmp(path, "-") == 0 ? ".wav" : path_suffix(path);

	if (text_same(suffix, ".aif"))
		suffix = ".aiff";
	for (size_t i = 0; i < N_ITEMS(types); i++)
		if (text_same(types[i].suffix, suffix))
			return &types[i];
	return NULL;
}

int filetype_choose(const char *path, const char *samples, struct file_format *format,
                    struct fault *fault)
{
	*format = (struct file_format){ .type = find_type(path) };
	if (!format->type)
		return fault_set(fault, -EINVAL, "the output's name must end in %s: %s",
		                 OUTPUT_SUFFIXES, path);
	if (!samples)
		return 0;
	while (!text_same(sample_names[format->samples], samples))
		if (++format->samples == N_SAMPLE_FORMATS)
			return fault_set(fault, -EINVAL,
			                 "--format takes 24, 16 or float, not \"%s\"", samples);
	if (format->type->is_lossy || !format->type->encoders[format->samples])
		return fault_set(fault, -EINVAL, "a %s file cannot have --format %s; use .wav",
		                 path_suffix(path), samples);
	return 0;
}

int filetype_rate(const struct filetype *type, int rate)
{
	if (type->max_rate && rate > type->max_rate)
		return type->max_rate;
	for (const int *offered = type->rates; offered && *offered; offered++)
		if (*offered >= rate)
			return *offered;
	return rate;
}
