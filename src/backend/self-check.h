/* Whether a card can be trusted. */
#pragma once

#include "backend/backend.h"

/* Runs a small network with each kind of layer on both, forward and back, and compares. */
bool dv_self_check(const DvBackend *gpu, const DvBackend *cpu, GError **error);
