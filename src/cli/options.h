/* Flags for a table of options. */
#pragma once

#include "settings/options.h"

typedef struct {
    char *texts[DV_MAX_OPTIONS], *hints[DV_MAX_OPTIONS];
    GArray *entries;
} DvOptionFlags;

/* Returns the entries of `own`, and then one for each option. */
const GOptionEntry *dv_option_flags_list(DvOptionFlags *flags, const DvOptions *options,
                                         const GOptionEntry *own);

/* After the command line has been parsed. */
bool dv_option_flags_apply(const DvOptionFlags *flags, DvOptions *options, GError **error);
void dv_option_flags_clear(DvOptionFlags *flags);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvOptionFlags, dv_option_flags_clear)
