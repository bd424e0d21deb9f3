/* SPDX-License-Identifier: MIT */
/* Expands stages.def with the macros that the includer has defined, and then undefines them. */
/* clang-format off */
#ifndef STAGE
#define STAGE(name)
#endif
#ifndef END_OF_STAGES
#define END_OF_STAGES
#endif
#ifndef PARAM
#define PARAM(...)
#endif
#ifndef ASSET
#define ASSET(...)
#endif
#ifndef METER
#define METER(...)
#endif
#ifndef CURVE
#define CURVE(...)
#endif
#ifndef CHOICE
#define CHOICE(port, id, ...) PARAM(port, id, __VA_ARGS__)
#endif
#define TOGGLE(port, id, key, def, flags, help) PARAM(port, id, key, TOGGLE, 0, def, 1, "", flags, help)

#include "dsp/stages.def"

#undef STAGE
#undef END_OF_STAGES
#undef PARAM
#undef ASSET
#undef METER
#undef CURVE
#undef CHOICE
#undef TOGGLE
