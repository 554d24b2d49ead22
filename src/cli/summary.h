/* How `run` and `merge` end: the totals, and the gate that can make them fail. */
#pragma once

#include "cli/command.h"

typedef struct {
    char *fail_above, *within; /* As typed */
    double rate, distance;
} DvGate;

#define DV_GATE_OPTIONS(gate)                                                                                \
    {"fail-above",                                                                                           \
     0,                                                                                                      \
     0,                                                                                                      \
     G_OPTION_ARG_STRING,                                                                                    \
     &(gate).fail_above,                                                                                     \
     N_("End with status 1 if more than this share of the seeds, from 0 to 1, is broken."),                  \
     N_("RATE")},                                                                                            \
    {                                                                                                        \
        "within", 0, 0, G_OPTION_ARG_STRING, &(gate).within,                                                 \
            N_("Count a seed as broken only within this L2 distance, with pixels in 0..1 and features in "   \
               "deviations."),                                                                               \
            N_("DISTANCE")                                                                                   \
    }

bool dv_gate_parse(DvGate *gate, GError **error);
void dv_gate_clear(DvGate *gate);

/* Prints a run's totals. False if the gate fails, with no error, or if it cannot be applied. */
bool dv_summary_print(const DvInvocation *call, const cJSON *summary, const DvGate *gate, const char *folder,
                      GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvGate, dv_gate_clear)
