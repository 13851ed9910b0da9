// Lab 08: minimum, maximum and the k largest. Three reductions, each with a richer partial result.
//
// This is the only file that you edit; topk.h holds the contract of each task. The kernels are
// yours to design. For each task, first settle what a partial result is, how two of them combine,
// and which one changes nothing. Delete the task's LAB_TODO line, and check it with, for example:
//
//     ./grade lab08 --task top_k
//     ./grade lab08 --task top_k --input '4 9 2 9 4' --args k=3
//
// Given: MAX_K, and CUDA_CHECK from warplab.h. Bring along whatever you wrote for earlier labs.
#include "topk.h"

#include <limits.h>

// A task that you have not begun uses none of its parameters.
#pragma GCC diagnostic ignored "-Wunused-parameter"

// ---- Task 1: min_max. Timed against two atomics an element.

void min_max(const int *d_in, int n, int *d_min, int *d_max, void *d_scratch)
{
    LAB_TODO("Choose the values that a minimum and a maximum start from, then adapt a sum.");

    // TODO 1: Find both extremes of a block's share, reading each element once.
    // TODO 2: Combine the blocks' results. *d_min and *d_max start as garbage.
    // TODO 3: Make it as fast as memory can deliver the input.
}

// ---- Task 2: arg_max. Of equal values, the lowest index wins.

void arg_max(const int *d_in, int n, int *d_index, void *d_scratch)
{
    LAB_TODO("Write down which of two (value, index) pairs wins, ties included.");

    // TODO 1: Reduce values and indices so that no step can part a value from its index.
    // TODO 2: Keep that true where the blocks' results meet.
}

// ---- Task 3: top_k. Timed against k passes over the input.

void top_k(const int *d_in, int n, int k, int *d_top, void *d_scratch)
{
    LAB_TODO("On paper, merge the lists 9 8 1 and 7 3 2 into the three largest of all six.");

    // TODO 1: Decide who holds a sorted list, a thread or a warp, and write the merge of two lists.
    // TODO 2: Reduce the input to one list with it, in one pass.
    // TODO 3: Make an element that cannot enter a list cheap. What does ascending input cost?
}
