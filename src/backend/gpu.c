#include "backend/gpu.h"

#include <gmodule.h>

#include "backend/self-check.h"
#include "base/install.h"
#include "config.h"

/* The plug-in brings in cuBLAS, which takes time and memory. Without a driver that would be in vain. */
static bool can_work(const char *path, GError **error)
{
    const bool is_built = g_file_test(path, G_FILE_TEST_EXISTS);
    const char *lack =
        is_built ? _("CUDA: No NVIDIA driver is installed.") : _("CUDA: This Diverge was built without it.");
    if (!g_module_open("libcuda.so.1", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL))
        return dv_gpu_fail_without_driver(error, lack);
    return is_built || dv_fail(error, "%s", lack);
}

static bool load(DvGpu *gpu, GError **error)
{
    const char *chosen = g_getenv("DIVERGE_CUDA_PLUGIN");
    g_autofree char *own = chosen && *chosen ? NULL : dv_install_dup_plugin("diverge-cuda.so");
    if (own && !can_work(own, error))
        return false;
    GModule *module = g_module_open(own ? own : chosen, G_MODULE_BIND_LOCAL);
    DvGpuOpenFunc open = NULL;
    if (!module || !g_module_symbol(module, "dv_gpu_open", (gpointer *)&open))
        return dv_fail(error, _("CUDA: The plug-in cannot be loaded: %s"), g_module_error());
    return open(DV_VERSION, gpu, error);
}

/* A process has one CUDA context, and so these two keep what they found for its whole life. */
const DvGpu *dv_gpu_load(GError **error)
{
    static gsize once;
    static DvGpu gpu;
    static GError *failure;
    if (g_once_init_enter(&once)) {
        load(&gpu, &failure);
        g_once_init_leave(&once, 1);
    }
    if (failure)
        g_propagate_error(error, g_error_copy(failure));
    return failure ? NULL : &gpu;
}

/* The network is small, so only a card that does not fuse takes the kernels that large ones need. */
static bool check(const DvGpu *gpu, const DvBackend *cpu, GError **error)
{
    DvGpu unfused = *gpu;
    unfused.fuses = false;
    return dv_self_check(&gpu->backend, cpu, error) && dv_self_check(&unfused.backend, cpu, error);
}

/* A failed check is taken again, since the memory that it lacked may be free by now. */
const DvGpu *dv_gpu_get(const DvBackend *cpu, GError **error)
{
    static int passed;
    const DvGpu *gpu = dv_gpu_load(error);
    if (!gpu || (!g_atomic_int_get(&passed) && !check(gpu, cpu, error)))
        return NULL;
    g_atomic_int_set(&passed, true);
    return gpu;
}
