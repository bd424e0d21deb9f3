/* SPDX-License-Identifier: MIT */
#include "dsp/stages/suppress/network.h"
#include "tests/unit/dsp/rig.h"

static const double answers[] = {
#include "tests/unit/dsp/network-answers.inc"
};

TEST(the_network_answers_as_the_training_code_did)
{
	static struct network network;
	ALIGNED float features[N_FEATURES][SLICE];
	struct verdict verdict;

	for (size_t first = 0; first < CELLS; first += SLICE) {
		for (size_t at = first * N_FEATURES; at < (first + SLICE) * N_FEATURES; at++)
			features[at % N_FEATURES][at / N_FEATURES - first] =
				(float)(at * at % 1009) / 504.5f - 1;
		network_feed(&network, first, features);
	}
	for (size_t job = 0; job < (size_t)N_HIDDEN_JOBS; job++)
		network_work(&network, job);
	network_verdict(&network, &verdict);
	for (size_t c = 0; c < CELLS; c++) {
		assert_near(verdict.resonance.at[c], answers[c], 1e-3);
		assert_near(verdict.height.at[c], 12 + 4 * answers[CELLS + c], 4e-3);
		assert_near(verdict.gate.at[c], answers[CELLS + CELLS + c], 1e-3);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { ONCE(the_network_answers_as_the_training_code_did) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
