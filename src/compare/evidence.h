/* A comparison's evidence as sentences, which the command, the page and the report share, and as JSON. Free
 * each result. */
#pragma once

#include "compare/comparison.h"

typedef enum {
    DV_PART_UNCHANGED,
    DV_PART_SEARCH,
    DV_PART_LAYERS,
    DV_PART_RUNTIME,
    DV_N_EVIDENCE_PARTS,
} DvEvidencePart;

const char *dv_evidence_get_title(DvEvidencePart part);
/* NULL if there is nothing to say. */
char *dv_evidence_describe(const DvComparison *comparison, DvEvidencePart part);

/* The classes that have labelled seeds, as ints: at most `most`, from the one that the candidate loses most
 * in. */
GArray *dv_evidence_list_classes(const DvComparison *comparison, int most);
/* "97.0% (93.6–98.6)". */
char *dv_evidence_format_share(int count, int total);

/* "Seed 12, labelled 7" with a finding's depth and distance; and what one model says of it. */
char *dv_case_describe(const DvComparison *comparison, const DvCase *entry);
char *dv_case_describe_answer(const DvComparison *comparison, const DvCase *entry, int model);

/* With the verdict. */
cJSON *dv_comparison_to_json(const DvComparison *comparison);
