/* SPDX-License-Identifier: MIT */
#include "dsp/stages/limiter/true_peak.h"

#define MAX_TAPS (2 * TRUE_PEAK_REACH)
/* A mild Kaiser window: flat to near half the rate matters more here than a deep stop band. */
#define KAISER_BETA 5.0
/*
 * No short filter can interpolate the band just under half the rate, so this many times its
 * amplitude is allowed for instead. Tuned on white noise; music has next to nothing there.
 */
#define TOP_BAND_ALLOWANCE 2.0
#define ROUNDING_MARGIN 1.001f

static double bessel_i0(double x)
{
	double sum = 1, term = 1;

	for (int k = 1; k < 20; k++) {
		term *= x * x / (4.0 * k * k);
		sum += term;
	}
	return sum;
}

/*
 * Taps for the point `along` the gap that follows tap `reach - 1`. They are trimmed to carry a
 * constant and a straight line exactly, which the bound in overshoot_of() relies on.
 */
static void design(size_t reach, double along, double *tap)
{
	double sum = 0, moment = 0;

	for (size_t i = 0; i < 2 * reach; i++) {
		double t = (double)i - (double)(reach - 1) - along, edge = t / (double)reach;

		tap[i] = sin(M_PI * t) / (M_PI * t) *
		         bessel_i0(KAISER_BETA * sqrt(1 - edge * edge)) / bessel_i0(KAISER_BETA);
		sum += tap[i];
		moment += tap[i] * t;
	}
	tap[reach - 1] += (1 - sum) * (1 - along) + moment;
	tap[reach] += (1 - sum) * along - moment;
}

/* A band-pass at half the rate, as the second difference of a shorter one. */
static void design_top_band(size_t reach, double *tap)
{
	for (size_t i = 1; i + 1 < 2 * reach; i++) {
		double window = sin(M_PI * ((double)i - 0.5) / (double)(2 * reach - 2));
		double weight = (i % 2 ? 1 : -1) * window * window / (double)(reach - 1) *
		                TOP_BAND_ALLOWANCE / 4;

		tap[i - 1] += weight;
		tap[i] -= 2 * weight;
		tap[i + 1] += weight;
	}
}

/* What the taps add to linear interpolation is a filter on second differences: its total weight. */
static double overshoot_of(size_t reach, double along, const double *tap)
{
	double once = 0, twice = 0, total = 0;

	for (size_t i = 0; i < 2 * reach; i++) {
		once += tap[i] - (i == reach - 1) * (1 - along) - (i == reach) * along;
		twice += once;
		total += fabs(twice);
	}
	return total;
}

void true_peak_init(struct true_peak *self, uint32_t reach)
{
	double middle[MAX_TAPS] = { 0 }, quarter[MAX_TAPS] = { 0 }, top_band[MAX_TAPS] = { 0 };

	design(reach, 0.5, middle);
	design(reach, 0.25, quarter);
	design_top_band(reach, top_band);
	self->reach = reach;
	for (size_t k = 0; k < reach; k++) {
		self->middle[k] = (float)middle[reach + k];
		self->top_band[k] = (float)top_band[reach + k];
		self->quarter_even[k] = (float)((quarter[reach - 1 - k] + quarter[reach + k]) / 2);
		self->quarter_odd[k] = (float)((quarter[reach - 1 - k] - quarter[reach + k]) / 2);
	}

	double at_middle = overshoot_of(reach, 0.5, middle);
	double at_quarter = overshoot_of(reach, 0.25, quarter);

	/* The other terms cover the two allowances in peak_of_gaps(). */
	self->overshoot = (float)(fmax(at_middle, at_quarter) + (at_middle + at_quarter) / 4 +
	                          TOP_BAND_ALLOWANCE / 4);
}

/*
 * A sample that stays under the result has no true peak over `floor` beside it. Music is smooth, so
 * this cheap bound spares most samples the oversampling. Returns whether any sample may be over.
 */
static bool find_safe_level(const struct true_peak *self, const float *tick, float floor,
                            float *safe)
{
	vec sample = { 0 }, bend = { 0 };

	for (const float *x = tick - (ptrdiff_t)MAX_TAPS; x < tick + TICK; x += LANES) {
		vec now = load(x), last = load(x - 1);

		sample = vmax(sample, vabs(now));
		bend = vmax(bend, vabs((now - last) - (last - load(x - 2))));
	}
	*safe = floor * (1 / ROUNDING_MARGIN) - self->overshoot * largest_lane(bend);
	return largest_lane(sample) >= *safe;
}

/* For the gaps that follow the samples from `x` on. */
INLINE vec peak_of_gaps(const struct true_peak *self, const float *x)
{
	vec middle = { 0 }, even = { 0 }, odd = { 0 }, top_band = { 0 };

	for (size_t k = 0; k < self->reach; k++) {
		vec before = load(x - k), after = load(x + 1 + k);

		middle += (before + after) * self->middle[k];
		even += (before + after) * self->quarter_even[k];
		odd += (before - after) * self->quarter_odd[k];
		top_band += (before - after) * self->top_band[k];
	}

	/* The quarter points are even + odd and even - odd. */
	vec highest = vmax(vmax(vabs(load(x)), vabs(middle)), vabs(even) + vabs(odd));

	/*
	 * The top can lie between the four points, higher by an eighth of their second difference.
	 */
	return highest + vabs(even - middle) * 0.25f + vabs(top_band);
}

bool true_peak_raise(const struct true_peak *self, const float *tick, float floor, float *peak)
{
	const float *gaps = tick - self->reach;
	size_t near[TICK / LANES], n_near = 0;
	float safe;

	if (!find_safe_level(self, tick, floor, &safe))
		return false;

	/* A list spares the processor a branch that it could not predict. */
	UNROLL
	for_each_vec(i) {
		near[n_near] = i;
		n_near += any_lane(vmax(vabs(load(gaps + i)), vabs(load(gaps + i + 1))) >= safe);
	}
	for (size_t k = 0; k < n_near; k++)
		store(peak + near[k],
		      vmax(load(peak + near[k]), peak_of_gaps(self, gaps + near[k])));
	return n_near > 0;
}
