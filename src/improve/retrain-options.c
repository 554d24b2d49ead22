#include "improve/retrain-options.h"

static const DvSetting table[DV_N_RETRAIN_OPTIONS] = {
    [DV_RETRAIN_MODEL] =
        {
            DV_OPTION_WHOLE("model", 0, DV_MAX_MODELS - 1),
            .defaults = {DV_UNSET},
            .counts = DV_COUNTS_MODELS,
            .unset = "weakest",
            .unset_label = N_("Weakest"),
            .label = N_("Model"),
            .help = N_("The model to retrain; by default the one that dissents most."),
        },
    [DV_RETRAIN_LABELS] =
        {
            DV_OPTION_CHOICE("label-by", DV_NAMES("best", "majority")),
            .choice_labels = DV_NAMES(N_("Best known"), N_("Majority")),
            .label = N_("Labels"),
            .help = N_(
                "A finding's label: a person's verdict, else its seed's label, else what the models gave the "
                "seed. Or their majority on the finding, as in the paper."),
        },
    [DV_RETRAIN_LAYERS] =
        {
            DV_OPTION_CHOICE("layers", DV_NAMES("auto", "all", "final")),
            .choice_labels = DV_NAMES(N_("Auto"), N_("All"), N_("Final")),
            .label = N_("Layers"),
            .help = N_("Train all layers or the final dense ones; by default all if the model is small."),
        },
    [DV_RETRAIN_EPOCHS] =
        {
            DV_OPTION_WHOLE("epochs", 1, DV_MAX_RETRAIN_EPOCHS),
            .defaults = {5},
            .label = N_("Epochs"),
            .help = N_("How often to go through what is added."),
        },
    [DV_RETRAIN_REPEATS] =
        {
            DV_OPTION_WHOLE("repeats", 1, DV_MAX_REPEATS),
            .defaults = {3},
            .label = N_("Random seeds"),
            .help = N_("How often to repeat each training, in another order."),
        },
    [DV_RETRAIN_MOST] =
        {
            DV_OPTION_WHOLE("most-added", 1, G_MAXINT),
            .defaults = {2000},
            .label = N_("Most added"),
            .help = N_("How many findings to add at most."),
        },
    [DV_RETRAIN_SAMPLE] =
        {
            DV_OPTION_WHOLE("per-epoch", 1, G_MAXINT),
            .defaults = {10000},
            .label = N_("Training inputs"),
            .help = N_("How much of the training data each epoch draws."),
        },
    [DV_RETRAIN_RATE] =
        {
            "learning-rate",
            .kind = DV_KIND_NUMBER,
            .low = 1e-9,
            .high = 10,
            .defaults = {0.001},
            .label = N_("Learning rate"),
            .help = N_("Adam's first rate, which falls to 0."),
        },
    [DV_RETRAIN_SEARCHED] =
        {
            DV_OPTION_WHOLE("searched", 0, G_MAXINT),
            .defaults = {200},
            .label = N_("Seeds searched"),
            .help = N_("How many seeds the fresh search gets; 0 for no search."),
        },
    [DV_RETRAIN_RNG_SEED] =
        {
            DV_OPTION_WHOLE("rng-seed", 0, G_MAXINT),
            .label = N_("First random seed"),
            .help = N_("The number that all random choices follow from."),
        },
};

DvOptions dv_retrain_options_make(void)
{
    return dv_options_make(table, DV_N_RETRAIN_OPTIONS);
}
