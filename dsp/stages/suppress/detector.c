/* SPDX-License-Identifier: MIT */
/*
 *   power -+-> peaks -> gate ---------------+-> cut -> width -> ballistics -> guard
 *          |             ^                  |
 *          +-> statistics -> network -------+
 *
 * The fast path catches what sticks far out right now. The network finds lasting resonances, and
 * holds the fast path back where its peaks are likely to be notes.
 */
#include "dsp/stages/suppress/detector.h"

#include "dsp/stages/suppress/neighbours.h"
#include "dsp/stages/suppress/peaks.h"

/* Decibels of cut for each one of prominence over the threshold. */
#define FAST_SLOPE 2.f
#define KNEE_DB 2.f
/* A peak that is usually there, such as a whistle, counts as more prominent by this share of it. */
#define FAST_PER_USUAL 0.6f
#define MOST_USUAL_DB 9.f

/* In hard mode a cell at the threshold isn't cut, and one this much louder is cut as in soft. */
#define HARD_THRESHOLD_DB (-50.f)
#define HARD_RANGE_DB 25.f

/* A boost in the sensitivity curve may take a cut this far past the depth's cap. */
#define BOOSTED_CAP 2.f

/* The fast path is calm while peaks this much higher would add less than this to any cut. */
#define CALM_MARGIN_DB 2.f
#define CALM_CUT_DB 0.3f

#define THINNING_CELLS 5
#define GUARD_STEPS 3

/* max(x, 0) with its corner rounded. */
INLINE vec knee(vec x)
{
	vec corner = vclamp(x + KNEE_DB, 0, 2 * KNEE_DB);

	return corner * corner * (1 / (4 * KNEE_DB)) + vmax(x - KNEE_DB, splat(0));
}

static void follow_slow(struct detector *self, const struct coefs *coefs, const float *known)
{
	/* These two are asked to cut notes as well. */
	float ungated = coefs->hard || coefs->sidechain ? 1 : coefs->ungated;

	for_each_cell_vec(c) {
		vec height = vmax(load(self->resonances.height.at + c),
		                  known ? load(known + c) : splat(0));

		approach(&self->gate, c, vmax(load(self->resonances.gate.at + c), splat(ungated)),
		         splat(coefs->gate_step));
		approach(&self->slow, c, height,
		         pick(height > load(self->slow.at + c), splat(coefs->slow_rise),
		              splat(coefs->slow_fall)));
	}
}

/* The fast path's cut, if the peaks were `lift` dB higher. */
INLINE vec fast_cut(const struct detector *self, const struct coefs *coefs, const struct peaks *now,
                    size_t c, float lift)
{
	/* A passing peak is never cut into a hole. */
	vec room =
		vmax(load(now->level.at + c) - load(now->ground.at + c) + (coefs->allowance + lift),
	             splat(0));
	vec gate = load(self->gate.at + c);
	vec usual = vclamp(load(statistics_contrast(&self->resonances.statistics)->at + c), 0,
	                   MOST_USUAL_DB);
	vec excess = load(now->excess.at + c) + FAST_PER_USUAL * gate * usual + lift;

	return vmin(FAST_SLOPE * knee(excess), room) * gate;
}

INLINE vec at_depth(const struct coefs *coefs, vec db)
{
	return vmin(db * coefs->scale, splat(coefs->cap));
}

static void find_cuts(struct detector *self, const struct coefs *coefs, const struct cells *power,
                      float *cut)
{
	struct peaks now;
	ivec near = { 0 };

	peaks_find(&self->fast, coefs, power, &now);

	float hard_offset = now.loudest_db + coefs->input_trim - HARD_THRESHOLD_DB;

	for_each_cell_vec(c) {
		vec slow = load(self->slow.at + c);
		vec db = vmax(fast_cut(self, coefs, &now, c, 0), slow);

		near |= fast_cut(self, coefs, &now, c, CALM_MARGIN_DB) > slow + CALM_CUT_DB;
		if (coefs->hard)
			db *= vmax(load(now.level.at + c) + hard_offset, splat(0)) *
			      (1 / HARD_RANGE_DB);
		store(cut + c, at_depth(coefs, db));
	}
	self->is_calm = !any_lane(near) && coefs->may_skip_spectra && !coefs->sidechain;
}

static void keep_lasting_cuts(struct detector *self, const struct coefs *coefs,
                              const struct cells *power, float *cut)
{
	peaks_smooth(&self->fast, coefs, power);
	for_each_cell_vec(c)
		store(cut + c, at_depth(coefs, load(self->slow.at + c)));
}

