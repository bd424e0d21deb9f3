/* SPDX-License-Identifier: MIT */
#include "dsp/stages/level/programme.h"

#include "dsp/base/dynamics.h"

/* Every constant here was tuned. Those without a unit are ratios of power. */

#define MEMORY_SECONDS 30.f
/* A mean of less than the first is too rough to compare with. Up to the second it is a guess. */
#define KNOWN_SECONDS 1.f
#define YOUNG_SECONDS 2.5f
#define URGENT_SECONDS 0.6f
/* Gaps up to this long belong to the sound around them. */
#define GAP_SECONDS 0.2f
#define ONE_SECOND_BLOCKS 40
/*
 * Breaks, in dB a second. Dry speech has 30 to 50, and so have dry drums. A voice in a hall has 5
 * to 20, most pop music under 5, and orchestras and noise almost none.
 */
#define CLEAR_BREAKS 20.f
#define SPOKEN_BREAKS 15.f
#define LIKELY_BREAKS 10.f
#define GAPPED_BREAKS 7.f
#define LEAST_BREAKS 2.f

/* Music and speech come back within 2 LU of their mean every second or two. */
#define APART 1.6f
#define NEAR 4.f
#define FAR_LOUDER 7.f
#define FAR_QUIETER 10.f /* BS.1770's relative gate */
/* How long a stretch must last to count as a new programme. */
#define QUIETER_SECONDS 6.f
#define LOUDER_SECONDS 3.f
#define FAR_LOUDER_SECONDS 0.5f

/* After other speech, quieter speech may be just a soft phrase, so it has to go on. */
#define UNDER_SPEECH_SECONDS 0.5f
/* Speech that is back at its former level after a loud scene is known by this many blocks. */
#define RESUMING_BLOCKS 20
#define FORMER_SECONDS 30.f

/* An interruption has this times the whole's power for 400 ms, or CLICK times that in a block. */
#define OVER_SPEECH 5.f
#define OVER_MUSIC 14.f
#define CLICK 3.f
/* Loud sounds that last or recur are the programme. To undo each would be pumping. */
#define MOST_UNREST_SECONDS 3.f
#define LEAST_UNREST_SECONDS 0.3f /* for each interruption */
#define CALMING 0.2f              /* seconds of unrest that each second takes away */
#define WARINESS_PER_SECOND 1.f   /* of unrest: how much more the next one must stand out */

/*
 * Sound may be noise if it is far under the whole and within FAINT of the gate or OVER_FLOOR of the
 * floor, or if all that is known is within AT_GATE of the gate. Its time then counts for less.
 */
#define FAINT 5.f
#define OVER_FLOOR 10.f
#define AT_GATE 2.f
#define NOISE_WEIGHT 0.25f
#define FLOOR_RISE_PER_SECOND 0.25f

/* What shows that speech is a new programme: the whole has `times` the power of the last blocks. */
struct evidence {
	size_t blocks;
	float times, breaks;
};

static const struct evidence under_speech = { RECENT_BLOCKS, 6, SPOKEN_BREAKS };
/* The further down it is, the more is lost by waiting, and the less will do. */
static const struct evidence under_music[] = {
	{ RECENT_BLOCKS, 2.2f, CLEAR_BREAKS },
	{ RECENT_BLOCKS, 4, LIKELY_BREAKS },
	{ ONE_SECOND_BLOCKS, 10, LIKELY_BREAKS },
	{ RECENT_BLOCKS, 20, LEAST_BREAKS },
};

static void mean_add(struct mean *mean, struct mean block)
{
	if (block.seconds == 0)
		return;
	mean->seconds = smaller(mean->seconds + block.seconds, MEMORY_SECONDS);

	float share = block.seconds / mean->seconds;

	mean->power += (block.power - mean->power) * share;
	mean->breaks += (block.breaks - mean->breaks) * share;
}

static void extend_if(bool goes_on, struct mean *stretch, struct mean block)
{
	if (goes_on)
		mean_add(stretch, block);
	else
		*stretch = (struct mean){ 0 };
}

