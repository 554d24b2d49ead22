/* A suite's models, made ready on the device that suits the work. Threads may share them. Unless the
 * card was insisted on, it moves to the CPU when that fails, and says why through g_info(). */
#pragma once

#include "backend/devices.h"
#include "suite/suite.h"

/* The work that is to come. */
typedef struct {
    double steps; /* Of all inputs together. A forward pass alone is half a step */
    int batch;    /* How many inputs can go side by side */
    int threads;
} DvLoad;

/* Where the models run now. The strings last for ever. */
typedef struct {
    const DvBackend *backend;
    const char *gpu;    /* Its name, or NULL on the CPU */
    const char *reason; /* Why not on the card, or NULL if that was not asked for */
    bool gpu_failed;    /* That is the reason */
    bool fell_back;     /* It began there */
} DvPlace;

/* How many of `threads` it pays to put on one input. */
int dv_suite_count_sharers(const DvSuite *suite, int threads);

/* How many inputs it pays for one thread of the CPU to step at once. */
int dv_suite_count_group(const DvSuite *suite);

typedef struct DvLoadedModels DvLoadedModels;

DvLoadedModels *dv_loaded_models_new(const DvSuite *suite, DvDevice device, DvLoad load, GError **error);
DvLoadedModels *dv_loaded_models_ref(DvLoadedModels *self);
void dv_loaded_models_unref(DvLoadedModels *self);

DvPlace dv_loaded_models_get_place(const DvLoadedModels *self);

/* One for each model. They last as long as the site, even if it moves. */
DvNetwork *const *dv_loaded_models_get_networks(const DvLoadedModels *self);

/* For a caller whose work on `backend` has set `*error`. If it may go on with the CPU, that is cleared. */
bool dv_loaded_models_fall_back(DvLoadedModels *self, const DvBackend *backend, GError **error);

/* How many inputs fit at once: on the card, and on the CPU in case it comes to that. */
DvRoomLeft dv_loaded_models_measure_room(const DvLoadedModels *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvLoadedModels, dv_loaded_models_unref)
