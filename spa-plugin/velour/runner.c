/* SPDX-License-Identifier: MIT */
#include "spa-plugin/velour/runner.h"

#include <errno.h>
#include <math.h>
#include <time.h>

#define FIRST_RATE 48000
/* The end of the tail has to pass the buffers between us and the device. */
#define DRAIN_BLOCKS 4

static struct velour *new_engine(const struct runner *runner, uint32_t rate)
{
	return velour_new(rate, runner->channels < 2 ? 2 : runner->channels);
}

int runner_init(struct runner *runner, uint32_t channels)
{
	runner->channels = channels;
	runner->main.rate = FIRST_RATE;
	velour_param_defaults(runner->main.values);
	handover_init(&runner->shared.values);
	runner->audio.engine = new_engine(runner, FIRST_RATE);
	return runner->audio.engine ? 0 : -ENOMEM;
}

void runner_clear(struct runner *runner)
{
	velour_free(runner->audio.engine);
	velour_free(runner->shared.fresh);
	velour_free(runner->shared.retired);
}

void runner_set(struct runner *runner, const float values[VELOUR_N_PARAMS])
{
	memcpy(runner->main.values, values, sizeof(runner->main.values));
	handover_write(&runner->shared.values, values);
}

int runner_poll(struct runner *runner)
{
	uint32_t rate = runner->shared.rate;
	struct velour *engine;

	velour_free(atomic_exchange(&runner->shared.retired, NULL));
	if (rate == 0 || rate == runner->main.rate)
		return 0;
	engine = new_engine(runner, rate);
	if (!engine)
		return -ENOMEM;
	runner->main.rate = rate;
	velour_free(atomic_exchange(&runner->shared.fresh, engine));
	return 0;
}

int runner_start(struct runner *runner, uint32_t rate)
{
	int res;

	runner->shared.rate = rate;
	if ((res = runner_poll(runner)) < 0)
		return res;
	runner->shared.latency = runner_latency(runner);
	runner->shared.sounding = true;
	runner->main.started = true;
	return 0;
}

void runner_stop(struct runner *runner)
{
	runner->main.started = false;
	runner->shared.wants_reset = true;
}

uint32_t runner_latency(struct runner *runner)
{
	/* Only the playing engine knows whether an action has woken the effects. */
	return runner->main.started ? runner->shared.latency
	                            : velour_latency_at(runner->main.rate, runner->main.values);
}

bool runner_is_sounding(struct runner *runner)
{
	return runner->shared.sounding;
}

void runner_watch(struct runner *runner, bool on)
{
	runner->shared.watched = on;
	runner->shared.has_reading = false;
}

void runner_read(struct runner *runner, struct reading *reading)
{
	bool has_reading = runner->shared.has_reading;

	if (!runner->main.started)
		*reading = (struct reading){ 0 };
	else if (has_reading)
		*reading = runner->shared.reading;
	if (has_reading)
		runner->shared.has_reading = false;
}

/* The rest runs on the audio thread. */

static void take_orders(struct runner *runner)
{
	if (runner->shared.fresh && !runner->shared.retired) {
		struct velour *old = runner->audio.engine;

		runner->audio.engine = atomic_exchange(&runner->shared.fresh, NULL);
		runner->shared.retired = old;
	}
	if (atomic_exchange(&runner->shared.wants_reset, false)) {
		velour_reset(runner->audio.engine);
		runner->audio.quiet_blocks = 0;
	}
	velour_set(runner->audio.engine, handover_read(&runner->shared.values));
}

/* The kernel maps this clock into the process, so reading it is no system call. */
static double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void raise_peak(float *peak, const float *samples, uint32_t frames)
{
	for (uint32_t i = 0; i < frames; i++)
		if (fabsf(samples[i]) > *peak && isfinite(samples[i]))
			*peak = fabsf(samples[i]);
}

static bool is_silent(const struct velour_io *io, uint32_t channels, uint32_t frames)
{
	for (uint32_t c = 0; c < channels; c++)
		for (uint32_t i = 0; io->in[c] && i < frames; i++)
			if (io->in[c][i] != 0)
				return false;
	return true;
}

