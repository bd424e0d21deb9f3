/* SPDX-License-Identifier: MIT */
#include "tests/unit/dsp/channels.h"

#include <stdio.h>
#include <string.h>

#include "dsp/engine_internal.h"

static struct audio one_channel(uint32_t rate, double seconds)
{
	struct audio audio = silence(rate, seconds);

	audio.ch[1] = audio.ch[0];
	return audio;
}

static double seconds_of(struct audio audio)
{
	return (double)audio.frames / audio.rate;
}

struct channels channels_new(const char *names, uint32_t rate, double seconds)
{
	static char text[512];
	struct channels channels = { 0 };

	snprintf(text, sizeof(text), "%s", names);
	for (char *rest = text; rest; channels.count++) {
		channels.name[channels.count] = strsep(&rest, " ");
		channels.ch[channels.count] = one_channel(rate, seconds);
	}
	return channels;
}

void channels_set(struct channels *channels, size_t c, struct audio from, size_t side)
{
	memcpy(channels->ch[c].ch[0], from.ch[side], channels->ch[c].frames * sizeof(float));
}

void channels_fill_differently(struct channels *channels)
{
	uint32_t rate = channels->ch[0].rate;
	double seconds = seconds_of(channels->ch[0]);
	struct audio busy = busy_signal(rate, seconds);

	for (size_t c = 0; c < channels->count; c++)
		channels_set(channels, c,
		             mixed(busy, 1, sine(rate, seconds, 400 + 170 * (double)c, 0.1)),
		             c % 2);
}

struct channels channels_play(const struct channels *in, const float *values)
{
	struct channels out = *in;
	struct velour_layout layout;
	struct velour_io io = { 0 };

	assert_int_equal(velour_layout_parse(&layout, in->name, in->count), 0);
	for (size_t c = 0; c < in->count; c++) {
		out.ch[c] = one_channel(in->ch[c].rate, seconds_of(in->ch[c]));
		io.in[c] = in->ch[c].ch[0];
		io.out[c] = out.ch[c].ch[0];
	}

	struct velour *engine = velour_new(in->ch[0].rate, &layout);

	velour_set(engine, values);
	velour_process(engine, &io, in->ch[0].frames);

	uint32_t faults = velour_count_faults(engine);

	velour_free(engine);
	assert_int_equal(faults, 0);
	return out;
}
