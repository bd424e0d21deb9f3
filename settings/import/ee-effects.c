/* SPDX-License-Identifier: MIT */
/* The other plugins. Constants were fitted to what the real ones do to music. */
#include <complex.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "ir/ir.h"
#include "settings/import/ee-model.h"
#include "settings/import/ee.h"

#define FITTED_BANDS 5
#define REVERB_SHARE 1.3

static void add_filter(struct plugin *plugin, enum biquad_type type, double hz, double db, double q)
{
	model_add_band(plugin->model, (struct biquad_spec){ type, (float)hz, (float)db, (float)q },
	               EQ_BOTH);
}

static double amount_of(json_object *keys, double usual_db)
{
	return gain_of(fmin(ee_number(keys, "amount", usual_db), 36));
}

/* The gain of the part that Calf's two enhancers distort, which rises with the drive. */
static double enhancer_gain(json_object *keys)
{
	return amount_of(keys, 0) * (0.8 + 0.11 * within(ee_number(keys, "harmonics", 8.5), 0, 10));
}

/*
 * It adds the sound through four low-passes, whose phase makes a ripple. Distortion fills the dips.
 */
static double enhanced_bass_db(double gain, double ratio, double floor_ratio)
{
	double complex s = I * ratio, f = I * floor_ratio;
	double complex added =
		gain / cpow(s * s + M_SQRT2 * s + 1, 4) / cpow(f * f - M_SQRT2 * f + 1, 2);

	return db_of(hypot(cabs(1 + added), 0.25 * cabs(added)));
}

/* The bass stage takes a share of the boost, which it holds back on loud bass as Calf's does. */
void ee_bass_enhancer(struct plugin *plugin)
{
	struct model *model = plugin->model;
	double gain = enhancer_gain(plugin->keys),
	       hz = within(ee_number(plugin->keys, "scope", 100), 10, 250);
	double floor_hz = ee_flag(plugin->keys, "floor-active", false)
	                          ? within(ee_number(plugin->keys, "floor", 20), 10, 120)
	                          : 0;
	const float *values = model->preset->values;
	struct biquad_spec shelf = { BIQUAD_LOW_SHELF,
		                     velour_param_clamp(VELOUR_BASS_FREQUENCY, (float)hz),
		                     (float)db_of(hypot(1, gain)) / 3, M_SQRT1_2f };
	struct db_curve rest = { 0 };

	if (values[VELOUR_BASS_ENABLED] == 0) {
		model_set(model, VELOUR_BASS_ENABLED, 1);
		model_set(model, VELOUR_BASS_GAIN, shelf.db);
		model_set(model, VELOUR_BASS_FREQUENCY, shelf.hz);
		model_set(model, VELOUR_BASS_HEADROOM, 0);
		model_count_filter(model, shelf);
		rest = curve_of(&(struct equaliser){ .n_bands = 1, .band = { { shelf, EQ_BOTH } } },
		                EQ_BOTH);
	}
	for (size_t i = 0; i < CURVE_POINTS; i++)
		rest.db[i] = enhanced_bass_db(gain, curve_hz(i) / hz, floor_hz / curve_hz(i)) -
		             rest.db[i];
	model_add_curve(plugin->model, &rest, FITTED_BANDS);
	ee_remark(plugin, APPROXIMATED, "by the bass boost and filters, without its distortion");
}

void ee_exciter(struct plugin *plugin)
{
	double gain = 1.15 * enhancer_gain(plugin->keys),
	       hz = within(ee_number(plugin->keys, "scope", 7500), 2000, 12000);
	double top_hz = ee_flag(plugin->keys, "ceil-active", false)
	                        ? within(ee_number(plugin->keys, "ceil", 16000), 10000, 20000)
	                        : INFINITY;
	struct db_curve curve;

	for (size_t i = 0; i < CURVE_POINTS; i++)
		curve.db[i] = db_of(hypot(1, gain / (1 + 2.4 * pow(hz / curve_hz(i), 4)) /
		                                     (1 + pow(curve_hz(i) / top_hz, 4))));
	model_add_curve(plugin->model, &curve, FITTED_BANDS);
	ee_remark(plugin, APPROXIMATED, "by a lift of the treble, without its distortion");
}

static void add_contour(struct plugin *plugin, double turned_down_db)
{
	struct biquad_pair contour =
		biquad_contour((float)within(turned_down_db, -CONTOUR_MOST_DB, CONTOUR_MOST_DB));

	model_add_band(plugin->model, contour.spec[0], EQ_BOTH);
	model_add_band(plugin->model, contour.spec[1], EQ_BOTH);
}