/* The part of `io` from `start` on, with every channel that the engine needs filled in. */
static struct velour_io chunk_at(struct runner *runner, const struct velour_io *io, uint32_t start)
{
	static const float silence[RUNNER_CHUNK_FRAMES];
	struct velour_io chunk = { 0 };

	for (uint32_t c = 0; c < VELOUR_MAX_CHANNELS; c++) {
		chunk.in[c] = io->in[c] ? io->in[c] + start : silence;
		chunk.out[c] = io->out[c] ? io->out[c] + start : runner->audio.discarded[c];
	}
	if (runner->channels == 1)
		chunk.in[1] = chunk.in[0];
	if (io->side[0] || io->side[1])
		for (uint32_t c = 0; c < 2; c++)
			chunk.side[c] = io->side[c] ? io->side[c] + start : silence;
	return chunk;
}

/* Equal samples stay untouched, so that bypass is exact for the largest floats too. */
static void fold_to_mono(float *left, float *right, uint32_t frames)
{
	for (uint32_t i = 0; i < frames; i++)
		if (left[i] != right[i])
			left[i] = right[i] = 0.5f * (left[i] + right[i]);
}

static void process_chunk(struct runner *runner, const struct velour_io *chunk, uint32_t frames)
{
	struct reading *reading = &runner->audio.reading;

	for (int c = 0; c < 2 && runner->audio.measuring; c++)
		raise_peak(&reading->input_peak[c], chunk->in[c], frames);
	velour_process(runner->audio.engine, chunk, frames);
	if (runner->channels == 1)
		fold_to_mono(chunk->out[0], chunk->out[1], frames);
	for (int c = 0; c < 2 && runner->audio.measuring; c++)
		raise_peak(&reading->output_peak[c], chunk->out[c], frames);
}

/* Closes the present reading, and opens the next. */
static struct reading close_reading(struct runner *runner)
{
	struct reading reading = runner->audio.reading;

	velour_read_meters(runner->audio.engine, &reading.engine);
	if (runner->audio.played_seconds > 0)
		reading.load = (float)(runner->audio.busy_seconds / runner->audio.played_seconds);
	runner->audio.reading = (struct reading){ 0 };
	runner->audio.busy_seconds = runner->audio.played_seconds = 0;
	return reading;
}

static void note_sounding(struct runner *runner, bool silent_input)
{
	if (!silent_input || !velour_idle(runner->audio.engine))
		runner->audio.quiet_blocks = 0;
	else if (runner->audio.quiet_blocks < DRAIN_BLOCKS)
		runner->audio.quiet_blocks++;
	runner->shared.sounding = runner->audio.quiet_blocks < DRAIN_BLOCKS;
}

void runner_process(struct runner *runner, const struct velour_io *io, uint32_t frames,
                    uint32_t rate)
{
	bool watched = runner->shared.watched;
	double began = watched ? seconds_now() : 0;
	bool silent_input = is_silent(io, runner->channels, frames);

	take_orders(runner);
	/* What gathered while nobody watched is of no interest. */
	if (watched && !runner->audio.measuring)
		close_reading(runner);
	runner->audio.measuring = watched;

	for (uint32_t start = 0; start < frames; start += RUNNER_CHUNK_FRAMES) {
		struct velour_io chunk = chunk_at(runner, io, start);
		uint32_t left = frames - start;

		process_chunk(runner, &chunk,
		              left < RUNNER_CHUNK_FRAMES ? left : RUNNER_CHUNK_FRAMES);
	}

	note_sounding(runner, silent_input);
	runner->shared.rate = rate;
	runner->shared.latency = velour_latency(runner->audio.engine);
	if (!watched || rate == 0)
		return;
	runner->audio.busy_seconds += seconds_now() - began;
	runner->audio.played_seconds += (double)frames / rate;
	if (!runner->shared.has_reading) {
		runner->shared.reading = close_reading(runner);
		runner->shared.has_reading = true;
	}
}
