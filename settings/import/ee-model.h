/* SPDX-License-Identifier: MIT */
/*
 * Easy Effects runs any plugins in any order, and Velour has one of each stage in a fixed order.
 * Filters and gains can be moved freely, so they are gathered here. Each stage that follows the
 * level is kept with the filtering that came before it, which tells what level it would have seen.
 */
#pragma once

#include <json.h>
#include <math.h>

#include "settings/import/fit.h"
#include "settings/preset.h"

#define MODEL_MAX_BANDS 1024
#define MODEL_MAX_STEPS 32
#define MULTIBAND_MAX_BANDS 8

/* A compressor, or one band of one. */
struct compression {
	double from_hz;
	bool upward;
	double threshold_db, ratio, knee_db, most_boost_db, makeup_db, attack_ms, release_ms;
};

struct step {
	struct db_curve before; /* all filters and gains up to it */
	bool is_leveller;
	double target_lufs;
	size_t n_bands;
	struct compression band[MULTIBAND_MAX_BANDS];
	double dry; /* the linear gain of what goes around it */
};

struct model {
	const char *path;
	struct preset *preset;

	double gain_db[3]; /* by enum eq_channel */
	size_t n_bands;
	struct eq_band band[MODEL_MAX_BANDS];
	struct db_curve bands_db[2]; /* of the left and the right, without the gains */
	struct db_curve others_db;   /* what Velour's other stages are to do */
	double response_db;          /* the gain of the impulse response on pink noise */

	size_t n_steps;
	struct step step[MODEL_MAX_STEPS];
	bool has_limiter;
	double ceiling_db; /* less the gain up to the limiter */
};

enum outcome {
	MATCHED,
	APPROXIMATED,
	DROPPED,
};

/* One plugin of a preset, and what has become of it. */
struct plugin {
	json_object *keys;
	struct model *model;
	enum outcome outcome;
	struct fault remarks;
};

/* ee-keys.c. A key that is missing or unusable gives `usual`. PulseEffects has only strings. */

double ee_number(json_object *keys, const char *key, double usual);
bool ee_flag(json_object *keys, const char *key, bool usual);
const char *ee_text(json_object *keys, const char *key, const char *usual);
json_object *ee_part(json_object *keys, const char *key);
bool ee_is(json_object *keys, const char *key, const char *text);
json_object *ee_band(json_object *keys, size_t number);

/* The outcome can only get worse. */
void ee_remark(struct plugin *plugin, enum outcome outcome, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* ee-model.c */

void model_set(struct model *model, enum velour_param id, double value);
void model_add_band(struct model *model, struct biquad_spec spec, enum eq_channel channel);
/* Adds a gain and at most `most_bands` bands that follow a curve. */
void model_add_curve(struct model *model, const struct db_curve *curve, size_t most_bands);
/* For a filter that another stage plays. */
void model_count_filter(struct model *model, struct biquad_spec spec);
/* A balance from -1 to 1, as two gains of which neither is over 1. */
void model_add_pan(struct model *model, double balance);
/* NULL if there are too many. */
struct step *model_add_step(struct model *model);
/* Sets the equaliser and the limiter. Returns the equaliser's error in dB. */
double model_finish(struct model *model);

/* ee-dynamics.c */

/* Sets the leveller and the compressor, and adds the rest of what the steps do as filters. */
void dynamics_finish(struct model *model);

/* The plugins, in ee-filters.c, ee-compressors.c and ee-effects.c */

void ee_equalizer(struct plugin *plugin);
void ee_filter(struct plugin *plugin);
void ee_autogain(struct plugin *plugin);
void ee_compressor(struct plugin *plugin);
void ee_multiband(struct plugin *plugin);
void ee_limiter(struct plugin *plugin);
void ee_maximizer(struct plugin *plugin);
void ee_bass_enhancer(struct plugin *plugin);
void ee_bass_loudness(struct plugin *plugin);
void ee_convolver(struct plugin *plugin);
void ee_crossfeed(struct plugin *plugin);
void ee_delay(struct plugin *plugin);
void ee_exciter(struct plugin *plugin);
void ee_loudness(struct plugin *plugin);
void ee_reverb(struct plugin *plugin);
void ee_stereo_tools(struct plugin *plugin);

static inline double gain_of(double db)
{
	return pow(10, db / 20);
}

static inline double db_of(double gain)
{
	return 20 * log10(gain > 1e-6 ? gain : 1e-6);
}

static inline double within(double x, double low, double high)
{
	return x > high ? high : x > low ? x : low;
}
