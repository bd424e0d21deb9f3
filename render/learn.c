/* SPDX-License-Identifier: MIT */
#include "render/learn.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "dsp/engine.h"
#include "dsp/lasting.h"
#include "render/stream.h"

/* A resonance is found only while something plays near it, so it need not be there throughout. */
#define LEAST_SHARE_OF_TIME 0.4
#define LEAST_HEIGHT_DB 3.f

struct tally {
	double blocks, found[VELOUR_N_CELLS], sum_db[VELOUR_N_CELLS];
	struct velour_meters meters;
};

static void add_block(struct tally *tally, struct velour *engine)
{
	const float *lasting = tally->meters.value + VELOUR_METER_SUPPRESS_LASTING;

	if (velour_idle(engine))
		return;
	velour_read_meters(engine, &tally->meters);
	tally->blocks++;
	for (size_t c = 0; c < VELOUR_N_CELLS; c++) {
		tally->found[c] += lasting[c] > LEAST_HEIGHT_DB;
		tally->sum_db[c] += lasting[c] > LEAST_HEIGHT_DB ? lasting[c] : 0;
	}
}

static void list(const float heights[VELOUR_N_CELLS])
{
	struct resonance found[MAX_RESONANCES];
	struct velour_meters resting = velour_resting_meters();
	size_t count = resonances_list(heights, resting.value + VELOUR_METER_SUPPRESS_HZ, found);

	if (count == 0)
		fputs("No lasting resonance was found.\n", stderr);
	for (size_t i = 0; i < count; i++)
		fprintf(stderr, "Resonance at %.0f Hz, %.0f dB high\n", (double)found[i].hz,
		        (double)found[i].db);
}

static int check_rereadable(const char *path, struct fault *fault)
{
	struct stat info;

	if (path && (strcmp(path, "-") == 0 || (stat(path, &info) == 0 && !S_ISREG(info.st_mode))))
		return fault_set(fault, -ESPIPE,
		                 "--learn reads its input twice, so %s must be a file", path);
	return 0;
}

int learn(const struct options *options, float heights[VELOUR_N_CELLS], struct fault *fault)
{
	struct options first = *options;
	struct tally tally = { 0 };
	struct stream stream;
	int res;

	if (options->values[VELOUR_SUPPRESS_ENABLED] == 0)
		return fault_set(fault, -EINVAL,
		                 "--learn is for the suppressor, which is switched off");
	if ((res = check_rereadable(options->input, fault)) < 0 ||
	    (res = check_rereadable(options->sidechain, fault)) < 0)
		return res;
	first.plot = NULL;
	first.tail = false;
	res = stream_open(&stream, &first, fault);
	while (res >= 0 && (res = stream_step(&stream, fault)) > 0)
		add_block(&tally, stream.engine);
	stream_close(&stream);
	if (res < 0)
		return res;
	for (size_t c = 0; c < VELOUR_N_CELLS; c++)
		heights[c] = tally.found[c] > LEAST_SHARE_OF_TIME * tally.blocks
		                     ? (float)(tally.sum_db[c] / tally.found[c])
		                     : 0;
	list(heights);
	return 0;
}
