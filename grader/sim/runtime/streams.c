// Streams and events. All work is over when its call returns, so there is never anything to wait
// for, and only the handles are checked. No handle is used twice, so a stale one always shows.
#include "sim/runtime/runtime.h"

#include "base/pool.h"

// Beyond the handles of the default streams.
enum { FIRST_HANDLE = 0x100 };

typedef enum { DESTROYED, STREAM, EVENT } Kind;

typedef struct {
    Kind kind;
    unsigned flags;
    bool recorded;
} Object;

static Pool pool;
static LIST(Object) objects;

static void *create(Kind kind, unsigned flags)
{
    LIST_PUSH(&pool, &objects, (Object){kind, flags});
    return (void *)(FIRST_HANDLE + objects.count - 1);
}

static Object *find(Kind kind, const void *handle)
{
    size_t index = (size_t)handle - FIRST_HANDLE;
    return index < objects.count && objects.at[index].kind == kind ? &objects.at[index] : NULL;
}

static cudaError_t require_handles(bool valid)
{
    return runtime_result(valid ? cudaSuccess : cudaErrorInvalidResourceHandle);
}

static cudaError_t destroy(Kind kind, const void *handle)
{
    Object *object = find(kind, handle);
    if (object)
        object->kind = DESTROYED;
    return require_handles(object);
}

// ---- Streams

bool runtime_is_stream(cudaStream_t stream)
{
    return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread ||
           find(STREAM, stream);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    if (!stream || flags > cudaStreamNonBlocking)
        return runtime_result(cudaErrorInvalidValue);
    *stream = create(STREAM, flags);
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

// A priority is clamped to the card's range, and this card's is 0 to 0.
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
{
    (void)priority;
    return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least)
        *least = 0;
    if (greatest)
        *greatest = 0;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return destroy(STREAM, stream);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return require_handles(runtime_is_stream(stream));
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return cudaStreamSynchronize(stream);
}

cudaError_t cudaDeviceSynchronize(void)
{
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    if (flags != cudaEventWaitDefault)
        runtime_unsupported_number("cudaStreamWaitEvent with flags", (int)flags);
    return require_handles(runtime_is_stream(stream) && find(EVENT, event));
}

// Beginning a capture is unsupported, so none is ever under way.
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status)
{
    if (!status)
        return runtime_result(cudaErrorInvalidValue);
    *status = cudaStreamCaptureStatusNone;
    return require_handles(runtime_is_stream(stream));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    if (!function)
        return runtime_result(cudaErrorInvalidValue);
    cudaError_t error = cudaStreamSynchronize(stream);
    if (error == cudaSuccess)
        function(data);
    return error;
}

// ---- Events

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    unsigned known = cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
    if (!event || flags & ~known)
        return runtime_result(cudaErrorInvalidValue);
    *event = create(EVENT, flags);
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return destroy(EVENT, event);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    Object *object = find(EVENT, event);
    if (!object || !runtime_is_stream(stream))
        return runtime_result(cudaErrorInvalidResourceHandle);
    object->recorded = true;
    return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    if (flags != cudaEventRecordDefault)
        runtime_unsupported_number("cudaEventRecordWithFlags with flags", (int)flags);
    return cudaEventRecord(event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return require_handles(find(EVENT, event));
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return cudaEventSynchronize(event);
}

static bool is_timed(cudaEvent_t event)
{
    const Object *object = find(EVENT, event);
    return object && object->recorded && !(object->flags & cudaEventDisableTiming);
}

// The simulator never reports a time.
cudaError_t cudaEventElapsedTime(float *elapsed_ms, cudaEvent_t begun, cudaEvent_t ended)
{
    if (!elapsed_ms)
        return runtime_result(cudaErrorInvalidValue);
    *elapsed_ms = 0;
    return require_handles(is_timed(begun) && is_timed(ended));
}
