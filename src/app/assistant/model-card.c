#include "app/assistant/model-card.h"

#include "assistant/advice.h"

struct _DvModelCard {
    GtkBox parent;
    GtkLabel *name, *facts, *evidence, *warning, *doubt;
    GtkWidget *choices, *custom, *recipe, *alert;
    GtkMenuButton *output;
    GtkEntry *mean, *std;
    GtkCheckButton *bgr;
    GtkWidget *buttons[DV_N_PREPROCESSINGS];
    GtkLabel *scores[DV_N_PREPROCESSINGS];

    DvAssistantModel *model;
    int index;
    bool showing;
};

static void on_remove(DvModelCard *self)
{
    dv_assistant_model_remove_model(self->model, self->index);
}

static void on_custom(DvModelCard *self)
{
    g_autofree char *text = g_strconcat(gtk_editable_get_text(GTK_EDITABLE(self->mean)), "/",
                                        gtk_editable_get_text(GTK_EDITABLE(self->std)),
                                        gtk_check_button_get_active(self->bgr) ? "/bgr" : "", NULL);
    if (!self->showing)
        dv_assistant_model_set_preprocessing(self->model, self->index, text);
}

static void on_choice(DvModelCard *self, GtkWidget *button)
{
    DvPreprocessing which = 0;
    while (self->buttons[which] != button)
        which++;
    if (which == DV_PREPROCESSING_CUSTOM)
        on_custom(self);
    else
        dv_assistant_model_set_preprocessing(self->model, self->index, dv_preprocessing_get_name(which));
}

static void print_channels(GtkEntry *entry, const double values[3])
{
    char texts[3][G_ASCII_DTOSTR_BUF_SIZE];
    for (int c = 0; c < 3; c++)
        g_ascii_formatd(texts[c], sizeof texts[c], "%.9g", values[c]);
    if (values[0] == values[1] && values[0] == values[2])
        dv_entry_print(entry, "%s", texts[0]);
    else
        dv_entry_print(entry, "%s, %s, %s", texts[0], texts[1], texts[2]);
}

static void show_choices(DvModelCard *self, const DvPreprocessingProbe *probe, const DvDraftModel *given)
{
    const DvProbedModel *model = &probe->models[self->index];
    const DvEvidence evidence = dv_advice_get_evidence(probe, model);
    for (DvPreprocessing which = 0; which < DV_N_PREPROCESSINGS; which++) {
        gtk_widget_set_visible(
            self->buttons[which],
            (which == DV_PREPROCESSING_CUSTOM && !probe->features) || model->answers[which] ||
                (which == DV_PREPROCESSING_CONFIG && model->has_config) || dv_probe_offers(probe, which));
        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->buttons[which]), which == model->chosen);
        if (model->answers[which] && evidence != DV_EVIDENCE_NORM &&
            dv_advice_is_constant(probe, model, which))
            dv_label_print(self->scores[which], "%s", _("constant"));
        else if (!model->answers[which] || evidence == DV_EVIDENCE_NONE)
            dv_label_print(self->scores[which], "–");
        else
            dv_label_print(self->scores[which], _("%.1f%%"),
                           100 * dv_advice_score(probe, model, which, evidence));
    }
    /* One's own starts from the one that is chosen. */
    const DvScaling scaling = dv_probed_model_get_scaling(
        model, given, given->has_custom ? DV_PREPROCESSING_CUSTOM : model->chosen);
    print_channels(self->mean, scaling.mean);
    print_channels(self->std, scaling.std);
    gtk_check_button_set_active(self->bgr, scaling.bgr);
    gtk_widget_set_visible(GTK_WIDGET(self->bgr), probe->input.channels > 1);
}

static void show_outputs(DvModelCard *self, GStrv names, const char *chosen)
{
    g_autoptr(GMenu) menu = g_menu_new();
    for (int i = 0; names && names[i] && g_utf8_validate(names[i], -1, NULL); i++) {
        g_autoptr(GString) label = g_string_new(names[i]);
        g_string_replace(label, "_", "__", 0);
        g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
        g_menu_item_set_action_and_target(item, "win.output-name", "(is)", self->index, names[i]);
        g_menu_append_item(menu, item);
    }
    gtk_menu_button_set_menu_model(self->output, G_MENU_MODEL(menu));
    gtk_menu_button_set_label(self->output, chosen ? chosen : _("Choose the Output"));
    gtk_widget_set_visible(GTK_WIDGET(self->output), names && names[1]);
}

