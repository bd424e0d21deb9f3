/* SPDX-License-Identifier: MIT */
/*
 *   log gain -> inverse FFT -> keep the causal half of the cepstrum -> FFT -> exp -> inverse FFT
 *
 * The transforms are of 2N real points, at the odd frequencies (k + 1/2) / 2N. A complex FFT of N
 * points gives those with no untangling: turn sample n by -n / 4N of a circle first, and bin k is
 * the frequency (2k + 1/2) / 2N. On the way back, the real parts are the first N samples.
 */
#include "dsp/stages/suppress/design.h"

/* The share of the taps that fades out. */
#define FADE 0.25f
/* Each bin takes the mean cut over this many of its spacings to either side. */
#define BIN_REACH 0.5f

/*
 * A cut that is both deep and narrow rings for longer than the filter lasts, and what is left after
 * the fade has any depth at all. So the part beyond NARROW_DB is given the shape of a bell curve
 * that the taps can hold, with a standard deviation of BELL_BINS.
 */
#define NARROW_DB 18.f
#define BELL_BINS 5.f
/*
 * Where cells are narrower than this many bins, such a cut can still come out several decibels
 * deeper than asked, so it keeps a margin to the deepest one allowed. Tuned on sines.
 */
#define EXACT_FROM_BINS 2.5f
#define NARROW_MARGIN_DB 9.f
#define LEAST_MARGIN_DB 0.5f

static struct triangle bin_in_cells(const void *context, uint32_t bin)
{
	const struct design *self = context;
	float around = 2 * (float)bin + 0.5f;
	float hz = smaller(around, 2 * (float)self->n_taps - around) * self->hz_per_bin;
	float reach = BIN_REACH * self->hz_per_bin;

	return (struct triangle){ hz_to_cell(larger(hz - reach, 0)), hz_to_cell(hz),
		                  hz_to_cell(hz + reach) };
}

void design_init(struct design *self, uint32_t n_taps, float rate, struct pool *pool)
{
	float n = (float)n_taps;

	self->n_taps = n_taps;
	self->hz_per_bin = rate / (2 * n);
	fft_init(&self->fft, n_taps, pool);
	regrid_init(&self->from_cells, CELLS, n_taps, bin_in_cells, self, pool);
	self->turn = split_take(pool, n_taps);
	self->fade = pool_floats(pool, n_taps);

	for (uint32_t i = 0; self->fade && i < n_taps; i++) {
		float fading = larger(((float)i + 0.5f) / n - (1 - FADE), 0) / FADE;

		self->turn.re[i] = cosf(PI * (float)i / (2 * n));
		self->turn.im[i] = -sinf(PI * (float)i / (2 * n));
		self->fade[i] =
			(1 + cosf(PI * fading)) / (2 * n); /* with the inverse FFT's 1 / N */
	}
}

static vec deepest_cut(const struct design *self, size_t c)
{
	vec cell_hz = (cells_hz(c) + CELL_CORNER_HZ) * (LN2 / CELLS_PER_OCTAVE);
	vec x = cell_hz / (EXACT_FROM_BINS * self->hz_per_bin);

	return DEEPEST_CUT_DB - LEAST_MARGIN_DB - NARROW_MARGIN_DB / (1 + (x * x) * (x * x));
}

void design_fit(const struct design *self, struct cells *cut_db)
{
	if (peak_of(cut_db->at, CELLS) <= NARROW_DB)
		return;

	struct cells place, doublings;

	for_each_cell_vec(c) {
		store(place.at + c, cells_hz(c) / (BELL_BINS * self->hz_per_bin * sqrtf(2 * LN2)));
		store(doublings.at + c, splat(-60));
	}
	for (size_t deep = 0; deep < CELLS; deep++) {
		if (cut_db->at[deep] <= NARROW_DB)
			continue;

		vec top = vlog2(splat(cut_db->at[deep] - NARROW_DB));

		for_each_cell_vec(c) {
			vec away = load(place.at + c) - place.at[deep];

			store(doublings.at + c, vmax(load(doublings.at + c), top - away * away));
		}
	}
	for_each_cell_vec(c) {
		vec db = vmin(load(cut_db->at + c), splat(NARROW_DB)) +
		         vexp2(load(doublings.at + c));

		store(cut_db->at + c, vmin(db, deepest_cut(self, c)));
	}
}

/* Turns samples back, and takes their real parts. */
INLINE vec unturn(struct cvec x, struct cvec turn)
{
	return x.re * turn.re + x.im * turn.im;
}

static void take_taps(const struct design *self, const struct design_space *space, float *taps)
{
	fft_inverse(&self->fft, space->bins, space->bins, space->scratch);
	for (size_t i = 0; i < self->n_taps; i += LANES)
		store(taps + i,
		      unturn(cload(space->bins, i), cload(self->turn, i)) * load(self->fade + i));
}

void design_taps(const struct design *self, const struct design_space *space,
                 const struct cells *cut_db, float *taps)
{
	struct split bins = space->bins, turns = self->turn;
	size_t n = self->n_taps;
	/* To doublings of amplitude; twice, as the causal half stands for both; and 1 / N. */
	float scale = -2 / (2 * DB_PER_DOUBLING) / (float)n;

	regrid_apply(&self->from_cells, cut_db->at, bins.re);
	memset(bins.im, 0, n * sizeof(float));
	fft_inverse(&self->fft, bins, bins, space->scratch);

	bins.re[0] /= 2;
	for (size_t i = 0; i < n; i += LANES) {
		struct cvec turn = cload(turns, i);
		vec cepstrum = unturn(cload(bins, i), turn) * scale;

		cstore(bins, i, (struct cvec){ cepstrum * turn.re, cepstrum * turn.im });
	}
	fft_forward(&self->fft, bins, bins, space->scratch);

	for (size_t i = 0; i < n; i += LANES) {
		vec gain = vexp2(load(bins.re + i)), sine, cosine;

		vsincos(load(bins.im + i) * (LN2 / (2 * PI)), &sine, &cosine);
		cstore(bins, i, (struct cvec){ gain * cosine - 1, gain * sine });
	}
	take_taps(self, space, taps);
}

void design_linear_taps(const struct design *self, const struct design_space *space,
                        const struct cells *cut_db, float *taps)
{
	struct split bins = space->bins;
	size_t n = self->n_taps;

	/* It takes the gain of the other filter, and so cuts just as far. */
	design_taps(self, space, cut_db, taps);
	for (size_t i = 0; i < n; i += LANES) {
		struct cvec turn = cload(self->turn, i);

		cstore(bins, i,
		       (struct cvec){ load(taps + i) * turn.re, load(taps + i) * turn.im });
	}
	fft_forward(&self->fft, bins, bins, space->scratch);
	for (size_t i = 0; i < n; i++) {
		bins.re[i] =
			sqrtf((1 + bins.re[i]) * (1 + bins.re[i]) + bins.im[i] * bins.im[i]) - 1;
		bins.im[i] = 0;
	}
	take_taps(self, space, taps + n);
	taps[0] = 0;
	for (size_t i = 1; i < n; i++)
		taps[n - i] = taps[n + i];
}
