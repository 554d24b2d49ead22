/* The plug-in's one entry. It takes the first card that CUDA_VISIBLE_DEVICES leaves. */
#include "backend/gpu.h"

#include <gmodule.h>

#include "backend/cuda/pass.h"
#include "config.h"

#ifndef DV_CUDA_KERNELS
#define DV_CUDA_KERNELS "cuda"
#endif

#define LEAST_CAPABILITY 75
#define HOPPER 9

static bool find_gpu(struct cudaDeviceProp *properties, GError **error)
{
    int driver = 0;
    int count = 0;
    cudaDriverGetVersion(&driver);
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status != cudaSuccess && driver == 0)
        return dv_gpu_fail_without_driver(error, _("CUDA: No NVIDIA driver is installed."));
    if (status == cudaErrorInsufficientDriver)
        return dv_fail(error,
                       _("CUDA: The NVIDIA driver is too old. It has CUDA %d.%d, and this Diverge needs %d."),
                       driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0))
        return dv_fail(error, _("CUDA: The driver finds no card."));
    if (status == cudaSuccess)
        status = cudaGetDeviceProperties(properties, 0);
    if (status != cudaSuccess)
        return dv_cuda_fail(status, error);
    return properties->major * 10 + properties->minor >= LEAST_CAPABILITY ||
           dv_fail(error, _("CUDA: %s is too old. It has compute capability %d.%d, and Diverge needs 7.5."),
                   properties->name, properties->major, properties->minor);
}

G_MODULE_EXPORT bool dv_gpu_open(const char *version, DvGpu *gpu, GError **error)
{
    struct cudaDeviceProp properties = {0};
    if (!g_str_equal(version, DV_VERSION))
        return dv_fail(error, _("CUDA: The plug-in is from Diverge %s. Install both again."), DV_VERSION);
    if (!find_gpu(&properties, error))
        return false;
    /* Otherwise a thread that waits for the card keeps a core busy. */
    const cudaError_t status = cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
    if (status != cudaSuccess)
        return dv_cuda_fail(status, error);
    gpu->backend = (DvBackend){
        .device = "cuda",
        .kernels = DV_CUDA_KERNELS,
        .network_new = dv_cuda_network_new,
        .network_free = dv_cuda_network_free,
        .pass_new = dv_cuda_pass_new,
        .pass_free = dv_cuda_pass_free,
        .forward = dv_cuda_forward,
        .backward = dv_cuda_backward,
        .read = dv_cuda_read,
        .reduce = dv_cuda_reduce,
        .join = dv_cuda_join,
        .fetch = dv_cuda_fetch,
        .measure_room = dv_cuda_measure_room,
    };
    g_strlcpy(gpu->name, properties.name, sizeof gpu->name);
    gpu->multiprocessors = properties.multiProcessorCount;
    gpu->workspace_bytes = (gsize)(properties.major >= HOPPER ? 32 : 4)
                           << 20; /* As cuBLAS's manual advises */
    gpu->fuses = true;
    return true;
}
