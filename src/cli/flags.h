/* A command's flags, each with the variable that it sets. GOption does the parsing. */
#pragma once

#include "base/manual.h"
#include "settings/settings.h"

typedef struct {
    const char *name; /* NULL at the end of a list */
    const char *help,
        *hint; /* Untranslated. The hint stands after the flag; by default it follows from the kind */

    /* One of these is set. A flag that is not given leaves its variable alone. Strings last as long as the
     * DvFlags. */
    bool *on;
    char **text, **path;
    GStrv *list; /* Of each time that it is given */
    int *whole;
    double *number;

    /* What the last two may be: the index of one of `choices`, or a number in a range, or a value of `like`.
     */
    const char *const *choices;
    double low, high;
    const DvSetting *like;

    const char *if_missing; /* For a flag that must be given: the untranslated complaint */
    bool is_setting;        /* See DvManualOption */
} DvFlag;

#define DV_NO_MORE_FLAGS                                                                                     \
    {                                                                                                        \
        .name = NULL                                                                                         \
    }
#define DV_REPLACE_FLAG(variable)                                                                            \
    {                                                                                                        \
        "replace", N_("Replace that file if it exists."), .on = &(variable)                                  \
    }

typedef struct DvFlags DvFlags;

DvFlags *dv_flags_new(void);
void dv_flags_free(DvFlags *flags);

/* The help lists them in the order in which they are added. */
void dv_flags_add(DvFlags *flags, DvFlag flag);
void dv_flags_add_list(DvFlags *flags, const DvFlag *list);

void dv_flags_describe(const DvFlags *flags, DvManual *manual);

/* Takes `words` apart. `arguments` gets those that belong to no flag, or NULL. `usage` and `summary` are for
 * the help. */
bool dv_flags_parse(DvFlags *flags, GStrv *words, const char *usage, const char *summary, GStrv *arguments,
                    GError **error);

/* Sets the flags' variables from what was parsed, and refuses what is wrong or missing. */
bool dv_flags_apply(const DvFlags *flags, GError **error);

/* Warns that the flag called `name`, if it was given, has no effect while `other` is `value`. */
void dv_flags_warn_if_given(const DvFlags *flags, const char *name, const char *other, const char *value);

/* The index of `text` among `names`, for a word that is no flag's. */
bool dv_parse_choice(const char *what, const char *text, const char *const *names, int *value,
                     GError **error);
