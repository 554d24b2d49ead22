/* Lets g++ compile the .cu files. */
#pragma once

#include <math.h>
#include <string.h>
#include <type_traits>
#include <utility>

#include "cuda_runtime_api.h"

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __syncthreads() dv_emulation_meet(__LINE__)

/* Each block finds it full of NaN. */
#define DV_SHARED(type, name)                                                                                \
    static_assert(sizeof(type) <= 48 << 10, "A block can have 48 KB of fixed shared memory");                \
    auto &name = *reinterpret_cast<type *>(dv_emulation_get_shared(sizeof(type)))

struct alignas(16) float4 {
    float x, y, z, w;
};

inline float4 make_float4(float x, float y, float z, float w)
{
    return {x, y, z, w};
}

struct dim3 {
    unsigned x;

    explicit dim3(int size) : x((unsigned)size)
    {
    }
};

template <typename Value> Value __shfl_xor_sync(unsigned mask, Value value, int distance)
{
    guint32 bits = 0;
    static_assert(sizeof value == sizeof bits);
    memcpy(&bits, &value, sizeof bits);
    bits = dv_emulation_shuffle(mask, bits, distance);
    memcpy(&value, &bits, sizeof bits);
    return value;
}

template <typename... Parameters, size_t... places>
auto dv_bind(void (*kernel)(Parameters...), void **arguments,
             std::index_sequence<places...> /* Counts them */)
{
    const auto bind = [kernel](Parameters... values) { return [=] { kernel(values...); }; };
    return bind(*static_cast<Parameters *>(arguments[places])...);
}

template <typename... Parameters>
cudaError_t cudaLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void **arguments,
                             size_t shared, cudaStream_t stream)
{
    const auto call = dv_bind(kernel, arguments, std::index_sequence_for<Parameters...>());
    using Call = decltype(call);
    static_assert(std::is_trivially_copyable_v<Call> && sizeof call <= 4096,
                  "Arguments are copied, and have 4 KB");
    g_assert(shared == 0);
    const DvTaskFunc run = [](gconstpointer data) { (*static_cast<Call *>(data))(); };
    return dv_emulation_launch(stream, grid.x, block.x, run, reinterpret_cast<const char *>(&call),
                               sizeof call);
}
