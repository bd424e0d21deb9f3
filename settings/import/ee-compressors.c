/* SPDX-License-Identifier: MIT */
/* The plugins that follow the level. PulseEffects had Calf's where Easy Effects has LSP's. */
#include "settings/import/ee-model.h"

/* LSP's times are how long it takes to go 71 % of the way. */
#define LSP_TIME_CONSTANTS 1.228
/* On music, LSP's RMS detector reads this much less than Velour's, and its peak one the same. */
#define RMS_DETECTOR_DB (-1.0)
#define OFF_DB (-79)

static struct step *add_step(struct plugin *plugin)
{
	struct step *step = model_add_step(plugin->model);

	if (!step)
		ee_remark(plugin, DROPPED, "there are too many compressors");
	return step;
}

void ee_autogain(struct plugin *plugin)
{
	struct step *step = add_step(plugin);

	if (!step)
		return;
	step->is_leveller = true;
	step->target_lufs = within(ee_number(plugin->keys, "target", -23), -100, 0);
	ee_remark(plugin, APPROXIMATED, "the leveller has the same target, and moves less");
}

static double milliseconds(json_object *keys, const char *key, double usual)
{
	return fmax(ee_number(keys, key, usual), 0.1);
}

static struct compression read_calf(json_object *keys)
{
	return (struct compression){
		.threshold_db = ee_number(keys, "threshold", -18),
		.ratio = ee_flag(keys, "bypass", false) ? 1 : fmax(ee_number(keys, "ratio", 2), 1),
		.knee_db = fabs(ee_number(keys, "knee", 9)),
		.makeup_db = within(ee_number(keys, "makeup", 0), -60, 60),
		.attack_ms = milliseconds(keys, "attack", 20) / 4,
		.release_ms = milliseconds(keys, "release", 250) / 4,
	};
}

/* The two compressors name the same things differently. */
struct lsp_names {
	const char *mode, *threshold, *attack, *release;
	double usual_ratio;
};

static struct compression read_lsp(json_object *keys, const struct lsp_names *names,
                                   double detector_db)
{
	struct compression c = {
		.upward =
			ee_is(keys, names->mode, "Upward") || ee_is(keys, names->mode, "Boosting"),
		.threshold_db = ee_number(keys, names->threshold, -12),
		.ratio = fmax(ee_number(keys, "ratio", names->usual_ratio), 1),
		.knee_db = -2 * within(ee_number(keys, "knee", -6), -24, 0),
		.makeup_db = within(ee_number(keys, "makeup", 0), -60, 60),
		.attack_ms = milliseconds(keys, names->attack, 20) / LSP_TIME_CONSTANTS,
		.release_ms = milliseconds(keys, names->release, 100) / LSP_TIME_CONSTANTS,
	};

	c.most_boost_db =
		within(ee_is(keys, names->mode, "Boosting")
	                       ? ee_number(keys, "boost-amount", 6)
	                       : (1 - 1 / c.ratio) *
	                                 (c.threshold_db - ee_number(keys, "boost-threshold", -72)),
	               0, 72);
	c.threshold_db -= detector_db;
	return c;
}

static void read_mix(json_object *keys, struct step *step)
{
	double dry = fmin(ee_number(keys, "dry", OFF_DB), 20);

	step->dry = dry > OFF_DB ? gain_of(dry) : 0;
	for (size_t band = 0; band < step->n_bands; band++)
		step->band[band].makeup_db += within(ee_number(keys, "wet", 0), -100, 20);
}

static bool is_filtered(json_object *keys, const char *key)
{
	return ee_part(keys, key) && !ee_is(keys, key, "off");
}

