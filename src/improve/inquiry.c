#include "improve/inquiry.h"

const char *const dv_suspicion_keys[] = {"margin", "contrast", "windowed-ssim", "ssim", NULL};
const char *const dv_suspicion_labels[] = {N_("Trusted margin"), N_("SSIM contrast"), N_("Windowed SSIM"),
                                           N_("Plain SSIM"), NULL};

static const DvSetting table[DV_N_POLLUTION_OPTIONS] = {
    [DV_POLLUTION_TRUSTED] =
        {
            DV_OPTION_WHOLE("trusted", 0, DV_MAX_MODELS - 1),
            .counts = DV_COUNTS_MODELS,
            .label = N_("Trusted"),
            .help = N_("The model that was trained on clean data."),
        },
    [DV_POLLUTION_SUSPECT] =
        {
            DV_OPTION_WHOLE("suspect", 0, DV_MAX_MODELS - 1),
            .counts = DV_COUNTS_MODELS,
            .defaults = {DV_UNSET},
            .unset = "next",
            .unset_label = N_("The next"),
            .label = N_("Suspect"),
            .help = N_("The model that was trained on the data in question."),
        },
    [DV_POLLUTION_SCORE] =
        {
            DV_OPTION_CHOICE("rank-by", dv_suspicion_keys),
            .choice_labels = dv_suspicion_labels,
            .label = N_("Rank by"),
            .help = N_("How firmly the trusted model contradicts a label, or how like the generated inputs a "
                       "sample looks."),
        },
    [DV_POLLUTION_TRUE_CLASS] =
        {
            DV_OPTION_WHOLE("true-class", 0, G_MAXINT),
            .counts = DV_COUNTS_CLASSES,
            .defaults = {DV_UNSET},
            .unset = "any",
            .unset_label = N_("Any"),
            .label = N_("Really of class"),
            .help = N_("The class that the mislabelled samples belong to."),
        },
    [DV_POLLUTION_GIVEN_CLASS] =
        {
            DV_OPTION_WHOLE("given-class", 0, G_MAXINT),
            .counts = DV_COUNTS_CLASSES,
            .defaults = {DV_UNSET},
            .unset = "any",
            .unset_label = N_("Any"),
            .label = N_("Labelled as"),
            .help = N_("The label that they were given."),
        },
    [DV_POLLUTION_GENERATED] =
        {
            DV_OPTION_WHOLE("generated", 1, 10000),
            .defaults = {100},
            .label = N_("Generated inputs"),
            .help = N_("How many inputs to generate for the SSIM scores."),
        },
    [DV_POLLUTION_FLAGGED] =
        {
            DV_OPTION_WHOLE("flag", 1, G_MAXINT),
            .defaults = {DV_UNSET},
            .unset = "auto",
            .label = N_("Flagged"),
            .help = N_("How many samples to flag; by default as many as the trusted model contradicts."),
        },
    [DV_POLLUTION_FIRST] =
        {
            DV_OPTION_WHOLE("examined", 1, G_MAXINT),
            .defaults = {DV_UNSET},
            .unset = "all",
            .label = N_("Examined"),
            .help = N_("Use only this many samples, from the start."),
        },
};

DvOptions dv_pollution_options_make(void)
{
    return dv_options_make(table, DV_N_POLLUTION_OPTIONS);
}
