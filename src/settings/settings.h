/* The settings of a search. Each is declared once, in table.c; the flags, the JSON, the window's
 * actions and its sidebar all follow from that. A preset is only a column of defaults there. */
#pragma once

#include "coverage/coverage.h"
#include "runtime/run-context.h"
#include "settings/pieces.h"

/* A whole-number setting that is left to the search: "random", "auto" or "any". */
#define DV_UNSET (-1)

#define DV_MAX_TOP_K 64

typedef enum {
    DV_PRESET_GUIDED,
    DV_PRESET_PAPER,
    DV_PRESET_RELEASED,
    DV_PRESET_CONFIDENT,
    DV_N_PRESETS
} DvPreset;
typedef enum {
    DV_SCORE_MARGIN,
    DV_SCORE_PROBABILITY,
    DV_SCORE_LOGIT
} DvScore;
typedef enum {
    DV_GRADIENT_MOVABLE,
    DV_GRADIENT_RAW,
    DV_GRADIENT_WHOLE
} DvGradientRule;
typedef enum {
    DV_RECT_BY_GRADIENT,
    DV_RECT_CENTRE,
    DV_RECT_CORNER
} DvRectPlacement;
typedef enum {
    DV_DIRT_BY_GRADIENT,
    DV_DIRT_RANDOM
} DvDirtPlacement;
typedef enum {
    DV_LIGHT_SWEEP,
    DV_LIGHT_SIGN,
    DV_LIGHT_MEAN
} DvLightRule;
typedef enum {
    DV_STOP_ANY,
    DV_STOP_TARGET,
    DV_STOP_ALL
} DvStop;
typedef enum {
    DV_TOWARD_NEAREST,
    DV_TOWARD_UNLIKE
} DvRivalClass;
typedef enum {
    DV_NORM_L2,
    DV_NORM_LINF,
    DV_NORM_L0
} DvDistanceNorm;

/* What makes an input a finding. */
typedef enum {
    DV_ORACLE_DISAGREEMENT,
    DV_ORACLE_LABEL,
    DV_ORACLE_SEED,
} DvOracle;

extern const char *const dv_oracle_names[];

typedef struct {
    DvStrategyName strategy;
    DvDistanceNorm norm;
    DvPreset preset;
    DvConstraint constraint;
    DvOracle oracle;
    DvObjective objective;
    GQuark layer;
    int channel, element, top_k;
    double lambda1, lambda2, step, threshold;
    double margin, gap;
    bool opposite_signs;
    int target, max_steps, passes, additions;

    int rect_width, rect_height, rect_x, rect_y;
    DvRectPlacement rect_placement;
    int dirt_size;
    DvDirtPlacement dirt_placement;
    DvLightRule light_rule;
    int light_limit;
    double light_gain, max_linf, max_l2;
    GQuark mask, bounds;
    double camera_contrast, camera_colour, camera_blur, camera_shift, camera_rotation, camera_zoom;
    double warp_shift;
    int warp_grid;
    double weather_limit;

    DvScore score;
    double margin_cap;
    int to_class, patience;
    DvRivalClass rival;
    bool only_to_class;
    DvNeuronTerm neuron_term;
    int neuron_draws, neuron_steps;
    bool hold_neurons, before_activation, balance_neurons;
    DvGradientRule gradient;
    DvStop stop;
    bool walk_back, valid_inputs;
    DvBaseline baseline;
    double fuzz_distance;

    DvCriterion criterion;
    DvUnit unit;
    int k;
    DvScale scale;
    bool cover_disagreed;
    double coverage_goal;
    int rng_seed;

    /* For campaigns only. */
    int from_seed, to_seed, from_class, first, sample, shard_index, shard_count;
    int cycles, max_findings, round_size;
    double time_limit;
} DvSettings;

#define DV_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* What the settings know of a piece of the search. Every member is optional. */
typedef struct {
    /* A setting that any piece `reads` has an effect only under those that do, and one that a piece `ignores`
     * has none under it. An entry is a setting's name, perhaps with conditions that must all hold:
     * "patience if target=random stop!=all". */
    const char *const *reads, *const *ignores;

    /* These change the table's defaults. The first is for the settings that it alone reads, and is called
     * even if another piece is `chosen`. */
    void (*set_own_defaults)(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite);
    void (*set_defaults)(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite);

    /* Whether it is worth offering for a suite. */
    bool (*suits)(const DvSuite *suite);
    /* Refuses settings that it cannot work under. */
    bool (*check_fit)(const DvSuite *suite, const DvSettings *settings, GError **error);
    /* Moves each value that it cannot obey to the one that it acts on, so that the user can be told. */
    void (*fit)(DvSettings *settings, const DvSuite *suite);

    const char *finding_kind; /* As records name what it seeks, if the oracle does not decide that */
    bool needs_element_profile;
} DvPiece;

