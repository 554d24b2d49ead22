/* The emulated card itself, and the failures that it can be given. */
#include <gmodule.h>

#include "private.h"

static void read_wishes(DvEmulation *emulation)
{
    const char *const names[] = {"reversed", "no_driver",   "old_driver", "no_card",     "old_card",
                                 "memory",   "fault_after", "coarse",     "old_compiler"};
    const char *wishes = g_getenv("DIVERGE_EMULATE");
    g_auto(GStrv) words = g_strsplit(wishes ? wishes : "", ",", -1);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
        gsize field = 0;
        while (field < G_N_ELEMENTS(names) && g_strcmp0(names[field], parts[0]) != 0)
            field++;
        DV_INSIST(field < G_N_ELEMENTS(names), "There is no wish “%s”", *word);
        G_STRUCT_MEMBER(gint64, emulation, field * sizeof(gint64)) =
            parts[1] ? g_ascii_strtoll(parts[1], NULL, 10) : 1;
    }
}

G_MODULE_EXPORT DvEmulation *dv_emulation_get(void)
{
    static DvEmulation emulation = {.memory = DV_EMULATED_MEMORY};
    static gsize once;
    if (g_once_init_enter(&once)) {
        read_wishes(&emulation);
        g_once_init_leave(&once, 1);
    }
    return &emulation;
}

GRecMutexLocker *dv_emulation_lock(void)
{
    static GRecMutex lock;
    return g_rec_mutex_locker_new(&lock);
}

cudaError_t dv_emulation_get_status(void)
{
    return dv_emulation_get()->has_faulted ? cudaErrorIllegalAddress : cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = dv_emulation_get()->no_driver ? 0 : dv_emulation_get()->old_driver ? 11040 : CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    const DvEmulation *emulation = dv_emulation_get();
    if (emulation->no_driver || emulation->old_driver)
        return cudaErrorInsufficientDriver;
    *count = !emulation->no_card;
    return emulation->no_card ? cudaErrorNoDevice : cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    *properties =
        (struct cudaDeviceProp){"the emulation of CUDA", dv_emulation_get()->old_card ? 6 : 9, 0, 132};
    return cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    dv_emulation_get()->waits_block = flags == cudaDeviceScheduleBlockingSync;
    return cudaSuccess;
}

cudaError_t cudaGetLastError(void)
{
    DV_LOCKED;
    return dv_emulation_get_status();
}

const char *cudaGetErrorName(cudaError_t status)
{
    return status == cudaErrorIllegalAddress ? "cudaErrorIllegalAddress" : "cudaErrorUnknown";
}

const char *cudaGetErrorString(cudaError_t status)
{
    return status == cudaErrorIllegalAddress ? "an illegal memory access was encountered" : "unknown error";
}
