/* SPDX-License-Identifier: MIT */
/*
 *   in -> fade in -+-> the tick's own part, tap by tap ------+-> out
 *                  +-> spans with longer and longer blocks --+
 *
 * Each pair gets the response's left and right. A single channel is played into both, and gets
 * their mean, so all channels keep the same level and delay.
 */
#include "dsp/stages/ir/response.h"

#include "dsp/base/direct.h"
#include "dsp/stages/ir/partition.h"

#define MOST_SPANS 3
#define FADE_IN_SECONDS 0.004f
/* It is warm once this share of its energy has passed. */
#define WARM_ENERGY 0.95

static const uint32_t blocks[MOST_SPANS] = { TICK, 512, 4096 };

struct response {
	ALIGNED float head[MOST_PATHS][TICK];
	uint32_t channels, pairs, n_spans, length_ticks, warm_up_ticks;
	struct span span[MOST_SPANS];
	struct span_state state[VELOUR_MAX_CHANNELS]
			       [MOST_SPANS]; /* for each pair, then each other */

	struct smoothing fade_smoothing;
	struct ramp fade;
	bool has_sound;
	uint32_t ticks_of_tail;
};

static uint32_t count_buses(const struct response *self)
{
	return self->channels - self->pairs;
}

static uint32_t span_end(size_t span, const struct velour_clip *clip)
{
	uint32_t next = span + 1 < MOST_SPANS ? span_first_tap(blocks[span + 1]) : UINT32_MAX;

	return clip->frames < next ? (uint32_t)clip->frames : next;
}

static uint32_t frames_to_warm(const struct velour_clip *clip)
{
	size_t count = clip->frames * clip->channels, at = 0;
	double energy = 0;

	for (size_t i = 0; i < count; i++)
		energy += (double)clip->samples[i] * (double)clip->samples[i];
	for (energy *= WARM_ENERGY; at < count && energy > 0; at++)
		energy -= (double)clip->samples[at] * (double)clip->samples[at];
	return (uint32_t)(at / clip->channels);
}

static void load_taps(struct response *self, const struct velour_clip *clip, float rate)
{
	for (enum path path = 0; path < self->span[0].n_paths; path++)
		for (size_t tap = 0; tap < TICK; tap++)
			self->head[path][tap] = clip_tap(clip, path, tap);
	for (size_t s = 0; s < self->n_spans; s++)
		span_load(&self->span[s], clip, span_end(s, clip), &self->state[0][s]);
	self->fade_smoothing = smoothing_of(FADE_IN_SECONDS, rate);
	self->length_ticks = (uint32_t)(clip->frames / TICK) + 2;
	self->warm_up_ticks = frames_to_warm(clip) / TICK + self->fade_smoothing.ticks;
}

struct response *response_prepare(const struct setup *setup, const struct velour_clip *clip,
                                  struct pool *pool)
{
	struct response *taken = pool_take(pool, 1, sizeof(*taken)), only_counted = { 0 };
	struct response *self = taken ? taken : &only_counted;
	size_t s = 0;

	self->channels = setup->channels;
	self->pairs = setup->layout->pairs;
	do {
		/* NOLINTNEXTLINE(clang-analyzer-core.*): each span has a block */
		span_init(&self->span[s], blocks[s], span_end(s, clip),
		          clip->channels == MOST_PATHS ? MOST_PATHS : 2, pool);
		for (size_t bus = 0; bus < count_buses(self); bus++)
			span_state_init(&self->state[bus][s], &self->span[s], pool);
	} while (span_end(s++, clip) < clip->frames);
	self->n_spans = (uint32_t)s;
	if (taken)
		load_taps(self, clip, setup->rate);
	return taken;
}

uint32_t response_warm_up_ticks(const struct response *response)
{
	return response->warm_up_ticks;
}

void response_clear(struct response *response)
{
	for (size_t bus = 0; bus < count_buses(response); bus++)
		for (size_t s = 0; s < response->n_spans; s++)
			span_clear(&response->state[bus][s]);
	ramp_jump(&response->fade, 0);
	response->has_sound = false;
	response->ticks_of_tail = 0;
}

void response_advance(struct response *response, bool from_silence)
{
	ramp_advance(&response->fade, 1, from_silence ? NO_SMOOTHING : response->fade_smoothing);
	if (response->has_sound)
		response->ticks_of_tail = response->length_ticks;
	else if (response->ticks_of_tail > 0)
		response->ticks_of_tail--;
	for (size_t bus = 0; bus < count_buses(response); bus++)
		for (size_t s = 0; s < response->n_spans; s++)
			span_advance(&response->span[s], &response->state[bus][s]);
}

static void add_path(const float *taps, const float *in, float *sum)
{
	convolve_tick(taps, in, sum, sum);
}

static void render_pair(const struct response *self, const struct span_state *state,
                        const float *left, const float *right, struct stereo *sum)
{
	zero_tick(sum->ch[0]);
	zero_tick(sum->ch[1]);
	for (size_t s = 0; s < self->n_spans; s++)
		span_render(&self->span[s], &state[s], left, right, sum);
	add_path(self->head[PATH_LL], state->input.re, sum->ch[0]);
	add_path(self->head[PATH_RR], state->input.im, sum->ch[1]);
	if (self->span[0].n_paths == MOST_PATHS) {
		add_path(self->head[PATH_LR], state->input.re, sum->ch[1]);
		add_path(self->head[PATH_RL], state->input.im, sum->ch[0]);
	}
}

void response_render(struct response *response, float (*ch)[TICK])
{
	struct stereo sum;

	response->has_sound = bus_peak(&(struct bus){ ch, response->channels, NULL }) > 0;
	for (size_t c = 0; !ramp_rests_at(&response->fade, 1) && c < response->channels; c++)
		curve_scale(response->fade.curve, ch[c], ch[c]);
	for (size_t bus = 0; bus < response->pairs; bus++) {
		render_pair(response, response->state[bus], ch[2 * bus], ch[2 * bus + 1], &sum);
		memcpy(ch + 2 * bus, sum.ch, sizeof(sum.ch));
	}
	for (size_t bus = response->pairs; bus < count_buses(response); bus++) {
		float *single = ch[response->pairs + bus];

		render_pair(response, response->state[bus], single, single, &sum);
		for_each_vec(i)
			store(single + i, (load(sum.ch[0] + i) + load(sum.ch[1] + i)) * 0.5f);
	}
}

bool response_has_tail(const struct response *response)
{
	return response->ticks_of_tail > 0;
}
