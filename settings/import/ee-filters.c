/* SPDX-License-Identifier: MIT */
/*
 * The equalizer and the filter. A band of LSP's is a series of analogue sections, each of which
 * becomes at most two of the cookbook's. Its `q` is not the cookbook's Q.
 */
#include <complex.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "settings/import/ee-model.h"

#define HIGHEST_FRACTION_OF_RATE 0.49
#define MOST_SLOPE 16
#define MOST_BANDS 64
/* The matched transform has the analogue gain at this fraction of the band's frequency. */
#define MATCHED_AT 0.1

enum family {
	RLC,
	BWC,
	LRX,
	APO
};

struct band {
	struct plugin *plugin;
	enum eq_channel channel;
	enum family family;
	bool matched; /* poles and zeros are mapped by z = exp(s) */
	int slope;
	double hz, db, q, octaves;
};

static void add_spec(const struct band *b, enum biquad_type type, double db, double q)
{
	model_add_band(b->plugin->model,
	               (struct biquad_spec){ type, (float)b->hz, (float)db, (float)q }, b->channel);
}

static double magnitude(const double c[3], double at)
{
	return hypot(c[0] - c[2] * at * at, c[1] * at);
}

/*
 * Turns a polynomial into the one whose bilinear transform has its roots, mapped by z = exp(s w).
 */
static void match_roots(double c[3], double w)
{
	double complex root = csqrt(c[1] * c[1] - 4 * c[0] * c[2]), z[2] = { 0 };
	double pitch = tan(w / 2), analogue = magnitude(c, MATCHED_AT);

	if (c[2] != 0) {
		z[0] = cexp((-c[1] + root) / (2 * c[2]) * w);
		z[1] = cexp((-c[1] - root) / (2 * c[2]) * w);
	}

	double first = c[0] == 0 ? 0 : creal((1 - z[0]) * (1 - z[1]));
	double middle = c[1] == 0 && c[2] != 0 ? 0 : 2 * creal(1 - z[0] * z[1]) * pitch;
	double mapped[3] = { first, middle, creal((1 + z[0]) * (1 + z[1])) * pitch * pitch };
	double scale = analogue / magnitude(mapped, tan(MATCHED_AT * w / 2) / pitch);

	for (size_t i = 0; i < 3; i++)
		c[i] = scale * mapped[i];
}

static void add_section(const struct band *b, struct analog_section section)
{
	if (b->matched) {
		match_roots(section.top, 2 * M_PI * b->hz / USUAL_RATE);
		match_roots(section.bottom, 2 * M_PI * b->hz / USUAL_RATE);
	}

	struct biquad_pair pair = biquad_from_analog(section, b->hz, USUAL_RATE);

	model_add_band(b->plugin->model, pair.spec[0], b->channel);
	model_add_band(b->plugin->model, pair.spec[1], b->channel);
	b->plugin->model->gain_db[b->channel] += isfinite(pair.gain_db) ? pair.gain_db : 0;
}

/* One pair of Butterworth's poles, drawn toward the axis by `e`: s^2 + c s + m. */
struct poles {
	double c, m;
};

static struct poles butterworth(int j, int count, double e)
{
	double angle = (2 * j + 1) * M_PI / (4 * count);

	return (struct poles){ 2 * e * cos(angle), pow(sin(angle), 2) + pow(e * cos(angle), 2) };
}

static struct poles poles_of(const struct band *b, int j)
{
	return b->family == RLC ? (struct poles){ 2 / (1 + b->q), 1 }
	                        : butterworth(j, b->slope, 1 / (1 + b->q));
}

/* LRX is BWC twice over, with half the gain. Returns how many times to add the band. */
static int halve(struct band *b, int slopes)
{
	if (b->family != LRX)
		return 1;
	b->db /= 2;
	b->slope *= slopes;
	return 2;
}

static void add_pass(struct band b, bool high)
{
	for (int times = halve(&b, 1); times > 0; times--) {
		for (int j = 0; j < b.slope; j++) {
			struct poles p = poles_of(&b, j);

			add_section(
				&b,
				high ? (struct analog_section){ { 0, 0, p.m }, { 1, p.c, p.m } }
				     : (struct analog_section){ { p.m, 0, 0 }, { p.m, p.c, 1 } });
		}
	}
}

static void add_shelf(struct band b, bool high)
{
	int times = halve(&b, 2);
	double u = gain_of(b.db / (4 * b.slope)), root = gain_of(b.db / 2);

	if (b.family != RLC)
		b.q *= 1 - exp(2 - root - 1 / root);
	for (int i = 0; i < times * b.slope; i++) {
		struct poles p = poles_of(&b, i % b.slope);
		double rising[3] = { p.m / u, p.c, u }, falling[3] = { u, p.c, p.m / u };
		struct analog_section section;

		for (size_t k = 0; k < 3; k++) {
			section.top[k] = u * u * (high ? rising[k] : falling[k]);
			section.bottom[k] = high ? falling[k] : rising[k];
		}
		add_section(&b, section);
	}
}

