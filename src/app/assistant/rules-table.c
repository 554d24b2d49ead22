#include "app/assistant/rules-table.h"

#include "app/widgets.h"
#include "base/text.h"

#include <math.h>

/* A drop-down is slow to make, so a few rows show all the columns in turn. */
enum {
    PAGE = 7,
    MOST_DOUBTS = 3,
    N_CHOICES = 3,
    N_BOUNDS = 2,
    GROUP = N_CHOICES + N_BOUNDS,
    N_FIELDS,
};

static const struct {
    const char *key, *title;
    const char *const *names, *const *labels;
} fields[N_FIELDS] = {
    {"use", N_("Use"), dv_use_names, (const char *const[]){N_("Feature"), N_("Label"), N_("Ignore"), NULL}},
    {"type", N_("Type"), dv_feature_type_names,
     (const char *const[]){N_("Real"), N_("Whole"), N_("0 or 1"), NULL}},
    {"may", N_("May"), dv_may_names,
     (const char *const[]){N_("Change freely"), N_("Increase"), N_("Decrease"), N_("Stay"), NULL}},
    {"min", N_("Least"), NULL, NULL},
    {"max", N_("Most"), NULL, NULL},
    {"group", N_("One-hot group"), NULL, NULL},
};

typedef struct {
    DvRulesTable *table;
    GtkLabel *name;
    GtkWidget *controls[N_FIELDS];
    double bounds[N_BOUNDS]; /* As the entries last showed them */
    const char *group;       /* Likewise, interned */
} Row;

struct _DvRulesTable {
    GtkBox parent;
    GtkEditable *search;
    GtkLabel *count, *range, *doubts;
    GtkWidget *earlier, *later;
    GtkGrid *grid;

    DvAssistantModel *model;
    Row rows[PAGE];
    int first;
    bool showing;
};

static void show_row(Row *row, const DvColumn *column)
{
    const bool is_other = !column || !g_str_equal(column->name, gtk_label_get_text(row->name));
    gtk_widget_set_visible(GTK_WIDGET(row->name), column != NULL);
    for (int i = 0; i < N_FIELDS; i++) {
        gtk_widget_set_visible(row->controls[i], column != NULL);
        gtk_widget_set_sensitive(row->controls[i], i == 0 || (column && column->use == DV_USE_FEATURE));
    }
    if (!column)
        return;
    gtk_label_set_text(row->name, column->name);
    gtk_widget_set_tooltip_text(GTK_WIDGET(row->name), column->name);
    const guint choices[N_CHOICES] = {column->use, column->type, column->may};
    for (int i = 0; i < N_FIELDS; i++) {
        g_autofree char *name = g_strdup_printf("%s: %s", column->name, _(fields[i].title));
        dv_widget_set_name_for_readers(row->controls[i], name);
        if (i < N_CHOICES)
            gtk_drop_down_set_selected(GTK_DROP_DOWN(row->controls[i]), choices[i]);
    }

    /* An entry that is being typed in is left alone. */
    for (int i = 0; i < N_BOUNDS; i++) {
        const double bound = i == 0 ? column->low : column->high;
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        if (is_other || bound != row->bounds[i])
            dv_entry_print_number(GTK_ENTRY(row->controls[N_CHOICES + i]),
                                  isfinite(bound) ? dv_text_from_number(text, bound) : "");
        row->bounds[i] = bound;
    }
    const char *group = g_intern_string(column->group ? column->group : "");
    if (is_other || group != row->group)
        dv_entry_print(GTK_ENTRY(row->controls[GROUP]), "%s", group);
    row->group = group;
}

static void show(DvRulesTable *self)
{
    const DvPreprocessingProbe *probe = dv_assistant_model_get(self->model)->probe;
    g_autofree char *wanted = dv_text_fold(gtk_editable_get_text(self->search));
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    g_autoptr(GString) doubts = g_string_new(NULL);
    int used = 0;
    int doubted = 0;
    for (guint i = 0; probe && probe->columns && i < probe->columns->len; i++) {
        DvColumn *column = &g_array_index(probe->columns, DvColumn, i);
        g_autofree char *name = dv_text_fold(column->name);
        g_autofree char *doubt = dv_column_describe_doubt(column);
        if (doubt && doubted++ < MOST_DOUBTS)
            g_string_append_printf(doubts, "%s%s", doubts->len > 0 ? " " : "", doubt);
        used += column->use == DV_USE_FEATURE;
        if (strstr(name, wanted))
            g_ptr_array_add(listed, column);
    }
    const int count = (int)listed->len;
    self->first = CLAMP(self->first, 0, MAX(count - 1, 0) / PAGE * PAGE);
    self->showing = true;
    for (int i = 0; i < PAGE; i++)
        show_row(&self->rows[i], self->first + i < count ? listed->pdata[self->first + i] : NULL);
    self->showing = false;
    dv_label_print(self->count, ngettext("%d feature", "%d features, in the file's order", used), used);
    dv_label_print(self->range, _("%d–%d of %d"), MIN(self->first + 1, count), MIN(self->first + PAGE, count),
                   count);
    dv_label_show(self->doubts, doubted > 0 ? doubts->str : NULL);
    gtk_widget_set_sensitive(self->earlier, self->first > 0);
    gtk_widget_set_sensitive(self->later, self->first + PAGE < count);
}

