/* SPDX-License-Identifier: MIT */
#include "ctl/lint/trial-signal.h"

#include <errno.h>
#include <math.h>

#define NOISE_PEAK 0.25f
/* From the lowest sample to the highest, so that DC is no sound. It is 120 dB below the noise. */
#define SILENT_RANGE (2 * NOISE_PEAK * 1e-6f)
/* Long enough for an unstable filter to overflow. */
#define MIN_SECONDS 0.3

/* Marsaglia's xorshift. Channels get different noise, so that none cancels another in a mix. */
static float next_noise(uint32_t *state)
{
	*state ^= *state << 13;
	*state ^= *state >> 17;
	*state ^= *state << 5;
	return (float)(int32_t)*state * (NOISE_PEAK / 0x1p31f);
}

static void play(void *data, struct spa_io_position *position)
{
	struct trial_signal *self = data;
	uint32_t frames = (uint32_t)position->clock.duration;
	/* Until then Velour's own effects may be on, and carry one channel into another. */
	uint64_t inputs = self->measuring ? self->plan->inputs : 0;

	for (uint32_t c = 0; c < self->result->input.channels; c++) {
		float *samples = pw_filter_get_dsp_buffer(self->noise.ports[c], frames);

		for (uint32_t i = 0; samples && i < frames; i++)
			samples[i] = inputs & channel_bit(c) ? next_noise(&self->seed) : 0;
	}
}

/* NAN if a sample is not finite. */
static float range_of(const float *samples, uint32_t frames)
{
	float low = INFINITY, high = -INFINITY;

	for (uint32_t i = 0; i < frames; i++) {
		if (!isfinite(samples[i]))
			return NAN;
		low = SPA_MIN(low, samples[i]);
		high = SPA_MAX(high, samples[i]);
	}
	return high - low;
}

static bool has_ended(const struct trial_signal *self, double seconds)
{
	const struct trial_result *result = self->result;
	uint64_t wanted = self->plan->outputs & first_channels(result->output.channels);
	uint64_t found = result->sounding & wanted;

	if (result->not_finite || seconds >= self->plan->max_seconds)
		return true;
	return self->plan->any_output ? found != 0 : found == wanted && seconds >= MIN_SECONDS;
}

static void measure(void *data, struct spa_io_position *position)
{
	struct trial_signal *self = data;
	struct trial_result *result = self->result;
	uint32_t frames = (uint32_t)position->clock.duration;
	uint64_t sounding = 0, not_finite = 0;

	for (uint32_t c = 0; c < result->output.channels; c++) {
		const float *samples = pw_filter_get_dsp_buffer(self->meter.ports[c], frames);
		float range = samples ? range_of(samples, frames) : 0;

		sounding |= range > SILENT_RANGE ? channel_bit(c) : 0;
		not_finite |= isnan(range) ? channel_bit(c) : 0;
	}
	if (!self->measuring)
		return;
	result->sounding = sounding;
	result->not_finite = not_finite;
	self->frames += frames;
	if (!has_ended(self, (double)self->frames / position->clock.rate.denom))
		return;
	self->measuring = false;
	pw_loop_signal_event(self->loop, self->ended);
}

static int connect_node(struct trial_signal *self, struct pw_core *core,
                        enum pw_direction direction)
{
	static const struct pw_filter_events events[] = {
		[PW_DIRECTION_INPUT] = { .version = PW_VERSION_FILTER_EVENTS, .process = measure },
		[PW_DIRECTION_OUTPUT] = { .version = PW_VERSION_FILTER_EVENTS, .process = play },
	};
	bool plays = direction == PW_DIRECTION_OUTPUT;
	struct signal_node *node = plays ? &self->noise : &self->meter;
	uint32_t channels = plays ? self->result->input.channels : self->result->output.channels;

	node->filter = pw_filter_new(core, plays ? "noise" : "meter",
	                             pw_properties_new(PW_KEY_NODE_GROUP, TRIAL_GROUP, NULL));
	if (!node->filter)
		return -errno;
	pw_filter_add_listener(node->filter, &node->listener, &events[direction], self);
	for (uint32_t c = 0; c < channels; c++) {
		node->ports[c] = pw_filter_add_port(
			node->filter, direction, PW_FILTER_PORT_FLAG_MAP_BUFFERS, 0,
			pw_properties_new(PW_KEY_FORMAT_DSP, "32 bit float mono audio", NULL), NULL,
			0);
		if (!node->ports[c])
			return -errno;
	}
	return pw_filter_connect(node->filter, PW_FILTER_FLAG_RT_PROCESS, NULL, 0);
}

int trial_signal_connect(struct trial_signal *self, struct pw_core *core)
{
	int res = connect_node(self, core, PW_DIRECTION_OUTPUT);

	if (res < 0)
		return res;
	self->seed = 1;
	return connect_node(self, core, PW_DIRECTION_INPUT);
}
