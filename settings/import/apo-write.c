/* SPDX-License-Identifier: MIT */
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "settings/import/apo.h"

static void write_band(size_t number, struct biquad_spec spec, FILE *out)
{
	static const char *const names[] = {
		[BIQUAD_BELL] = "PK",           [BIQUAD_OCTAVE_BELL] = "PK",
		[BIQUAD_LOW_SHELF] = "LSC",     [BIQUAD_HIGH_SHELF] = "HSC",
		[BIQUAD_LOW_PASS] = "LPQ",      [BIQUAD_HIGH_PASS] = "HPQ",
		[BIQUAD_BAND_PASS] = "BP",      [BIQUAD_NOTCH] = "NO",
		[BIQUAD_ALL_PASS] = "AP",       [BIQUAD_LOW_PASS_6DB] = "LP1",
		[BIQUAD_HIGH_PASS_6DB] = "HP1",
	};
	struct value_text hz = number_format(spec.hz);
	/* Three decimals would be read as thousands. */
	bool pad = strchr(hz.text, '.') && strlen(strchr(hz.text, '.')) == strlen(".000");

	fprintf(out, "Filter %zu: ON %s Fc %s%s Hz", number, names[spec.type], hz.text,
	        pad ? "0" : "");
	if (biquad_has_gain(spec.type))
		fprintf(out, " Gain %s dB", number_format(spec.db).text);
	if (spec.type != BIQUAD_LOW_PASS_6DB && spec.type != BIQUAD_HIGH_PASS_6DB)
		fprintf(out, " %s %s", spec.type == BIQUAD_OCTAVE_BELL ? "BW Oct" : "Q",
		        number_format(spec.q).text);
	fputc('\n', out);
}

void apo_write(const struct equaliser *eq, FILE *out)
{
	size_t number = 0;

	for (enum eq_channel channel = EQ_BOTH; channel <= EQ_RIGHT; channel++) {
		bool is_used = channel == EQ_BOTH || eq->gain_db[channel] != 0;

		for (size_t band = 0; band < eq->n_bands; band++)
			is_used |= eq->band[band].channel == channel;
		if (!is_used)
			continue;
		if (channel != EQ_BOTH)
			fprintf(out, "Channel: %c\n", channel == EQ_LEFT ? 'L' : 'R');
		fprintf(out, "Preamp: %s dB\n", number_format(eq->gain_db[channel]).text);
		for (size_t band = 0; band < eq->n_bands; band++)
			if (eq->band[band].channel == channel)
				write_band(++number, eq->band[band].spec, out);
	}
}