static void edit(const Row *row, int field, const char *value)
{
    g_autofree char *name = g_strdup(gtk_label_get_text(row->name));
    if (!row->table->showing)
        dv_assistant_model_set_rule(row->table->model, name, fields[field].key, value);
}

static void on_picked(GtkDropDown *control, GParamSpec *property, Row *row)
{
    for (int i = 0; i < N_CHOICES; i++)
        if (row->controls[i] == GTK_WIDGET(control))
            edit(row, i, fields[i].names[gtk_drop_down_get_selected(control)]);
}

static void take_bound(Row *row, int bound)
{
    GtkEntry *entry = GTK_ENTRY(row->controls[N_CHOICES + bound]);
    g_autofree char *text = dv_entry_dup_number(entry);
    dv_entry_print(entry, "%s", text);
    row->bounds[bound] = NAN;
    edit(row, N_CHOICES + bound, text);
}

static void on_least(Row *row)
{
    take_bound(row, 0);
}

static void on_most(Row *row)
{
    take_bound(row, 1);
}

static void on_group(Row *row)
{
    GtkEntry *entry = GTK_ENTRY(row->controls[GROUP]);
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(entry))));
    dv_entry_print(entry, "%s", text);
    row->group = g_intern_string(text);
    edit(row, GROUP, text);
}

static void on_searched(DvRulesTable *self)
{
    self->first = 0;
    show(self);
}

static void on_turned(DvRulesTable *self, GtkWidget *button)
{
    self->first += button == self->later ? PAGE : -PAGE;
    show(self);
}

static void on_changed(DvRulesTable *self)
{
    if (!dv_view_model_is_busy(DV_VIEW_MODEL(self->model)))
        show(self);
}

static void add_row(DvRulesTable *self, int index)
{
    Row *row = &self->rows[index];
    row->table = self;
    row->name = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0F, "hexpand", TRUE, "ellipsize",
                             PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 1, NULL);
    gtk_grid_attach(self->grid, GTK_WIDGET(row->name), 0, index + 1, 1, 1);
    for (int i = 0; i < N_FIELDS; i++) {
        g_autofree char *name = g_strdup_printf("rule-%d-%s", index, fields[i].key);
        if (i < N_CHOICES) {
            row->controls[i] = gtk_drop_down_new(dv_list_translate(fields[i].labels), NULL);
            g_signal_connect(row->controls[i], "notify::selected", G_CALLBACK(on_picked), row);
        } else {
            row->controls[i] = g_object_new(GTK_TYPE_ENTRY, "width-chars", 7, "max-width-chars", 7, "xalign",
                                            i == GROUP ? 0.0F : 1.0F, "placeholder-text", _("none"), NULL);
            dv_entry_watch(GTK_ENTRY(row->controls[i]),
                           G_CALLBACK(i == GROUP       ? on_group
                                      : i == N_CHOICES ? on_least
                                                       : on_most),
                           row);
        }
        gtk_widget_set_name(row->controls[i], name);
        gtk_grid_attach(self->grid, row->controls[i], i + 1, index + 1, 1, 1);
    }
}

GtkWidget *dv_rules_table_new(DvAssistantModel *model)
{
    DvRulesTable *self = g_object_new(dv_rules_table_get_type(), NULL);
    for (int i = 0; i <= N_FIELDS; i++)
        gtk_grid_attach(self->grid,
                        g_object_new(GTK_TYPE_LABEL, "label", i == 0 ? _("Column") : _(fields[i - 1].title),
                                     "xalign", 0.0F, "css-classes",
                                     (const char *const[]){"caption", "dim-label", NULL}, NULL),
                        i, 0, 1, 1);
    for (int i = 0; i < PAGE; i++)
        add_row(self, i);
    self->model = model;
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

DV_DEFINE_VIEW(DvRulesTable, dv_rules_table, GTK_TYPE_BOX, "rules-table", NULL,
               (search, count, range, doubts, earlier, later, grid), (on_searched, on_turned), ())
