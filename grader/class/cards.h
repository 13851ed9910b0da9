// The cards of this machine that a batch may use.
#ifndef WARPLAB_CARDS_H
#define WARPLAB_CARDS_H

#include "class/batch.h"

// Gives each card as an entry of CUDA_VISIBLE_DEVICES, and describes them in the batch's machine.
// Finding none is an error only under --gpu.
Error cards_find(Pool *pool, const Batch *batch, Strings *cards);

#endif