static void add_peaks(const struct band *b, double damping)
{
	double g = gain_of(b->db / b->slope), c = damping / sqrt(1 + g * g);

	for (int j = 0; j < b->slope; j++)
		add_section(b, (struct analog_section){ { 1, c * g, 1 }, { 1, c, 1 } });
}

/* A cut is the inverse of the equal boost. */
static void add_boost(const struct band *b, struct analog_section section)
{
	const double *t = section.top, *d = section.bottom;

	add_section(b, b->db > 0 ? section
	                         : (struct analog_section){ { d[0], d[1], d[2] },
	                                                    { t[0], t[1], t[2] } });
}

static void add_bell(struct band b)
{
	if (b.family == RLC) {
		double g = gain_of(b.db / b.slope);

		add_peaks(&b, 2 * (g + 1 / g) / (1 + 2 * b.q / b.slope));
		return;
	}

	int times = halve(&b, 2);
	double v = gain_of(fabs(b.db) / (2 * b.slope));

	for (int i = 0; i < times * b.slope; i++) {
		struct poles p = poles_of(&b, i % b.slope);

		add_boost(&b, (struct analog_section){ { p.m, p.c * v, v * v }, { p.m, p.c, 1 } });
		add_boost(&b, (struct analog_section){ { 1, p.c / v, p.m / (v * v) },
		                                       { 1, p.c, p.m } });
	}
}

static void add_simple(struct band b, enum biquad_type type)
{
	bool high = type == BIQUAD_HIGH_PASS || type == BIQUAD_HIGH_SHELF;

	b.hz = within(b.hz, 5, HIGHEST_FRACTION_OF_RATE * USUAL_RATE);
	if (biquad_has_gain(type) && b.db == 0)
		return;
	if (b.family == APO)
		add_spec(&b, type, biquad_has_gain(type) ? b.db : 0, fmax(b.q, 0.1));
	else if (type == BIQUAD_BELL)
		add_bell(b);
	else if (biquad_has_gain(type))
		add_shelf(b, high);
	else if (type == BIQUAD_NOTCH)
		add_section(&b, (struct analog_section){ { 1, 0, 1 }, { 1, 2 / (1 + b.q), 1 } });
	else if (type != BIQUAD_ALL_PASS)
		add_pass(b, high);
	else
		for (int j = 0; j < b.slope; j++)
			add_spec(&b, type, 0, (1 + b.q) / 2);
}

/* One filter at each end of the band's width. The upper one's gain may be turned over. */
static void add_two(struct band b, enum biquad_type lower, enum biquad_type upper, double sign)
{
	struct band top = b;

	b.hz /= exp2(b.octaves / 2);
	top.hz *= exp2(b.octaves / 2);
	top.db *= sign;
	add_simple(b, lower);
	add_simple(top, upper);
}

static void add_band(struct band b, const char *type)
{
	static const struct {
		const char *name, *other_name;
		enum biquad_type type;
	} simple[] = {
		{ "Bell", "peak", BIQUAD_BELL },
		{ "Hi-pass", "High-pass", BIQUAD_HIGH_PASS },
		{ "Lo-pass", "Low-pass", BIQUAD_LOW_PASS },
		{ "Hi-shelf", "High-shelf", BIQUAD_HIGH_SHELF },
		{ "Lo-shelf", "Low-shelf", BIQUAD_LOW_SHELF },
		{ "Notch", "Notch", BIQUAD_NOTCH },
		{ "Allpass", "All-pass", BIQUAD_ALL_PASS },
	};
	bool band_pass = text_same(type, "Bandpass") || text_same(type, "Band-pass");

	for (size_t i = 0; i < N_ITEMS(simple); i++) {
		if (text_same(type, simple[i].name) || text_same(type, simple[i].other_name)) {
			add_simple(b, simple[i].type);
			return;
		}
	}
	if (b.family == APO && (band_pass || text_same(type, "Resonance")))
		add_simple(b, band_pass ? BIQUAD_BAND_PASS : BIQUAD_BELL);
	else if (text_same(type, "Resonance"))
		add_peaks(&b, 2 / (1 + b.q));
	else if (band_pass)
		add_two(b, BIQUAD_HIGH_PASS, BIQUAD_LOW_PASS, 1);
	else if (text_same(type, "Ladder-pass"))
		add_two(b, BIQUAD_HIGH_SHELF, BIQUAD_HIGH_SHELF, -1);
	else if (text_same(type, "Ladder-rej") || text_same(type, "Ladder-rejection"))
		add_two(b, BIQUAD_LOW_SHELF, BIQUAD_HIGH_SHELF, 1);
	else if (!text_same(type, "Off"))
		ee_remark(b.plugin, APPROXIMATED, "without its band of the type \"%.40s\"", type);
}

static struct band read_band(struct plugin *plugin, json_object *keys, enum eq_channel channel)
{
	const char *mode = ee_text(keys, "mode", ""), *slope = ee_text(keys, "slope", "x1");

