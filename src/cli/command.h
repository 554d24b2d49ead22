/* What the commands of diverge-cli share: their options, their output and their exit status. */
#pragma once

#include "backend/devices.h"
#include "cli/flags.h"
#include "runtime/outside.h"
#include "settings/audit.h"
#include "settings/options.h"

typedef enum {
    DV_EXIT_DONE = 0,
    DV_EXIT_FAILED = 1,
    DV_EXIT_BAD_INPUT = 2,
} DvExit;

/* Groups of options that several commands take. */
typedef enum {
    DV_TAKES_DEVICE = 1 << 0,   /* --device, --threads */
    DV_TAKES_SEEDS = 1 << 1,    /* --seeds, the flags for labels, --first */
    DV_TAKES_SETTINGS = 1 << 2, /* A flag for each setting */
    DV_TAKES_ASCENT = 1 << 3,   /* Only those that concern one ascent */
    DV_TAKES_CPU_ONLY = 1 << 4, /* Its --device cannot be cuda */
    DV_TAKES_RUNTIME = 1 << 5,  /* --runtime, --runtime-command, --runtime-timeout */
} DvTakes;

/* The flags that set a DvSource's choices, with `prefix` before their names. */
#define DV_LABEL_CHOICE_FLAGS(prefix, source)                                                                \
    {prefix "label-column", N_("The column that holds the labels, by its heading or its number from 1."),    \
     N_("NAME"), .text = &(source).label_column},                                                            \
    {                                                                                                        \
        prefix "label-order", N_("Which seed gets which label, if the labels name no files."),               \
            .whole = (int *)&(source).label_order, .choices = dv_label_order_names                           \
    }

typedef struct DvInvocation DvInvocation;

typedef struct {
    const char *name;
    const char *arguments, *summary; /* Untranslated */
    int least_arguments, most_arguments;
    unsigned takes;

    /* Calls dv_invocation_parse() first. Sets `error` unless it succeeds or has printed why a check failed.
     */
    bool (*run)(DvInvocation *call, GError **error);
} DvCommand;

struct DvInvocation {
    const DvCommand *command;
    GStrv words;      /* The command line from the command's name on */
    DvFlags *flags;   /* A command may add to them before it parses */
    DvManual *manual; /* If set, dv_invocation_parse() only lists the options there, and returns false */

    /* Set by dv_invocation_parse(). */
    GStrv arguments;
    bool json;
    DvDevice device;
    int threads;
    DvSource seeds;          /* Its strings are the flags' */
    DvRuntimeChoice runtime; /* Likewise */
    DvChoices choices;
    DvAudit audit; /* Of those */

    cJSON *warnings; /* The sentences that dv_warn() has printed so far */
};

extern const DvCommand dv_run_command, dv_predict_command, dv_coverage_command, dv_verify_command,
    dv_inspect_command, dv_bench_command, dv_train_command, dv_merge_command, dv_sweep_command,
    dv_twin_command, dv_suite_command, dv_export_command, dv_synthesize_command, dv_download_command,
    dv_retrain_command, dv_pollution_command, dv_experiment_command, dv_manual_command, dv_explain_command,
    dv_compare_command;

/* All of them, and NULL. */
extern const DvCommand *const dv_commands[];

/* Reads the command line. `own` lists the flags that only this command has, or is NULL. */
bool dv_invocation_parse(DvInvocation *call, const DvFlag *own, GError **error);
void dv_invocation_clear(DvInvocation *call);

/* Adds a flag for each of the options. */
void dv_invocation_add_options(DvInvocation *call, DvOptions *options);

/* As dv_suite_load(), and it first downloads the models that a bundled suite lacks. `cancellable` may be
 * NULL. */
DvSuite *dv_open_suite(const char *where, GCancellable *cancellable, GError **error);

/* As the suite's own two, and they tell of the files that were passed over. */
DvSeeds *dv_open_seeds(const DvSuite *suite, const DvSource *other, GError **error);
DvSeeds *dv_open_inputs(const DvSuite *suite, const char *path, GError **error);

/* Warns of each setting that was given and has no effect on the command's only or last work. `seeds` may be
 * NULL. */
void dv_invocation_audit(DvInvocation *call, const DvSuite *suite, const DvSettings *used,
                         const DvSeeds *seeds, DvWork work);

/* For work that takes a while: refuses a file that could not be written at its end. */
bool dv_check_destination(const char *path, bool replace, GError **error);

/* Adds the warnings to the object first. */
void dv_print_json(const DvInvocation *call, cJSON *json);

/* A line for each model in the object's "coverage", and the rule. */
void dv_print_coverage(const cJSON *summary, DvCoverageRule rule);

/* Prints `text` and then spaces up to `width` characters. */
void dv_print_padded(const char *text, int width);

/* The length of the longest name among a suite's models, in characters. */
int dv_measure_model_names(const DvSuite *suite);