static bool is_spoken(struct mean mean)
{
	return mean.breaks >= SPOKEN_BREAKS;
}

static void change_to(struct programme *self, struct mean whole)
{
	self->whole = whole;
	self->louder = self->quieter = (struct mean){ 0 };
	self->under_seconds = 0;
}

static void hurry_to(struct programme *self, struct mean whole)
{
	change_to(self, whole);
	self->former = (struct mean){ 0 };
	self->interrupted = false;
	self->urgent_seconds = URGENT_SECONDS;
}

/* The momentary power alone would miss a click. */
static float prominence(struct block block)
{
	return larger(block.momentary, block.power / CLICK);
}

static void watch_for_interruption(struct programme *self, struct block block)
{
	struct mean whole = self->whole;
	float over = (whole.breaks > GAPPED_BREAKS ? OVER_SPEECH : OVER_MUSIC) *
	             (1 + WARINESS_PER_SECOND * self->unrest_seconds);

	if (self->interrupted || whole.seconds < KNOWN_SECONDS ||
	    self->unrest_seconds >= MOST_UNREST_SECONDS || prominence(block) <= whole.power * over)
		return;
	/* A bang within a loud scene must not displace the dialogue that came before the scene. */
	if (self->former.seconds > 0 && whole.power > NEAR * self->former.power)
		return;
	self->interrupted = true;
	self->unrest_seconds += LEAST_UNREST_SECONDS;
	self->former = whole;
	self->former_age_seconds = self->urgent_seconds = 0;
}

static void follow_interruption(struct programme *self, struct block block)
{
	self->former_age_seconds += block.seconds;
	if (!self->interrupted) {
		self->unrest_seconds = larger(self->unrest_seconds - CALMING * block.seconds, 0);
		if (self->former_age_seconds > FORMER_SECONDS)
			self->former = (struct mean){ 0 };
	} else if (prominence(block) < NEAR * self->former.power) {
		hurry_to(self, self->former);
	} else {
		self->unrest_seconds += block.seconds;
		self->interrupted = self->unrest_seconds < MOST_UNREST_SECONDS;
	}
}

/* The former power, as a guess, if that was speech and is heard again after a loud scene. */
static struct mean resumed_speech(const struct programme *self)
{
	struct mean former = self->former;
	float most = smaller(self->whole.power / FAR_QUIETER, former.power * NEAR);

	if (!is_spoken(former) || is_spoken(self->whole) ||
	    recent_speech(&self->recent, RESUMING_BLOCKS, most, LIKELY_BREAKS).power <
	            former.power / NEAR)
		return (struct mean){ 0 };
	return (struct mean){ former.power, RECENT_BLOCKS * BLOCK_SECONDS, former.breaks };
}

static struct mean quieter_speech(const struct programme *self, struct evidence needed)
{
	/* The momentary power takes a while to show that the louder sound has ended. */
	if (self->under_seconds + GAP_SECONDS < (float)needed.blocks * BLOCK_SECONDS)
		return (struct mean){ 0 };
	return recent_speech(&self->recent, needed.blocks, self->whole.power / needed.times,
	                     needed.breaks);
}

static struct mean speech_under_music(const struct programme *self)
{
	for (size_t i = 0; i < sizeof(under_music) / sizeof(*under_music); i++) {
		struct mean speech = quieter_speech(self, under_music[i]);

		if (speech.seconds > 0)
			return speech;
	}
	return (struct mean){ 0 };
}

static struct mean speech_under_speech(struct programme *self, struct block block)
{
	struct mean speech = quieter_speech(self, under_speech);

	if (self->under_seconds <= block.seconds)
		self->quiet_speech_seconds = 0;
	if (speech.power < FAINT * block.gate)
		return (struct mean){ 0 };
	self->quiet_speech_seconds += block.seconds;
	return self->quiet_speech_seconds >= UNDER_SPEECH_SECONDS ? speech : (struct mean){ 0 };
}

