// A whole CUDA program, which squares n numbers on the GPU. It is not
// graded. Its five steps are those of nearly every CUDA program.
#include "warplab.h" // for CUDA_CHECK

enum { N = 1000, BLOCK_THREADS = 256 };

__global__ void square(const int *d_in, int n, int *d_out)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < n) // the last block has threads to spare
        d_out[index] = d_in[index] * d_in[index];
}

int main(void)
{
    static int in[N], out[N];
    for (int i = 0; i < N; i++)
        in[i] = i;

    // 1. Allocate. Like malloc, cudaMalloc does not clear the memory.
    int *d_in, *d_out;
    CUDA_CHECK(cudaMalloc(&d_in, sizeof in));
    CUDA_CHECK(cudaMalloc(&d_out, sizeof out));

    // 2. Copy in.
    CUDA_CHECK(cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice));

    // 3. Launch, rounding the number of blocks up.
    int blocks = (N + BLOCK_THREADS - 1) / BLOCK_THREADS;
    square<<<blocks, BLOCK_THREADS>>>(d_in, N, d_out);

    // 4. Check twice, because a launch returns before its kernel has run.
    CUDA_CHECK(cudaGetLastError());      // was the launch refused?
    CUDA_CHECK(cudaDeviceSynchronize()); // did the kernel fail?

    // 5. Copy back, and compare with plain C.
    CUDA_CHECK(cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_in));
    CUDA_CHECK(cudaFree(d_out));

    int right = 0;
    for (int i = 0; i < N; i++)
        right += out[i] == i * i;
    printf("%d of %d squares are right\n", right, N);
    return right == N ? EXIT_SUCCESS : EXIT_FAILURE;
}
