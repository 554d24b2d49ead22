/* An outside runtime: another program that gives the answers of a suite's last model. docs/runtimes.md has
 * the protocol. */
#pragma once

#include <gio/gio.h>

#include "suite/suite.h"

#define DV_RUNTIME_SECONDS 60

typedef enum {
    DV_RUNTIME_OWN,
    DV_RUNTIME_ONNX,
    DV_RUNTIME_COMMAND,
} DvRuntimeKind;

/* It comes from a flag or from the preferences, and never from a file. */
typedef struct DvRuntimeChoice {
    DvRuntimeKind kind;
    char *command;  /* Its words, quoted as for a shell */
    double seconds; /* To wait for each answer, or 0 for DV_RUNTIME_SECONDS */
} DvRuntimeChoice;

/* As flags for a shell, each after a space. Free the result. */
char *dv_runtime_choice_to_flags(const DvRuntimeChoice *choice);

typedef struct DvOutside DvOutside;

/* Starts the runtime, and gives it to a suite that no other thread uses yet. With Diverge's own, it only
 * warns of models that real kernels may run otherwise. `choice` and `cancellable` may be NULL. */
bool dv_outside_attach(DvSuite *suite, const DvRuntimeChoice *choice, GCancellable *cancellable,
                       GError **error);

/* Takes `count` inputs as the model's file does, and sets the logits of each. Any thread may ask. Once the
 * runtime has failed, every call does. */
bool dv_outside_ask(DvOutside *outside, const float *inputs, int count, float *logits,
                    GCancellable *cancellable, GError **error);
bool dv_outside_has_failed(DvOutside *outside);

const char *dv_outside_get_name(const DvOutside *outside);
const char *dv_outside_get_version(const DvOutside *outside);
