#include "app/tune/axis-row.h"
#include "settings/relevance.h"

struct _DvAxisRow {
    GtkBox parent;
    GtkLabel *title;
    GtkDropDown *setting;
    GtkWidget *range;
    GtkEntry *low, *high, *count;

    DvSweepModel *model;
    const DvTuning *tuning;
    int axis;
    const DvSetting *listed[DV_N_SETTINGS + 1]; /* The second axis starts with NULL, for none */
    int n_listed;
    DvSweepAxis shown;
    bool syncing;
};

static void show(DvAxisRow *self)
{
    const DvSweepAxis *axis = &self->tuning->axes[self->axis];
    guint place = 0;
    while (self->listed[place] != axis->setting)
        place++;
    self->shown = *axis;
    self->syncing = true;
    gtk_drop_down_set_selected(self->setting, place);
    self->syncing = false;
    gtk_widget_set_visible(self->range, axis->setting && !axis->setting->choices);
    if (!axis->setting)
        return;
    g_autofree char *low = dv_setting_format(axis->setting, axis->values[0]);
    g_autofree char *high = dv_setting_format(axis->setting, axis->values[axis->count - 1]);
    dv_entry_print_number(self->low, low);
    dv_entry_print_number(self->high, high);
    dv_entry_print(self->count, "%d", axis->count);
}

static void on_picked(DvAxisRow *self)
{
    if (self->syncing)
        return;
    const DvSetting *setting = self->listed[gtk_drop_down_get_selected(self->setting)];
    DvSweepAxis axes[2] = {self->tuning->axes[0], self->tuning->axes[1]};
    const DvSweepAxis before = axes[self->axis];
    axes[self->axis] = (DvSweepAxis){0};
    if (setting)
        dv_sweep_axis_suggest(&axes[self->axis], setting, self->tuning->setup->suite,
                              &self->tuning->setup->params.settings);
    /* To pick the other axis's setting swaps the two. */
    if (setting && setting == axes[!self->axis].setting)
        axes[!self->axis] = before;
    if (!axes[0].setting) {
        axes[0] = axes[1];
        axes[1] = before;
    }
    dv_sweep_model_set_axes(self->model, axes);
    show(self);
}

static void on_typed(DvAxisRow *self)
{
    DvSweepAxis axes[2] = {self->tuning->axes[0], self->tuning->axes[1]};
    g_autofree char *low = dv_entry_dup_number(self->low);
    g_autofree char *high = dv_entry_dup_number(self->high);
    g_autofree char *count = dv_entry_dup_number(self->count);
    g_autofree char *text = g_strdup_printf("%s=%s:%s:%s", self->shown.setting->name, low, high, count);
    g_autoptr(GError) error = NULL;
    if (dv_sweep_axis_parse(&axes[self->axis], text, &error))
        dv_sweep_model_set_axes(self->model, axes);
    else
        dv_view_model_notify(DV_VIEW_MODEL(self->model), "%s", error->message);
    show(self);
}

/* Those that can matter in the suite, and one that an action has chosen. */
static void list_settings(DvAxisRow *self, const DvSuite *suite, const DvSetting *chosen)
{
    g_autoptr(GtkStringList) names =
        gtk_string_list_new(self->axis == 0 ? NULL : (const char *const[]){_("None"), NULL});
    const DvSetting *constraint = dv_setting_find("constraint");
    const DvSettings with_rules = {.constraint = DV_CONSTRAINT_RULES};
    int count = self->axis;
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++) {
        const bool matters =
            dv_setting_is_in_scope(setting, &suite->task, suite->features) &&
            (!suite->features || dv_setting_find_obstacle(setting, &with_rules) != constraint);
        if (setting == chosen ||
            (matters && !dv_setting_is_for_campaigns(setting) && setting->kind != DV_KIND_TEXT)) {
            self->listed[count++] = setting;
            gtk_string_list_append(names, _(setting->label));
        }
    }
    self->n_listed = count;
    self->syncing = true;
    gtk_drop_down_set_model(self->setting, G_LIST_MODEL(names));
    self->syncing = false;
}

static void on_changed(DvAxisRow *self)
{
    const DvSweepAxis *axis = &self->tuning->axes[self->axis];
    bool same = axis->setting == self->shown.setting && axis->count == self->shown.count;
    for (int i = 0; same && i < axis->count; i++)
        same = axis->values[i] == self->shown.values[i];
    bool listed = false;
    for (int i = 0; i < self->n_listed; i++)
        listed |= self->listed[i] == axis->setting;
    if (!listed)
        list_settings(self, self->tuning->setup->suite, axis->setting);
    if (!same || !listed)
        show(self);
}

void dv_axis_row_bind(DvAxisRow *self, DvSweepModel *model, int axis)
{
    const char *title = axis == 0 ? _("Try this setting") : _("Against this one");
    self->model = model;
    self->tuning = dv_sweep_model_get(model);
    self->axis = axis;

    gtk_label_set_text(self->title, title);
    dv_widget_set_name_for_readers(GTK_WIDGET(self->setting), title);
    dv_entry_watch(self->low, G_CALLBACK(on_typed), self);
    dv_entry_watch(self->high, G_CALLBACK(on_typed), self);
    dv_entry_watch(self->count, G_CALLBACK(on_typed), self);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

DV_DEFINE_VIEW(DvAxisRow, dv_axis_row, GTK_TYPE_BOX, "axis-row", NULL,
               (title, setting, range, low, high, count), (on_picked), ())
