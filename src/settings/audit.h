/* A setting that was given is obeyed, or the user is told. An audit sees all the settings that a command
 * works under, and then warns of each given one that had no effect in any of them. */
#pragma once

#include "settings/settings.h"

typedef struct DvAudit {
    DvChoices given;
    bool obeyed[DV_N_SETTINGS];
    char *reasons[DV_N_SETTINGS]; /* Why it was not, the first time */
    GPtrArray
        *remarks[DV_N_SETTINGS]; /* Sentences about single values, which hold even if others are obeyed */
} DvAudit;

/* Tells of some `work` that is done under `used`. `n_seeds` is 0 if it has none. `audit` may be NULL. */
void dv_audit_note(DvAudit *audit, const DvSuite *suite, const DvSettings *used, int n_seeds, DvWork work);

/* For a setting that the command reads by itself. */
void dv_audit_obey(DvAudit *audit, const char *name);

/* Gives the warnings through dv_warn(). */
void dv_audit_report(const DvAudit *audit);
void dv_audit_clear(DvAudit *audit);