/* The search defines these from the rows of pieces.h. Each ends with NULL. */
extern const DvPiece *const dv_constraint_pieces[],
    *const dv_strategy_pieces[], *const dv_objective_pieces[], *const dv_neuron_term_pieces[],
                                                                   *const dv_baseline_pieces[];

typedef enum {
    DV_KIND_NUMBER,
    DV_KIND_WHOLE,
    DV_KIND_CHOICE,
    DV_KIND_SWITCH,
    DV_KIND_TEXT, /* Its value is a GQuark, and 0 is "none" */
} DvSettingKind;

/* Where the window shows a setting. */
typedef enum {
    DV_SHOWN_ADVANCED,
    DV_SHOWN_FIRST,
    DV_SHOWN_BY_VERDICTS, /* They share one control */
    DV_SHOWN_CAMPAIGN,    /* This and the next concern campaigns only, and no single ascent */
    DV_SHOWN_NOWHERE,
} DvSettingPlace;

/* The headings under Advanced, in their order. */
typedef enum {
    DV_GROUP_SEARCH,
    DV_GROUP_CHANGE,
    DV_GROUP_FINDING,
    DV_GROUP_PUSH,
    DV_GROUP_NEURONS,
    DV_GROUP_COVERAGE,
    DV_N_GROUPS,
} DvSettingGroup;

extern const char *const dv_setting_group_labels[DV_N_GROUPS]; /* Untranslated */

/* What a whole number counts, where the suite sets its upper end or names its values. */
typedef enum {
    DV_COUNTS_ANYTHING,
    DV_COUNTS_MODELS,
    DV_COUNTS_CLASSES,
    DV_COUNTS_COLUMNS,
    DV_COUNTS_ROWS,
    DV_COUNTS_SEEDS,  /* A number beyond their count stands for all of them */
    DV_COUNTS_LAYERS, /* It is their names that it takes */
} DvSettingCounts;

/* The suites to which a setting matters. */
typedef enum {
    DV_FOR_ANY,
    DV_FOR_CLASSES, /* Tags too, which have two each */
    DV_FOR_ONE_CLASS,
    DV_FOR_VALUES,
    DV_FOR_IMAGES,
    DV_FOR_LISTS,
    DV_FOR_DEGREES, /* Inputs that change by degrees, as all but lists do */
} DvSettingScope;

/* The kinds of work that a setting can bear on. */
typedef enum {
    DV_WORK_ASCENT = 1 << 0,
    DV_WORK_CAMPAIGN = 1 << 1, /* Which seeds are taken, and when to stop */
    DV_WORK_COVERAGE = 1 << 2, /* How neurons are counted */
    DV_WORK_ALL = (1 << 3) - 1,
} DvWork;

typedef struct {
    const char *name;         /* Of the flag; with _ for -, of the JSON key */
    const char *action;       /* In the window, if not `name` */
    const char *label, *help; /* Untranslated */
    DvSettingKind kind;
    gsize offset;
    double defaults[DV_N_PRESETS];
    double low, high;
    const char *const *choices, *const *choice_labels;
    const char *unset, *unset_label; /* The word for DV_UNSET, where that is allowed */
    const char *zero_label;          /* What 0 stands for, if it is no amount. Untranslated */
    DvSettingCounts counts;
    DvSettingPlace place;
    DvSettingGroup group;
    const char *first_if; /* Conditions under which it is shown first, whatever its place */
    DvSettingScope scope;
    const char *needs;            /* Conditions without which it has no effect, as a DvPiece writes them */
    DvWork work;                  /* If not what its place suggests: a campaign, or else an ascent */
    const DvPiece *const *pieces; /* That it chooses among */
    struct {
        double low, high;
        bool logarithmic;
    } slider;
    bool (*accepts)(const char *text); /* For text */
} DvSetting;

enum {
    DV_N_SETTINGS = 80,
};
extern const DvSetting dv_setting_table[DV_N_SETTINGS];

/* The settings that somebody chose. All others follow from the preset, the constraint and the suite. */
typedef struct {
    DvSettings values;
    bool given[DV_N_SETTINGS];
} DvChoices;

/* By name, with - or _. NULL if there is none. */
const DvSetting *dv_setting_find(const char *name);

/* Every kind of value passes as a double: a choice as its index, a switch as 0 or 1. */
double dv_setting_get(const DvSetting *setting, const DvSettings *settings);

void dv_setting_set(const DvSetting *setting, DvSettings *settings, double value);

/* The largest value that a setting can have in a suite. */
double dv_setting_get_high(const DvSetting *setting, const DvSuite *suite);