static void show_probe(DvModelCard *self, const DvDrafting *drafting)
{
    const DvProbedModel *model = &drafting->probe->models[self->index];
    g_autofree char *facts = model->problem ? NULL : dv_advice_describe_model(drafting->probe, model);
    g_autofree char *warning =
        model->problem ? g_strdup(model->problem) : dv_advice_warn(drafting->probe, model);
    g_autofree char *doubt = model->problem ? NULL : dv_advice_describe_doubt(drafting->probe, model);
    g_autofree char *evidence = model->problem || drafting->probe->count == 0
                                    ? NULL
                                    : dv_advice_describe_evidence(drafting->probe, model);
    dv_label_show(self->evidence, evidence);
    dv_label_show(self->doubt, doubt);
    dv_label_print(self->facts, "%s", facts ? facts : "");
    dv_label_print(self->warning, "%s", warning ? warning : "");
    dv_widget_set_class(self->alert, "error", model->problem != NULL);
    dv_widget_set_class(self->alert, "warning", !model->problem);
    gtk_widget_set_visible(self->alert, warning != NULL);
    gtk_widget_set_visible(self->recipe,
                           model->lacks_architecture || (model->problem && model->architecture));
    gtk_widget_set_visible(self->choices, !model->problem);
    gtk_widget_set_visible(self->custom, !model->problem && model->chosen == DV_PREPROCESSING_CUSTOM);
    show_outputs(self, model->outputs, drafting->draft->models[self->index].output);
    show_choices(self, drafting->probe, &drafting->draft->models[self->index]);
}

static void on_changed(DvModelCard *self)
{
    const DvDrafting *drafting = dv_assistant_model_get(self->model);
    self->showing = true;
    gtk_widget_set_visible(GTK_WIDGET(self), self->index < drafting->draft->n_models);
    if (self->index < drafting->draft->n_models) {
        g_autofree char *name = dv_draft_dup_model_name(drafting->draft, self->index);
        dv_label_print(self->name, "%s", name);
        if (drafting->probe && !dv_view_model_is_busy(DV_VIEW_MODEL(self->model)))
            show_probe(self, drafting);
    }
    self->showing = false;
}

GtkWidget *dv_model_card_new(DvAssistantModel *model, int index)
{
    DvModelCard *self = g_object_new(dv_model_card_get_type(), NULL);
    dv_entry_watch(self->mean, G_CALLBACK(on_custom), self);
    dv_entry_watch(self->std, G_CALLBACK(on_custom), self);
    for (DvPreprocessing which = 0; which < DV_N_PREPROCESSINGS; which++) {
        GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
        self->scores[which] = g_object_new(GTK_TYPE_LABEL, "css-classes",
                                           (const char *const[]){"heading", "numeric", NULL}, NULL);
        gtk_box_append(GTK_BOX(box),
                       g_object_new(GTK_TYPE_LABEL, "label", dv_preprocessing_get_label(which), "css-classes",
                                    (const char *const[]){"caption", NULL}, NULL));
        gtk_box_append(GTK_BOX(box), GTK_WIDGET(self->scores[which]));
        self->buttons[which] = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "child", box, "name",
                                            dv_preprocessing_get_name(which), NULL);
        dv_widget_set_name_for_readers(self->buttons[which], dv_preprocessing_get_label(which));
        g_signal_connect_swapped(self->buttons[which], "clicked", G_CALLBACK(on_choice), self);
        gtk_box_append(GTK_BOX(self->choices), self->buttons[which]);
    }
    self->model = model;
    self->index = index;
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

DV_DEFINE_VIEW(DvModelCard, dv_model_card, GTK_TYPE_BOX, "model-card", NULL,
               (name, facts, evidence, warning, doubt, choices, custom, recipe, output, alert, mean, std,
                bgr),
               (on_remove, on_custom), ())
