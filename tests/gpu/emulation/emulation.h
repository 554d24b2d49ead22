/* A stand-in for CUDA on the CPU, for tests only. It runs the real kernels, and is stricter than a card where
 * it can be.
 *
 * DIVERGE_EMULATE sets the first fields, as in "reversed,fault_after=40". */
#pragma once

#include <glib.h>

#define DV_EMULATED_MEMORY (2LL << 30)

typedef struct {
    gint64 reversed; /* Blocks and threads run from the last to the first */
    gint64 no_driver, old_driver, no_card, old_card;
    gint64 memory;       /* The card's, in bytes */
    gint64 fault_after;  /* The kernel that faults, counted down from now; 0 for none */
    gint64 coarse;       /* cuBLAS rounds as TF32 does */
    gint64 old_compiler; /* The driver cannot compile the kernels' PTX */

    gint64 skips_kernels; /* For counting the calls of large networks */
    gint64 has_faulted;   /* As on a card, every later call then fails */
    gint64 bytes_up, bytes_down, unpinned_copies;
    gint64 launches, graph_launches; /* The first leaves out those in a graph */
    gint64 kernels, copies, waits;   /* Those in a graph count too, and so do cuBLAS's products */
    gint64 waits_block;              /* As against spinning */
    gint64 bytes_in_use;
} DvEmulation;

/* The plug-in exports it. Change it only while no thread is at work there. */
typedef DvEmulation *(*DvEmulationFunc)(void);
DvEmulation *dv_emulation_get(void);
