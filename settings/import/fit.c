/* SPDX-License-Identifier: MIT */
/*
 * Starts from two shelves, and puts a bell where the error is largest until that is small. After
 * each, every band's frequency, gain and Q are adjusted together, by Levenberg and Marquardt's
 * method. A biquad's shape depends on the rate, so several rates are fitted at once.
 */
#include "settings/import/fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

#define GOOD_ENOUGH_DB 0.25
#define STEPS_PER_BAND 4
#define MAX_TRIES 10
/*
 * A curve with a step in it can't be followed, so the fit ends after bands that have done little.
 */
#define LEAST_PROGRESS 0.01
#define MOST_IDLE_BANDS 10
#define NUDGE 1e-3

static const struct {
	double rate, weight;
} rates[] = { { 44100, 1 }, { USUAL_RATE, 1 }, { 96000, 0.5 } };

#define ROWS (N_ITEMS(rates) * CURVE_POINTS)

/* A band's unknowns. The curve's own gain comes before them all. */
enum {
	LOG_HZ,
	DB,
	LOG_Q,
	PER_BAND
};

#define MAX_UNKNOWNS (1 + PER_BAND * EQ_BANDS)

static const double lowest[PER_BAND] = { 2.7, -36, -2 }, highest[PER_BAND] = { 9.95, 36, 2.8 };

typedef float quad __attribute__((vector_size(16)));

#define QUADS_AT_ONCE 8

/* A number for each row, and zeros to fill the last quads. */
struct rows {
	quad quads[(ROWS / 4 / QUADS_AT_ONCE + 1) * QUADS_AT_ONCE];
};

struct fit {
	struct rows slope[MAX_UNKNOWNS];
	const struct db_curve *target;
	double phi[ROWS], weight[ROWS];
	size_t n_bands;
	double x[MAX_UNKNOWNS], error[ROWS], cost, damping;
	double gradient[MAX_UNKNOWNS];
	double normal[MAX_UNKNOWNS][MAX_UNKNOWNS], factor[MAX_UNKNOWNS][MAX_UNKNOWNS];
};

double curve_hz(size_t point)
{
	return CURVE_LOW_HZ * pow(CURVE_HIGH_HZ / CURVE_LOW_HZ, (double)point / (CURVE_POINTS - 1));
}

struct db_curve curve_of(const struct equaliser *eq, enum eq_channel channel)
{
	struct db_curve curve;
	double hz[CURVE_POINTS];

	for (size_t i = 0; i < CURVE_POINTS; i++)
		hz[i] = curve_hz(i);
	equaliser_response(eq, channel, USUAL_RATE, hz, curve.db, CURVE_POINTS);
	return curve;
}

static struct biquad_spec spec_of(size_t band, const double x[PER_BAND])
{
	enum biquad_type type = band == 0   ? BIQUAD_LOW_SHELF
	                        : band == 1 ? BIQUAD_HIGH_SHELF
	                                    : BIQUAD_BELL;

	return (struct biquad_spec){ type, (float)exp(x[LOG_HZ]), (float)x[DB],
		                     (float)exp(x[LOG_Q]) };
}

/* Multiplies each row by a band's power gain there. */
static void apply_band(const struct fit *fit, size_t band, const double x[PER_BAND],
                       double *restrict power)
{
	for (size_t r = 0; r < N_ITEMS(rates); r++) {
		struct biquad section = biquad_design(spec_of(band, x), rates[r].rate);

		for (size_t i = r * CURVE_POINTS; i < (r + 1) * CURVE_POINTS; i++)
			power[i] *= biquad_power(section, fit->phi[i]);
	}
}

static double dot(const double *a, const double *b, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += a[i] * b[i];
	return sum;
}

/* Most of the fit's time goes here. A step needs no more than single precision. */
static double dot_rows(const struct rows *a, const struct rows *b)
{
	quad sum[QUADS_AT_ONCE] = { 0 }, total = { 0 };

	for (size_t i = 0; i < N_ITEMS(a->quads); i += QUADS_AT_ONCE)
		for (size_t k = 0; k < QUADS_AT_ONCE; k++)
			sum[k] += a->quads[i + k] * b->quads[i + k];
	for (size_t k = 0; k < QUADS_AT_ONCE; k++)
		total += sum[k];
	return (double)(total[0] + total[1] + total[2] + total[3]);
}

