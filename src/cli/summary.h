/* How `run` and `merge` end: the totals, and the gate that can make them fail. */
#pragma once

#include "cli/command.h"
#include "findings/gate.h"

void dv_gate_add_flags(DvGate *gate, DvFlags *flags);

/* Prints a run's totals. False if the gate fails, with no error, or if it cannot be applied. */
bool dv_summary_print(const DvInvocation *call, const cJSON *summary, const DvGate *gate, const char *folder,
                      GError **error);
