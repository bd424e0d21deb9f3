/* SPDX-License-Identifier: MIT */
/*
 * Each section is scaled so that its first tap is 1, which leaves four products:
 *
 *   y = x + s1      s1' = (c1 x + s2) - a1 s1      s2' = c2 x - a2 s1
 *
 * A pair of doubles holds the left and the right. Where a vector holds two pairs, the second runs
 * later sections on earlier frames, which the first has finished with.
 */
#include "dsp/base/cascade.h"

#define PAIRS (LANES / 4)
/* Frames by which the second pair lags, so that it never waits for the first. */
#define LAG ((size_t)4 * (PAIRS - 1))
/* The states of this many vectors of sections stay in registers. */
#define MOST_VECTORS 6

#define WARMING_RAMP_SECONDS 0.004f
/* A leap in gain can run into the limiter, whose steps are heard unless they are small. */
#define LEAP_DB 6
#define LEAP_RAMP_SECONDS 0.024f
/* Hosts write controls one by one, so a design may be seen before it is whole. */
#define MOST_RESTARTS 2
/* An all-pass can have no first tap at all. */
#define LEAST_FIRST_TAP 1e-12
/* Past this, doubles would overflow. It takes dozens of low-passes under 100 Hz. */
#define LEAST_SCALE 1e-140
#define LOUDEST_OUTPUT 1e4f

typedef double dpair __attribute__((vector_size(16), aligned(8)));
typedef double dvec __attribute__((vector_size(4 * LANES)));
typedef double dquad __attribute__((vector_size(32), aligned(8)));

enum {
	C1,
	C2,
	A1,
	A2
};

static bool is_flat(const struct cascade_design *design)
{
	return design->ch[0].count + design->ch[1].count == 0 && design->ch[0].gain_db == 0 &&
	       design->ch[1].gain_db == 0;
}

static bool is_same(const struct cascade_design *a, const struct cascade_design *b)
{
	for (size_t c = 0; c < 2; c++)
		if (a->ch[c].gain_db != b->ch[c].gain_db || a->ch[c].count != b->ch[c].count ||
		    memcmp((const void *)a->ch[c].spec, (const void *)b->ch[c].spec,
		           a->ch[c].count * sizeof(struct biquad_spec)) != 0)
			return false;
	return true;
}

/* What scaling takes out of the sections comes back half before them and half after. */
static void build_channel(struct cascade_filter *filter, size_t c, float rate)
{
	const struct cascade_channel *channel = &filter->design.ch[c];
	double scale = 1, sign = 1;

	for (size_t s = 0; s < channel->count; s++) {
		struct biquad q = biquad_design(channel->spec[s], (double)rate);
		double b0 = fabs(q.b0) < LEAST_FIRST_TAP ? LEAST_FIRST_TAP : q.b0;

		filter->coef[s][C1][c] = q.b1 / b0 - q.a1;
		filter->coef[s][C2][c] = q.b2 / b0 - q.a2;
		filter->coef[s][A1][c] = q.a1;
		filter->coef[s][A2][c] = q.a2;
		scale *= sqrt(fabs(b0));
		sign *= copysign(1, b0);
	}
	filter->in_gain[c] = scale < LEAST_SCALE ? 0 : scale;
	filter->out_gain[c] = sign * scale * pow(10, (double)channel->gain_db / 20);
	if (channel->count > filter->count)
		filter->count = channel->count;
}

/* Makes the filter play a design, from silence. */
static void start(struct cascade_filter *filter, const struct cascade_design *design, float rate)
{
	memset(filter->state, 0, sizeof(filter->state));
	if (is_same(&filter->design, design))
		return;
	filter->design = *design;
	filter->count = 0;
	memset(filter->coef, 0, sizeof(filter->coef));
	for (size_t c = 0; c < 2; c++)
		build_channel(filter, c, rate);
}

void cascade_set(struct cascade *cascade, const struct cascade_design *design)
{
	cascade->target = *design;
	cascade->retargeted = true;
}

/* After a jump the target plays at once. Otherwise the sound was there before, and was dry. */
static void resume(struct cascade *cascade, float rate, bool jump)
{
	static const struct cascade_design flat;

	start(&cascade->filter[cascade->heard], jump ? &cascade->target : &flat, rate);
	cascade->phase = CASCADE_STEADY;
	cascade->retargeted = !jump;
}

