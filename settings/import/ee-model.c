/* SPDX-License-Identifier: MIT */
#include "settings/import/ee-model.h"

#include <string.h>

/* A band that does less than this is left out. */
#define NEGLIGIBLE_DB 0.004f
/* A curve that has to be fitted is followed no further down than this, under its top. */
#define FITTED_RANGE_DB 40

void model_set(struct model *model, enum velour_param id, double value)
{
	double step = velour_params[id].kind == VELOUR_KIND_LOG ? 1e-3 : 1e-2;

	model->preset->values[id] = velour_param_clamp(id, (float)(round(value / step) * step));
}

static void add_response(struct db_curve *curve, struct biquad_spec spec)
{
	struct db_curve own = curve_of(
		&(struct equaliser){ .n_bands = 1, .band = { { spec, EQ_BOTH } } }, EQ_BOTH);

	for (size_t i = 0; i < CURVE_POINTS; i++)
		curve->db[i] += own.db[i];
}

static struct biquad_spec playable(struct biquad_spec spec)
{
	return (struct biquad_spec){ spec.type,
		                     velour_param_clamp(VELOUR_EQ_BAND1_FREQUENCY, spec.hz),
		                     velour_param_clamp(VELOUR_EQ_BAND1_GAIN, spec.db),
		                     velour_param_clamp(VELOUR_EQ_BAND1_Q, spec.q) };
}

static bool is_same(struct biquad_spec a, struct biquad_spec b)
{
	return a.type == b.type && a.hz == b.hz && a.db == b.db && a.q == b.q;
}

/* The right's band joins an equal one of the left's. */
void model_add_band(struct model *model, struct biquad_spec spec, enum eq_channel channel)
{
	spec = playable(spec);
	if (spec.type == BIQUAD_OFF ||
	    (biquad_has_gain(spec.type) && fabsf(spec.db) < NEGLIGIBLE_DB))
		return;
	if (channel != EQ_RIGHT)
		add_response(&model->bands_db[0], spec);
	if (channel != EQ_LEFT)
		add_response(&model->bands_db[1], spec);
	for (size_t i = 0; channel == EQ_RIGHT && i < model->n_bands; i++) {
		if (model->band[i].channel == EQ_LEFT && is_same(model->band[i].spec, spec)) {
			model->band[i].channel = EQ_BOTH;
			return;
		}
	}
	if (model->n_bands < MODEL_MAX_BANDS)
		model->band[model->n_bands++] = (struct eq_band){ spec, channel };
}

void model_add_curve(struct model *model, const struct db_curve *curve, size_t most_bands)
{
	struct equaliser eq = { 0 };

	if (isnan(curve_fit(curve, most_bands, EQ_BOTH, &eq)))
		return;
	model->gain_db[EQ_BOTH] += eq.gain_db[EQ_BOTH];
	for (size_t band = 0; band < eq.n_bands; band++)
		model_add_band(model, eq.band[band].spec, EQ_BOTH);
}

void model_count_filter(struct model *model, struct biquad_spec spec)
{
	add_response(&model->others_db, playable(spec));
}

void model_add_pan(struct model *model, double balance)
{
	model->gain_db[balance > 0 ? EQ_LEFT : EQ_RIGHT] += db_of(1 - fabs(balance));
}

struct step *model_add_step(struct model *model)
{
	if (model->n_steps == MODEL_MAX_STEPS)
		return NULL;

	struct step *step = &model->step[model->n_steps++];

	for (size_t i = 0; i < CURVE_POINTS; i++) {
		double left = gain_of(model->bands_db[0].db[i] + model->gain_db[EQ_LEFT]);
		double right = gain_of(model->bands_db[1].db[i] + model->gain_db[EQ_RIGHT]);

		step->before.db[i] = db_of((left + right) / 2) + model->gain_db[EQ_BOTH] +
		                     model->others_db.db[i];
	}
	return step;
}

