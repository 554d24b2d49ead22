#include "backend/devices.h"

#include "backend/host.h"
#include "base/text.h"

const char *const dv_device_names[] = {"auto", "cpu", "cuda", NULL};

#ifdef __x86_64__
#include <cpuid.h>

static bool has_f16c(void)
{
    unsigned words[4] = {0};
    return __get_cpuid(1, &words[0], &words[1], &words[2], &words[3]) && words[2] & bit_F16C;
}
#endif

int dv_backends_list(const DvBackend *backends[DV_MAX_BACKENDS])
{
    int count = 0;
    backends[count++] = &dv_plain_backend.backend;
#ifdef __aarch64__
    backends[count++] = &dv_cpu_backend_neon.backend;
#else
    backends[count++] = &dv_cpu_backend_baseline.backend;
#endif
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && has_f16c())
        backends[count++] = &dv_cpu_backend_avx2.backend;
    if (count == 3 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
        backends[count++] = &dv_cpu_backend_avx512.backend;
#endif
    return count;
}

const DvBackend *dv_backend_get_cpu(GError **error)
{
    const DvBackend *backends[DV_MAX_BACKENDS];
    const int count = dv_backends_list(backends);
    const char *forced = g_getenv("DIVERGE_KERNELS");
    if (!forced || !*forced)
        return backends[count - 1];

    const char *names[DV_MAX_BACKENDS + 1] = {NULL};
    for (int i = 0; i < count; i++)
        names[i] = backends[i]->kernels;
    const int index = dv_text_index(names, forced);
    if (index >= 0)
        return backends[index];

    g_autofree char *list = dv_text_join(names);
    dv_set_input_error(error, _("“%s” cannot be “%s”. Choose from: %s."), "DIVERGE_KERNELS", forced, list);
    return NULL;
}