static void follow_target(struct cascade *cascade, float rate)
{
	bool warming = cascade->phase == CASCADE_WARMING;

	if (cascade->phase == CASCADE_FADING || (warming && cascade->restarts == MOST_RESTARTS))
		return;
	cascade->retargeted = false;
	cascade->phase = CASCADE_STEADY;
	if (is_same(&cascade->filter[cascade->heard].design, &cascade->target))
		return;
	start(&cascade->filter[!cascade->heard], &cascade->target, rate);
	cascade->restarts = warming ? cascade->restarts + 1 : 0;
	cascade->phase = CASCADE_WARMING;
	ramp_jump(&cascade->fade, 0);
}

static void end_phase(struct cascade *cascade)
{
	if (cascade->phase == CASCADE_FADING)
		cascade->heard = !cascade->heard;
	cascade->phase = cascade->phase == CASCADE_WARMING ? CASCADE_FADING : CASCADE_STEADY;
	ramp_jump(&cascade->fade, 0);
}

static bool gain_leaps(const struct cascade *cascade)
{
	const struct cascade_channel *from = cascade->filter[cascade->heard].design.ch;
	const struct cascade_channel *to = cascade->filter[!cascade->heard].design.ch;

	return to[0].gain_db > larger(from[0].gain_db, 0) + LEAP_DB ||
	       to[1].gain_db > larger(from[1].gain_db, 0) + LEAP_DB;
}

bool cascade_advance(struct cascade *cascade, float rate, struct smoothing smoothing)
{
	cascade->filter[0].before ^= 1;
	cascade->filter[1].before ^= 1;
	if (cascade->phase == CASCADE_CLEARED)
		resume(cascade, rate, smoothing.ticks == 0);
	if (cascade->phase != CASCADE_STEADY && ramp_rests_at(&cascade->fade, 1))
		end_phase(cascade);
	if (cascade->retargeted)
		follow_target(cascade, rate);
	if (cascade->phase == CASCADE_STEADY)
		return !is_flat(&cascade->filter[cascade->heard].design);

	if (cascade->phase == CASCADE_WARMING)
		smoothing = smoothing_of(WARMING_RAMP_SECONDS, rate);
	else if (gain_leaps(cascade))
		smoothing = smoothing_of(LEAP_RAMP_SECONDS, rate);
	ramp_advance(&cascade->fade, 1, smoothing);
	return true;
}

INLINE dvec join(const double *first, const double *second)
{
#if PAIRS == 2
	return __builtin_shufflevector(*(const dpair *)first, *(const dpair *)second, 0, 1, 2, 3);
#else
	(void)second;
	return *(const dpair *)first;
#endif
}

INLINE void store_first(double *to, dvec x)
{
	*(dpair *)to = __builtin_shufflevector(x, x, 0, 1);
}

INLINE void store_last(double *to, dvec x)
{
	*(dpair *)to = __builtin_shufflevector(x, x, 2 * PAIRS - 2, 2 * PAIRS - 1);
}

struct pass {
	dvec coef[MOST_VECTORS][4], s1[MOST_VECTORS], s2[MOST_VECTORS];
};

INLINE void run_frames(struct pass *p, size_t n, double (*frame)[2], size_t from, size_t to)
{
	_Pragma("GCC unroll 1") for (size_t i = from; i < to; i++)
	{
		dvec x = join(frame[LAG + i], frame[i]);

		UNROLL
		for (size_t k = 0; k < n; k++) {
			dvec s1 = p->s1[k];

			p->s1[k] = (p->coef[k][C1] * x + p->s2[k]) - p->coef[k][A1] * s1;
			p->s2[k] = p->coef[k][C2] * x - p->coef[k][A2] * s1;
			x += s1;
		}
		store_first(frame[LAG + i], x);
		if (PAIRS == 2)
			store_last(frame[i], x);
	}
}

/*
 * `n` vectors of sections, from section `first` on. What the second pair computes before its first
 * frame has come is dropped, and so is what the first pair computes after its last.
 */