/* Its controls run from 0 to 1, and stand for -60 to 60 dB by a square law. */
static double mda_db(json_object *keys, const char *key, double usual_db)
{
	double position = 2 * gain_of(fmin(ee_number(keys, key, usual_db), 0)) - 1;

	return 60 * position * fabs(position);
}

void ee_bass_loudness(struct plugin *plugin)
{
	double loudness = mda_db(plugin->keys, "loudness", -3.1),
	       output = mda_db(plugin->keys, "output", -6);
	bool linked = mda_db(plugin->keys, "link", -9.1) > 0;

	add_filter(plugin, BIQUAD_LOW_SHELF, 90, 0.55 * (loudness - 2.5), 0.55);
	plugin->model->gain_db[EQ_BOTH] += linked ? fmin(output - loudness, 0) : output;
	ee_remark(plugin, APPROXIMATED, "by a bass shelf and a gain");
}

void ee_loudness(struct plugin *plugin)
{
	double volume = within(ee_number(plugin->keys, "volume", 0), -83, 7);

	if (ee_part(plugin->keys, "link")) {
		ee_bass_loudness(plugin);
		return;
	}
	plugin->model->gain_db[EQ_BOTH] +=
		volume + within(ee_number(plugin->keys, "input", 0), -60, 36);
	if (ee_is(plugin->keys, "std", "Flat") || volume == 0)
		return;
	add_contour(plugin, -volume);
	ee_remark(plugin, APPROXIMATED,
	          "by its gain and two fixed shelves; `velourctl on loudness` would follow your "
	          "volume");
}

void ee_crossfeed(struct plugin *plugin)
{
	model_set(plugin->model, VELOUR_CROSSFEED_ENABLED, 1);
	model_set(plugin->model, VELOUR_CROSSFEED_LEVEL, ee_number(plugin->keys, "feed", 4.5));
	model_set(plugin->model, VELOUR_CROSSFEED_FREQUENCY, ee_number(plugin->keys, "fcut", 700));
	ee_remark(plugin, MATCHED, "it leaves mono sound as it is, where theirs dulls it a little");
}

void ee_stereo_tools(struct plugin *plugin)
{
	static const char *const switches[] = { "mutel", "muter", "phasel", "phaser", "softclip" };
	static const char *const amounts[] = { "delay", "stereo-phase", "side-balance",
		                               "middle-panorama" };
	json_object *keys = plugin->keys;
	struct model *model = plugin->model;
	const char *mode = ee_text(keys, "mode", "LR > LR");
	double base = within(ee_number(keys, "stereo-base", 0), -1, 1),
	       mid_db = within(ee_number(keys, "middle-level", 0), -36, 36);
	double width = gain_of(within(ee_number(keys, "side-level", 0), -36, 36) - mid_db) *
	               (1 + (base > 0 ? 2 * base : base));

	if (strstr(mode, "Mono"))
		width = mid_db = 0;
	if (!strstr(mode, "LR > LR") && !strstr(mode, "L+R"))
		ee_remark(plugin, APPROXIMATED, "without its mode \"%.40s\"", mode);
	width *= model->preset->values[VELOUR_STEREO_WIDTH];
	if (width > velour_params[VELOUR_STEREO_WIDTH].max)
		ee_remark(plugin, APPROXIMATED, "narrower than its %.0f %%", width);
	model_set(model, VELOUR_STEREO_WIDTH, width);
	model->gain_db[EQ_BOTH] += mid_db + within(ee_number(keys, "wet", 0), -100, 20);
	model_add_pan(model, within(ee_number(keys, "balance-in", 0), -1, 1));
	model_add_pan(model, within(ee_number(keys, "balance-out", 0), -1, 1));
	for (size_t i = 0; i < N_ITEMS(switches); i++)
		if (ee_flag(keys, switches[i], false))
			ee_remark(plugin, APPROXIMATED, "without its %s", switches[i]);
	for (size_t i = 0; i < N_ITEMS(amounts); i++)
		if (ee_number(keys, amounts[i], 0) != 0)
			ee_remark(plugin, APPROXIMATED, "without its %s", amounts[i]);
	if (ee_number(keys, "dry", -100) > -60)
		ee_remark(plugin, APPROXIMATED, "without its dry sound");
}

void ee_reverb(struct plugin *plugin)
{
	struct model *model = plugin->model;
	double dry_db = within(ee_number(plugin->keys, "dry", 0), -12, 6);
	double seconds = within(ee_number(plugin->keys, "decay-time", 1.5), 0.1, 20);

	model->gain_db[EQ_BOTH] += dry_db;
	model_set(model, VELOUR_ROOM_ENABLED, 1);
	model_set(model, VELOUR_ROOM_SIZE, 30 + 39 * log(seconds / 0.7));
	model_set(model, VELOUR_ROOM_MIX,
	          100 * REVERB_SHARE * amount_of(plugin->keys, -12) / gain_of(dry_db));
	ee_remark(plugin, APPROXIMATED, "by a room of about the same level and decay");
}