	return (struct band){
		.plugin = plugin,
		.channel = channel,
		.family = strstr(mode, "APO")   ? APO
		          : strstr(mode, "BWC") ? BWC
		          : strstr(mode, "LRX") ? LRX
		                                : RLC,
		.matched = strstr(mode, "MT"),
		.slope = (int)within((double)strtol(slope + (*slope == 'x'), NULL, 10), 1,
		                     MOST_SLOPE),
		.hz = within(ee_number(keys, "frequency", 2000), 5,
		             HIGHEST_FRACTION_OF_RATE * USUAL_RATE),
		.db = within(ee_number(keys, "gain", 0), -72, 36),
		.q = within(ee_number(keys, "q", 4.36), 0, 100),
		.octaves = within(ee_number(keys, "width", 4), 0, 12),
	};
}

static void add_channel(struct plugin *plugin, const char *side, const char *pitch,
                        enum eq_channel channel)
{
	json_object *bands = ee_part(plugin->keys, side);
	size_t count = (size_t)within(ee_number(plugin->keys, "num-bands", 32), 0, MOST_BANDS);
	bool has_solo = false;

	for (size_t i = 0; i < count; i++)
		has_solo |= ee_flag(ee_band(bands, i), "solo", false);
	for (size_t i = 0; i < count; i++) {
		json_object *keys = ee_band(bands, i);
		struct band band = read_band(plugin, keys, channel);

		band.hz *= exp2(within(ee_number(plugin->keys, pitch, 0), -120, 120) / 12);
		if (keys && !ee_flag(keys, "mute", false) &&
		    (!has_solo || ee_flag(keys, "solo", false)))
			add_band(band, ee_text(keys, "type", "Bell"));
	}
}

static void add_balance(struct plugin *plugin)
{
	double balance = within(ee_number(plugin->keys, "balance", 0), -100, 100) / 100;

	plugin->model->gain_db[EQ_LEFT] += db_of(1 - balance);
	plugin->model->gain_db[EQ_RIGHT] += db_of(1 + balance);
}

void ee_equalizer(struct plugin *plugin)
{
	json_object *keys = plugin->keys;
	bool split = ee_flag(keys, "split-channels", false);

	if (!ee_part(keys, "left") && ee_band(keys, 0))
		ee_remark(
			plugin, DROPPED,
			"it is from before PulseEffects 4.5; open and save it in a later version");
	if (split || ee_number(keys, "pitch-left", 0) != ee_number(keys, "pitch-right", 0)) {
		add_channel(plugin, "left", "pitch-left", EQ_LEFT);
		add_channel(plugin, split ? "right" : "left", "pitch-right", EQ_RIGHT);
	} else {
		add_channel(plugin, "left", "pitch-left", EQ_BOTH);
	}
	add_balance(plugin);
}

/* Its mode is like "24dB/oct Highpass". The sections share the resonance. */
static void add_calf_filter(struct plugin *plugin, const char *mode)
{
	struct band b = read_band(plugin, plugin->keys, EQ_BOTH);
	bool is_band = strstr(mode, "Band");
	int count = (int)within((double)strtol(mode, NULL, 10) / (is_band ? 6 : 12), 1, 3);
	enum biquad_type type = strstr(mode, "reject") ? BIQUAD_NOTCH
	                        : is_band              ? BIQUAD_BAND_PASS
	                        : strstr(mode, "High") ? BIQUAD_HIGH_PASS
	                                               : BIQUAD_LOW_PASS;
	double resonance_db = within(ee_number(plugin->keys, "resonance", -3), -3, 30);

	for (int j = 0; j < count; j++)
		add_spec(&b, type, 0, gain_of(resonance_db / count));
	if (is_band)
		ee_remark(plugin, APPROXIMATED, "its width may differ");
}

/* Unlike the equalizer, it shares its quality between the sections of some types. */
static double filter_quality(const struct band *b, const char *type, double quality)
{
	bool is_shelf = strstr(type, "shelf") || strstr(type, "Ladder");

	if (text_same(type, "All-pass") || (is_shelf && (b->family == BWC || b->family == LRX)))
		return 0;
	if (text_same(type, "Resonance") || (b->family == APO && text_same(type, "Bell")) ||
	    (b->family == RLC && is_shelf))
		return quality / b->slope;
	return b->family == RLC && strstr(type, "-pass") ? quality / (2 * b->slope) : quality;
}

void ee_filter(struct plugin *plugin)
{
	const char *mode = ee_text(plugin->keys, "mode", ""),
		   *type = ee_text(plugin->keys, "type", "Low-pass");
	struct band band = read_band(plugin, plugin->keys, EQ_BOTH);

	if (strstr(mode, "dB/oct")) {
		add_calf_filter(plugin, mode);
		return;
	}
	band.q = filter_quality(&band, type, within(ee_number(plugin->keys, "quality", 0), 0, 100));
	add_band(band, type);
	add_balance(plugin);
}
