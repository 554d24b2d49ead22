/* Finds the things that names stand for, in any letter case. A name may stand for several. */
#pragma once

#include "base/text.h"

enum {
    DV_NAME_UNKNOWN = -1,
    DV_NAME_AMBIGUOUS = -2,
};

typedef struct DvNameIndex DvNameIndex;

DvNameIndex *dv_name_index_new(void);
void dv_name_index_free(DvNameIndex *names);

void dv_name_index_add(DvNameIndex *names, const char *name, int index);
/* The name as it is spelt counts first, then in another case, then as a number: 7 finds 007. */
int dv_name_index_find(const DvNameIndex *names, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvNameIndex, dv_name_index_free)
