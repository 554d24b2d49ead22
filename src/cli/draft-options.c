#include "cli/draft-options.h"

#include "cli/command.h"
#include "cli/model-options.h"

void dv_draft_options_add_flags(DvDraftOptions *given, DvFlags *list)
{
    const DvFlag flags[] = {
        {"name", N_("What the window calls the suite."), N_("NAME"), .text = &given->name},
        {"seeds", N_("An image, a folder of images, or a CSV, IDX, npy, npz or CIFAR file."), N_("PATH"),
         .path = &given->seeds},
        {"labels", N_("A CSV, IDX or npy file with a label for each seed."), N_("FILE"),
         .path = &given->labels},
        DV_LABEL_CHOICE_FLAGS("", given->choices),
        {"classes", N_("A text file with a class's name on each line, or a JSON list of them."), N_("FILE"),
         .path = &given->classes},
        {"preprocessing", N_("Once for all models, or once for each. By default, the one that does best."),
         "auto|config|0..1|-1..1|0..255|imagenet|caffe|mnist|MEAN/STD[/bgr]|none|standard|range",
         .list = &given->preprocessing},
        {"output-name", N_("The output that holds the scores, if several could."), N_("NAME"),
         .list = &given->outputs},
        dv_size_flag(&given->size),
        {"signals", N_("Read a CSV or npy file as signals, even if it could hold pixels."),
         .on = &given->signals},
        {"resize", N_("How images of other proportions are fitted."), .whole = &given->fit,
         .choices = dv_fit_names},
        {"twin", N_("Add a twin of the first model. A lone model gets an int8 one by default."),
         "int8-per-channel|int8|float16|pruned:SHARE", .text = &given->twin},
        {"task", N_("Whether the models answer with a class, a value or tags."), .whole = &given->task,
         .choices = dv_draft_task_names},
        {"rule",
         N_("A column's use, type, may, min, max or one-hot group. * in its name stands for any text."),
         N_("COLUMN:KEY=VALUE,…"), .list = &given->rules},
        DV_NO_MORE_FLAGS,
    };
    *given = (DvDraftOptions){.fit = DV_UNSET, .task = DV_DRAFT_ANY_TASK};
    dv_flags_add_list(list, flags);
}

static bool set_preprocessing(DvDraft *draft, GStrv texts, GError **error)
{
    const int count = texts ? (int)g_strv_length(texts) : 0;
    if (count > 1 && count != draft->n_models)
        return dv_refuse(error, _("Give --preprocessing once for all models, or once for each."));
    for (int k = 0; count > 0 && k < draft->n_models; k++)
        if (!dv_draft_set_preprocessing(draft, k, texts[k % count], error))
            return false;
    return true;
}

static bool set_outputs(DvDraft *draft, GStrv names, GError **error)
{
    const int count = names ? (int)g_strv_length(names) : 0;
    if (count > 1 && count != draft->n_models)
        return dv_refuse(error, _("Give --output-name once for all models, or once for each."));
    for (int k = 0; count > 0 && k < draft->n_models; k++)
        dv_draft_set_output(draft, k, names[k % count]);
    return true;
}

/* From "COLUMN:KEY=VALUE,KEY=VALUE". */
static bool add_rule(DvDraft *draft, const char *text, GError **error)
{
    const char *colon = strrchr(text, ':');
    g_autofree char *name = g_strndup(text, colon ? colon - text : 0);
    g_auto(GStrv) pairs = g_strsplit(colon && colon[1] ? colon + 1 : " ", ",", -1);
    for (char **pair = pairs; *pair; pair++) {
        g_auto(GStrv) sides = g_strsplit(*pair, "=", 2);
        if (g_strv_length(sides) != 2)
            return dv_refuse(error, _("“%s” is no rule. Give one such as age:may=increase,max=120."), text);
        if (!dv_edits_add(draft->edits, name, sides[0], sides[1], error))
            return false;
    }
    return true;
}

bool dv_draft_options_apply(const DvDraftOptions *given, GStrv files, DvDraft *draft, GError **error)
{
    for (char **file = files; *file; file++) {
        g_autofree char *path = dv_locate_model(*file, error);
        if (!path)
            return false;
        /* With the seeds named, a file with no telling name is a model. */
        const DvDraftPart piece = dv_draft_part_guess(path);
        const bool is_model = piece == DV_DRAFT_PART_SEEDS &&
                              (given->seeds || draft->seeds.path || file == files) &&
                              !g_file_test(path, G_FILE_TEST_IS_DIR);
        if (!dv_draft_add(draft, is_model ? DV_DRAFT_PART_MODEL : piece, path, error))
            return false;
    }
    if ((given->seeds && !dv_draft_add(draft, DV_DRAFT_PART_SEEDS, given->seeds, error)) ||
        (given->labels && !dv_draft_add(draft, DV_DRAFT_PART_LABELS, given->labels, error)) ||
        (given->classes && !dv_draft_add(draft, DV_DRAFT_PART_CLASSES, given->classes, error)) ||
        (given->size && !dv_shape_parse(given->size, &draft->size, error)) ||
        (given->twin && !dv_draft_set_rival(draft, given->twin, error)))
        return false;
    for (int i = 0; given->rules && given->rules[i]; i++)
        if (!add_rule(draft, given->rules[i], error))
            return false;
    draft->seeds.label_column = g_strdup(given->choices.label_column);
    draft->seeds.label_order = given->choices.label_order;
    draft->task = (DvDraftTask)given->task;
    draft->has_signals = given->signals;
    draft->has_fit = given->fit != DV_UNSET;
    draft->fit = draft->has_fit ? (DvFit)given->fit : DV_FIT_STRETCH;
    draft->name = g_strdup(given->name);
    return set_preprocessing(draft, given->preprocessing, error) && set_outputs(draft, given->outputs, error);
}
