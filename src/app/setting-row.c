#include "app/setting-row.h"

#include <math.h>

#include "app/explore/mask-painter.h"

/* On a logarithmic slider that can reach 0, this much of its start stands for 0. */
#define ZERO_STRETCH 0.04

struct _DvSettingRow {
    GtkBox parent;
    GtkLabel *title, *help;
    GtkWidget *reset, *line;
    GtkWidget *control; /* An entry, a drop-down, a switch, or the mask's buttons */
    GtkRange *slider;

    DvSession *session;
    const DvSetting *setting;
    GArray *choices; /* The values that a drop-down lists, or NULL if they count up */
    double unit;     /* What the slider's range is multiplied by in this suite */
    double shown;    /* The value in the entry */
    bool syncing, sliding;
};

G_DEFINE_FINAL_TYPE(DvSettingRow, dv_setting_row, GTK_TYPE_BOX)

static double to_slider(const DvSetting *setting, double value)
{
    const double start = setting->low == 0 ? ZERO_STRETCH : 0;
    if (!setting->slider.logarithmic)
        return (value - setting->slider.low) / (setting->slider.high - setting->slider.low);
    return value < setting->slider.low ? 0
                                       : start + (1 - start) * log(value / setting->slider.low) /
                                                     log(setting->slider.high / setting->slider.low);
}

/* Gives round numbers: hundredths of the range, or two digits. */
static double from_slider(const DvSetting *setting, double along)
{
    const double start = setting->low == 0 ? ZERO_STRETCH : 0;
    if (!setting->slider.logarithmic)
        return setting->slider.low + round(along * 100) * (setting->slider.high - setting->slider.low) / 100;
    if (along < start)
        return 0;
    const double value =
        setting->slider.low * pow(setting->slider.high / setting->slider.low, (along - start) / (1 - start));
    const double unit = pow(10, floor(log10(value)) - 1);
    return along >= 1 ? setting->slider.high : round(value / unit) * unit;
}

static bool lists_names(const DvSetting *setting)
{
    return setting->counts == DV_COUNTS_MODELS || setting->counts == DV_COUNTS_CLASSES;
}

static bool is_constraint(const DvSetting *setting)
{
    return g_str_equal(setting->name, "constraint");
}

static void on_slid(DvSettingRow *self)
{
    if (self->syncing)
        return;
    self->sliding = true;
    dv_session_slide(self->session, self->setting,
                     self->unit * from_slider(self->setting, gtk_range_get_value(self->slider)));
    self->sliding = false;
}

static void on_picked(DvSettingRow *self)
{
    if (self->syncing)
        return;
    if (GTK_IS_SWITCH(self->control))
        dv_session_set(self->session, self->setting, gtk_switch_get_active(GTK_SWITCH(self->control)));
    else if (self->choices)
        dv_session_set(
            self->session, self->setting,
            g_array_index(self->choices, double, gtk_drop_down_get_selected(GTK_DROP_DOWN(self->control))));

    else
        dv_session_set(self->session, self->setting,
                       (int)gtk_drop_down_get_selected(GTK_DROP_DOWN(self->control)) -
                           lists_names(self->setting));
}

static void on_typed(DvSettingRow *self)
{
    g_autofree char *text = self->setting->kind == DV_KIND_TEXT
                                ? g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->control))))
                                : dv_entry_dup_number(GTK_ENTRY(self->control));
    self->shown = NAN;
    if (*text)
        dv_session_set_text(self->session, self->setting, text);
    else
        dv_session_reset(self->session, self->setting);
}

/* After Enter the keys belong to the timeline again. */
static void on_entered(GtkWidget *self)
{
    if (!gtk_widget_get_ancestor(self, GTK_TYPE_POPOVER))
        gtk_root_set_focus(gtk_widget_get_root(self), NULL);
}

static void on_reset(DvSettingRow *self)
{
    dv_session_reset(self->session, self->setting);
}

static void list_names(DvSettingRow *self, const DvSuite *suite)
{
    const bool models = self->setting->counts == DV_COUNTS_MODELS;
    const char *names[DV_MAX_MODELS];
    for (int k = 0; k < suite->n_models; k++)
        names[k] = suite->models[k].name;
    dv_drop_down_set_names(
        GTK_DROP_DOWN(self->control), (const char *const[]){_(self->setting->unset_label), NULL},
        models ? names : (const char *const *)suite->classes, models ? suite->n_models : suite->n_classes);
}

/* A suite can add to the constraints, and each model has layers of its own. */
static void list_choices(DvSettingRow *self, GArray *taken)
{
    g_autoptr(GArray) before = self->choices;
    self->choices = taken;
    if (before && before->len == taken->len &&
        memcmp(before->data, taken->data, sizeof(double) * taken->len) == 0)
        return;
    g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
    for (guint i = 0; i < self->choices->len; i++)
        gtk_string_list_take(names,
                             dv_setting_describe(self->setting, g_array_index(self->choices, double, i)));
    gtk_drop_down_set_model(GTK_DROP_DOWN(self->control), G_LIST_MODEL(names));
}

static guint find_place(const DvSettingRow *self, double value)
{
    for (guint i = 0; self->choices && i < self->choices->len; i++)
        if (g_array_index(self->choices, double, i) == value)
            return i;
    return self->choices ? 0 : (int)value + lists_names(self->setting);
}

