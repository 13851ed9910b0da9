// Copies and fills, of rows, of rectangles and of __device__ variables. Each is checked whole
// before a byte moves. A plain copy is a rectangle of one row.
#include "sim/runtime/runtime.h"

#include <string.h>

// Where the caller says that one side of a copy is.
typedef enum { SIDE_HOST, SIDE_DEVICE, SIDE_EITHER } Side;

static const struct {
    Side to, from;
} SIDES[] = {
    [cudaMemcpyHostToHost] = {SIDE_HOST, SIDE_HOST},
    [cudaMemcpyHostToDevice] = {SIDE_DEVICE, SIDE_HOST},
    [cudaMemcpyDeviceToHost] = {SIDE_HOST, SIDE_DEVICE},
    [cudaMemcpyDeviceToDevice] = {SIDE_DEVICE, SIDE_DEVICE},
    [cudaMemcpyDefault] = {SIDE_EITHER, SIDE_EITHER},
};

// The card reaches page-locked memory too, so that may stand on either side.
static bool lies_on(Side side, const void *pointer, size_t pitch, size_t width, size_t height)
{
    uint64_t address = (uint64_t)pointer;
    size_t bytes;
    if (!pointer || __builtin_mul_overflow(pitch, height - 1, &bytes) ||
        __builtin_add_overflow(bytes, width, &bytes) || bytes > UINT64_MAX - address)
        return false;
    if (sim_is_device_address(address))
        return side != SIDE_HOST && sim_holds(address, bytes);
    if (runtime_is_pinned(address))
        return runtime_pinned_holds(address, bytes);
    return side != SIDE_DEVICE;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    if (!runtime_is_stream(stream))
        return runtime_result(cudaErrorInvalidResourceHandle);
    if ((unsigned)kind > cudaMemcpyDefault)
        return runtime_result(cudaErrorInvalidMemcpyDirection);
    if (width == 0 || height == 0)
        return cudaSuccess;
    if (height > 1 && (width > to_pitch || width > from_pitch))
        return runtime_result(cudaErrorInvalidPitchValue);
    if (!lies_on(SIDES[kind].to, to, to_pitch, width, height) ||
        !lies_on(SIDES[kind].from, from, from_pitch, width, height))
        return runtime_result(cudaErrorInvalidValue);
    for (size_t row = 0; row < height; row++)
        sim_copy((char *)to + row * to_pitch, (const char *)from + row * from_pitch, width);
    return cudaSuccess;
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, enum cudaMemcpyKind kind)
{
    return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, NULL);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    return cudaMemcpyAsync(to, from, bytes, kind, NULL);
}

// ---- Fills

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream)
{
    if (!runtime_is_stream(stream))
        return runtime_result(cudaErrorInvalidResourceHandle);
    if (width == 0 || height == 0)
        return cudaSuccess;
    if ((height > 1 && width > pitch) || !lies_on(SIDE_DEVICE, to, pitch, width, height))
        return runtime_result(cudaErrorInvalidValue);
    for (size_t row = 0; row < height; row++)
        if (sim_is_device_address((uint64_t)to))
            sim_fill((uint64_t)to + row * pitch, (unsigned char)byte, width);
        else
            memset((char *)to + row * pitch, byte, width);
    return cudaSuccess;
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height)
{
    return cudaMemset2DAsync(to, pitch, byte, width, height, NULL);
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream)
{
    return cudaMemset2DAsync(to, bytes, byte, bytes, 1, stream);
}

cudaError_t cudaMemset(void *to, int byte, size_t bytes)
{
    return cudaMemsetAsync(to, byte, bytes, NULL);
}

// ---- Variables

static cudaError_t locate(void **pointer, const void *symbol, size_t bytes, size_t offset)
{
    size_t size;
    uint64_t address = runtime_variable(symbol, &size);
    if (!address)
        return runtime_result(cudaErrorInvalidSymbol);
    if (!pointer || offset > size || bytes > size - offset)
        return runtime_result(cudaErrorInvalidValue);
    *pointer = (void *)(address + offset);
    return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol)
{
    return locate(pointer, symbol, 0, 0);
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol)
{
    if (!bytes)
        return runtime_result(cudaErrorInvalidValue);
    return runtime_result(runtime_variable(symbol, bytes) ? cudaSuccess : cudaErrorInvalidSymbol);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost)
        return runtime_result(cudaErrorInvalidMemcpyDirection);
    void *to = NULL;
    cudaError_t error = locate(&to, symbol, bytes, offset);
    return error == cudaSuccess ? cudaMemcpyAsync(to, from, bytes, kind, stream) : error;
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    if (kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice)
        return runtime_result(cudaErrorInvalidMemcpyDirection);
    void *from = NULL;
    cudaError_t error = locate(&from, symbol, bytes, offset);
    return error == cudaSuccess ? cudaMemcpyAsync(to, from, bytes, kind, stream) : error;
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               enum cudaMemcpyKind kind)
{
    return cudaMemcpyToSymbolAsync(symbol, from, bytes, offset, kind, NULL);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                 enum cudaMemcpyKind kind)
{
    return cudaMemcpyFromSymbolAsync(to, symbol, bytes, offset, kind, NULL);
}
