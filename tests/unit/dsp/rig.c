/* SPDX-License-Identifier: MIT */
#include "tests/unit/dsp/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dsp/engine_internal.h"
#include "dsp/equaliser.h"

static struct rig *rigs;

__attribute__((format(printf, 2, 0))) static void apply(struct rig *rig, const char *format,
                                                        va_list args)
{
	char text[1024], *rest = text;

	vsnprintf(text, sizeof(text), format, args);
	for (char *value = NULL; (value = strtok_r(rest, " ", &rest));) {
		int id = velour_param_find(strsep(&value, "="));

		assert_in_range(id, 0, VELOUR_N_PARAMS - 1);
		rig->value[id] = strtof(value ? value : "nan", NULL);
	}
	velour_set(rig->engine, rig->value);
}

struct rig *rig_new(uint32_t rate, const char *settings, ...)
{
	struct rig *rig = malloc(sizeof(*rig));
	va_list args;

	if (!rig)
		abort();
	*rig = (struct rig){ .engine = velour_new(rate, &VELOUR_STEREO),
		             .block = 1024,
		             .next = rigs };
	rigs = rig;
	velour_param_defaults(rig->value);
	rig->value[VELOUR_BASS_ENABLED] = rig->value[VELOUR_SUPPRESS_ENABLED] = 0;
	va_start(args, settings);
	apply(rig, settings, args);
	va_end(args);
	return rig;
}

void rig_set(struct rig *rig, const char *settings, ...)
{
	va_list args;

	va_start(args, settings);
	apply(rig, settings, args);
	va_end(args);
}

void rig_set_value(struct rig *rig, int id, float value)
{
	rig->value[id] = value;
	velour_set(rig->engine, rig->value);
}

void rig_play_into(struct rig *rig, struct audio in, const struct audio *side, struct audio out)
{
	for (size_t at = 0; at < in.frames; at += rig->block) {
		struct velour_io io = { 0 };

		for (size_t c = 0; c < 2; c++) {
			io.in[c] = in.ch[c] + at;
			io.out[c] = out.ch[c] + at;
			io.side[c] = side ? side->ch[c] + at : NULL;
		}
		velour_process(rig->engine, &io,
		               in.frames - at < rig->block ? in.frames - at : rig->block);
	}
}

struct audio rig_play(struct rig *rig, struct audio in)
{
	struct audio out = silence(in.rate, (double)in.frames / in.rate);

	rig_play_into(rig, in, NULL, out);
	return out;
}

struct audio rig_aligned(struct rig *rig, struct audio in)
{
	size_t latency = velour_latency(rig->engine);
	struct audio padded =
		mixed(silence(in.rate, (double)(in.frames + latency) / in.rate), 1, in);

	return frames_of(rig_play(rig, padded), latency, in.frames);
}

static bool is_within(int id, enum eq_layer layer, size_t first)
{
	return id >= (int)(layer + first) && id < (int)layer + EQ_ROWS;
}

bool row_repeats(int id)
{
	size_t second = EQ_ROW_FIRST_BAND + EQ_ROWS_PER_BAND;

	return is_within(id, EQ_OF_PRESET, second) || is_within(id, EQ_OF_DEVICE, second);
}

bool row_is_of_equaliser(int id)
{
	return is_within(id, EQ_OF_PRESET, 0) || is_within(id, EQ_OF_DEVICE, 0);
}

/* Fails any test in which a stage gave NaN or infinity, which the output would not show. */
int rig_teardown(void **state)
{
	uint32_t faults = 0;

	(void)state;
	while (rigs) {
		struct rig *next = rigs->next;

		faults += velour_count_faults(rigs->engine);
		velour_free(rigs->engine);
		free(rigs);
		rigs = next;
	}
	audio_free_all();
	return faults > 0 ? -1 : 0;
}

void check_between(double value, double low, double high, const char *what, const char *file,
                   int line)
{
	bool holds = value >= low && value <= high;

	if (!holds || getenv("VELOUR_TEST_FIGURES"))
		print_message("%s is %.5g; required: %g to %g\n", what, value, low, high);
	if (!holds)
		_fail(file, line);
}
