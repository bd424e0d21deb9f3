/* SPDX-License-Identifier: MIT */
/* The slow path: which cells hold a lasting resonance, as the network last judged it. */
#pragma once

#include "dsp/stages/suppress/coefs.h"
#include "dsp/stages/suppress/network.h"

/* All zeros is a new state. */
struct resonances {
	struct statistics statistics;
	struct cells unread; /* a spectrum that the statistics have yet to take */
	struct network network;
	struct verdict verdict;
	struct cells height; /* in dB, times how sure the network is */
	struct cells gate;   /* the share of the fast path's cut that is let through */

	float unread_seconds; /* the time that `unread` stands for; 0 if there is none */
	float heard_seconds;  /* since then, not counting silence */
	uint32_t n_spectra;   /* since the network was last started */
	uint32_t next_job;    /* counted from 1; 0 while the network rests */
	uint32_t n_verdicts;  /* up to a few */
};

/* Whether the statistics will take this hop's spectrum. */
static inline bool resonances_are_due(const struct resonances *self, const struct coefs *coefs)
{
	return self->heard_seconds + coefs->hop_seconds >=
	       STATISTICS_SECONDS - coefs->hop_seconds / 2;
}

/* Takes each hop's spectrum, unless it is silent. */
void resonances_hear(struct resonances *self, const struct coefs *coefs, const struct cells *power)
	PER_ISA(resonances_hear);

/* Does a little of the work. To be called in the ticks that have no other job. */
void resonances_work(struct resonances *self, const struct coefs *coefs) PER_ISA(resonances_work);

/* Works `height` and `gate` out anew, after a change of the controls. */
void resonances_weigh(struct resonances *self, const struct coefs *coefs) PER_ISA(resonances_weigh);
