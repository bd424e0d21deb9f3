/* SPDX-License-Identifier: MIT */
#include "dsp/stages/level/recent.h"

#include "dsp/base/dynamics.h"

/* Every constant here was tuned. Those without a unit are ratios of power. */

/* A fall counts by what it has over ABRUPT_DB within FALL_BLOCKS, and no one fall counts much. */
#define FALL_BLOCKS 3
#define ABRUPT_DB 5.f
#define LARGEST_FALL_DB 5.f
/* What happens this far under the mean is ignored. */
#define MASKED 0.01f

/* How far under the mean a voice falls between syllables. */
#define SPEECH_DEPTH 8.f
/* Syllables have half of the mean power or more for this share of the time, and clicks don't. */
#define SPEECH_SHARE 0.3f
/* With this much more in its older half, a stretch holds the end of something louder. */
#define FADING 4.f
/* The loudest block of hiss or hum is within this of the softest. */
#define STEADY 4.f

void recent_add(struct recent *recent, float power)
{
	memmove(recent->power + 1, recent->power, (RECENT_BLOCKS - 1) * sizeof(float));
	recent->power[0] = power;
}

/* Two blocks, so that the level does not follow the beats of a chord. */
static float pair_at(const float *power)
{
	return (power[0] + power[1]) / 2;
}

static float fall_db(const float *power, float mean)
{
	float before = pair_at(power + FALL_BLOCKS) + MASKED * mean;
	float after = pair_at(power) + MASKED * mean;

	if (before <= 2 * after)
		return 0;
	return clamped(power_to_db(before) - power_to_db(after) - ABRUPT_DB, 0, LARGEST_FALL_DB);
}

float recent_fall_db(const struct recent *recent, float mean)
{
	return fall_db(recent->power, mean);
}

/* Returns 0 unless the blocks have the shape of syllables. */
static float breaks_of(const float *power, size_t blocks, struct mean mean)
{
	size_t n_loud = 0;
	float least = mean.power, fallen_db = 0;

	for (size_t i = 0; i < blocks; i++) {
		n_loud += power[i] > mean.power / 2;
		/* A fall that no sound has followed yet may be the end of a piece. */
		if (n_loud > 0 && i + FALL_BLOCKS + 1 < blocks) {
			fallen_db += fall_db(power + i, mean.power);
			least = smaller(least, pair_at(power + i));
		}
	}
	if ((float)n_loud < SPEECH_SHARE * (float)blocks || least * SPEECH_DEPTH > mean.power)
		return 0;
	return fallen_db / mean.seconds;
}

struct mean recent_speech(const struct recent *recent, size_t blocks, float most,
                          float least_breaks)
{
	float newer = 0, older = 0;

	for (size_t i = 0; i < blocks / 2; i++) {
		newer += recent->power[i];
		older += recent->power[i + blocks / 2];
	}

	struct mean mean = { (newer + older) / (float)blocks, (float)blocks * BLOCK_SECONDS, 0 };

	if (mean.power < most && older <= FADING * newer)
		mean.breaks = breaks_of(recent->power, blocks, mean);
	return mean.breaks >= least_breaks ? mean : (struct mean){ 0 };
}

bool recent_is_steady(const struct recent *recent)
{
	float least = recent->power[0], most = least;

	for (size_t i = 1; i < RECENT_BLOCKS; i++) {
		least = smaller(least, recent->power[i]);
		most = larger(most, recent->power[i]);
	}
	return most < STEADY * least;
}
