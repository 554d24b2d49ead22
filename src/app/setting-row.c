#include "app/setting-row.h"
#include "settings/relevance.h"

#include <math.h>

/* On a logarithmic slider that can reach 0, this much of its start stands for 0. */
#define ZERO_STRETCH 0.04

struct _DvSettingRow {
    GtkBox parent;
    GtkLabel *title, *help;
    GtkWidget *reset, *line;
    GtkWidget *control; /* An entry, a drop-down, a switch, or the mask's buttons */
    GtkRange *slider;

    DvSetupModel *model;
    DvLivePreview *live;
    const DvSetting *setting;
    GArray *choices; /* The values that a drop-down lists, or NULL if they count up */
    double unit;     /* What the slider's range is multiplied by in this suite */
    double shown;    /* The value in the entry */
    bool syncing, sliding;
    bool is_in_sidebar, is_first; /* There a setting may have a row in both parts, of which one is shown */
};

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

static void on_slid(DvSettingRow *self)
{
    if (self->syncing)
        return;
    const double value = self->unit * from_slider(self->setting, gtk_range_get_value(self->slider));
    self->sliding = true;
    if (self->live)
        dv_live_preview_slide(self->live, self->setting, value);
    else
        dv_setup_model_set(self->model, self->setting, value);
    self->sliding = false;
}

static void on_picked(DvSettingRow *self)
{
    if (self->syncing)
        return;
    if (GTK_IS_SWITCH(self->control))
        dv_setup_model_set(self->model, self->setting, gtk_switch_get_active(GTK_SWITCH(self->control)));
    else if (self->choices)
        dv_setup_model_set(
            self->model, self->setting,
            g_array_index(self->choices, double, gtk_drop_down_get_selected(GTK_DROP_DOWN(self->control))));
    else
        dv_setup_model_set(self->model, self->setting,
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
        dv_setup_model_set_text(self->model, self->setting, text);
    else
        dv_setup_model_reset(self->model, self->setting);
}

/* After Enter the keys belong to the timeline again. */
static void on_entered(GtkWidget *self)
{
    if (!gtk_widget_get_ancestor(self, GTK_TYPE_POPOVER))
        gtk_root_set_focus(gtk_widget_get_root(self), NULL);
}

static void on_reset(DvSettingRow *self)
{
    dv_setup_model_reset(self->model, self->setting);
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

/* An entry grows with its text, so that no digit is hidden. */
static void fit_entry(GtkEntry *entry)
{
    const char *text = gtk_editable_get_text(GTK_EDITABLE(entry));
    const char *shown =
        *text || !gtk_entry_get_placeholder_text(entry) ? text : gtk_entry_get_placeholder_text(entry);
    const int width = (int)CLAMP(g_utf8_strlen(shown, -1) + 1, 5, 13);
    g_object_set(entry, "width-chars", width, "max-width-chars", width, NULL);
}

/* A gap between steering angles is typed in radians, and shown everywhere else in degrees. */
static void show_title(DvSettingRow *self, const DvSetup *setup)
{
    g_autofree char *degrees = setup->suite->task.steering && g_str_equal(self->setting->name, "gap")
                                   ? dv_task_format(&setup->suite->task, setup->params.settings.gap)
                                   : NULL;
    dv_label_print(self->title, degrees ? _("%s (%s), in radians") : "%s", _(self->setting->label), degrees);
}

static void show_value(DvSettingRow *self, double value)
{
    if (GTK_IS_SWITCH(self->control)) {
        gtk_switch_set_active(GTK_SWITCH(self->control), value != 0);
    } else if (GTK_IS_DROP_DOWN(self->control)) {
        gtk_drop_down_set_selected(GTK_DROP_DOWN(self->control), find_place(self, value));
    } else if (GTK_IS_ENTRY(self->control) && value != self->shown) {
        g_autofree char *text = dv_setting_format(self->setting, value);
        dv_entry_print_number(GTK_ENTRY(self->control), value == 0 && self->setting->zero_label ? "" : text);
        if (!self->sliding && self->setting->slider.high > 0)
            gtk_range_set_value(self->slider, to_slider(self->setting, value / self->unit));
    }
    self->shown = value;
}

static void on_changed(DvSettingRow *self)
{
    const DvSetup *setup = dv_setup_model_get(self->model);
    const DvSetting *setting = self->setting;
    self->syncing = true;
    if (setting->counts == DV_COUNTS_LAYERS)
        list_choices(self, dv_settings_list_layers(&setup->params.settings, setup->suite));

    show_value(self, dv_setting_get(setting, &setup->params.settings));
    self->syncing = false;
    show_title(self, setup);

    const bool resets = !(GTK_IS_DROP_DOWN(self->control) && setting->place == DV_SHOWN_FIRST);
    gtk_widget_set_visible(self->reset, resets && dv_setup_is_changed(setup, setting));
    gtk_widget_set_visible(
        GTK_WIDGET(self),
        dv_setting_matters(setting, &setup->params.settings) &&
            (!self->is_in_sidebar ||
             dv_setting_is_shown_first(setting, &setup->params.settings) == self->is_first) &&
            dv_setting_is_in_scope(setting, &setup->suite->task, setup->suite->features));
}

static void add_drop_down(DvSettingRow *self)
{
    const DvSetting *setting = self->setting;
    const DvSuite *suite = dv_setup_model_get(self->model)->suite;
    const bool is_constraint = g_str_equal(setting->name, "constraint");
    self->control =
        gtk_drop_down_new(setting->choice_labels ? dv_list_translate(setting->choice_labels) : NULL, NULL);
    if (lists_names(setting))
        dv_drop_down_list_names(GTK_DROP_DOWN(self->control), setting, suite);
    else if (setting->counts != DV_COUNTS_ANYTHING || is_constraint)
        dv_drop_down_shorten(GTK_DROP_DOWN(self->control));
    if (is_constraint)
        list_choices(self, dv_setting_list_choices(setting, suite));
}

static GtkWidget *make_mask_buttons(void)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    gtk_widget_add_css_class(box, "linked");
    gtk_box_append(GTK_BOX(box), g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", _("Paint"), "action-name",
                                              "win.paint-mask", NULL));
    gtk_box_append(GTK_BOX(box),
                   g_object_new(GTK_TYPE_BUTTON, "label", _("Open…"), "action-name", "win.open-mask", NULL));
    return box;
}

