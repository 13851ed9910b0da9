// Lab 07: smooth as a CUDA graph of one launch a step, for the benchmark to compare tuned.cu with.
// It is no submission: it keeps its graph between calls, so that the benchmark's warm-up call
// builds it and the timed calls only launch it.
#include "groups.h"
#include "peer.h"

enum { BLOCK_THREADS = 256 };

static __global__ void smooth_once(const float *d_from, int n, float *d_to)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n)
        d_to[i] = (d_from[i] + d_from[i + 1 < n ? i + 1 : 0]) * 0.5f;
}

static void launch_steps(float *d_data, int n, int steps, float *d_spare, cudaStream_t stream)
{
    float *d_buffers[] = {d_data, d_spare};
    int blocks = (n + BLOCK_THREADS - 1) / BLOCK_THREADS;
    for (int step = 0; step < steps; step++)
        smooth_once<<<blocks, BLOCK_THREADS, 0, stream>>>(d_buffers[step % 2], n,
                                                          d_buffers[1 - step % 2]);
    CUDA_CHECK(cudaGetLastError());
    if (steps % 2)
        CUDA_CHECK(
            cudaMemcpyAsync(d_data, d_spare, n * sizeof(float), cudaMemcpyDeviceToDevice, stream));
}

static cudaGraphExec_t build_graph(float *d_data, int n, int steps, float *d_spare)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    CUDA_CHECK(cudaStreamCreate(&stream));
    CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    launch_steps(d_data, n, steps, d_spare, stream);
    CUDA_CHECK(cudaStreamEndCapture(stream, &graph));
    CUDA_CHECK(cudaGraphInstantiate(&ready, graph, 0));
    CUDA_CHECK(cudaGraphDestroy(graph));
    CUDA_CHECK(cudaStreamDestroy(stream));
    return ready;
}

PEER(smooth, 0, "a CUDA graph of one launch a step, built outside the timer.");

void smooth(float *d_data, int n, int steps, void *d_scratch)
{
    static struct {
        cudaGraphExec_t graph;
        float *d_data;
        int n, steps;
        void *d_scratch;
    } kept;

    if (kept.d_data != d_data || kept.n != n || kept.steps != steps ||
        kept.d_scratch != d_scratch) {
        if (kept.graph)
            CUDA_CHECK(cudaGraphExecDestroy(kept.graph));
        kept = {build_graph(d_data, n, steps, (float *)d_scratch), d_data, n, steps, d_scratch};
    }
    CUDA_CHECK(cudaGraphLaunch(kept.graph, 0));
}
