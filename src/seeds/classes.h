/* Finds a class by any of the names that people have for it. */
#pragma once

#include "seeds/name-index.h"
#include "seeds/seeds.h"

typedef struct {
    const DvSeedRules *rules;
    bool have_names; /* Other than their indices */
    DvNameIndex *names, *aliases;
} DvClasses;

/* `rules` must outlive the result. */
DvClasses dv_classes_make(const DvSeedRules *rules);
void dv_classes_clear(DvClasses *classes);

/* The class that a text names, DV_NAME_UNKNOWN or DV_NAME_AMBIGUOUS. A bare index is no name. */
int dv_classes_find(const DvClasses *classes, const char *text);

/* Says why a text is no label, and returns false. */
bool dv_classes_refuse(const DvClasses *classes, const char *text, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvClasses, dv_classes_clear)