static void add_control(DvSettingRow *self)
{
    const DvSetting *setting = self->setting;
    if (setting->kind == DV_KIND_SWITCH) {
        self->control = gtk_switch_new();
        g_signal_connect_swapped(self->control, "notify::active", G_CALLBACK(on_picked), self);
    } else if (setting->choices || lists_names(setting) || setting->counts == DV_COUNTS_LAYERS) {
        add_drop_down(self);
        g_signal_connect_swapped(self->control, "notify::selected", G_CALLBACK(on_picked), self);
    } else if (g_str_equal(setting->name, "mask")) {
        self->control = make_mask_buttons();
    } else {
        self->control = g_object_new(GTK_TYPE_ENTRY, "xalign", 1.0F, "placeholder-text",
                                     setting->zero_label ? _(setting->zero_label) : NULL, NULL);
        g_signal_connect(self->control, "changed", G_CALLBACK(fit_entry), NULL);
        fit_entry(GTK_ENTRY(self->control));
        gtk_widget_add_css_class(self->control, "numeric");
        dv_entry_watch(GTK_ENTRY(self->control), G_CALLBACK(on_typed), self);
        g_signal_connect_swapped(self->control, "activate", G_CALLBACK(on_entered), self);
    }
    gtk_widget_set_valign(self->control, GTK_ALIGN_CENTER);
    gtk_box_append(GTK_BOX(self->line), self->control);
}

GtkWidget *dv_setting_row_new(DvSetupModel *model, DvLivePreview *live, const DvSetting *setting)
{
    DvSettingRow *self = g_object_new(dv_setting_row_get_type(), "name", setting->name, NULL);
    const bool slides = setting->slider.high > 0;
    g_autofree char *reset_name = g_strdup_printf(_("Reset %s"), _(setting->label));
    self->model = model;
    self->live = live;
    self->setting = setting;
    self->shown = NAN;
    self->unit = dv_setting_get_unit(setting, dv_setup_model_get(model)->suite);
    add_control(self);
    dv_widget_ignore_wheel(GTK_WIDGET(self->slider));

    gtk_label_set_text(self->help, _(setting->help));
    gtk_widget_set_visible(GTK_WIDGET(self->slider), slides);
    gtk_widget_set_visible(GTK_WIDGET(self->help), slides);
    gtk_widget_set_tooltip_text(self->line, slides ? NULL : _(setting->help));
    gtk_widget_set_tooltip_text(self->reset, reset_name);
    dv_widget_set_name_for_readers(self->reset, reset_name);
    dv_widget_set_name_for_readers(self->control, _(setting->label));
    dv_widget_set_name_for_readers(GTK_WIDGET(self->slider), _(setting->label));
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

GtkWidget *dv_setting_row_new_for_sidebar(DvSetupModel *model, DvLivePreview *live, const DvSetting *setting,
                                          bool is_first)
{
    DvSettingRow *self = DV_SETTING_ROW(dv_setting_row_new(model, live, setting));
    self->is_in_sidebar = true;
    self->is_first = is_first;
    on_changed(self);
    return GTK_WIDGET(self);
}

GtkWidget *dv_setting_row_new_for_strip(DvSetupModel *model, DvLivePreview *live, const DvSetting *setting)
{
    DvSettingRow *self = DV_SETTING_ROW(dv_setting_row_new(model, live, setting));
    gtk_widget_set_visible(GTK_WIDGET(self->help), FALSE);
    gtk_widget_set_tooltip_text(self->line, _(setting->help));
    gtk_widget_set_valign(GTK_WIDGET(self), GTK_ALIGN_CENTER);
    return GTK_WIDGET(self);
}

static void clear(DvSettingRow *self)
{
    g_clear_pointer(&self->choices, g_array_unref);
}

DV_DEFINE_VIEW(DvSettingRow, dv_setting_row, GTK_TYPE_BOX, "setting-row", clear,
               (line, title, reset, slider, help), (on_reset, on_slid), ())
