/* SPDX-License-Identifier: MIT */
#include "spa-plugin/runner.h"

#include <errno.h>
#include <math.h>
#include <time.h>

#include "ir/makeup.h"

#define FIRST_RATE 48000
/* The end of the tail has to pass the buffers between us and the device. */
#define DRAIN_BLOCKS 4

/* The kernel maps this clock into the process, so reading it is no system call. */
static double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static float asset_gain_db(const struct runner *runner, enum velour_asset_id id)
{
	return runner->main.files.path[id][0] ? runner->main.values[velour_asset_gain(id)] : 0;
}

static struct velour_asset *load(struct runner *runner, enum velour_asset_id id, uint32_t rate)
{
	struct asset_source *source = &runner->main.source[id];

	memcpy(source->path, runner->main.files.path[id], sizeof(source->path));
	source->stamp = runner->main.stamp[id];
	source->gain_db = asset_gain_db(runner, id);
	return runner->load_asset(runner->loader_data, id, rate, &runner->layout);
}

static bool awaits_asset(const struct runner *runner)
{
	for (enum velour_asset_id id = 0; runner->load_asset && id < VELOUR_N_ASSETS; id++) {
		const struct asset_source *source = &runner->main.source[id];

		if (strcmp(source->path, runner->main.files.path[id]) != 0 ||
		    source->stamp != runner->main.stamp[id] ||
		    source->gain_db != asset_gain_db(runner, id))
			return true;
	}
	return false;
}

/* The values go last, so the audio thread never sees them without their assets. */
static void publish(struct runner *runner)
{
	float played[VELOUR_N_PARAMS];

	if (awaits_asset(runner))
		return;
	memcpy(played, runner->main.values, sizeof(played));
	for (enum velour_asset_id id = 0; id < VELOUR_N_ASSETS; id++) {
		if (runner->main.problem[id].text[0])
			ir_drop_makeup(id, played);
		if (runner->main.loaded[id])
			velour_asset_free(atomic_exchange(&runner->shared.fresh_asset[id],
			                                  runner->main.loaded[id]));
		runner->main.loaded[id] = NULL;
	}
	handover_write(&runner->shared.values, played);
}

static struct velour *new_engine(struct runner *runner, uint32_t rate)
{
	struct velour *engine = velour_new(rate, &runner->layout);

	for (int id = 0; engine && runner->load_asset && id < VELOUR_N_ASSETS; id++) {
		struct velour_asset *asset = load(runner, (enum velour_asset_id)id, rate);

		if (!asset) {
			velour_free(engine);
			return NULL;
		}
		velour_offer_asset(engine, asset);
	}
	return engine;
}

int runner_init(struct runner *runner, const struct velour_layout *layout)
{
	runner->layout = *layout;
	runner->main.rate = FIRST_RATE;
	runner->shared.expired_trigger = -1;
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
	for (int id = 0; id < VELOUR_N_ASSETS; id++) {
		velour_asset_free(runner->main.loaded[id]);
		velour_asset_free(runner->audio.waiting_asset[id]);
		velour_asset_free(runner->shared.fresh_asset[id]);
		velour_asset_free(runner->shared.retired_asset[id]);
	}
}

/* An action that was fired during a stop is played only if the sound follows it at once. */
static void expire_actions(struct runner *runner)
{
	if (runner->main.last_action == 0 ||
	    seconds_now() < runner->main.last_action + VELOUR_ACTION_EXPIRY_SECONDS)
		return;
	runner->shared.expired_trigger = (int)runner->main.values[VELOUR_ACTION_TRIGGER];
	runner->main.last_action = 0;
}

bool runner_set(struct runner *runner, const float values[VELOUR_N_PARAMS])
{
	bool changed = false;

	for (int id = 0; id < VELOUR_N_PARAMS; id++)
		changed |= values[id] != runner->main.values[id];
	if (!changed)
		return false;
	if (!runner->main.started &&
	    values[VELOUR_ACTION_TRIGGER] != runner->main.values[VELOUR_ACTION_TRIGGER]) {
		expire_actions(runner);
		runner->main.last_action = seconds_now();
	}
	memcpy(runner->main.values, values, sizeof(runner->main.values));
	publish(runner);
	return true;
}

static int replace_engine(struct runner *runner, uint32_t rate)
{
	struct velour *engine = new_engine(runner, rate);

	if (!engine)
		return -ENOMEM;
	runner->main.rate = rate;
	/* The files were read anew, and one may have come or gone. */
	publish(runner);
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		velour_asset_free(atomic_exchange(&runner->shared.fresh_asset[id], NULL));
	velour_free(atomic_exchange(&runner->shared.fresh, engine));
	return 0;
}

int runner_reload_asset(struct runner *runner, enum velour_asset_id id)
{
	int res;

	if (runner->main.started) {
		velour_asset_free(runner->main.loaded[id]);
		runner->main.loaded[id] = load(runner, id, runner->main.rate);
		res = runner->main.loaded[id] ? 0 : -ENOMEM;
	} else {
		res = replace_engine(runner, runner->main.rate);
	}
	publish(runner);
	return res;
}

