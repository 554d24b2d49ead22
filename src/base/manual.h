/* A program's man page and shell completion, written from the options that it parses. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    DV_MANUAL_MAN,
    DV_MANUAL_BASH,
    DV_MANUAL_ZSH,
    DV_MANUAL_FISH,
} DvManualFormat;

extern const char *const dv_manual_format_names[];

/* Its strings are interned. */
typedef struct {
    const char *name, *help;
    const char *value; /* What stands after it, as "N" or "auto|cpu"; NULL if nothing does */
    bool is_path;
    bool is_setting; /* Several commands take it, so the man page describes it once */
} DvManualOption;

/* A program, or one of its commands. It borrows its three strings. */
typedef struct {
    const char *name, *arguments, *summary;
    GArray *options;     /* DvManualOption */
    GPtrArray *commands; /* DvManual */
    GStrv words;         /* To offer for its arguments beside files, or NULL */
} DvManual;

DvManual *dv_manual_new(const char *name, const char *arguments, const char *summary);
void dv_manual_free(DvManual *manual);

/* `entries` end with one that has no name. Hidden ones are left out. */
void dv_manual_add_options(DvManual *manual, const GOptionEntry *entries, bool are_settings);

/* Free the result. */
char *dv_manual_write(const DvManual *manual, DvManualFormat format);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvManual, dv_manual_free)
