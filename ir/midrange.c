/* SPDX-License-Identifier: MIT */
#include "ir/midrange.h"

#include <math.h>
#include <sys/stat.h>

#include "dsp/gains.h"
#include "ir/ir.h"

#define LOW_HZ 500.0
#define HIGH_HZ 2000.0
#define N_BANDS 25
#define USUAL_RATE 48000
#define USUAL_LUFS (-18.f)
/* Enough for the responses of several devices, since each change asks for all of them. */
#define N_REMEMBERED 16

struct spectrum {
	struct stat file;
	double db[N_BANDS];
};

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino &&
	       a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

/* NULL for a file that can't be used. */
static const struct spectrum *spectrum_of(const char *path)
{
	static struct spectrum remembered[N_REMEMBERED];
	static size_t count;
	struct spectrum spectrum;
	struct fault ignored;
	struct ir ir;

	if (stat(path, &spectrum.file) < 0)
		return NULL;
	for (size_t i = 0; i < N_REMEMBERED; i++)
		if (is_same_file(&remembered[i].file, &spectrum.file))
			return &remembered[i];

	bool is_read = ir_read(&ir, path, &ignored) == 0 &&
	               ir_spectrum(&ir, LOW_HZ, HIGH_HZ, spectrum.db, N_BANDS) == 0;

	ir_free(&ir);
	if (!is_read)
		return NULL;
	remembered[count % N_REMEMBERED] = spectrum;
	return &remembered[count++ % N_REMEMBERED];
}

static double filters_db(const float *value, const struct velour_files *files,
                         enum eq_channel channel)
{
	double hz[N_BANDS], db[N_BANDS], sum_db[N_BANDS] = { 0 }, power = 0;
	struct equaliser eq;

	for (size_t i = 0; i < N_BANDS; i++)
		hz[i] = LOW_HZ * pow(HIGH_HZ / LOW_HZ, (double)i / (N_BANDS - 1));
	for (enum filter_stage stage = 0; stage < N_FILTER_STAGES; stage++) {
		filter_stage_read(&eq, stage, value);
		equaliser_response(&eq, channel, USUAL_RATE, hz, db, N_BANDS);
		for (size_t i = 0; i < N_BANDS; i++)
			sum_db[i] += db[i];
	}
	for (enum velour_asset_id id = 0; id < VELOUR_N_ASSETS; id++) {
		const struct spectrum *spectrum =
			files->path[id][0] ? spectrum_of(files->path[id]) : NULL;

		for (size_t i = 0; spectrum && i < N_BANDS; i++)
			sum_db[i] += spectrum->db[i] + value[velour_asset_gain(id)];
	}
	for (size_t i = 0; i < N_BANDS; i++)
		power += pow(10, sum_db[i] / 10);
	return 10 * log10(power / N_BANDS);
}

float sound_midrange_db(const struct sound *sound)
{
	float value[VELOUR_N_PARAMS];

	for (enum velour_param id = 0; id < VELOUR_N_PARAMS; id++)
		value[id] = velour_param_clamp(id, sound->values[id]);
	if (value[VELOUR_ENABLED] == 0)
		return value[VELOUR_BYPASS_GAIN] + value[VELOUR_AUDITION_GAIN];

	float db = value[VELOUR_INPUT_GAIN];

	db += leveller_gain_db(value, USUAL_LUFS + db);
	db += compressor_curve_db(value, USUAL_LUFS + db) +
	      value[VELOUR_COMPRESS_ENABLED] * value[VELOUR_COMPRESS_MAKEUP];
	db += suppressor_gain_db(value);
	db += (float)fmax(filters_db(value, &sound->files, EQ_LEFT),
	                  filters_db(value, &sound->files, EQ_RIGHT));
	return db + value[VELOUR_OUTPUT_GAIN] + value[VELOUR_AUDITION_GAIN];
}
