/* SPDX-License-Identifier: MIT */
/*
 * libsndfile reads what it can of a damaged file and mostly reports no error, so that half a song
 * would pass for the whole. The checks here are the signs that it does give.
 */
#include "render/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "render/channels.h"

#define LOG_BYTES 4096
/* Some programs count a header's own bytes, or a pad byte, in its size. */
#define SIZE_SLACK_BYTES 16
/* A program that writes to a pipe puts a size within this of 2 or 4 GiB. */
#define PLACEHOLDER_MARGIN_BYTES (1LL << 24)
/* What may follow the last frame of a compressed file: tags, and the decoder's rounding. */
#define TRAILER_BYTES 8192
/* Some encoders overstate the length of an Ogg file by a packet or so. */
#define OGG_SLACK_SECONDS 0.25

static int type_of(const struct input *input)
{
	return input->info.format & SF_FORMAT_TYPEMASK;
}

static int damaged(const struct input *input, const char *cause, struct fault *fault)
{
	return fault_set(fault, -EBADMSG, "%s is damaged: %s", input->path, cause);
}

static bool is_placeholder(long long size)
{
	return size <= UINT32_MAX &&
	       (size + PLACEHOLDER_MARGIN_BYTES) % (1LL << 31) <= 2 * PLACEHOLDER_MARGIN_BYTES &&
	       size > PLACEHOLDER_MARGIN_BYTES;
}

/* Whether a WAV, W64 or AIFF header promises more bytes than the file has. */
static bool is_shorter_than_its_header(const struct input *input, const char *log)
{
	static const char *const lines[] = { "\nRIFF :", "\nriff :", "\nFORM :", "Riff size :" };

	for (size_t i = 0; i < N_ITEMS(lines); i++) {
		const char *line = strstr(log, lines[i]);
		long long promised = line ? strtoll(line + strlen(lines[i]), NULL, 10) : 0;

		if (line)
			return promised > input->size + SIZE_SLACK_BYTES &&
			       !is_placeholder(promised);
	}
	return false;
}

/* libsndfile 1.2.0 then gives no length; later versions only log it. */
static bool is_ogg_with_no_end(const struct input *input, const char *log)
{
	return type_of(input) == SF_FORMAT_OGG &&
	       (input->info.frames == SF_COUNT_MAX || strstr(log, "lacks an end-of-stream bit"));
}

static int check_start(const struct input *input, struct fault *fault)
{
	char log[LOG_BYTES] = "";

	sf_command(input->file, SFC_GET_LOG_INFO, log, sizeof(log));
	if (input->info.seekable &&
	    (is_ogg_with_no_end(input, log) || is_shorter_than_its_header(input, log)))
		return damaged(input, "it is cut short", fault);
	return 0;
}

static int unreadable_rest(const struct input *input, const char *cause, struct fault *fault)
{
	return fault_set(fault, -ENOTSUP,
	                 "%s %s, so only part of it can be read; convert it to WAV or FLAC first",
	                 input->path, cause);
}

static bool has_lost_audio(const struct input *input)
{
	sf_count_t missing = input_length(input) - input->frames_read;
	char log[LOG_BYTES] = "";

	if (missing <= 0 || type_of(input) != SF_FORMAT_OGG)
		return missing > 0;
	sf_command(input->file, SFC_GET_LOG_INFO, log, sizeof(log));
	return strstr(log, "reports a hole") ||
	       (double)missing > OGG_SLACK_SECONDS * input->info.samplerate;
}

static int check_end(const struct input *input, struct fault *fault)
{
	/* An MP3 file with no index frame is reported as constant, and its length is a guess. */
	bool guessed =
		type_of(input) == SF_FORMAT_MPEG &&
		sf_command(input->file, SFC_GET_BITRATE_MODE, NULL, 0) == SF_BITRATE_MODE_CONSTANT;
	bool has_more = input->size - lseek(input->fd, 0, SEEK_CUR) > TRAILER_BYTES;

	if (has_lost_audio(input))
		return guessed ? 0 : damaged(input, "part of its audio is missing", fault);
	if (has_more && guessed)
		return unreadable_rest(input, "does not state its length", fault);
	if (has_more && type_of(input) == SF_FORMAT_OGG)
		return unreadable_rest(input, "holds several streams", fault);
	return 0;
}

int input_open(struct input *input, const char *path, struct fault *fault)
{
	struct stat status = { 0 };

	*input = (struct input){ .path = path, .fd = open(path, O_RDONLY | O_CLOEXEC) };
	if (input->fd < 0)
		return fault_cannot(fault, -errno, "read", path);
	if (fstat(input->fd, &status) == 0 && S_ISDIR(status.st_mode)) {
		close(input->fd);
		return fault_cannot(fault, -EISDIR, "read", path);
	}
	input->size = status.st_size;
	/* From here on, libsndfile closes the descriptor, even when it fails. */
	input->file = sf_open_fd(input->fd, SFM_READ, &input->info, SF_TRUE);
	if (!input->file)
		return fault_set(fault, -EBADMSG, "cannot read %s as audio: %s", path,
		                 sf_strerror(NULL));
	return check_start(input, fault);
}

void input_close(struct input *input)
{
	if (input->file)
		sf_close(input->file);
	input->file = NULL;
}

int input_read(struct input *input, float *samples, size_t frames, struct fault *fault)
{
	size_t channels = (size_t)input->info.channels;
	size_t got = 0;

	if (!input->ended) {
		got = (size_t)sf_readf_float(input->file, samples, (sf_count_t)frames);
		if (sf_error(input->file) != SF_ERR_NO_ERROR)
			return damaged(input, sf_strerror(input->file), fault);
		input->frames_read += (sf_count_t)got;
		input->ended = got < frames;

		int res = input->ended ? check_end(input, fault) : 0;

		if (res < 0)
			return res;
	}
	channels_reorder(&input->info, FROM_FILE_ORDER, samples, got);
	memset(samples + got * channels, 0, (frames - got) * channels * sizeof(float));
	return (int)got;
}

sf_count_t input_length(const struct input *input)
{
	return input->info.seekable && input->info.frames < SF_COUNT_MAX ? input->info.frames : 0;
}
