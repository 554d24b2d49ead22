/* Ascents, suites and coverage as the JSON that runs and explorations store. */
#pragma once

#include "search/ascent.h"

/* A signature is the change in a 4×4 grid, as one letter a cell, from 'a' (darker) over 'm' to 'y' (lighter).
 */
#define DV_SIGNATURE_SIDE 4
#define DV_SIGNATURE_LENGTH (DV_SIGNATURE_SIDE * DV_SIGNATURE_SIDE)
#define DV_SIGNATURE_ZERO 'm'

#define DV_RECORDED_CHANGES 3

/* The key under which a finding says which of its attempt's several it is. */
#define DV_PART_KEY "part"

/* The format, the program's version, the suite with its models and classes, the seeds and the settings. */
cJSON *dv_record_describe(const DvRunner *runner, const DvSeeds *seeds, const DvSettings *settings,
                          int format);

/* An attempt that gave no finding. */
cJSON *dv_record_other(const DvAscent *ascent);

/* The same at any step, with all that a replay needs. `settings` are those that the description holds. */
cJSON *dv_record_path(const DvAscent *ascent, const DvSettings *settings);

/* A finding's seed, `number`, and its part if it is one. Free the result. */
char *dv_record_make_id(const DvAscent *ascent, int number);

/* A finding, whose files are those of `id` in the images folder. */
cJSON *dv_record_finding(const DvAscent *ascent, const DvSettings *settings, const char *id);

/* Reads an ascent's steps, passes and part back. The first release recorded no passes, which makes them
 * negative.
 */
bool dv_record_read_effort(const cJSON *record, DvAscent *ascent, GError **error);

/* Adds what a finding's line says of its change in short: the signature, and the largest changes of features.
 */
void dv_record_add_summary(cJSON *json, DvInput seed, DvInput input);

/* Each neuron's highest value, and the cells that have been hit if the rule is not the plain one. */
cJSON *dv_record_coverage(const DvCoverage *coverage, DvCoverageRule rule);

/* The checksum of an input, as dv_record_path() stores it. Free the result. */
char *dv_record_checksum(DvInput input);

/* What kind of finding it is, and what its answers are held against. */
const char *dv_record_get_kind(const cJSON *record);
DvOracle dv_record_get_oracle(const cJSON *record);