static void thin(struct padded *peaks, float thinning)
{
	repeat_edges(peaks);

	struct padded before = *peaks;

	for_each_cell_vec(c) {
		const float *at = inner(&before) + c;
		vec db = load(at), deepest = db;

		for (size_t k = 1; k <= THINNING_CELLS; k++)
			deepest = vmax(deepest, vmax(load(at - k), load(at + k)));
		store(inner(peaks) + c, vmax(db - thinning * (deepest - db), splat(0)));
	}
}

static void widen(const struct coefs *coefs, size_t channel, struct padded *peaks,
                  struct cells *cut)
{
	vec deepest = splat(smaller(BOOSTED_CAP * coefs->cap, DEEPEST_CUT_DB));

	if (coefs->thinning > 0)
		thin(peaks, coefs->thinning);
	repeat_edges(peaks);
	for_each_cell_vec(c) {
		const float *at = inner(peaks) + c;
		vec db = load(at);

		for (size_t k = 1; k <= coefs->skirt_cells; k++)
			db = vmax(db, vmax(load(at - k), load(at + k)) * coefs->skirt[k - 1]);
		store(cut->at + c, vmin(db * load(coefs->weight[channel].at + c), deepest));
	}
}

/*
 * The largest share of the wanted cut that keeps the loss of loudness within its limit, so that a
 * lone beep or a held note doesn't vanish. Newton's method gets there from below.
 */
static float guard(const struct detector *self, const struct coefs *coefs)
{
	struct cells loudness = self->loudness;
	struct padded lasting;

	for_each_cell_vec(c)
		store(inner(&lasting) + c, load(self->slow.at + c));
	repeat_edges(&lasting);
	for (size_t c = 0; !coefs->sidechain && c < CELLS; c += LANES) {
		const float *at = inner(&lasting) + c;
		vec db = vmax(load(at), vmax(0.85f * vmax(load(at - 1), load(at + 1)),
		                             0.55f * vmax(load(at - 2), load(at + 2))));

		/* Loudness that a lasting resonance has added is not the music's. */
		store(loudness.at + c, load(loudness.at + c) * vexp2(db * (-1 / DB_PER_DOUBLING)));
	}

	float total = sum_of(loudness.at, CELLS), most_loss = coefs->most_loudness_loss, share = 0;

	for (int step = 0; step < GUARD_STEPS && share < 1; step++) {
		struct cells left, weighted;

		for_each_cell_vec(c) {
			vec db = load(self->wanted.at + c), energy = load(loudness.at + c);

			if (step > 0)
				energy *= vexp2(db * (-share / DB_PER_DOUBLING));
			store(left.at + c, energy);
			store(weighted.at + c, energy * db);
		}

		float kept = sum_of(left.at, CELLS), slope = sum_of(weighted.at, CELLS);

		if (slope < SILENT_POWER * 1e-6f)
			return 1;
		share += (most_loss - DB_PER_DOUBLING * vlog2(splat(total / kept))[0]) * kept /
		         slope;
	}
	return smaller(share, 1);
}

void detector_start_with(struct detector *self, const struct coefs *coefs, size_t channel,
                         const float known[CELLS])
{
	struct padded peaks;

	for_each_cell_vec(c) {
		store(self->slow.at + c, load(known + c));
		store(inner(&peaks) + c, at_depth(coefs, load(known + c)));
	}
	widen(coefs, channel, &peaks, &self->wanted);
	self->cut = self->wanted;
}

void detector_update(struct detector *self, const struct coefs *coefs, size_t channel,
                     const struct cells *heard, const struct cells *played,
                     const float known[CELLS], bool is_new)
{
	struct padded peaks;
	struct cells target;

	if (peak_of(heard->at, CELLS) > SILENT_POWER) {
		resonances_hear(&self->resonances, coefs, heard);
		follow_slow(self, coefs, known);
		(is_new ? find_cuts : keep_lasting_cuts)(self, coefs, heard, inner(&peaks));
	} else {
		self->fast = (struct cells){ 0 };
		self->is_calm = false;
		peaks = (struct padded){ 0 };
	}
	widen(coefs, channel, &peaks, &target);
	for_each_cell_vec(c)
		follow(&self->wanted, c, load(target.at + c), &coefs->cut);

	for_each_cell_vec(c)
		approach(&self->loudness, c,
		         load(played->at + c) * load(coefs->grid.loudness.at + c),
		         splat(coefs->loudness_step));

	bool cuts = peak_of(self->wanted.at, CELLS) > coefs->most_loudness_loss;
	float share = cuts && coefs->most_loudness_loss > 0 ? guard(self, coefs) : 1;

	for_each_cell_vec(c)
		store(self->cut.at + c, load(self->wanted.at + c) * share);
}

void detector_pause(struct detector *self)
{
	self->fast = self->wanted = self->loudness = self->cut = (struct cells){ 0 };
	self->is_calm = false;
}

void detector_reset(struct detector *self)
{
	memset(self, 0, sizeof(*self));
}