static double fit_channel(struct db_curve curve, size_t most_bands, enum eq_channel channel,
                          struct equaliser *eq)
{
	double top = -INFINITY;

	for (size_t i = 0; i < CURVE_POINTS; i++)
		top = fmax(top, curve.db[i]);
	for (size_t i = 0; i < CURVE_POINTS; i++)
		curve.db[i] = db_of(gain_of(curve.db[i] - top) + gain_of(-FITTED_RANGE_DB)) + top;
	return curve_fit(&curve, most_bands, channel, eq);
}

/*
 * Steep filters at the edges are kept as they are while there is room, since no bell follows them.
 */
static double fit_bands(const struct model *model, struct equaliser *eq)
{
	struct db_curve rest[2] = { model->bands_db[0], model->bands_db[1] };
	bool differ = false;

	for (size_t i = 0; i < model->n_bands; i++) {
		differ |= model->band[i].channel != EQ_BOTH;
		if (!biquad_has_gain(model->band[i].spec.type) && eq->n_bands < EQ_BANDS / 2)
			eq->band[eq->n_bands++] = model->band[i];
	}
	for (size_t c = 0; c < 2; c++) {
		struct db_curve kept = curve_of(eq, c ? EQ_RIGHT : EQ_LEFT);

		for (size_t i = 0; i < CURVE_POINTS; i++)
			rest[c].db[i] -= kept.db[i];
	}
	if (!differ)
		return fit_channel(rest[0], EQ_BANDS - eq->n_bands, EQ_BOTH, eq);

	double error = fit_channel(rest[0], (EQ_BANDS - eq->n_bands) / 2, EQ_LEFT, eq);

	return fmax(error, fit_channel(rest[1], EQ_BANDS - eq->n_bands, EQ_RIGHT, eq));
}

/* A ceiling under the limiter's range is a gain after it, and as much more before it. */
static void set_limiter(struct model *model)
{
	double ceiling =
		model->has_limiter ? fmin(model->ceiling_db + model->gain_db[EQ_BOTH], 0) : 0;

	model_set(model, VELOUR_LIMITER_CEILING, ceiling);
	model_set(model, VELOUR_OUTPUT_GAIN,
	          ceiling - model->preset->values[VELOUR_LIMITER_CEILING]);
	model->gain_db[EQ_BOTH] -= model->preset->values[VELOUR_OUTPUT_GAIN];
}

/* A quiet response gets its makeup in its own gain, so the sound is no louder if it is lost. */
static void lift_response(struct model *model)
{
	float before = model->preset->values[VELOUR_IR_GAIN];
	double room = model->gain_db[EQ_BOTH] - velour_params[VELOUR_EQ_PREAMP].min;

	if (model->response_db < 0 && room > 0)
		model_set(model, VELOUR_IR_GAIN, before + fmin(-model->response_db, room));
	model->gain_db[EQ_BOTH] -= model->preset->values[VELOUR_IR_GAIN] - before;
}

double model_finish(struct model *model)
{
	struct equaliser eq = { 0 };
	double error = 0;

	/* What the steps add is no gain after the limiter. */
	double before = model->gain_db[EQ_BOTH];

	dynamics_finish(model);
	model->ceiling_db -= model->gain_db[EQ_BOTH] - before;
	set_limiter(model);
	lift_response(model);
	if (model->n_bands > EQ_BANDS) {
		error = fit_bands(model, &eq);
	} else {
		eq.n_bands = model->n_bands;
		memcpy(eq.band, model->band, eq.n_bands * sizeof(eq.band[0]));
	}
	equaliser_write(&eq, EQ_OF_PRESET, model->preset->values);
	for (size_t channel = EQ_BOTH; channel <= EQ_RIGHT; channel++)
		model_set(model, (enum velour_param)(EQ_OF_PRESET + channel),
		          eq.gain_db[channel] + model->gain_db[channel]);
	return error;
}
