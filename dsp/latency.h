/* SPDX-License-Identifier: MIT */
/* The 2 ms of look-ahead, which the bass and the limiter share. */
#pragma once

#include <stdint.h>

/* Samples on each side of a gap. Six miss the peaks of bright music by more than 0.1 dB. */
#define TRUE_PEAK_REACH 12
/* Of what the true-peak filter leaves. */
#define BASS_SHARE_OF_LOOKAHEAD 0.45f

/* In frames. */
struct lookahead_shares {
	uint32_t bass, true_peak, limiter;
};

static inline uint32_t lookahead_frames_at(uint32_t rate)
{
	return rate / 500;
}

static inline struct lookahead_shares lookahead_shares_at(uint32_t rate)
{
	uint32_t all = lookahead_frames_at(rate);
	uint32_t true_peak = all / 2 < TRUE_PEAK_REACH ? all / 2 : TRUE_PEAK_REACH;
	uint32_t bass = (uint32_t)(BASS_SHARE_OF_LOOKAHEAD * (float)(all - true_peak));

	return (struct lookahead_shares){ bass, true_peak, all - true_peak - bass };
}
