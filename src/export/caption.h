/* Captions that say what a figure shows, and under which constraint and settings it was found. Free each. */
#pragma once

#include "findings/query.h"

char *dv_caption_grid(const DvSelection *selection, GError **error);
char *dv_caption_strip(const DvDescription *run, const DvFinding *finding, GError **error);
char *dv_caption_why(const DvDescription *run, const DvFinding *finding, GError **error);
