/* SPDX-License-Identifier: MIT */
/*
 * An ALSA playback device for tests, paced by the monotonic clock. It appends all that it is given
 * to the file that its config names, as interleaved floats.
 *
 * It never reports an underrun. Its clock waits for a late host instead, so that a stall of the
 * machine leaves no gap in the file.
 */
#include <stdatomic.h>

#include <alsa/asoundlib.h>
#include <alsa/pcm_external.h>

#include "base/array.h"

#define MAX_CHANNELS 64
#define LATE_BLOCKS 1.125

struct tap {
	snd_pcm_ioplug_t io;
	int file;
	double start_seconds; /* when frame 0 was due */
	double late_seconds;  /* 0 before the first write */
	snd_pcm_uframes_t played_frames;
};

static const struct range {
	int parameter;
	unsigned int min, max;
} ranges[] = {
	{ SND_PCM_IOPLUG_HW_CHANNELS, 1, MAX_CHANNELS },
	{ SND_PCM_IOPLUG_HW_RATE, 8000, 192000 },
	{ SND_PCM_IOPLUG_HW_PERIOD_BYTES, 128, 128 * 1024 },
	{ SND_PCM_IOPLUG_HW_PERIODS, 2, 64 },
};

/*
 * A host that is on time asks about once a block. A longer wait doesn't count at all, so the
 * host finds the buffer full and sets its timer anew, where it would hurry and drop a block. All
 * taps share this clock, so that none runs ahead of the one that drives it.
 */
static double now_seconds(struct tap *tap)
{
	static _Atomic double asked_seconds, skipped_seconds;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);

	double seconds = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
	double waited = seconds - atomic_exchange(&asked_seconds, seconds);

	if (tap->late_seconds > 0 && waited > tap->late_seconds) {
		skipped_seconds = skipped_seconds + waited;
		/* A host that means to wait longer gets there in the end. */
		tap->late_seconds *= LATE_BLOCKS;
	}
	return seconds - skipped_seconds;
}

static int tap_start(snd_pcm_ioplug_t *io)
{
	struct tap *tap = io->private_data;

	tap->start_seconds = now_seconds(tap);
	return 0;
}

/* ALSA calls this to prepare and to stop, and counts from frame 0 after either. */
static int tap_reset(snd_pcm_ioplug_t *io)
{
	struct tap *tap = io->private_data;

	tap->played_frames = 0;
	return 0;
}

static snd_pcm_sframes_t tap_pointer(snd_pcm_ioplug_t *io)
{
	struct tap *tap = io->private_data;

	if (io->state == SND_PCM_STATE_RUNNING && io->appl_ptr > 0) {
		double seconds = now_seconds(tap) - tap->start_seconds;
		snd_pcm_uframes_t due = (snd_pcm_uframes_t)(seconds * io->rate);
		/* One frame stays queued, since an empty buffer is an underrun. */
		snd_pcm_uframes_t last = io->appl_ptr - 1;

		if (due > last) {
			tap->start_seconds += (double)(due - last) / io->rate;
			due = last;
		}
		if (due > tap->played_frames)
			tap->played_frames = due;
	}
	return (snd_pcm_sframes_t)tap->played_frames;
}

static snd_pcm_sframes_t tap_transfer(snd_pcm_ioplug_t *io, const snd_pcm_channel_area_t *areas,
                                      snd_pcm_uframes_t offset, snd_pcm_uframes_t frames)
{
	struct tap *tap = io->private_data;
	const float *samples = (const float *)areas->addr + offset * io->channels;
	size_t bytes = frames * io->channels * sizeof(float);

	if (write(tap->file, samples, bytes) != (ssize_t)bytes)
		return -EIO;
	tap->late_seconds = LATE_BLOCKS * (double)frames / io->rate;
	return (snd_pcm_sframes_t)frames;
}

static int tap_close(snd_pcm_ioplug_t *io)
{
	struct tap *tap = io->private_data;

	close(tap->file);
	free(tap);
	return 0;
}

static int constrain(snd_pcm_ioplug_t *io)
{
	static const unsigned int access = SND_PCM_ACCESS_RW_INTERLEAVED;
	static const unsigned int format = SND_PCM_FORMAT_FLOAT;
	int result = snd_pcm_ioplug_set_param_list(io, SND_PCM_IOPLUG_HW_ACCESS, 1, &access);

	if (result >= 0)
		result = snd_pcm_ioplug_set_param_list(io, SND_PCM_IOPLUG_HW_FORMAT, 1, &format);
	for (size_t i = 0; result >= 0 && i < N_ITEMS(ranges); i++)
		result = snd_pcm_ioplug_set_param_minmax(io, ranges[i].parameter, ranges[i].min,
		                                         ranges[i].max);
	return result;
}

static int open_file(snd_config_t *conf)
{
	snd_config_t *entry;
	const char *path;

	if (snd_config_search(conf, "file", &entry) < 0 || snd_config_get_string(entry, &path) < 0)
		return -EINVAL;

	int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);

	return file < 0 ? -errno : file;
}

SND_PCM_PLUGIN_DEFINE_FUNC(tap);

SND_PCM_PLUGIN_DEFINE_FUNC(tap)
{
	static const snd_pcm_ioplug_callback_t callbacks = {
		.prepare = tap_reset,
		.start = tap_start,
		.stop = tap_reset,
		.pointer = tap_pointer,
		.transfer = tap_transfer,
		.close = tap_close,
	};
	int file = stream == SND_PCM_STREAM_PLAYBACK ? open_file(conf) : -EINVAL;

	(void)root;
	if (file < 0)
		return file;

	struct tap *tap = calloc(1, sizeof(*tap));

	if (!tap) {
		close(file);
		return -ENOMEM;
	}
	tap->file = file;
	tap->io = (snd_pcm_ioplug_t){
		.version = SND_PCM_IOPLUG_VERSION,
		.name = "tap",
		/* The pointer counts on past the end of the buffer. */
		.flags = SND_PCM_IOPLUG_FLAG_BOUNDARY_WA | SND_PCM_IOPLUG_FLAG_MONOTONIC,
		/* ALSA needs one, though PipeWire goes by a timer of its own. */
		.poll_fd = file,
		.poll_events = POLLOUT,
		.callback = &callbacks,
		.private_data = tap,
	};

	int result = snd_pcm_ioplug_create(&tap->io, name, stream, mode);

	if (result < 0)
		tap_close(&tap->io);
	else if ((result = constrain(&tap->io)) < 0)
		snd_pcm_ioplug_delete(&tap->io);
	else
		*pcmp = tap->io.pcm;
	return result;
}

SND_PCM_PLUGIN_SYMBOL(tap)
