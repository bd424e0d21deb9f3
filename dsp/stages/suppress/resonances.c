/* SPDX-License-Identifier: MIT */
#include "dsp/stages/suppress/resonances.h"

/* A resonance is heard until it is found, so the first verdicts come faster. */
#define EARLY_VERDICTS 12
#define EARLY_SPECTRA_PER_VERDICT 6
#define SPECTRA_PER_VERDICT 14

#define LEAST_HEIGHT_DB 6.f
#define MOST_HEIGHT_DB 30.f
/*
 * In log odds: the width of the step from no to yes. It ends, so that clean sound needs no filter.
 */
#define DOUBT 4.f
#define HEIGHT_DOUBT_DB 8.f

void resonances_hear(struct resonances *self, const struct coefs *coefs, const struct cells *power)
{
	bool is_due = resonances_are_due(self, coefs);

	self->heard_seconds += coefs->hop_seconds;
	if (!is_due)
		return;
	self->unread = *power;
	self->unread_seconds = self->heard_seconds;
	self->heard_seconds = 0;
}

INLINE vec certainty(vec odds, float threshold)
{
	vec x = vclamp((odds - threshold) * (1 / DOUBT) + 0.5f, 0, 1);

	return x * x * (3 - 2 * x);
}

void resonances_weigh(struct resonances *self, const struct coefs *coefs)
{
	const struct verdict *verdict = &self->verdict;

	for_each_cell_vec(c) {
		vec height = vclamp(load(verdict->height.at + c), LEAST_HEIGHT_DB, MOST_HEIGHT_DB);
		vec sure =
			certainty(load(verdict->resonance.at + c), coefs->slow_threshold) *
			vclamp((height - coefs->least_height) * (1 / HEIGHT_DOUBT_DB) + 0.5f, 0, 1);

		store(self->height.at + c, self->n_verdicts > 0 ? height * sure : splat(0));
		store(self->gate.at + c,
		      certainty(load(verdict->gate.at + c), coefs->gate_threshold));
	}
}

static void run_job(struct resonances *self, const struct coefs *coefs, size_t job)
{
	ALIGNED float features[N_FEATURES][SLICE];

	if (job < N_SLICES) {
		statistics_read(&self->statistics, &coefs->grid, job * SLICE, features);
		network_feed(&self->network, job * SLICE, features);
	} else if (job < N_SLICES + N_HIDDEN_JOBS) {
		network_work(&self->network, job - N_SLICES);
	} else {
		network_verdict(&self->network, &self->verdict);
		self->n_verdicts += self->n_verdicts < EARLY_VERDICTS;
		self->next_job = 0;
		resonances_weigh(self, coefs);
	}
}

void resonances_work(struct resonances *self, const struct coefs *coefs)
{
	if (self->unread_seconds > 0) {
		statistics_add(&self->statistics, &coefs->grid, &self->unread, self->unread_seconds,
		               coefs->memory_seconds);
		self->unread_seconds = 0;
		self->n_spectra++;
		return;
	}
	if (self->next_job == 0 &&
	    self->n_spectra >= (self->n_verdicts < EARLY_VERDICTS ? EARLY_SPECTRA_PER_VERDICT
	                                                          : SPECTRA_PER_VERDICT)) {
		self->n_spectra = 0;
		self->next_job = 1;
	}
	if (self->next_job > 0)
		run_job(self, coefs, self->next_job++ - 1);
}