/* A delayed copy adds its power to the dry sound's. */
static double delay_gain(json_object *keys, const char *dry, const char *wet, const char *time)
{
	double a = gain_of(fmin(ee_number(keys, dry, -100), 20)),
	       b = gain_of(fmin(ee_number(keys, wet, 0), 20));

	return db_of(ee_number(keys, time, 0) == 0 ? a + b : hypot(a, b));
}

void ee_delay(struct plugin *plugin)
{
	plugin->model->gain_db[EQ_LEFT] += delay_gain(plugin->keys, "dry-l", "wet-l", "time-l");
	plugin->model->gain_db[EQ_RIGHT] += delay_gain(plugin->keys, "dry-r", "wet-r", "time-r");
	ee_remark(plugin, DROPPED, "Velour has no delay, so only its gains are kept");
}

static bool try_place(const char *folder, int length, const char *within_folder, const char *name,
                      char found[VELOUR_PATH_BYTES])
{
	static const char *const suffixes[] = { ".irs", ".wav", "" };

	for (size_t i = 0; i < N_ITEMS(suffixes); i++)
		if (snprintf(found, VELOUR_PATH_BYTES, "%.*s%s%s%s", length, folder, within_folder,
		             name, suffixes[i]) < VELOUR_PATH_BYTES &&
		    access(found, R_OK) == 0)
			return true;
	return false;
}

/* Beside the preset, then where the preset says, then in their folders. */
static bool find_response(const char *preset, const char *stated, const char *name,
                          char found[VELOUR_PATH_BYTES])
{
	int length = (int)(path_name(preset) - preset);
	bool is_found = try_place(preset, length, "../irs/", name, found) ||
	                try_place(preset, length, "irs/", name, found) ||
	                try_place(preset, length, "", name, found) ||
	                (*stated == '/' && try_place("", 0, "", stated, found));
	char *folder;

	for (size_t i = 0; !is_found && (folder = ee_folder(i)); i++) {
		is_found = try_place(folder, (int)strlen(folder), "/irs/", name, found);
		free(folder);
	}
	return is_found;
}

/* Their resampler keeps the height of the samples, and their autogain sets the energy to 1. */
static void take_response(struct plugin *plugin, const struct ir *ir, const char *path)
{
	struct model *model = plugin->model;
	double ratio = USUAL_RATE / ir->rate;
	struct db_curve curve = { 0 };

	snprintf(model->preset->files.path[VELOUR_ASSET_IR], VELOUR_PATH_BYTES, "%s", path);
	model_set(model, VELOUR_IR_GAIN,
	          ee_flag(plugin->keys, "autogain", true) ? -10 * log10(ir_energy(ir) / ratio)
	                                                  : db_of(ratio));
	model->response_db = ir_pink_gain(ir) + model->preset->values[VELOUR_IR_GAIN];
	ir_spectrum(ir, CURVE_LOW_HZ, CURVE_HIGH_HZ, curve.db, CURVE_POINTS);
	for (size_t i = 0; i < CURVE_POINTS; i++)
		model->others_db.db[i] += curve.db[i] + model->preset->values[VELOUR_IR_GAIN];
	model->gain_db[EQ_BOTH] += within(ee_number(plugin->keys, "wet", 0), -100, 20);
	if (ee_number(plugin->keys, "ir-width", 100) != 100 ||
	    ee_number(plugin->keys, "dry", -100) > -60)
		ee_remark(plugin, APPROXIMATED, "without its width and its dry sound");
}

void ee_convolver(struct plugin *plugin)
{
	const char *stated = ee_text(plugin->keys, "kernel-path", ""),
		   *name = ee_text(plugin->keys, "kernel-name", "");
	char path[VELOUR_PATH_BYTES];
	struct fault fault;
	struct ir ir = { 0 };

	if (!*name)
		name = path_name(stated);
	if (!*name)
		ee_remark(plugin, DROPPED, "it names no impulse response");
	else if (plugin->model->preset->files.path[VELOUR_ASSET_IR][0])
		ee_remark(plugin, DROPPED,
		          "a preset has one impulse response, and \"%.200s\" is a second", name);
	else if (!plugin->model->path || !find_response(plugin->model->path, stated, name, path))
		ee_remark(plugin, DROPPED,
		          "the impulse response \"%.200s\" is missing; put it beside the preset",
		          name);
	else if (ir_read(&ir, path, &fault) < 0)
		ee_remark(plugin, DROPPED, "%s", fault.text);
	else
		take_response(plugin, &ir, path);
	ir_free(&ir);
}
