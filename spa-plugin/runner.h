/* SPDX-License-Identifier: MIT */
/*
 * An engine that one thread plays while another controls it.
 *
 * runner_process() is for the audio thread, and every other call for the main thread. The audio
 * thread never wakes the other, which would take a system call: it leaves word in atomics, and the
 * main thread calls runner_poll() now and then while audio runs.
 */
#pragma once

#include "base/fault.h"
#include "dsp/engine.h"
#include "spa-plugin/handover.h"

#define RUNNER_CHUNK_FRAMES 512
/* How often to poll: so soon is a change of rate, of latency or from silence to sound noticed. */
#define RUNNER_POLL_MS 50

/* The meters since the last reading. */
struct reading {
	float input_peak[2], output_peak[2]; /* linear, of the front pair */
	float load;                          /* time spent over time played */
	struct velour_meters engine;
};

/* Gives velour_asset_new() of whatever the asset should now be, or NULL without memory. */
typedef struct velour_asset *asset_loader(void *data, enum velour_asset_id id, uint32_t rate,
                                          const struct velour_layout *layout);

struct runner {
	struct velour_layout layout;
	/* A host that has assets sets these. Each new engine gets its assets from them. */
	asset_loader *load_asset;
	void *loader_data;

	struct {
		float values[VELOUR_N_PARAMS];
		struct velour_files files;
		int64_t stamp[VELOUR_ASSET_SLOTS];        /* of each, when it was read */
		struct fault problem[VELOUR_ASSET_SLOTS]; /* of each file, or empty */
		/* What each asset was last made from, and one that waits for the others to load. */
		struct asset_source {
			char path[VELOUR_PATH_BYTES];
			int64_t stamp;
			float gain_db;
		} source[VELOUR_ASSET_SLOTS];
		struct velour_asset *loaded[VELOUR_ASSET_SLOTS];
		uint32_t rate; /* of the newest engine */
		bool started;
		double last_action; /* the time of one that was fired since the stop, or 0 */
	} main;

	struct {
		struct handover values;
		/* A new engine on its way to the audio thread, and an old one on its way back. */
		_Atomic(struct velour *) fresh, retired;
		_Atomic(struct velour_asset *) fresh_asset[VELOUR_ASSET_SLOTS],
			retired_asset[VELOUR_ASSET_SLOTS];
		atomic_int
			expired_trigger; /* actions up to this count are not to be played; or -1 */
		atomic_bool wants_reset, sounding, watched;
		_Atomic uint32_t rate, latency;
		/* `reading` is the main thread's while this is true, else the audio thread's. */
		atomic_bool has_reading;
		struct reading reading;
	} shared;

	struct {
		struct velour *engine;
		struct velour_asset *waiting_asset[VELOUR_ASSET_SLOTS];
		bool is_stale[VELOUR_ASSET_SLOTS]; /* it was meant for an earlier engine */
		uint32_t quiet_blocks;
		bool measuring;
		struct reading reading;
		double busy_seconds, played_seconds;
		float discarded[RUNNER_CHUNK_FRAMES];
	} audio;
};

/* `runner` must be zeroed. */
int runner_init(struct runner *runner, const struct velour_layout *layout);
void runner_clear(struct runner *runner);

/*
 * Returns whether any value has changed. Values may rely on a file for their level, so if one has
 * changed in `main`, they go out only once runner_reload_asset() has loaded it.
 */
bool runner_set(struct runner *runner, const float values[VELOUR_N_PARAMS]);

/* Calls `load_asset`, and has the sound crossfade to the result, or start with it. */
int runner_reload_asset(struct runner *runner, enum velour_asset_id id);

/* Makes ready for audio at `rate`, or at the last rate if that is 0. */
int runner_start(struct runner *runner, uint32_t rate);
/* Whatever still rings is dropped. */
void runner_stop(struct runner *runner);
/* Builds a new engine if the rate has changed. Until then, the old one plays on. */
int runner_poll(struct runner *runner);

uint32_t runner_latency(struct runner *runner);
/* False once the input is silent and the last of the tail has left. */
bool runner_is_sounding(struct runner *runner);

/* Starts or stops the measuring. */
void runner_watch(struct runner *runner, bool on);
/* Leaves `reading` as it is if no block has been played since the last call. */
void runner_read(struct runner *runner, struct reading *reading);

/* A NULL input is silent, and a NULL output is discarded. */
void runner_process(struct runner *runner, const struct velour_io *io, uint32_t frames,
                    uint32_t rate);
