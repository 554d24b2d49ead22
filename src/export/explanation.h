/* An explanation as a figure, as JSON, and as a folder with both. */
#pragma once

#include "draw/why.h"
#include "export/figure.h"

DvFigure *dv_figure_of_why(const DvWhy *why);

/* docs/why.md lists its keys. */
cJSON *dv_why_to_json(const DvWhy *why);

/* Writes `json`, the figure and the attributions into a new folder, whole or not at all. */
bool dv_why_write_folder(const DvWhy *why, const cJSON *json, const char *path, GError **error);
