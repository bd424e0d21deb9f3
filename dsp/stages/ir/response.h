/* SPDX-License-Identifier: MIT */
/*
 * An impulse response at work on every channel, with no delay. It holds its own memory of the
 * sound, since the size of that depends on its length.
 */
#pragma once

#include "dsp/stage.h"

struct response;

/* As a stage's `prepare`. */
struct response *response_prepare(const struct setup *setup, const struct velour_clip *clip,
                                  struct pool *pool) PER_ISA(response_prepare);

/* How long it has to run before it sounds as if it always had. */
uint32_t response_warm_up_ticks(const struct response *response) PER_ISA(response_warm_up_ticks);

void response_clear(struct response *response) PER_ISA(response_clear);
/* After a clear, its input fades in, unless `from_silence`. */
void response_advance(struct response *response, bool from_silence) PER_ISA(response_advance);
void response_render(struct response *response, float (*ch)[TICK]) PER_ISA(response_render);
bool response_has_tail(const struct response *response) PER_ISA(response_has_tail);
