/* An explanation in words. Free each result. */
#pragma once

#include "draw/narration.h"
#include "draw/why.h"

/* The headline gives the cause, and the detail its size. */
DvNarration dv_why_narrate(const DvWhy *why);

/* "5 → 3", for one model's answers or values. */
char *dv_why_describe_answers(const DvWhy *why, int model);
/* "margin +9.1 → −2.2", and whether the attributions fall short of that. */
char *dv_why_describe_margin(const DvWhy *why, int model);
/* All of it, for a screen reader or a terminal. */
char *dv_why_describe(const DvWhy *why);

/* "+23%". */
char *dv_share_format(double share);
