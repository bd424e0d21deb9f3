/* SPDX-License-Identifier: MIT */
#include "dsp/stages/suppress/sensitivity.h"

#include "dsp/stage.h"

#define N_BANDS 4
#define BAND_ROWS ((size_t)(VELOUR_SUPPRESS_BAND2_ENABLED - VELOUR_SUPPRESS_BAND1_ENABLED))

/* A weight this small is no cut at all. */
#define LEAST_WEIGHT 1e-4f
/* At its default Q, a cut band falls by 48 dB an octave. */
#define CUT_ORDER_PER_Q (8 / 0.7f)
#define SHELF_ORDER_PER_Q 4.f
#define TILT_ORDER_PER_Q 1.f

enum band_type {
	PEAK,
	LOW_SHELF,
	HIGH_SHELF,
	REJECT,
	TILT
};

INLINE vec octaves_above(size_t c, float hz)
{
	return vlog2(vmax(cells_hz(c), splat(1)) / hz);
}

/* Goes from 0 through a half to 1, as steeply as a filter of this order. */
INLINE vec rising_edge(vec octaves, float order)
{
	return 1 / (1 + vexp2(vclamp(-order * octaves, -60, 60)));
}

/* The square of the distance from a band's centre; 1 at its edges. */
INLINE vec detuning_squared(vec octaves, float q)
{
	vec x = q * (vexp2(octaves) - vexp2(-octaves));

	return x * x;
}

INLINE vec weight_to_db(vec weight)
{
	return 2 * DB_PER_DOUBLING * vlog2(vmax(weight, splat(LEAST_WEIGHT)));
}

/* `band` is the table's values, moved so that band 1's keys name this band's. */
static vec band_db(const float *band, size_t channel, size_t c)
{
	float share = balance_share(band[VELOUR_SUPPRESS_BAND1_BALANCE], channel);
	float gain = band[VELOUR_SUPPRESS_BAND1_GAIN] * share, q = band[VELOUR_SUPPRESS_BAND1_Q];
	vec octaves = octaves_above(c, band[VELOUR_SUPPRESS_BAND1_FREQUENCY]);
	vec off = detuning_squared(octaves, q);

	switch ((enum band_type)band[VELOUR_SUPPRESS_BAND1_TYPE]) {
	case PEAK:
		return gain / (1 + off);
	case LOW_SHELF:
		return gain * rising_edge(-octaves, SHELF_ORDER_PER_Q * q);
	case HIGH_SHELF:
		return gain * rising_edge(octaves, SHELF_ORDER_PER_Q * q);
	case REJECT:
		return weight_to_db(1 - share / (1 + off * off));
	default:
		return gain * (2 * rising_edge(octaves, TILT_ORDER_PER_Q * q) - 1);
	}
}

void sensitivity_of(const float *value, size_t channel, struct cells *db)
{
	for_each_cell_vec(c) {
		vec sum = { 0 };

		if (is_on(value, VELOUR_SUPPRESS_LOWCUT_ENABLED))
			sum += weight_to_db(rising_edge(
				octaves_above(c, value[VELOUR_SUPPRESS_LOWCUT_FREQUENCY]),
				CUT_ORDER_PER_Q * value[VELOUR_SUPPRESS_LOWCUT_Q]));
		if (is_on(value, VELOUR_SUPPRESS_HIGHCUT_ENABLED))
			sum += weight_to_db(rising_edge(
				-octaves_above(c, value[VELOUR_SUPPRESS_HIGHCUT_FREQUENCY]),
				CUT_ORDER_PER_Q * value[VELOUR_SUPPRESS_HIGHCUT_Q]));
		for (size_t band = 0; band < N_BANDS; band++)
			if (is_on(value + band * BAND_ROWS, VELOUR_SUPPRESS_BAND1_ENABLED))
				sum += band_db(value + band * BAND_ROWS, channel, c);
		store(db->at + c, sum);
	}
}
