/* The declaration of every setting. Defaults are in the order guided, paper, released, confident. A piece of
 * the search can change them, and says which of the settings it reads. */
#include "io/mask.h"
#include "settings/settings.h"

#define FIELD(flag, field, of_kind)                                                                          \
    .name = (flag), .offset = G_STRUCT_OFFSET(DvSettings, field), .kind = (of_kind)
#define NUMBER(flag, field, least, most) FIELD(flag, field, DV_KIND_NUMBER), .low = (least), .high = (most)
#define WHOLE(flag, field, least, most) FIELD(flag, field, DV_KIND_WHOLE), .low = (least), .high = (most)
#define CHOICE(flag, field, ...) FIELD(flag, field, DV_KIND_CHOICE), .choices = DV_NAMES(__VA_ARGS__)
#define SWITCH(flag, field) FIELD(flag, field, DV_KIND_SWITCH), .choices = DV_NAMES("off", "on")

#define PIECES(flag, field, rows, table)                                                                     \
    FIELD(flag, field, DV_KIND_CHOICE), .choices = (const char *const[]){rows(DV_ROW_NAME) NULL},            \
                                        .choice_labels = (const char *const[]){rows(DV_ROW_LABEL) NULL},     \
                                        .pieces = (table)

static bool are_bounds(const char *text)
{
    float ends[2][3];
    return dv_bounds_parse(text, ends[0], ends[1]);
}

static bool is_a_name(const char *text)
{
    return *text && g_utf8_validate(text, -1, NULL);
}

const char *const dv_oracle_names[] = {"disagreement", "label", "seed", NULL};

const char *const dv_setting_group_labels[DV_N_GROUPS] = {
    [DV_GROUP_SEARCH] = N_("The search"),
    [DV_GROUP_CHANGE] = N_("Limits on the change"),
    [DV_GROUP_FINDING] = N_("What makes a finding"),
    [DV_GROUP_PUSH] = N_("Pushing a model (λ1)"),
    [DV_GROUP_NEURONS] = N_("Pushing neurons (λ2)"),
    [DV_GROUP_COVERAGE] = N_("Counting coverage"),
};

