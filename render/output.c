/* SPDX-License-Identifier: MIT */
#include "render/output.h"

#include <errno.h>
#include <math.h>

#include "base/array.h"
#include "base/text.h"
#include "render/channels.h"

/* Sizes in WAV and AIFF headers have 32 bits. The margin is for a tail. */
#define MAX_SMALL_FILE_BYTES 4e9
#define MAX_MAPPED_CHANNELS 32

struct named_format {
	const char *name;
	int format;
};

static const struct named_format types[] = {
	{ ".wav", SF_FORMAT_WAV },
	{ ".flac", SF_FORMAT_FLAC },
	{ ".aiff", SF_FORMAT_AIFF },
	{ ".aif", SF_FORMAT_AIFF },
	{ ".caf", SF_FORMAT_CAF },
	{ ".ogg", SF_FORMAT_OGG | SF_FORMAT_VORBIS },
	{ ".opus", SF_FORMAT_OGG | SF_FORMAT_OPUS },
	{ ".mp3", SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III },
};

static const struct named_format sample_formats[] = {
	{ "24", SF_FORMAT_PCM_24 },
	{ "16", SF_FORMAT_PCM_16 },
	{ "float", SF_FORMAT_FLOAT },
};

static int look_up(const struct named_format *table, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (text_same(table[i].name, name))
			return table[i].format;
	return 0;
}

/* libsndfile's format, or -EINVAL. */
static int choose_format(const char *path, const char *format, struct fault *fault)
{
	int type = look_up(types, N_ITEMS(types), path_suffix(path));
	int samples = look_up(sample_formats, N_ITEMS(sample_formats), format ? format : "24");
	bool is_lossy = type & SF_FORMAT_SUBMASK;

	if (!type)
		return fault_set(fault, -EINVAL, "the output's name must end in %s: %s",
		                 OUTPUT_SUFFIXES, path);
	if (!samples)
		return fault_set(fault, -EINVAL, "--format takes 24, 16 or float, not \"%s\"",
		                 format);
	if ((is_lossy && format) || (type == SF_FORMAT_FLAC && samples == SF_FORMAT_FLOAT))
		return fault_set(fault, -EINVAL, "a %s file cannot have --format %s; use .wav",
		                 path_suffix(path), format);
	return is_lossy ? type : type | samples;
}

int output_check(const char *path, const char *format, struct fault *fault)
{
	return choose_format(path, format, fault) < 0 ? -EINVAL : 0;
}

/* 0 for the formats that take floats. */
static int integer_bits(const SF_INFO *info)
{
	int samples = info->format & SF_FORMAT_SUBMASK;

	return samples == SF_FORMAT_PCM_24 ? 24 : samples == SF_FORMAT_PCM_16 ? 16 : 0;
}

/* Plain WAV can neither name its channels nor pass 4 GiB, but its two extensions can. */
static int fit_type(struct output *output, sf_count_t frames, struct fault *fault)
{
	SF_INFO *info = &output->info;
	int bits = integer_bits(info) ? integer_bits(info) : 32;
	bool is_large = (double)frames * info->channels * bits / 8 > MAX_SMALL_FILE_BYTES;
	int type = info->format & SF_FORMAT_TYPEMASK;

	if (type == SF_FORMAT_AIFF && is_large)
		return fault_set(fault, -EFBIG, "%s would pass AIFF's limit of 4 GB; use .wav",
		                 output->path);
	if (type == SF_FORMAT_WAV && (is_large || frames == 0 || info->channels > 2))
		info->format = (info->format & SF_FORMAT_SUBMASK) | SF_FORMAT_RF64;
	return 0;
}

static void copy_labels(SNDFILE *to, const struct input *from)
{
	int map[MAX_MAPPED_CHANNELS];
	int map_bytes = from->info.channels * (int)sizeof(map[0]);

	if (from->info.channels > 2 && from->info.channels <= MAX_MAPPED_CHANNELS &&
	    sf_command(from->file, SFC_GET_CHANNEL_MAP_INFO, map, map_bytes))
		sf_command(to, SFC_SET_CHANNEL_MAP_INFO, map, map_bytes);
	for (int tag = SF_STR_FIRST; tag <= SF_STR_LAST; tag++) {
		const char *text = sf_get_string(from->file, tag);

		if (text && tag != SF_STR_SOFTWARE)
			sf_set_string(to, tag, text);
	}
}

static int cannot_write(const struct output *output, const char *cause, struct fault *fault)
{
	return fault_set(fault, -EIO, "cannot write %s: %s", output->path, cause);
}

int output_open(struct output *output, const char *path, const char *format,
                const struct input *like, struct fault *fault)
{
	int res = choose_format(path, format, fault);

	*output = (struct output){
		.path = path,
		.info = { .samplerate = like->info.samplerate,
		          .channels = like->info.channels,
		          .format = res },
	};
	if (res < 0 || (res = fit_type(output, input_length(like), fault)) < 0)
		return res;
	if (!sf_format_check(&output->info))
		return fault_set(fault, -ENOTSUP, "a %s file cannot have %d channels; use .wav",
		                 path_suffix(path), like->info.channels);
	res = draft_open(&output->draft, path, fault);
	if (res < 0)
		return res;
	output->file = sf_open_fd(output->draft.fd, SFM_WRITE, &output->info, SF_FALSE);
	if (!output->file)
		return cannot_write(output, sf_strerror(NULL), fault);

	/* An RF64 file that stays under 4 GiB becomes an ordinary WAV file. */
	sf_command(output->file, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
	/* That chunk holds the time of day, and the same render should give the same bytes. */
	sf_command(output->file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
	sf_command(output->file, SFC_SET_NORM_FLOAT, NULL, integer_bits(&output->info) == 0);
	copy_labels(output->file, like);
	return 0;
}

/* libsndfile's own scale for writing is one less than for reading, so a bypass would not be exact.
 */
static void quantise(struct output *output, float *samples, size_t count)
{
	float scale = (float)(1 << (integer_bits(&output->info) - 1));

	for (size_t i = 0; i < count; i++) {
		float scaled = isnan(samples[i]) ? 0 : rintf(samples[i] * scale);

		output->n_clipped += fabsf(scaled) > scale;
		samples[i] = fminf(fmaxf(scaled, -scale), scale - 1);
	}
}

int output_write(struct output *output, float *samples, size_t frames, struct fault *fault)
{
	channels_reorder(&output->info, TO_FILE_ORDER, samples, frames);
	if (integer_bits(&output->info))
		quantise(output, samples, frames * (size_t)output->info.channels);
	if (sf_writef_float(output->file, samples, (sf_count_t)frames) != (sf_count_t)frames ||
	    sf_error(output->file) != SF_ERR_NO_ERROR)
		return cannot_write(output, sf_strerror(output->file), fault);
	return 0;
}

int output_commit(struct output *output, struct fault *fault)
{
	int error;

	/* The encoders write their last frames here, and don't pass on a failure. */
	errno = 0;
	error = sf_close(output->file);
	output->file = NULL;
	if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO)
		return fault_cannot(fault, -errno, "write", output->path);
	if (error != SF_ERR_NO_ERROR)
		return cannot_write(output, sf_error_number(error), fault);
	return draft_commit(&output->draft, fault);
}

void output_close(struct output *output)
{
	if (output->file)
		sf_close(output->file);
	output->file = NULL;
	draft_discard(&output->draft);
}