/* A power of ten that takes a slider's range to that of a suite: features take smaller steps, and values have
 * gaps of any size. */
double dv_setting_get_unit(const DvSetting *setting, const DvSuite *suite);

/* Reads a value as a command line gives it, and checks its range. `shown` is its name for messages. */
bool dv_setting_parse(const DvSetting *setting, const char *shown, const char *text, double *value,
                      GError **error);

/* A value as a command line gives it. Free the result. */
char *dv_setting_format(const DvSetting *setting, double value);

void dv_choices_set(DvChoices *choices, const DvSetting *setting, double value);
bool dv_choices_have(const DvChoices *choices, const char *name);
void dv_choices_unset(DvChoices *choices, const DvSetting *setting);
/* Chooses a strategy, and takes back the choices that it would refuse. */
void dv_choices_switch_strategy(DvChoices *choices, DvStrategyName strategy);
/* Makes the choices that concern campaigns those of `from`. */
void dv_choices_take_campaign(DvChoices *choices, const DvChoices *from);
void dv_choices_lay_over(DvChoices *choices, const DvChoices *over);
bool dv_choices_read_json(DvChoices *choices, const cJSON *object, GError **error);

/* Lays `choices`, which may be NULL, over the suite's settings and those over the preset's. Refuses what does
 * not fit the suite. */
bool dv_settings_resolve(const DvSuite *suite, const DvChoices *choices, DvSettings *settings,
                         GError **error);

/* The fewest choices that resolve to `settings`. */
DvChoices dv_settings_to_choices(const DvSuite *suite, const DvSettings *settings);

/* Choices as flags for a shell: " --lambda2 3 --step 5". Free the result. */
char *dv_choices_to_flags(const DvChoices *choices);
cJSON *dv_choices_to_json(const DvChoices *choices);

/* One of the built-in ones. A suite's own is `camera` if it moves the camera, and else `free`. */
DvConstraint dv_settings_get_constraint(const DvSettings *settings);
/* The suite's own constraint if it has one by that name, and else the same. */
DvConstraint dv_constraint_prefer_own(const DvSuite *suite, DvConstraint constraint);
/* The piece that a setting with `pieces` has chosen. */
const DvPiece *dv_setting_get_piece(const DvSetting *setting, const DvSettings *settings);

/* From "LOW:HIGH", or one such for each of three channels with commas between. */
bool dv_bounds_parse(const char *text, float low[3], float high[3]);

/* The values that a choice has in a suite, as doubles. Free the result. */
GArray *dv_setting_list_choices(const DvSetting *setting, const DvSuite *suite);
/* The same for the layers of the model that is pushed. */
GArray *dv_settings_list_layers(const DvSettings *settings, const DvSuite *suite);
/* A value for people to read. Free the result. */
char *dv_setting_describe(const DvSetting *setting, double value);

static inline bool dv_setting_is_for_campaigns(const DvSetting *setting)
{
    return setting->place >= DV_SHOWN_CAMPAIGN;
}

/* Whether an ascent would go the same way under both. */
bool dv_settings_equal(const DvSettings *a, const DvSettings *b);

/* All settings, or only those of an ascent that differ from `base`. */
cJSON *dv_settings_to_json(const DvSettings *settings, const DvSettings *base);

static inline DvCoverageRule dv_settings_get_coverage_rule(const DvSettings *settings)
{
    return (DvCoverageRule){settings->threshold, settings->scale, settings->criterion, settings->unit,
                            settings->k};
}

static inline void dv_settings_set_coverage_rule(DvSettings *settings, DvCoverageRule rule)
{
    settings->threshold = rule.threshold;
    settings->scale = rule.scale;
    settings->criterion = rule.criterion;
    settings->unit = rule.unit;
    settings->k = rule.k;
}

/* Whether the oracle says what a finding is. Under MaXplore's One and Top-k it does not. */
static inline bool dv_settings_use_oracle(const DvSettings *settings)
{
    return !dv_objective_pieces[settings->objective]->finding_kind;
}

/* Makes the profiles that a search needs. It would do that by itself, but tell nobody how far it has got. */
bool dv_settings_prepare(const DvSettings *settings, const DvRunner *runner, const DvRunContext *context,
                         GError **error);
bool dv_settings_are_prepared(const DvSettings *settings, const DvSuite *suite);
bool dv_settings_need_profile(const DvSettings *settings, DvUnit unit);

static inline bool dv_settings_goal_is_reached(const DvSettings *settings, const DvCoverage *coverage)
{
    return settings->coverage_goal > 0 &&
           dv_coverage_reaches(coverage, dv_settings_get_coverage_rule(settings), settings->coverage_goal);
}
