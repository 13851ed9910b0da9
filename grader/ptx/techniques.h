// Which of the features that technique rules speak of (lab.h, usage.h) a piece of PTX uses.
#ifndef WARPLAB_PTX_TECHNIQUES_H
#define WARPLAB_PTX_TECHNIQUES_H

#include "ptx/ptx.h"

// The origins of an instruction in a function that was called from `caller`: as if it were inlined.
unsigned ptx_origins_within(unsigned origins, unsigned caller);

// The features of one instruction. Shared memory reached by a generic address shows in its `cvta`.
unsigned ptx_instruction_features(const PtxInstruction *instruction, unsigned origins);

// The features of everything that `kernel` can reach, whether or not it would execute.
unsigned ptx_reachable_features(Pool *pool, const PtxModule *module, const PtxFunction *kernel);

#endif