INLINE void run_pass(struct cascade_filter *filter, size_t first, size_t n, double (*frame)[2])
{
	double(*before)[2][2] = filter->state[filter->before] + first;
	double(*after)[2][2] = filter->state[!filter->before] + first;
	size_t later = (PAIRS - 1) * n;
	struct pass p;

	UNROLL
	for (size_t k = 0; k < n; k++) {
		UNROLL
		for (size_t j = 0; j < 4; j++)
			p.coef[k][j] = join(filter->coef[first + k][j],
			                    filter->coef[first + later + k][j]);
		p.s1[k] = join(before[k][0], before[later + k][0]);
		p.s2[k] = join(before[k][1], before[later + k][1]);
	}
	run_frames(&p, n, frame, 0, LAG);
	UNROLL
	for (size_t k = 0; k < n; k++) {
		p.s1[k] = join((double[]){ p.s1[k][0], p.s1[k][1] }, before[later + k][0]);
		p.s2[k] = join((double[]){ p.s2[k][0], p.s2[k][1] }, before[later + k][1]);
	}
	run_frames(&p, n, frame, LAG, TICK);
	UNROLL
	for (size_t k = 0; k < n; k++) {
		store_first(after[k][0], p.s1[k]);
		store_first(after[k][1], p.s2[k]);
	}
	run_frames(&p, n, frame, TICK, TICK + LAG);
	UNROLL
	for (size_t k = 0; k < n; k++) {
		store_last(after[later + k][0], p.s1[k]);
		store_last(after[later + k][1], p.s2[k]);
	}
}

/* In passes of about equal length, since a short one waits for its own results. */
static void run_sections(struct cascade_filter *filter, double (*frame)[2])
{
	size_t left = (filter->count + PAIRS - 1) / PAIRS, first = 0;

	for (size_t passes = (left + MOST_VECTORS - 1) / MOST_VECTORS; passes > 0; passes--) {
		size_t n = left / passes;

		if (n == 1)
			run_pass(filter, first, 1, frame);
		else if (n == 2)
			run_pass(filter, first, 2, frame);
		else if (n == 3)
			run_pass(filter, first, 3, frame);
		else if (n == 4)
			run_pass(filter, first, 4, frame);
		else if (n == 5)
			run_pass(filter, first, 5, frame);
		else
			run_pass(filter, first, MOST_VECTORS, frame);
		first += n * PAIRS;
		left -= n;
	}
}

static void render_filter(struct cascade_filter *filter, float *left, float *right)
{
	if (is_flat(&filter->design))
		return;

	const double *in = filter->in_gain, *out = filter->out_gain;
	dquad in_gain = { in[0], in[1], in[0], in[1] },
	      out_gain = { out[0], out[1], out[0], out[1] };
	ALIGNED double frame[LAG + TICK + LAG][2];

	memset(frame, 0, LAG * sizeof(frame[0]));
	memset(frame + LAG + TICK, 0, LAG * sizeof(frame[0]));
	for (size_t i = 0; i < TICK; i += 4) {
		quad l = *(loose_quad *)(left + i), r = *(loose_quad *)(right + i);
		quad a = __builtin_shufflevector(l, r, 0, 4, 1, 5);
		quad b = __builtin_shufflevector(l, r, 2, 6, 3, 7);

		*(dquad *)frame[LAG + i] = in_gain * __builtin_convertvector(a, dquad);
		*(dquad *)frame[LAG + i + 2] = in_gain * __builtin_convertvector(b, dquad);
	}
	run_sections(filter, frame);
	for (size_t i = 0; i < TICK; i += 4) {
		quad a = __builtin_convertvector(*(dquad *)frame[LAG + i] * out_gain, quad);
		quad b = __builtin_convertvector(*(dquad *)frame[LAG + i + 2] * out_gain, quad);

		*(loose_quad *)(right + i) = __builtin_shufflevector(a, b, 1, 3, 5, 7);
		*(loose_quad *)(left + i) = __builtin_shufflevector(a, b, 0, 2, 4, 6);
	}
	for_each_vec(i) {
		store(left + i, vclamp(load(left + i), -LOUDEST_OUTPUT, LOUDEST_OUTPUT));
		store(right + i, vclamp(load(right + i), -LOUDEST_OUTPUT, LOUDEST_OUTPUT));
	}
}

void cascade_render(struct cascade *cascade, float (*ch)[TICK], uint32_t channels)
{
	size_t last = channels - 1;
	struct stereo other;

	if (cascade->phase != CASCADE_STEADY) {
		memcpy(other.ch, ch, channels * sizeof(ch[0]));
		for (size_t c = 0; cascade->phase == CASCADE_WARMING && c < channels; c++)
			curve_scale(cascade->fade.curve, other.ch[c], other.ch[c]);
		render_filter(&cascade->filter[!cascade->heard], other.ch[0], other.ch[last]);
	}
	render_filter(&cascade->filter[cascade->heard], ch[0], ch[last]);
	for (size_t c = 0; cascade->phase == CASCADE_FADING && c < channels; c++) {
		curve_crossfade(cascade->fade.curve, ch[c], other.ch[c]);
		memcpy(ch[c], other.ch[c], sizeof(ch[c]));
	}
}
