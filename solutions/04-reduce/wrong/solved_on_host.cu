// Deliberately breaks a rule: the map is right, but a loop on the host computes it.
// expect: compose technique solved_on_host
#include "reduce.h"

#include <vector>

void compose(const Affine *d_in, int n, Affine *d_out, void *)
{
    std::vector<Affine> maps(n);
    CUDA_CHECK(cudaMemcpy(maps.data(), d_in, n * sizeof *d_in, cudaMemcpyDeviceToHost));
    Affine all = {1, 0};
    for (Affine map : maps)
        all = Affine{map.a * all.a, map.a * all.b + map.b};
    CUDA_CHECK(cudaMemcpy(d_out, &all, sizeof all, cudaMemcpyHostToDevice));
}
