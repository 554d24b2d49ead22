/* The NVIDIA card, which the program reaches through a plug-in so that it need not be linked to CUDA. */
#pragma once

#include "backend/backend.h"

typedef struct {
    DvBackend backend;
    char name[256];
    int multiprocessors;
} DvCard;

/* The plug-in's entry. `version` is the program's, which must be its own. */
typedef bool (*DvCardOpenFunc)(const char *version, DvCard *card, GError **error);
bool dv_card_open(const char *version, DvCard *card, GError **error);

/* Loads the plug-in on first use. DIVERGE_CUDA_PLUGIN names another. Every error names CUDA. */
const DvCard *dv_card_load(GError **error);

/* The same, once the card has given the results of `cpu` on a small network. */
const DvCard *dv_card_get(const DvBackend *cpu, GError **error);
