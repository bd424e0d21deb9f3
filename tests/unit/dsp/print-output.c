/* SPDX-License-Identifier: MIT */
/* Writes the raw output for a fixed signal, so that builds for other machines can be compared. */
#include <stdio.h>

#include "tests/unit/dsp/rig.h"

int main(void)
{
	static const uint32_t rates[] = { 16000, 44100, 48000, 96000 };

	for (size_t i = 0; i < COUNT(rates); i++) {
		struct rig *rig = rig_new(rates[i], ALL_EFFECTS "input.gain=3 treble.gain=3 "
		                                                "eq.band1.type=1 eq.band1.gain=-4");
		struct audio in = busy_signal(rates[i], 0.4);

		for (int scene = 0; scene < 2; scene++) {
			struct audio out = rig_play(rig, in);

			for (size_t c = 0; c < 2; c++)
				if (fwrite(out.ch[c], sizeof(float), out.frames, stdout) !=
				    out.frames)
					return 1;
			rig_set(rig, "room.size=90 bass.frequency=90 suppress.depth=18 "
			             "suppress.link=30 eq.band1.type=5");
		}
	}
	return rig_teardown(NULL);
}
