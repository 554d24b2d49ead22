/* Small helpers for text that people type. Lists of names end with NULL. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    DV_UNICODE,            /* UTF-8 or UTF-16, with or without a byte-order mark */
    DV_UNICODE_OR_WESTERN, /* Whatever is neither is taken for Windows-1252 */
} DvEncodings;

/* A file's bytes as UTF-8 without a byte-order mark, or NULL if they are no such text. Free the result. */
char *dv_text_decode(GBytes *bytes, DvEncodings allowed);

/* A path is bytes, but JSON and GVariant hold only UTF-8. So each byte that is not UTF-8 is stored as the
 * private character U+10FE00 plus its value, and put back when the path is used. Free the results. */
char *dv_text_from_bytes(const char *bytes);
char *dv_text_to_bytes(const char *text);

/* The index of `name` in `names`, or -1. */
int dv_text_index(const char *const *names, const char *name);

/* The one of `names` that `name` looks like a slip for, or NULL. */
const char *dv_text_nearest(const char *const *names, const char *name);

/* "a, b, c". Free the result. */
char *dv_text_join(const char *const *names);

/* For sorting an array of strings by their bytes. */
int dv_text_compare(gconstpointer a, gconstpointer b);

/* Reads a whole string as one finite number, with a decimal point in every locale. */
bool dv_text_to_number(const char *text, double *number);

/* Whether a file's name ends in a dot and one of `endings`, in any letter case. */
bool dv_text_has_ending(const char *name, const char *const *endings);

/* The same for any letter case, either way of writing an accent, and either slash. Free the result. */
char *dv_text_fold(const char *text);

/* The fewest digits that read back as the same double, with a decimal point in every locale. */
const char *dv_text_from_number(char text[G_ASCII_DTOSTR_BUF_SIZE], double number);

/* A number's text with the locale's decimal sign in place of its point, for people. Any other text stays as
 * it is. Free the result. */
char *dv_text_localise(const char *text);

/* The number that is left after printing with a format such as "%.6g". */
double dv_round_to_digits(double number, const char *format);

/* A name in at most about `most` characters, with ellipses. It keeps each place where the name first differs
 * from one of `among`, which ends with NULL. Free the result. */
char *dv_text_shorten_among(const char *name, const char *const *among, int most);
