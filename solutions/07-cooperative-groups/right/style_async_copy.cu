// In the style of the asynchronous copy samples: the block stages its run in dynamic shared memory.
#include "groups.h"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>

namespace cg = cooperative_groups;

__global__ void reverse(float *data, int n, int run)
{
    extern __shared__ float staged[];
    cg::thread_block block = cg::this_thread_block();
    int begin = block.group_index().x * run, length = min(run, n - begin);
    cg::memcpy_async(block, staged, data + begin, sizeof(float) * length);
    cg::wait(block);
    for (int i = block.thread_rank(); i < length; i += block.size())
        data[begin + i] = staged[length - 1 - i];
}

void block_reverse(float *d_data, int n, int block_size)
{
    int runs = (n + block_size - 1) / block_size;
    reverse<<<runs, min(block_size, 128), block_size * sizeof(float)>>>(d_data, n, block_size);
    CUDA_CHECK(cudaGetLastError());
}