const DvSetting dv_setting_table[] = {
    {
        PIECES("strategy", strategy, DV_STRATEGIES, dv_strategy_pieces),
        .label = N_("Look for"),
        .help = N_("The first disagreement on the way up, the smallest change that makes one, the findings "
                   "that cover most, or one finding of every kind."),
        .place = DV_SHOWN_FIRST,
    },
    {
        CHOICE("norm", norm, "l2", "linf", "l0"),
        .choice_labels = DV_NAMES(N_("Length (L2)"), N_("Largest edit (L∞)"), N_("Number of edits (L0)")),
        .scope = DV_FOR_DEGREES,
        .label = N_("Smallest in"),
        .help = N_("What to make small: the change's length, its largest value, or how many values change."),
        .place = DV_SHOWN_FIRST,
    },
    {
        CHOICE("preset", preset, "guided", "paper", "released", "confident"),
        .choice_labels = DV_NAMES(N_("Guided"), N_("Paper"), N_("Released code"), N_("Confident")),
        .label = N_("Preset"),
        .help = N_("Whose defaults to use: Diverge's own, the paper's Algorithm 1, the authors' code, or "
                   "those for findings of which every model is sure."),
        .defaults = {DV_PRESET_GUIDED, DV_PRESET_PAPER, DV_PRESET_RELEASED, DV_PRESET_CONFIDENT},
        .place = DV_SHOWN_FIRST,
    },
    {
        PIECES("constraint", constraint, DV_CONSTRAINTS, dv_constraint_pieces),
        .label = N_("Constraint"),
        .help = N_("What may change: the brightness, one rectangle, small dark spots, anything, the "
                   "camera, the shape, or the weather. Features keep their rules."),
        .defaults = {DV_CONSTRAINT_FREE, DV_CONSTRAINT_FREE, DV_CONSTRAINT_FREE, DV_CONSTRAINT_FREE},
        .place = DV_SHOWN_FIRST,
    },
    {
        PIECES("objective", objective, DV_OBJECTIVES, dv_objective_pieces),
        .work = DV_WORK_ASCENT | DV_WORK_COVERAGE, /* It decides the default criterion */
        .label = N_("Objective"),
        .help = N_(
            "DeepXplore's, or one of MaXplore's: push one element of a feature map past its training range, "
            "its k largest, or those while splitting the models."),
        .place = DV_SHOWN_FIRST,
    },
    {
        FIELD("layer", layer, DV_KIND_TEXT),
        .accepts = is_a_name,
        .counts = DV_COUNTS_LAYERS,
        .unset_label = N_("First"),
        .label = N_("Layer"),
        .help = N_("The layer whose elements MaXplore pushes; the first by default."),
        .place = DV_SHOWN_FIRST,
    },
    {
        WHOLE("channel", channel, 0, G_MAXINT),
        .unset = "each",
        .label = N_("Channel"),
        .help = N_("The feature map of that layer. With “each”, the next seed or cycle takes the next."),
        .defaults = {DV_UNSET, DV_UNSET, DV_UNSET, DV_UNSET},
        .place = DV_SHOWN_FIRST,
    },
    {
        WHOLE("element", element, 0, G_MAXINT),
        .unset = "each",
        .label = N_("Element"),
        .help = N_("The position in that map, counted row by row. With “each”, they take turns."),
        .defaults = {DV_UNSET, DV_UNSET, DV_UNSET, DV_UNSET},
        .place = DV_SHOWN_FIRST,
    },
    {
        WHOLE("top-k", top_k, 1, DV_MAX_TOP_K),
        .label = N_("Largest elements"),
        .help = N_("How many of the map's largest elements to push. They are chosen on the seed."),
        .defaults = {6, 6, 6, 6},
        .place = DV_SHOWN_FIRST,
    },
    {
        NUMBER("lambda1", lambda1, 0, 1e6),
        .label = N_("λ1 Disagreement"),
        .help = N_("How hard to push one model away, against holding the others."),
        .defaults = {1, 1, 1, 1},
        .place = DV_SHOWN_FIRST,
        .slider = {0, 5, false},
    },
    {
        NUMBER("lambda2", lambda2, 0, 1e6),
        .label = N_("λ2 Coverage"),
        .help = N_("How hard to steer toward neurons that nothing has covered."),
        .defaults = {0.1, 0.1, 0.1, 0.5},
        .place = DV_SHOWN_FIRST,
        .slider = {0.001, 100, true},
    },
    {
        NUMBER("step", step, 1e-6, 1e6),
        .action = "step-size",
        .label = N_("Step size"),
        .help =
            N_("How far one step moves the input: in grey levels, or for features in standard deviations."),
        .scope = DV_FOR_DEGREES,
        .defaults = {10, 10, 10, 10},
        .place = DV_SHOWN_FIRST,
        .slider = {0.1, 255, true},
    },
    {
        NUMBER("threshold", threshold, -1e6, 1e6),
        .needs = "criterion=nc",
        .work = DV_WORK_COVERAGE,
        .label = N_("Threshold"),
        .help = N_("The value that a neuron must exceed to count as covered."),
        .defaults = {0.25, 0.25, 0.25, 0.25},
        .place = DV_SHOWN_FIRST,
        .slider = {0, 1, false},
    },
    {
        NUMBER("margin", margin, 0, 1e6),
        .label = N_("How sure (margin)"),
        .help = N_("The lead that each model's top logit needs in a finding; for values, a share of the gap; "
                   "for tags, the distance of a tag's logit from 0."),
        .defaults = {0, 0, 0, 2},
        .place = DV_SHOWN_FIRST,
        .slider = {0, 5, false},
    },
    {
        NUMBER("gap", gap, 1e-9, 1e15),
        .label = N_("Gap"),
        .help = N_("How far apart two values must be to count as a disagreement."),
        .defaults = {0.2, 0.2, 0.2, 0.2},
        .place = DV_SHOWN_FIRST,
        .scope = DV_FOR_VALUES,
        .slider = {0.01, 2, true},
    },
    {
        WHOLE("additions", additions, 1, DV_MAX_VOCABULARY),
        .unset = "all",
        .unset_label = N_("All"),
        .label = N_("Added per step"),
        .help = N_("How many of the features that promise a gain one step switches on, the best first."),
        .defaults = {1, 1, DV_UNSET, 1},
        .place = DV_SHOWN_FIRST,
        .scope = DV_FOR_LISTS,
    },
    {
        WHOLE("target", target, 0, DV_MAX_MODELS - 1),
        .counts = DV_COUNTS_MODELS,
        .unset = "random",
        .unset_label = N_("Random"),
        .label = N_("Model to push"),
        .help = N_("The model to push away from the others."),
        .defaults = {DV_UNSET, DV_UNSET, 0, DV_UNSET},
        .place = DV_SHOWN_FIRST,
    },
    {
        FIELD("oracle", oracle, DV_KIND_CHOICE),
        .choices = dv_oracle_names,
        .choice_labels = DV_NAMES(N_("Disagree"), N_("Leave the label"), N_("Change answer")),
        .label = N_("Until they"),
        .help = N_("What makes a finding: the models disagree, they leave the seed's label, or they leave "
                   "the answer that they gave the seed."),
        .place = DV_SHOWN_FIRST,
    },
    {
        FIELD("mask", mask, DV_KIND_TEXT),
        .accepts = dv_mask_is_valid,
        .scope = DV_FOR_IMAGES,
        .label = N_("Mask"),
        .help = N_("An image that is white where the input may change."),
        .place = DV_SHOWN_FIRST,
    },
    {
        FIELD("bounds", bounds, DV_KIND_TEXT),
        .group = DV_GROUP_CHANGE,
        .accepts = are_bounds,
        .scope = DV_FOR_IMAGES,
        .label = N_("Bounds"),
        .help = N_("The grey levels that a changed value stays within, as 20:230, or as three such ranges "
                   "with commas between."),
    },
    {
        NUMBER("camera-contrast", camera_contrast, 0, 1),
        .group = DV_GROUP_CHANGE,
        .label = N_("Most contrast"),
        .help = N_("The share by which the contrast may rise or fall."),
    },
    {
        NUMBER("camera-colour", camera_colour, 0, 1),
        .group = DV_GROUP_CHANGE,
        .label = N_("Most colour"),
        .help = N_("The share by which each colour may rise or fall."),
    },
    {
        NUMBER("camera-blur", camera_blur, 0, 32),
        .group = DV_GROUP_CHANGE,
        .label = N_("Most blur"),
        .help = N_("The σ, in pixels, of the strongest Gaussian blur."),
    },
    {
        NUMBER("camera-shift", camera_shift, 0, 1),
        .group = DV_GROUP_CHANGE,
        .label = N_("Most shift"),
        .help = N_("How far the image may move, as a share of its side."),
    },
    {
        NUMBER("camera-rotation", camera_rotation, 0, 180),
        .group = DV_GROUP_CHANGE,
        .label = N_("Most rotation"),
        .help = N_("How far the image may turn, in degrees."),
    },
    {
        NUMBER("camera-zoom", camera_zoom, 0, 0.9),
        .group = DV_GROUP_CHANGE,
        .label = N_("Most zoom"),
        .help = N_("The share by which the image may grow or shrink."),
    },
    {
        NUMBER("warp-shift", warp_shift, 0, 1),
        .group = DV_GROUP_CHANGE,
        .label = N_("Most warp"),
        .help = N_("How far each point of the grid may move, as a share of the image's shorter side."),
    },
    {
        WHOLE("warp-grid", warp_grid, 2, 64),
        .group = DV_GROUP_CHANGE,
        .label = N_("Grid points"),
        .help = N_("How many points the grid has along each side. Fewer give a smoother warp."),
        .defaults = {7, 7, 7, 7},
    },
    {
        NUMBER("weather-limit", weather_limit, 0.01, 10),
        .group = DV_GROUP_CHANGE,
        .label = N_("Heaviest weather"),
        .help = N_("How thick the fog, shadow, glare or rain can get. At 1 a person still sees the picture."),
        .defaults = {1, 1, 1, 1},
    },
    {
        WHOLE("passes", passes, 1, 1000000),
        .unset = "any",
        .unset_label = N_("Any"),
        .label = N_("Passes"),
        .help = N_("The budget for each seed. One model's forward pass counts a half, and so does its "
                   "backward pass."),
        .defaults = {DV_UNSET, DV_UNSET, DV_UNSET, DV_UNSET},
        .first_if = "strategy!=ascent",
    },
    {
        WHOLE("max-steps", max_steps, 1, 100000),
        .label = N_("Step limit"),
        .help = N_("After how many steps to give up on a seed."),
        .defaults = {50, 50, 50, 50},
    },
    {
        WHOLE("rect-width", rect_width, 1, DV_MAX_PIXELS),
        .group = DV_GROUP_CHANGE,
        .counts = DV_COUNTS_COLUMNS,
        .label = N_("Rectangle width"),
        .help = N_("The width of the rectangle, in pixels."),
    },
    {
        WHOLE("rect-height", rect_height, 1, DV_MAX_PIXELS),
        .group = DV_GROUP_CHANGE,
        .counts = DV_COUNTS_ROWS,
        .label = N_("Rectangle height"),
        .help = N_("The height of the rectangle, in pixels."),
    },
    {
        WHOLE("rect-x", rect_x, 0, DV_MAX_PIXELS),
        .group = DV_GROUP_CHANGE,
        .counts = DV_COUNTS_COLUMNS,
        .unset = "auto",
        .unset_label = N_("Auto"),
        .label = N_("Rectangle left"),
        .help = N_("The rectangle's first column, in place of its placement."),
        .defaults = {DV_UNSET, DV_UNSET, DV_UNSET, DV_UNSET},
    },
    {
        WHOLE("rect-y", rect_y, 0, DV_MAX_PIXELS),
        .group = DV_GROUP_CHANGE,
        .counts = DV_COUNTS_ROWS,
        .unset = "auto",
        .unset_label = N_("Auto"),
        .label = N_("Rectangle top"),
        .help = N_("The rectangle's first row, in place of its placement."),
        .defaults = {DV_UNSET, DV_UNSET, DV_UNSET, DV_UNSET},
    },
    {
        CHOICE("rect-placement", rect_placement, "gradient", "centre", "corner"),
        .group = DV_GROUP_CHANGE,
        .choice_labels = DV_NAMES(N_("By gradient"), N_("Centre"), N_("Corner")),
        .label = N_("Placement"),
        .help = N_("Where the rectangle goes: where the gradient promises most, in the centre, or top left."),
        .defaults = {DV_RECT_BY_GRADIENT, DV_RECT_CENTRE, DV_RECT_CORNER, DV_RECT_BY_GRADIENT},
    },
    {
        WHOLE("dirt-size", dirt_size, 1, DV_MAX_PIXELS),
        .group = DV_GROUP_CHANGE,
        .counts = DV_COUNTS_COLUMNS,
        .label = N_("Spot size"),
        .help = N_("The side of one spot of dirt, in pixels."),
    },
    {
        CHOICE("dirt-placement", dirt_placement, "gradient", "random"),
        .group = DV_GROUP_CHANGE,
        .choice_labels = DV_NAMES(N_("By gradient"), N_("Random")),
        .label = N_("Placement"),
        .help = N_("Where each spot goes: where the gradient promises most, or anywhere."),
        .defaults = {DV_DIRT_BY_GRADIENT, DV_DIRT_RANDOM, DV_DIRT_RANDOM, DV_DIRT_BY_GRADIENT},
    },
    {
        CHOICE("light-rule", light_rule, "sweep", "sign", "mean"),
        .group = DV_GROUP_CHANGE,
        .choice_labels = DV_NAMES(N_("To and fro"), N_("By sign"), N_("By mean")),
        .label = N_("Light moves"),
        .help =
            N_("Sweep to one limit and then the other, follow the mean gradient's sign, or its size too."),
        .defaults = {DV_LIGHT_SWEEP, DV_LIGHT_SIGN, DV_LIGHT_MEAN, DV_LIGHT_SWEEP},
    },
    {
        WHOLE("light-limit", light_limit, 1, 255),
        .group = DV_GROUP_CHANGE,
        .label = N_("Light limit"),
        .help = N_("The largest change of brightness, in grey levels."),
        .defaults = {128, 128, 255, 128},
    },
    {
        NUMBER("light-gain", light_gain, 0, 1e6),
        .group = DV_GROUP_CHANGE,
        .label = N_("Light gain"),
        .help = N_("What the mean gradient is multiplied by, when light moves by it."),
        .defaults = {1, 1, 1, 1},
    },
    {
        NUMBER("max-linf", max_linf, 0, 1e6),
        .zero_label = N_("No limit"),
        .group = DV_GROUP_CHANGE,
        .label = N_("L∞ budget"),
        .help = N_("The most that any one value may change, with pixels in 0..1 and features in standard "
                   "deviations; 0 for no limit."),
    },
    {
        NUMBER("max-l2", max_l2, 0, 1e6),
        .zero_label = N_("No limit"),
        .group = DV_GROUP_CHANGE,
        .first_if = "strategy=cover|variety",
        .label = N_("L2 budget"),
        .help = N_("The greatest L2 distance from the seed, with pixels in 0..1 and features in standard "
                   "deviations; 0 for no limit."),
    },
    {
        SWITCH("opposite-signs", opposite_signs),
        .group = DV_GROUP_FINDING,
        .label = N_("Opposite signs"),
        .help = N_("Count a gap only if the values are not all of one sign, as the authors' code does."),
        .defaults = {false, false, true, false},
        .scope = DV_FOR_VALUES,
    },
    {
        CHOICE("score", score, "margin", "probability", "logit"),
        .group = DV_GROUP_PUSH,
        .choice_labels = DV_NAMES(N_("Margin"), N_("Probability"), N_("Logit")),
        .label = N_("Score"),
        .help = N_("How to measure a model's belief in the seed's class. For values, a margin is the gap to "
                   "the farthest model."),
        .defaults = {DV_SCORE_MARGIN, DV_SCORE_PROBABILITY, DV_SCORE_LOGIT, DV_SCORE_MARGIN},
    },
    {
        NUMBER("margin-cap", margin_cap, 0, 1e6),
        .group = DV_GROUP_PUSH,
        .label = N_("Margin cap"),
        .help = N_("The margin above which the other models need no holding."),
        .defaults = {2, 2, 2, 2},
        .scope = DV_FOR_CLASSES,
    },
    {
        WHOLE("to-class", to_class, 0, G_MAXINT),
        .place = DV_SHOWN_BY_VERDICTS,
        .counts = DV_COUNTS_CLASSES,
        .unset = "nearest",
        .unset_label = N_("Nearest"),
        .scope = DV_FOR_CLASSES,
        .label = N_("Turn it into"),
        .help = N_("The class to push the target model toward."),
        .defaults = {DV_UNSET, DV_UNSET, DV_UNSET, DV_UNSET},
    },
    {
        CHOICE("rival", rival, "nearest", "unlike"),
        .place = DV_SHOWN_BY_VERDICTS,
        .choice_labels = DV_NAMES(N_("The nearest class"), N_("Something unlike it")),
        .needs = "to-class=nearest",
        .scope = DV_FOR_ONE_CLASS,
        .label = N_("Or else into"),
        .help = N_("With no class to push toward: take the nearest, or one that is plainly unlike the seed."),
    },
    {
        SWITCH("only-to-class", only_to_class),
        .group = DV_GROUP_FINDING,
        .scope = DV_FOR_ONE_CLASS,
        .label = N_("Only that class counts"),
        .help = N_("Make a finding only if the dissenter gives the class that it is pushed toward."),
    },
    {
        WHOLE("patience", patience, 0, 100000),
        .zero_label = N_("No limit"),
        .group = DV_GROUP_PUSH,
        .label = N_("Patience"),
        .help =
            N_("After how many steps without progress a random target gives way to the next; 0 for never."),
        .defaults = {5, 0, 0, 5},
    },
    {
        PIECES("neuron-term", neuron_term, DV_NEURON_TERMS, dv_neuron_term_pieces),
        .group = DV_GROUP_NEURONS,
        .label = N_("λ2 pushes"),
        .help = N_("One uncovered neuron in each model, or a soft count of them all, with both terms scaled "
                   "to the same length."),
        .defaults = {DV_NEURON_TERM_ONE, DV_NEURON_TERM_ONE, DV_NEURON_TERM_ONE, DV_NEURON_TERM_SOFT_COUNT},
    },
    {
        WHOLE("neuron-draws", neuron_draws, 1, 1000),
        .group = DV_GROUP_NEURONS,
        .label = N_("Draws per neuron"),
        .help = N_("How many uncovered neurons to draw at random; the most active of them is pushed."),
        .defaults = {8, 1, 1, 8},
    },
    {
        WHOLE("neuron-steps", neuron_steps, 0, 100000),
        .zero_label = N_("All"),
        .group = DV_GROUP_NEURONS,
        .label = N_("Steps per neuron"),
        .help = N_("For how many steps to push one neuron; 0 for the whole ascent."),
        .defaults = {10, 1, 0, 10},
    },
    {
        SWITCH("hold-neurons", hold_neurons),
        .group = DV_GROUP_NEURONS,
        .label = N_("Hold neurons"),
        .help = N_("Once a neuron is over the threshold, keep it there and push it no further."),
        .defaults = {true, false, false, true},
    },
    {
        SWITCH("before-activation", before_activation),
        .group = DV_GROUP_NEURONS,
        .label = N_("Push before activation"),
        .help = N_("Push a neuron's value before its activation, where even a silent one has a gradient."),
        .defaults = {true, false, false, true},
    },
    {
        SWITCH("balance-neurons", balance_neurons),
        .group = DV_GROUP_NEURONS,
        .label = N_("Balance neurons"),
        .help = N_("Scale a neuron's term to its layer, so that λ2 means about the same everywhere."),
        .defaults = {true, false, false, true},
    },
    {
        CHOICE("gradient", gradient, "movable", "raw", "whole"),
        .choice_labels = DV_NAMES(N_("RMS 1"), N_("Raw"), N_("Whole RMS 1")),
        .scope = DV_FOR_DEGREES,
        .label = N_("Gradient"),
        .help = N_("Scale the gradient over the values that may move, not at all, or over the whole input."),
        .defaults = {DV_GRADIENT_MOVABLE, DV_GRADIENT_MOVABLE, DV_GRADIENT_WHOLE, DV_GRADIENT_MOVABLE},
    },
    {
        CHOICE("stop", stop, "any", "target", "all"),
        .group = DV_GROUP_FINDING,
        .choice_labels = DV_NAMES(N_("Any split"), N_("Target alone"), N_("All models")),
        .label = N_("Stop at"),
        .help = N_("Stop at any disagreement, or only when the target differs and the others agree. With "
                   "another oracle: once any model, the target or all have left."),
        .defaults = {DV_STOP_ANY, DV_STOP_TARGET, DV_STOP_ANY, DV_STOP_ANY},
    },
    {
        SWITCH("walk-back", walk_back),
        .group = DV_GROUP_FINDING,
        .label = N_("Walk back"),
        .help = N_("Go back along the last step to the smallest change that still splits the models."),
        .defaults = {true, false, false, true},
    },
    {
        SWITCH("valid-inputs", valid_inputs),
        .group = DV_GROUP_FINDING,
        .scope = DV_FOR_DEGREES,
        .label = N_("Valid inputs"),
        .help = N_("Test only inputs that can be saved. If off, nothing is rounded, pixels are not clipped, "
                   "and steps are in the "
                   "model's units."),
        .defaults = {true, true, false, true},
    },
    {
        FIELD("criterion", criterion, DV_KIND_CHOICE),
        .group = DV_GROUP_COVERAGE,
        .choices = dv_criterion_names,
        .first_if = "strategy=cover",
        .work = DV_WORK_COVERAGE,
        .choice_labels = DV_NAMES(N_("Threshold (NC)"), N_("Sections (KMNC)"), N_("Both corners (NBC)"),
                                  N_("Upper corner (SNAC)"), N_("Largest (TKNC)")),
        .label = N_("Criterion"),
        .help =
            N_("What covers a neuron: to exceed the threshold, to visit k sections of its training range, to "
               "leave that at both ends or at the top, or to be among its layer's k largest."),
    },
    {
        FIELD("unit", unit, DV_KIND_CHOICE),
        .group = DV_GROUP_COVERAGE,
        .choices = dv_unit_names,
        .work = DV_WORK_COVERAGE,
        .choice_labels = DV_NAMES(N_("A channel"), N_("An element")),
        .label = N_("A neuron is"),
        .help =
            N_("The mean of a whole feature map, as in DeepXplore, or each of its elements, as in MaXplore."),
    },
    {
        WHOLE("k", k, 1, 100000),
        .group = DV_GROUP_COVERAGE,
        .label = N_("Sections, or neurons (k)"),
        .help = N_("The number of sections, or of a layer's largest neurons."),
        .defaults = {10, 10, 10, 10},
        .needs = "criterion=kmnc|tknc",
        .first_if = "strategy=cover",
        .work = DV_WORK_COVERAGE,
    },
    {
        CHOICE("scale", scale, "layer", "none"),
        .group = DV_GROUP_COVERAGE,
        .needs = "criterion=nc",
        .work = DV_WORK_COVERAGE,
        .choice_labels = DV_NAMES(N_("By layer"), N_("None")),
        .label = N_("Neuron scale"),
        .help = N_("Scale each layer to 0..1 before comparing with the threshold, or compare raw values."),
    },
    {
        SWITCH("cover-disagreed", cover_disagreed),
        .group = DV_GROUP_COVERAGE,
        .work = DV_WORK_CAMPAIGN,
        .label = N_("Split seeds cover"),
        .help = N_("Let seeds on which the models already disagree count toward coverage."),
        .defaults = {true, false, true, true},
    },
    {
        NUMBER("coverage-goal", coverage_goal, 0, 1),
        .zero_label = N_("None"),
        .group = DV_GROUP_COVERAGE,
        .work = DV_WORK_CAMPAIGN,
        .label = N_("Coverage goal"),
        .help =
            N_("The share of its neurons that every model must reach for a run to end early; 0 for none."),
    },
    {
        WHOLE("rng-seed", rng_seed, 0, G_MAXINT),
        .label = N_("Random seed"),
        .help = N_("The number that all random choices follow from."),
    },
    {
        PIECES("baseline", baseline, DV_BASELINES, dv_baseline_pieces),
        .label = N_("Steps follow"),
        .help =
            N_("A rival with the same steps and constraint: random steps, the signs of one gradient at the "
               "seed, or TensorFuzz's mutations."),
    },
    {
        NUMBER("fuzz-distance", fuzz_distance, 0, 1e9),
        .label = N_("Novelty"),
        .help =
            N_("How far its logits must lie from those of every kept input for fuzzing to keep one more."),
        .defaults = {1, 1, 1, 1},
    },
    {
        WHOLE("from-seed", from_seed, 0, G_MAXINT),
        .label = N_("From seed"),
        .help = N_("The index of the first seed to use."),
        .place = DV_SHOWN_CAMPAIGN,
    },
    {
        WHOLE("to-seed", to_seed, 0, G_MAXINT),
        .counts = DV_COUNTS_SEEDS,
        .unset = "last",
        .label = N_("To seed"),
        .help = N_("The index of the last seed to use."),
        .defaults = {DV_UNSET, DV_UNSET, DV_UNSET, DV_UNSET},
        .place = DV_SHOWN_CAMPAIGN,
    },
    {
        WHOLE("from-class", from_class, 0, G_MAXINT),
        .counts = DV_COUNTS_CLASSES,
        .unset_label = N_("Any"),
        .unset = "any",
        .scope = DV_FOR_ONE_CLASS,
        .label = N_("Of class"),
        .help = N_("Use only the seeds with this label."),
        .defaults = {DV_UNSET, DV_UNSET, DV_UNSET, DV_UNSET},
        .place = DV_SHOWN_CAMPAIGN,
    },
    {
        WHOLE("first", first, 1, G_MAXINT),
        .counts = DV_COUNTS_SEEDS,
        .work = DV_WORK_CAMPAIGN | DV_WORK_COVERAGE,
        .unset = "all",
        .label = N_("Only the first"),
        .help = N_("Use only this many of the seeds, from the start."),
        .defaults = {DV_UNSET, DV_UNSET, DV_UNSET, DV_UNSET},
        .place = DV_SHOWN_CAMPAIGN,
    },
    {
        WHOLE("sample", sample, 1, G_MAXINT),
        .counts = DV_COUNTS_SEEDS,
        .unset = "all",
        .label = N_("Random sample"),
        .help = N_("Use only this many of the seeds, drawn at random."),
        .defaults = {DV_UNSET, DV_UNSET, DV_UNSET, DV_UNSET},
        .place = DV_SHOWN_CAMPAIGN,
    },
    {
        WHOLE("cycles", cycles, 1, G_MAXINT),
        .unset = "endless",
        .label = N_("Cycles"),
        .help =
            N_("How often to go through the seeds. “endless” goes on until a goal or a limit is reached."),
        .defaults = {1, 1, 1, 1},
        .place = DV_SHOWN_CAMPAIGN,
    },
    {
        WHOLE("max-findings", max_findings, 1, G_MAXINT),
        .unset = "none",
        .label = N_("Limit on findings"),
        .help = N_("Stop at this many findings."),
        .defaults = {DV_UNSET, DV_UNSET, DV_UNSET, DV_UNSET},
        .place = DV_SHOWN_CAMPAIGN,
    },
    {
        NUMBER("time-limit", time_limit, 0, 1e9),
        .zero_label = N_("No limit"),
        .label = N_("Time limit (seconds)"),
        .help = N_("Stop after this many seconds; 0 for no limit."),
        .place = DV_SHOWN_CAMPAIGN,
    },
    {
        WHOLE("round-size", round_size, 1, DV_MAX_BATCH),
        .label = N_("Round size"),
        .help = N_("How many seeds see the same coverage before it is brought up to date."),
        .defaults = {32, 32, 32, 32},
        .place = DV_SHOWN_NOWHERE,
    },
    {
        WHOLE("shard-index", shard_index, 0, G_MAXINT),
        .label = N_("Shard"),
        .help = N_("The I of --shard I/N."),
        .place = DV_SHOWN_NOWHERE,
    },
    {
        WHOLE("shard-count", shard_count, 1, G_MAXINT),
        .label = N_("Shards"),
        .help = N_("The N of --shard I/N."),
        .defaults = {1, 1, 1, 1},
        .place = DV_SHOWN_NOWHERE,
    },
};