/* Words that are too quiet are lost, so speech does not wait as music does. */
static void watch_for_speech(struct programme *self, struct block block)
{
	struct mean whole = self->whole, speech = resumed_speech(self);

	if (speech.seconds == 0) {
		if (self->interrupted || whole.seconds < KNOWN_SECONDS)
			return;
		if (is_spoken(whole))
			speech = speech_under_speech(self, block);
		else
			speech = speech_under_music(self);
	}
	if (speech.seconds > 0)
		hurry_to(self, speech);
	else if (whole.seconds < YOUNG_SECONDS &&
	         recent_speech(&self->recent, RECENT_BLOCKS, INFINITY, LIKELY_BREAKS).seconds > 0)
		self->urgent_seconds = URGENT_SECONDS;
}

static bool is_new_and_louder(const struct programme *self)
{
	/* A young whole is soon pulled up by the louder sound itself. */
	struct mean before = self->interrupted ? self->former : self->whole;
	bool far = self->louder.power > FAR_LOUDER * before.power;

	return self->louder.seconds >= (far ? FAR_LOUDER_SECONDS : LOUDER_SECONDS);
}

/* A gap counts only when the programme has gone on after it, or any quiet sound would match. */
static void track_floor(struct programme *self, struct block block)
{
	float power = larger(block.power, block.gate);

	self->gap_floor = self->gap_floor > 0 ? smaller(self->gap_floor, power) : power;
	if (block.power < self->whole.power)
		return;

	float risen = self->floor * (1 + FLOOR_RISE_PER_SECOND * block.seconds);

	self->floor = risen > 0 ? smaller(risen, self->gap_floor) : self->gap_floor;
	self->gap_floor = 0;
}

static bool may_be_noise(const struct programme *self, struct block block)
{
	struct mean whole = self->whole;
	float power = block.momentary;

	if (power * FAR_QUIETER >= whole.power)
		return larger(block.power, whole.power) < AT_GATE * block.gate && !is_spoken(whole);
	return power < FAINT * block.gate ||
	       (whole.breaks > GAPPED_BREAKS && power > self->floor / 2 &&
	        power < OVER_FLOOR * self->floor);
}

/* How much a block's time counts. Hiss and hum never become the programme. */
static float weight_of(const struct programme *self, struct block block)
{
	if (!may_be_noise(self, block))
		return 1;
	return recent_is_steady(&self->recent) ? 0 : NOISE_WEIGHT;
}

static bool add_sound(struct programme *self, struct block block)
{
	float power = self->whole.power;
	struct mean sound = { .power = block.power,
		              .seconds = block.seconds * weight_of(self, block),
		              .breaks = recent_fall_db(&self->recent, power) / block.seconds };
	bool belongs = larger(block.momentary, block.power) * FAR_QUIETER >= power;

	self->under_seconds = block.momentary < power ? self->under_seconds + block.seconds : 0;
	watch_for_interruption(self, block);
	extend_if(block.momentary > power * APART, &self->louder, sound);
	extend_if(block.momentary < power / APART, &self->quieter, sound);
	if (belongs)
		mean_add(&self->whole, sound);

	if (is_new_and_louder(self))
		change_to(self, self->louder);
	else if (self->quieter.seconds >= QUIETER_SECONDS)
		change_to(self, self->quieter);
	else
		watch_for_speech(self, block);
	return belongs && sound.seconds > 0;
}

bool programme_add(struct programme *self, struct block block)
{
	bool is_pause = block.power < block.gate;

	self->pause_seconds = is_pause ? self->pause_seconds + block.seconds : 0;
	self->urgent_seconds = larger(self->urgent_seconds - block.seconds, 0);
	follow_interruption(self, block);
	track_floor(self, block);
	if (is_pause && (self->pause_seconds > GAP_SECONDS || self->whole.seconds == 0))
		return false;
	recent_add(&self->recent, block.power);
	return add_sound(self, block) && !is_pause;
}
