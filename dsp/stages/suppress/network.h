/* SPDX-License-Identifier: MIT */
/* The network that reads the statistics. It runs in small jobs, which can be spread over ticks. */
#pragma once

#include "dsp/stages/suppress/statistics.h"

#define NETWORK_WIDTH 16
#define WIDEST_DILATION 8
#define N_HIDDEN_LAYERS 5
#define N_SLICES (CELLS / SLICE)
/* One for each slice of each hidden layer. */
#define N_HIDDEN_JOBS (N_HIDDEN_LAYERS * N_SLICES)

/*
 * The input and the output of a layer, in turns, with zeros beyond the cells. It starts as zeros.
 */
struct network {
	ALIGNED float rows[2][NETWORK_WIDTH][WIDEST_DILATION + CELLS + WIDEST_DILATION];
};

struct verdict {
	struct cells resonance; /* the log odds that the cell holds a lasting one */
	struct cells height;    /* of that resonance, in dB */
	struct cells gate;      /* the log odds that a peak there is a fault, and not a note */
};

/* First this, for every slice; then each job in order; then the verdict. */
void network_feed(struct network *self, size_t first_cell, float features[N_FEATURES][SLICE])
	PER_ISA(network_feed);
void network_work(struct network *self, size_t job) PER_ISA(network_work);
void network_verdict(const struct network *self, struct verdict *verdict) PER_ISA(network_verdict);