static void show_value(DvSettingRow *self, double value)
{
    if (GTK_IS_SWITCH(self->control)) {
        gtk_switch_set_active(GTK_SWITCH(self->control), value != 0);
    } else if (GTK_IS_DROP_DOWN(self->control)) {
        gtk_drop_down_set_selected(GTK_DROP_DOWN(self->control), find_place(self, value));
    } else if (GTK_IS_ENTRY(self->control) && value != self->shown) {
        g_autofree char *text = dv_setting_format(self->setting, value);
        dv_entry_print_number(GTK_ENTRY(self->control), text);
        if (!self->sliding && self->setting->slider.high > 0)
            gtk_range_set_value(self->slider, to_slider(self->setting, value / self->unit));
    }
    self->shown = value;
}

static void on_changed(DvSettingRow *self, DvChanges changes)
{
    const DvState *state = dv_session_get_state(self->session);
    const DvSetting *setting = self->setting;
    if (!state->suite || !(changes & DV_CHANGED_PARAMS))
        return;

    self->syncing = true;
    if (changes & DV_CHANGED_SUITE) {
        self->unit = dv_setting_get_unit(setting, state->suite);
        self->shown = NAN;
    }
    if (lists_names(setting) && (changes & DV_CHANGED_SUITE))
        list_names(self, state->suite);
    if (is_constraint(setting) && (changes & DV_CHANGED_SUITE))
        list_choices(self, dv_setting_list_choices(setting, state->suite));
    if (setting->counts == DV_COUNTS_LAYERS)
        list_choices(self, dv_settings_list_layers(&state->params.settings, state->suite));

    show_value(self, dv_setting_get(setting, &state->params.settings));
    self->syncing = false;

    const bool resets = !(GTK_IS_DROP_DOWN(self->control) && setting->place == DV_SHOWN_FIRST);
    gtk_widget_set_visible(self->reset, resets && dv_session_is_changed(self->session, setting));
    gtk_widget_set_visible(GTK_WIDGET(self),
                           dv_setting_matters(setting, &state->params.settings) &&
                               dv_setting_is_in_scope(setting, &state->suite->task, state->suite->features));
}

static GtkWidget *make_drop_down(const DvSetting *setting)
{
    GtkWidget *control =
        gtk_drop_down_new(setting->choice_labels ? dv_list_translate(setting->choice_labels) : NULL, NULL);
    if (setting->counts != DV_COUNTS_ANYTHING || is_constraint(setting))
        dv_drop_down_shorten(GTK_DROP_DOWN(control));
    return control;
}

static void add_control(DvSettingRow *self)
{
    const DvSetting *setting = self->setting;
    if (setting->kind == DV_KIND_SWITCH) {
        self->control = gtk_switch_new();
        g_signal_connect_swapped(self->control, "notify::active", G_CALLBACK(on_picked), self);
    } else if (setting->choices || lists_names(setting) || setting->counts == DV_COUNTS_LAYERS) {
        self->control = make_drop_down(setting);
        g_signal_connect_swapped(self->control, "notify::selected", G_CALLBACK(on_picked), self);
    } else if (g_str_equal(setting->name, "mask")) {
        self->control = dv_mask_buttons_new();
    } else {
        const int width = setting->kind == DV_KIND_TEXT ? 10 : 5;
        self->control = g_object_new(GTK_TYPE_ENTRY, "width-chars", width, "max-width-chars", width, "xalign",
                                     1.0F, NULL);
        gtk_widget_add_css_class(self->control, "numeric");
        dv_entry_watch(GTK_ENTRY(self->control), G_CALLBACK(on_typed), self);
        g_signal_connect_swapped(self->control, "activate", G_CALLBACK(on_entered), self);
    }
    gtk_widget_set_valign(self->control, GTK_ALIGN_CENTER);
    gtk_box_append(GTK_BOX(self->line), self->control);
}

GtkWidget *dv_setting_row_new(DvSession *session, const DvSetting *setting)
{
    DvSettingRow *self = g_object_new(DV_TYPE_SETTING_ROW, "name", setting->name, NULL);
    const bool slides = setting->slider.high > 0;
    g_autofree char *reset_name = g_strdup_printf(_("Reset %s"), _(setting->label));
    self->session = g_object_ref(session);
    self->setting = setting;
    self->shown = NAN;
    self->unit = 1;
    add_control(self);

    gtk_label_set_text(self->title, _(setting->label));
    gtk_label_set_text(self->help, _(setting->help));
    gtk_widget_set_visible(GTK_WIDGET(self->slider), slides);
    gtk_widget_set_visible(GTK_WIDGET(self->help), slides);
    gtk_widget_set_tooltip_text(self->line, slides ? NULL : _(setting->help));
    gtk_widget_set_tooltip_text(self->reset, reset_name);
    dv_widget_set_name_for_readers(self->reset, reset_name);
    dv_widget_set_name_for_readers(self->control, _(setting->label));
    dv_widget_set_name_for_readers(GTK_WIDGET(self->slider), _(setting->label));
    dv_session_watch(session, G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

static void dv_setting_row_finalize(GObject *object)
{
    g_clear_pointer(&DV_SETTING_ROW(object)->choices, g_array_unref);
    g_clear_object(&DV_SETTING_ROW(object)->session);
    G_OBJECT_CLASS(dv_setting_row_parent_class)->finalize(object);
}

static void dv_setting_row_class_init(DvSettingRowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = dv_setting_row_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("setting-row"));
    gtk_widget_class_bind_template_child(widget_class, DvSettingRow, line);
    gtk_widget_class_bind_template_child(widget_class, DvSettingRow, title);
    gtk_widget_class_bind_template_child(widget_class, DvSettingRow, reset);
    gtk_widget_class_bind_template_child(widget_class, DvSettingRow, slider);
    gtk_widget_class_bind_template_child(widget_class, DvSettingRow, help);
    gtk_widget_class_bind_template_callback(widget_class, on_reset);
    gtk_widget_class_bind_template_callback(widget_class, on_slid);
}

static void dv_setting_row_init(DvSettingRow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
