/* The options of work other than a search. They are declared as settings are, and their flags, actions and
 * rows follow from that. */
#pragma once

#include "settings/settings.h"

#define DV_MAX_OPTIONS 10

/* An entry begins with one of these, as in the table of settings. */
#define DV_OPTION_WHOLE(flag, least, most) (flag), .kind = DV_KIND_WHOLE, .low = (least), .high = (most)
#define DV_OPTION_CHOICE(flag, names) (flag), .kind = DV_KIND_CHOICE, .choices = (names)

typedef struct {
    const DvSetting *table; /* Only the first of an entry's defaults counts */
    int count;
    double values[DV_MAX_OPTIONS];
} DvOptions;

DvOptions dv_options_make(const DvSetting *table, int count);

/* Refuses a model or a class that the suite does not have. */
bool dv_options_check_fit(const DvOptions *options, const DvSuite *suite, GError **error);

/* Those that differ from their defaults, as flags for a shell. Free the result. */
char *dv_options_to_flags(const DvOptions *options);

static inline int dv_options_get(const DvOptions *options, int index)
{
    return (int)options->values[index];
}