static void set_row(struct rows *rows, size_t i, double value)
{
	rows->quads[i / 4][i % 4] = (float)value;
}

/* Returns the sum of their squares. */
static double find_errors(const struct fit *fit, const double *x, double error[ROWS])
{
	for (size_t i = 0; i < ROWS; i++)
		error[i] = 1;
	for (size_t band = 0; band < fit->n_bands; band++)
		apply_band(fit, band, x + 1 + PER_BAND * band, error);
	for (size_t i = 0; i < ROWS; i++)
		error[i] = fit->weight[i] *
		           (fit->target->db[i % CURVE_POINTS] - x[0] - 10 * log10(error[i]));
	return dot(error, error, ROWS);
}

/*
 * Keeps a band in range, and too wide to hide between two points of the curve. A band's tip gets
 * narrower as its gain grows, and as it nears half the rate.
 */
static void constrain(double x[PER_BAND])
{
	for (size_t k = 0; k < PER_BAND; k++)
		x[k] = fmin(fmax(x[k], lowest[k]), highest[k]);

	double w = 2 * M_PI * exp(x[LOG_HZ]) / rates[0].rate;

	x[LOG_Q] = fmin(x[LOG_Q], highest[LOG_Q] + log(sin(w) / w) - fabs(x[DB]) * M_LN10 / 40);
}

/* For so small a nudge, the logarithm of a ratio is the ratio less one. */
static void find_slopes(struct fit *fit, size_t band)
{
	double before[ROWS], ratio[ROWS], x[PER_BAND];

	for (size_t i = 0; i < ROWS; i++)
		before[i] = 1;
	apply_band(fit, band, fit->x + 1 + PER_BAND * band, before);
	for (size_t i = 0; i < ROWS; i++)
		before[i] = 1 / before[i];
	for (size_t k = 0; k < PER_BAND; k++) {
		memcpy(x, fit->x + 1 + PER_BAND * band, sizeof(x));
		memcpy(ratio, before, sizeof(ratio));
		x[k] += NUDGE;
		apply_band(fit, band, x, ratio);
		for (size_t i = 0; i < ROWS; i++)
			set_row(&fit->slope[1 + PER_BAND * band + k], i,
			        (ratio[i] - 1) * (10 / M_LN10 / NUDGE) * fit->weight[i]);
	}
}

static void find_normal_equations(struct fit *fit, size_t n)
{
	struct rows error = { 0 };

	for (size_t i = 0; i < ROWS; i++) {
		set_row(&fit->slope[0], i, fit->weight[i]);
		set_row(&error, i, fit->error[i]);
	}
	for (size_t band = 0; band < fit->n_bands; band++)
		find_slopes(fit, band);
	for (size_t i = 0; i < n; i++) {
		fit->gradient[i] = dot_rows(&fit->slope[i], &error);
		for (size_t j = 0; j <= i; j++)
			fit->normal[i][j] = dot_rows(&fit->slope[i], &fit->slope[j]);
	}
}

/* Solves the damped normal equations, by Cholesky's factors. */
static void solve(struct fit *fit, size_t n, double *step)
{
	double(*l)[MAX_UNKNOWNS] = fit->factor;

	for (size_t i = 0; i < n; i++) {
		for (size_t j = 0; j < i; j++)
			l[i][j] = (fit->normal[i][j] - dot(l[i], l[j], j)) / l[j][j];
		l[i][i] = sqrt(fit->normal[i][i] + fit->damping * (1 + fit->normal[i][i]) -
		               dot(l[i], l[i], i));
		step[i] = (fit->gradient[i] - dot(l[i], step, i)) / l[i][i];
	}
	for (size_t i = n; i-- > 0;) {
		for (size_t j = i + 1; j < n; j++)
			step[i] -= l[j][i] * step[j];
		step[i] /= l[i][i];
	}
}

