#include "support/emulated.h"

#include <gmodule.h>

static void mend(gpointer data)
{
    DvEmulation *emulation = data;
    emulation->has_faulted = emulation->fault_after = emulation->skips_kernels = 0;
    emulation->memory = DV_EMULATED_MEMORY;
}

DvEmulation *dv_test_get_emulation(void)
{
    DvEmulationFunc get = NULL;
    g_assert_true(g_module_symbol(g_module_open(g_getenv("DIVERGE_CUDA_PLUGIN"), G_MODULE_BIND_LOCAL),
                                  "dv_emulation_get", (gpointer *)&get));
    g_test_queue_destroy(mend, get());
    return get();
}
