/* SPDX-License-Identifier: MIT */
/* Stereo test signals. Their memory lasts until audio_free_all(). */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct audio {
	uint32_t rate;
	size_t frames;
	float *ch[2];
};

void audio_free_all(void);

struct audio silence(uint32_t rate, double seconds);
struct audio sine(uint32_t rate, double seconds, double hz, double amplitude);
struct audio impulse(uint32_t rate, double seconds, double amplitude);

/* White, and different in each channel. */
struct audio noise(uint32_t rate, double seconds, double rms);

/* Loud, with a beat, a bass line and a whistle, so that every stage has work to do. */
struct audio busy_signal(uint32_t rate, double seconds);

struct audio copy_of(struct audio a);

/* a + gain * b */
struct audio mixed(struct audio a, double gain, struct audio b);

/* Each output channel as a mix of left and right. */
struct audio matrixed(struct audio a, double ll, double lr, double rl, double rr);
struct audio mono(struct audio a);
struct audio mid_side(struct audio a);

/* Butterworth filters of an even order. */
struct audio high_passed(struct audio a, double hz, int order);
struct audio low_passed(struct audio a, double hz, int order);

/* Views that share the original's samples. */
struct audio frames_of(struct audio a, size_t first, size_t count);
struct audio between(struct audio a, double from_seconds, double to_seconds);
struct audio after(struct audio a, double seconds);

/* Repeatable random numbers from 0 to 1. */
double random_unit(uint64_t *seed);
