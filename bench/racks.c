/* SPDX-License-Identifier: MIT */
#include "bench/racks.h"

/* clang-format off */
static const struct unit shelf = { "caps.so", "Eq4p", {
	{ "a.mode", 0 }, { "a.f", 100 }, { "a.gain", 6 },
	{ "b.mode", -1 }, { "c.mode", -1 }, { "d.mode", -1 } } };
static const struct unit compressor = { "caps.so", "CompressX2", {
	{ "mode", 0 }, { "threshold", 0.4f }, { "strength", 0.5f }, { "gain", 0 } } };
static const struct unit spectral = { "mbeq_1197.so", "mbeq", {
	{ "2500Hz", -6 }, { "3500Hz", -6 } } };
static const struct unit reverb = { "zita-reverbs.so", "zita-reverb", {
	{ "Delay", 0.04f }, { "RT-low", 2 }, { "RT-mid", 1.5f }, { "Output mix", 0.3f } } };
static const struct unit chorus = { "tap_chorusflanger.so", "tap_chorusflanger", {
	{ "Frequency", 0.8f }, { "Depth", 50 }, { "Delay", 15 }, { "Wet", -6 } } };
static const struct unit limiter = { "fast_lookahead_limiter_1913.so", "fastLookaheadLimiter", {
	{ "Input gain", 6 }, { "Limit", -1 }, { "Release", 0.1f } } };

#define VELOUR(...) { &(const struct unit){ VELOUR_PLUGIN, "velour", { __VA_ARGS__ } } }
#define NO_SUPPRESS { "suppress.enabled", 0 }
#define NO_BASS { "bass.enabled", 0 }
#define BASS_ON { "bass.gain", 10 }
#define ROOM_ON { "room.enabled", 1 }, { "room.size", 50 }, { "room.mix", 40 }
#define CHORUS_ON { "chorus.enabled", 1 }, { "chorus.amount", 50 }

/* Velour's limiter always runs, so the peers of each single stage include theirs. */
const struct contest contests[N_CONTESTS] = {
	[WHOLE] = { "Whole chain", VELOUR(BASS_ON, ROOM_ON, CHORUS_ON),
	            { &shelf, &compressor, &spectral, &reverb, &chorus, &limiter } },
	[NO_SUPPRESSOR] = { "Without the suppressor", VELOUR(NO_SUPPRESS, BASS_ON, ROOM_ON, CHORUS_ON),
	                    { &shelf, &compressor, &reverb, &chorus, &limiter } },
	[SUPPRESSOR] = { "Suppressor and limiter", VELOUR(NO_BASS), { &spectral, &limiter } },
	[BASS] = { "Bass and limiter", VELOUR(NO_SUPPRESS, BASS_ON), { &shelf, &compressor, &limiter } },
	[ROOM] = { "Room and limiter", VELOUR(NO_SUPPRESS, NO_BASS, ROOM_ON), { &reverb, &limiter } },
	[CHORUS] = { "Chorus and limiter", VELOUR(NO_SUPPRESS, NO_BASS, CHORUS_ON), { &chorus, &limiter } },
	[LIMITER] = { "Limiter, 6 dB of gain", VELOUR(NO_SUPPRESS, NO_BASS, { "input.gain", 6 }),
	              { &limiter } },
	[BYPASS] = { "Bypass", VELOUR({ "enabled", 0 }), { NULL } },
};
