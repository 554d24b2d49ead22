/* The flags that say how models and seeds make a suite. */
#pragma once

#include "assistant/draft.h"
#include "cli/flags.h"

typedef struct {
    char *name, *seeds, *labels, *classes, *size, *twin;
    DvSource choices; /* For the labels */
    int fit, task;
    GStrv preprocessing, outputs, rules;
    bool signals;
} DvDraftOptions;

void dv_draft_options_add_flags(DvDraftOptions *given, DvFlags *list);
/* Adds the files that were named without a flag, and then what the flags gave. */
bool dv_draft_options_apply(const DvDraftOptions *given, GStrv files, DvDraft *draft, GError **error);