void ee_compressor(struct plugin *plugin)
{
	static const struct lsp_names names = { "mode", "threshold", "attack", "release", 4 };
	json_object *keys = plugin->keys, *sidechain = ee_part(keys, "sidechain");
	double detector_db = ee_number(sidechain, "preamp", 0) +
	                     (ee_is(sidechain, "mode", "Peak") ? 0 : RMS_DETECTOR_DB);
	struct step *step = add_step(plugin);

	if (!step)
		return;
	step->n_bands = 1;
	step->band[0] =
		ee_part(keys, "detection") ? read_calf(keys) : read_lsp(keys, &names, detector_db);
	read_mix(keys, step);
	if (is_filtered(keys, "hpf-mode") || is_filtered(keys, "lpf-mode") ||
	    ee_is(sidechain, "type", "External") || ee_is(sidechain, "type", "Feed-back"))
		ee_remark(plugin, APPROXIMATED,
		          "it listens to the plain input, without its sidechain's settings");
}

static void read_calf_bands(json_object *keys, struct step *step)
{
	static const struct {
		const char *name, *split;
		double usual_hz;
	} bands[] = { { "subband", "", 0 },
		      { "lowband", "freq0", 120 },
		      { "midband", "freq1", 1000 },
		      { "highband", "freq2", 6000 } };

	for (; step->n_bands < 4; step->n_bands++) {
		size_t i = step->n_bands;

		step->band[i] = read_calf(ee_part(keys, bands[i].name));
		step->band[i].from_hz = fmax(ee_number(keys, bands[i].split, bands[i].usual_hz),
		                             i ? step->band[i - 1].from_hz : 0);
	}
}

static void read_lsp_bands(json_object *keys, struct step *step)
{
	static const struct lsp_names names = { "compression-mode", "attack-threshold",
		                                "attack-time", "release-time", 1 };

	for (size_t i = 0; i < MULTIBAND_MAX_BANDS; i++) {
		json_object *band = ee_band(keys, i);
		struct compression c =
			read_lsp(band, &names, ee_number(band, "sidechain-preamp", 0));
		size_t at = step->n_bands;

		if (i > 0 && !ee_flag(band, "enable-band", band != NULL))
			continue;
		if (!ee_flag(band, "compressor-enable", true)) {
			c.ratio = 1;
			c.makeup_db = 0;
		}
		c.makeup_db = ee_flag(band, "mute", false) ? OFF_DB : c.makeup_db;
		c.from_hz = i == 0 ? 0 : fmax(ee_number(band, "split-frequency", 500), 10);
		for (; at > 0 && step->band[at - 1].from_hz > c.from_hz; at--)
			step->band[at] = step->band[at - 1];
		step->band[at] = c;
		step->n_bands++;
	}
}

void ee_multiband(struct plugin *plugin)
{
	struct step *step = add_step(plugin);

	if (!step)
		return;
	if (ee_part(plugin->keys, "subband"))
		read_calf_bands(plugin->keys, step);
	else
		read_lsp_bands(plugin->keys, step);
	read_mix(plugin->keys, step);
	ee_remark(plugin, APPROXIMATED,
	          "by one compressor, and fixed filters for the balance of its bands");
}

static void limit(struct plugin *plugin, double threshold_db, bool boosts)
{
	struct model *model = plugin->model;
	double ceiling_db = within(threshold_db, -60, 0) - model->gain_db[EQ_BOTH];

	model->ceiling_db = model->has_limiter ? fmin(model->ceiling_db, ceiling_db) : ceiling_db;
	model->has_limiter = true;
	model->gain_db[EQ_BOTH] -= boosts ? within(threshold_db, -60, 0) : 0;
	ee_remark(plugin, MATCHED, "its gain and ceiling, with Velour's own timing");
}

void ee_limiter(struct plugin *plugin)
{
	json_object *keys = plugin->keys;

	if (ee_part(keys, "limit"))
		limit(plugin, ee_number(keys, "limit", 0), ee_flag(keys, "auto-level", false));
	else
		limit(plugin, ee_number(keys, "threshold", 0), ee_flag(keys, "gain-boost", true));
	if (ee_flag(keys, "alr", false))
		ee_remark(plugin, APPROXIMATED, "without its automatic level regulation");
}

/* Older ones also have a ceiling, which is a gain after it. */
void ee_maximizer(struct plugin *plugin)
{
	limit(plugin, ee_number(plugin->keys, "threshold", 0), true);
	plugin->model->gain_db[EQ_BOTH] += within(ee_number(plugin->keys, "ceiling", 0), -60, 0);
}
