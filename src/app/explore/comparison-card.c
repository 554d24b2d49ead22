#include "app/explore/comparison-card.h"

#include "draw/comparison.h"

enum {
    COLUMNS = 3,
    VALUE_CHARS = 11, /* As in the heading of comparison-card.ui */
};

struct _DvComparisonCard {
    GtkBox parent;
    GtkWidget *settings, *results; /* Boxes of rows, each a box of three labels */
    GtkWidget *same;
    const DvTimeline *timeline;
};

static GtkWidget *add_row(GtkWidget *rows)
{
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
    for (int column = 0; column < COLUMNS; column++) {
        GtkWidget *cell =
            g_object_new(GTK_TYPE_LABEL, "xalign", column > 0 ? 1.0F : 0.0F, "yalign", 0.0F, "justify",
                         column > 0 ? GTK_JUSTIFY_RIGHT : GTK_JUSTIFY_LEFT, "wrap", TRUE, "wrap-mode",
                         PANGO_WRAP_WORD_CHAR, "width-chars", VALUE_CHARS, "max-width-chars",
                         column > 0 ? VALUE_CHARS : -1, "hexpand", column == 0, NULL);
        dv_widget_set_class(cell, "what", column == 0);
        gtk_box_append(GTK_BOX(row), cell);
    }
    gtk_box_append(GTK_BOX(rows), row);
    return row;
}

/* Rows that are left over are hidden. */
static void fill(GtkWidget *rows, const GArray *contrasts)
{
    GtkWidget *row = gtk_widget_get_first_child(rows);
    for (guint i = 0; row || i < contrasts->len; i++, row = gtk_widget_get_next_sibling(row)) {
        row = row ? row : add_row(rows);
        gtk_widget_set_visible(row, i < contrasts->len);
        if (i >= contrasts->len)
            continue;
        const DvContrast *contrast = &g_array_index(contrasts, DvContrast, i);
        const char *const texts[COLUMNS] = {contrast->label, contrast->then, contrast->now};
        GtkWidget *cell = gtk_widget_get_first_child(row);
        for (int column = 0; column < COLUMNS; column++, cell = gtk_widget_get_next_sibling(cell))
            dv_label_print(GTK_LABEL(cell), "%s", texts[column]);
    }
    gtk_widget_set_visible(rows, contrasts->len > 0);
}

static void on_changed(DvComparisonCard *self)
{
    const DvTimeline *timeline = self->timeline;
    if (!timeline->pinned)
        return;
    g_autoptr(GArray) settings =
        dv_contrast_settings(dv_frames_get_last(timeline->pinned), dv_timeline_get_shown(timeline),
                             dv_timeline_get_shown_params(timeline));
    g_autoptr(GArray) results = dv_contrast_results(timeline->pinned, timeline->frames, timeline->position,
                                                    &timeline->setup->params.settings);
    fill(self->settings, settings);
    fill(self->results, results);
    gtk_widget_set_visible(self->same, settings->len == 0);
}

void dv_comparison_card_bind(DvComparisonCard *self, DvTimelineModel *model)
{
    self->timeline = dv_timeline_model_get(model);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

DV_DEFINE_VIEW(DvComparisonCard, dv_comparison_card, GTK_TYPE_BOX, "comparison-card", NULL,
               (settings, results, same), (), ())
