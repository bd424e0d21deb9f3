/* SPDX-License-Identifier: MIT */
#include "dsp/stages/level/programme.h"

#include "dsp/base/vec.h"

#define MEMORY_SECONDS 30.f

/* Ratios of power. Music and speech come back within 2 LU of their mean every second or two. */
#define APART 1.6f
#define FAR_LOUDER 7.f
/* How long a stretch must last to count as a new programme. All were tuned. */
#define QUIETER_SECONDS 4.f
#define LOUDER_SECONDS 3.f
#define FAR_LOUDER_SECONDS 0.5f

static void mean_add(struct mean *mean, struct mean block)
{
	mean->seconds = smaller(mean->seconds + block.seconds, MEMORY_SECONDS);
	mean->power += (block.power - mean->power) * (block.seconds / mean->seconds);
}

static void extend_if(bool goes_on, struct mean *stretch, struct mean block)
{
	if (goes_on)
		mean_add(stretch, block);
	else
		*stretch = (struct mean){ 0 };
}

static bool is_new_and_louder(const struct programme *programme)
{
	bool far = programme->louder.power > FAR_LOUDER * programme->whole.power;

	return programme->louder.seconds >= (far ? FAR_LOUDER_SECONDS : LOUDER_SECONDS);
}

void programme_add(struct programme *programme, struct mean block, float momentary)
{
	float power = programme->whole.power;

	extend_if(momentary > power * APART, &programme->louder, block);
	extend_if(momentary < power / APART, &programme->quieter, block);
	mean_add(&programme->whole, block);

	if (is_new_and_louder(programme))
		*programme = (struct programme){ .whole = programme->louder };
	else if (programme->quieter.seconds >= QUIETER_SECONDS)
		*programme = (struct programme){ .whole = programme->quieter };
}
