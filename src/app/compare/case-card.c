#include "app/compare/case-card.h"

#include "compare/evidence.h"
#include "draw/changes.h"
#include "draw/picture.h"

#define SIDE 104
#define GAP 4

#define CASE_KEY "dv-case"

static void draw(GtkWidget *area, const DvCanvas *canvas, DvBox box)
{
    const DvCase *entry = g_object_get_data(G_OBJECT(area), CASE_KEY);
    const DvShape shape = entry->before.shape;
    if (entry->before.features) {
        dv_changes_draw_brief(canvas, box, entry->before, entry->after);
        return;
    }
    for (int i = 0; i < (entry->id ? 3 : 1); i++) {
        const DvBox place = dv_picture_fit(shape, (DvBox){box.x + i * (SIDE + GAP), box.y, SIDE, SIDE});
        if (i < 2)
            dv_picture_draw(canvas, place, shape, (i == 0 ? entry->before : entry->after).pixels);
        else
            dv_picture_draw_change(canvas, place, shape, entry->before.pixels, entry->after.pixels,
                                   255 * dv_inputs_measure(entry->before, entry->after).linf);
    }
}

/* Takes the text. */
static GtkWidget *make_label(char *text, const char *style)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "tooltip-text", text, "xalign", 0.0,
                                    "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 1, NULL);
    gtk_widget_add_css_class(label, style);
    g_free(text);
    return label;
}

static GtkWidget *make_button(const char *label, const char *action, int seed)
{
    GtkWidget *button = gtk_button_new_with_label(label);
    gtk_widget_set_name(button, action + strlen("win."));
    gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "i", seed);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(button), action);
    return button;
}

GtkWidget *dv_case_card_new(DvComparison *comparison, const DvCase *entry)
{
    GtkBox *card = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 3));
    GtkBox *buttons = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6));
    GtkWidget *area = g_object_new(
        GTK_TYPE_DRAWING_AREA, "content-width", entry->id ? 3 * SIDE + 2 * GAP : SIDE, "content-height", SIDE,
        "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, "visible", entry->id || !entry->before.features, NULL);
    g_autofree char *facts = dv_case_describe(comparison, entry);
    g_object_set_data_full(G_OBJECT(area), "dv-comparison", dv_comparison_ref(comparison),
                           (GDestroyNotify)dv_comparison_unref);
    g_object_set_data(G_OBJECT(area), CASE_KEY, (gpointer)entry);
    dv_widget_set_name_for_readers(area, facts);
    dv_widget_set_drawing(area, G_CALLBACK(draw), area);
    gtk_box_append(card, area);
    for (int k = 0; k < 2; k++)
        gtk_box_append(card, make_label(dv_case_describe_answer(comparison, entry, k), "caption-heading"));
    gtk_box_append(card, make_label(g_steal_pointer(&facts), "caption"));
    gtk_box_append(buttons, make_button(_("Explore"), "win.explore-case", entry->seed));
    gtk_box_append(buttons, make_button(_("Why"), "win.explain-case", entry->seed));
    gtk_box_append(card, GTK_WIDGET(buttons));
    gtk_widget_add_css_class(GTK_WIDGET(card), "case");
    gtk_widget_set_size_request(GTK_WIDGET(card),
                                comparison->suite->n_classes > DV_FEW_CLASSES ? 2 * SIDE : 3 * SIDE / 2, -1);
    return GTK_WIDGET(card);
}
