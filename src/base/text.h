/* Small helpers for names that people type. Lists of names end with NULL. */
#pragma once

#include <stdbool.h>

/* The index of `name` in `names`, or -1. */
int dv_text_index(const char *const *names, const char *name);

/* The one of `names` that `name` looks like a slip for, or NULL. */
const char *dv_text_nearest(const char *const *names, const char *name);

/* "a, b, c". Free the result. */
char *dv_text_join(const char *const *names);

/* Reads a whole string as one finite number, with a decimal point in every locale. */
bool dv_text_to_number(const char *text, double *number);

/* Whether a file's name ends in a dot and one of `endings`, in any letter case. */
bool dv_text_has_ending(const char *name, const char *const *endings);