static void improve(struct fit *fit)
{
	size_t n = 1 + PER_BAND * fit->n_bands;
	double x[MAX_UNKNOWNS] = { 0 }, error[ROWS];

	find_normal_equations(fit, n);
	for (int tries = 0; tries < MAX_TRIES; tries++) {
		solve(fit, n, x);
		for (size_t i = 0; i < n; i++)
			x[i] += fit->x[i];
		for (size_t band = 0; band < fit->n_bands; band++)
			constrain(x + 1 + PER_BAND * band);

		double cost = find_errors(fit, x, error);

		if (cost < fit->cost) {
			memcpy(fit->x, x, sizeof(x));
			memcpy(fit->error, error, sizeof(error));
			fit->cost = cost;
			fit->damping /= 4;
			return;
		}
		fit->damping *= 8;
	}
}

static size_t worst_row(const struct fit *fit, size_t n_rows)
{
	size_t worst = 0;

	for (size_t i = 0; i < n_rows; i++)
		worst = fabs(fit->error[i]) > fabs(fit->error[worst]) ? i : worst;
	return worst;
}

/* Of the two usual rates. */
static double worst_error(const struct fit *fit)
{
	return fabs(fit->error[worst_row(fit, 2 * CURVE_POINTS)]);
}

static void append(struct fit *fit, double hz, double db, double q)
{
	double *x = fit->x + 1 + PER_BAND * fit->n_bands++;

	x[LOG_HZ] = log(hz);
	x[DB] = db;
	x[LOG_Q] = log(q);
	constrain(x);
	fit->cost = find_errors(fit, fit->x, fit->error);
	fit->damping = 1e-3;
	for (int step = 0; step < STEPS_PER_BAND; step++)
		improve(fit);
}

/*
 * As wide as the error is at half its height. After `idle` bands that did little there, it starts
 * nearly flat and lower down, so that the search takes another course.
 */
static void append_bell(struct fit *fit, int idle)
{
	size_t row = worst_row(fit, 2 * CURVE_POINTS), at = row % CURVE_POINTS, low = at, high = at;
	const double *error = fit->error + (row - at);

	while (low > 0 && error[low] / error[at] > 0.5)
		low--;
	while (high + 1 < CURVE_POINTS && error[high] / error[at] > 0.5)
		high++;
	append(fit, curve_hz(at) * pow(0.9, idle), idle ? 0.1 : error[at],
	       curve_hz(at) / (curve_hz(high) - curve_hz(low)));
}

double curve_fit(const struct db_curve *target, size_t most_bands, enum eq_channel channel,
                 struct equaliser *eq)
{
	struct fit *fit = calloc(1, sizeof(*fit));

	if (!fit)
		return NAN;
	fit->target = target;
	for (size_t i = 0; i < ROWS; i++) {
		fit->phi[i] = biquad_phi(curve_hz(i % CURVE_POINTS), rates[i / CURVE_POINTS].rate);
		fit->weight[i] = rates[i / CURVE_POINTS].weight;
	}
	fit->x[0] = target->db[CURVE_POINTS / 2];
	find_errors(fit, fit->x, fit->error);
	for (int idle = 0; idle < MOST_IDLE_BANDS && fit->n_bands < most_bands &&
	                   worst_error(fit) > (fit->n_bands ? GOOD_ENOUGH_DB : 0);) {
		double before = fit->cost;

		if (fit->n_bands == 0)
			append(fit, 100, fit->error[0], M_SQRT1_2);
		else if (fit->n_bands == 1)
			append(fit, 8000, fit->error[CURVE_POINTS - 1], M_SQRT1_2);
		else
			append_bell(fit, idle);
		idle = fit->n_bands > 2 && fit->cost > (1 - LEAST_PROGRESS) * before ? idle + 1 : 0;
	}
	eq->gain_db[channel] += (float)fit->x[0];
	for (size_t band = 0; band < fit->n_bands; band++)
		eq->band[eq->n_bands++] =
			(struct eq_band){ spec_of(band, fit->x + 1 + PER_BAND * band), channel };

	double error = worst_error(fit);

	free(fit);
	return error;
}
