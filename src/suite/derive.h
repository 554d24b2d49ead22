/* Suites that are made from another, with a model exchanged or added. */
#pragma once

#include "suite/suite.h"

/* The suite's file, with every path in it absolute, so that it can be saved anywhere. */
cJSON *dv_suite_dup_json(const DvSuite *suite, GError **error);

/* Gives the entry of `model` another name and an ONNX file, which takes the same preprocessing. */
void dv_suite_json_replace(cJSON *json, int model, const char *name, const char *file);

/* Leaves two models, which are both this one. */
void dv_suite_json_pair(cJSON *json, int model);

/* Saves the JSON as suite.json in `folder`, and opens that. */
DvSuite *dv_suite_save_and_load(const cJSON *json, const char *folder, GError **error);
