/* SPDX-License-Identifier: MIT */
#include "dsp/equaliser.h"

#include <math.h>

#define TREBLE_HZ 4000.f
#define TREBLE_Q 0.6f
#define LEAST_POWER 1e-30 /* a notch has no gain at all */

_Static_assert(VELOUR_EQ_BAND64_CHANNEL - VELOUR_EQ_PREAMP + 1 == EQ_ROWS, "bands.def differs");

static float row(const float *values, size_t id)
{
	return velour_param_clamp((enum velour_param)id, values[id]);
}

static struct eq_band read_band(const float *values, size_t first)
{
	return (struct eq_band){
		.spec = { .type = (enum biquad_type)row(values, first + EQ_ROW_TYPE),
		          .hz = row(values, first + EQ_ROW_FREQUENCY),
		          .db = row(values, first + EQ_ROW_GAIN),
		          .q = row(values, first + EQ_ROW_Q) },
		.channel = (enum eq_channel)row(values, first + EQ_ROW_CHANNEL),
	};
}

static void add_band(struct equaliser *eq, struct eq_band band)
{
	if (!biquad_is_neutral(band.spec))
		eq->band[eq->n_bands++] = band;
}

void equaliser_read(struct equaliser *eq, enum eq_layer layer, const float values[VELOUR_N_PARAMS])
{
	bool enabled = layer == EQ_OF_DEVICE || row(values, VELOUR_EQ_ENABLED) != 0;
	struct biquad_spec treble = { BIQUAD_HIGH_SHELF, TREBLE_HZ, row(values, VELOUR_TREBLE_GAIN),
		                      TREBLE_Q };

	*eq = (struct equaliser){ 0 };
	for (size_t i = 0; enabled && i < EQ_ROW_FIRST_BAND; i++)
		eq->gain_db[i] = row(values, layer + i);
	for (size_t band = 0; enabled && band < EQ_BANDS; band++)
		add_band(eq, read_band(values, eq_band_row(layer, band)));
	if (layer == EQ_OF_PRESET)
		add_band(eq, (struct eq_band){ treble, EQ_BOTH });
}

bool equaliser_is_flat(enum eq_layer layer, const float values[VELOUR_N_PARAMS])
{
	if (layer == EQ_OF_PRESET && values[VELOUR_TREBLE_GAIN] != 0)
		return false;
	if (layer == EQ_OF_PRESET && values[VELOUR_EQ_ENABLED] == 0)
		return true;
	for (size_t i = 0; i < EQ_ROW_FIRST_BAND; i++)
		if (values[layer + i] != 0)
			return false;
	for (size_t band = 0; band < EQ_BANDS; band++) {
		size_t first = eq_band_row(layer, band);

		if (values[first + EQ_ROW_TYPE] != 0 &&
		    !biquad_is_neutral(read_band(values, first).spec))
			return false;
	}
	return true;
}

void equaliser_write(const struct equaliser *eq, enum eq_layer layer, float values[VELOUR_N_PARAMS])
{
	for (size_t i = 0; i < EQ_ROWS; i++)
		values[layer + i] =
			i < EQ_ROW_FIRST_BAND ? eq->gain_db[i] : velour_params[layer + i].def;
	for (size_t band = 0; band < eq->n_bands && band < EQ_BANDS; band++) {
		float *rows = values + eq_band_row(layer, band);

		rows[EQ_ROW_TYPE] = (float)eq->band[band].spec.type;
		rows[EQ_ROW_FREQUENCY] = eq->band[band].spec.hz;
		rows[EQ_ROW_GAIN] = eq->band[band].spec.db;
		rows[EQ_ROW_Q] = eq->band[band].spec.q;
		rows[EQ_ROW_CHANNEL] = (float)eq->band[band].channel;
	}
}

void equaliser_response(const struct equaliser *eq, enum eq_channel channel, double rate,
                        const double *hz, double *db, size_t count)
{
	struct biquad section[EQ_BANDS + 1];
	size_t n_sections = 0;

	for (size_t band = 0; band < eq->n_bands; band++)
		if (eq_band_is_on(&eq->band[band], channel))
			section[n_sections++] = biquad_design(eq->band[band].spec, rate);
	for (size_t i = 0; i < count; i++) {
		double phi = biquad_phi(hz[i], rate), power = 1;

		for (size_t s = 0; s < n_sections; s++)
			power *= biquad_power(section[s], phi);
		db[i] = (double)equaliser_gain_db(eq, channel) +
		        10 * log10(fmax(power, LEAST_POWER));
	}
}