int runner_poll(struct runner *runner)
{
	uint32_t rate = runner->shared.rate;

	velour_free(atomic_exchange(&runner->shared.retired, NULL));
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		velour_asset_free(atomic_exchange(&runner->shared.retired_asset[id], NULL));
	return rate == 0 || rate == runner->main.rate ? 0 : replace_engine(runner, rate);
}

int runner_start(struct runner *runner, uint32_t rate)
{
	int res;

	runner->shared.rate = rate;
	if ((res = runner_poll(runner)) < 0)
		return res;
	expire_actions(runner);
	runner->main.last_action = 0;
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
		*reading = (struct reading){ .engine = velour_resting_meters() };
	else if (has_reading)
		*reading = runner->shared.reading;
	if (has_reading)
		runner->shared.has_reading = false;
}

/* The rest runs on the audio thread. */

/* One step at a time, since only one asset can be on its way back. */
static void pass_asset(struct runner *runner, enum velour_asset_id id)
{
	struct velour_asset **waiting = &runner->audio.waiting_asset[id];

	if (!runner->shared.retired_asset[id]) {
		struct velour_asset *done = velour_collect_asset(runner->audio.engine, id);

		if (!done && (runner->audio.is_stale[id] || runner->shared.fresh_asset[id])) {
			runner->audio.is_stale[id] = false;
			done = *waiting;
			*waiting = atomic_exchange(&runner->shared.fresh_asset[id], NULL);
		}
		runner->shared.retired_asset[id] = done;
	}
	if (*waiting && !runner->audio.is_stale[id] &&
	    velour_offer_asset(runner->audio.engine, *waiting))
		*waiting = NULL;
}

static bool has_asset_on_its_way(struct runner *runner)
{
	for (int id = 0; id < VELOUR_N_ASSETS; id++)
		if (runner->audio.waiting_asset[id] || runner->shared.fresh_asset[id])
			return true;
	return false;
}

static void take_requests(struct runner *runner)
{
	const float *values = handover_read(&runner->shared.values);
	bool renews = runner->shared.fresh && !runner->shared.retired;

	if (renews) {
		struct velour *old = runner->audio.engine;

		runner->audio.engine = atomic_exchange(&runner->shared.fresh, NULL);
		runner->shared.retired = old;
		for (int id = 0; id < VELOUR_N_ASSETS; id++)
			runner->audio.is_stale[id] = true;
	}
	if (atomic_exchange(&runner->shared.wants_reset, false)) {
		velour_rewind(runner->audio.engine);
		runner->audio.quiet_blocks = 0;
	}
	for (int id = 0; id < VELOUR_N_ASSETS && !runner->shared.fresh; id++)
		pass_asset(runner, (enum velour_asset_id)id);
	if (runner->shared.expired_trigger >= 0)
		velour_skip_actions(runner->audio.engine,
		                    (float)atomic_exchange(&runner->shared.expired_trigger, -1));
	/* The engine takes no asset until its last crossfade has ended, and the values wait too. */
	if (renews || !has_asset_on_its_way(runner))
		velour_set(runner->audio.engine, values);
}

static void raise_peak(float *peak, const float *samples, uint32_t frames)
{
	for (uint32_t i = 0; samples && i < frames; i++)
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

	for (uint32_t c = 0; c < runner->layout.channels; c++) {
		chunk.in[c] = io->in[c] ? io->in[c] + start : silence;
		chunk.out[c] = io->out[c] ? io->out[c] + start : runner->audio.discarded;
	}
	if (io->side[0] || io->side[1])
		for (uint32_t c = 0; c < 2; c++)
			chunk.side[c] = io->side[c] ? io->side[c] + start : silence;
	return chunk;
}

/* The host's channel that is metered as left (0) or right (1). Without a pair, one is both. */
static size_t metered_channel(const struct velour_layout *layout, uint8_t side)
{
	size_t c = 0;

	while (layout->lane[c] != (layout->pairs > 0 ? side : 0))
		c++;
	return c;
}

static void process_chunk(struct runner *runner, const struct velour_io *chunk, uint32_t frames)
{
	struct reading *reading = &runner->audio.reading;

	for (uint8_t side = 0; side < 2 && runner->audio.measuring; side++)
		raise_peak(&reading->input_peak[side],
		           chunk->in[metered_channel(&runner->layout, side)], frames);
	velour_process(runner->audio.engine, chunk, frames);
	for (uint8_t side = 0; side < 2 && runner->audio.measuring; side++)
		raise_peak(&reading->output_peak[side],
		           chunk->out[metered_channel(&runner->layout, side)], frames);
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

static void update_sounding(struct runner *runner, bool silent_input)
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
	bool silent_input = is_silent(io, runner->layout.channels, frames);

	take_requests(runner);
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

	update_sounding(runner, silent_input);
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
