/* Small things that the window's widgets share. */
#pragma once

#include "app/model/setup-model.h"
#include "app/view.h"

#define DV_APPLICATION_ID "org.diverge.Diverge"

/* A widget holds its summary under this key. */
#define DV_SUMMARY_KEY "dv-summary"

/* A canvas in the widget's style. */
DvCanvas dv_widget_begin_canvas(GtkWidget *widget, cairo_t *cr);
double dv_widget_get_em(GtkWidget *widget);
DvBox dv_widget_get_box(GtkWidget *widget);
/* The size of the first monitor. */
GdkRectangle dv_widget_get_screen(GtkWidget *widget);

/* Leaves the wheel to the list that holds a slider or a spin button. */
void dv_widget_ignore_wheel(GtkWidget *control);

void dv_widget_set_class(GtkWidget *widget, const char *css_class, bool on);
void dv_widget_set_name_for_readers(GtkWidget *widget, const char *name);

/* Has a drawing area drawn by `draw` (view, const DvCanvas *, DvBox). Screen readers are told the texts that
 * it drew. */
void dv_widget_set_drawing(gpointer area, GCallback draw, gpointer view);
/* The same, and it is drawn again whenever the model changes. */
void dv_widget_draw_model(gpointer area, GCallback draw, gpointer view, DvViewModel *model);
/* For the end of such a function: takes a summary to tell in place of those texts. */
void dv_canvas_summarise(const DvCanvas *canvas, char *summary);

/* The first widget with this name or of this type's name, or NULL. One that is on screen comes before the
 * others. */
GtkWidget *dv_widget_find(GtkWidget *within, const char *name);

/* Takes a controller, and connects its signals to the widget's handlers: pairs of a name and a GCallback, up
 * to NULL. */
void dv_widget_listen(GtkWidget *widget, gpointer controller, ...) G_GNUC_NULL_TERMINATED;

/* For the dispose() of a widget that is no container. */
void dv_widget_unparent_children(GtkWidget *widget);

/* Gives a child this place, or its least size if that is larger. */
void dv_widget_place(GtkWidget *child, int x, int y, int width, int height);
int dv_widget_measure_least(GtkWidget *widget, GtkOrientation orientation);

/* Does nothing if the text is the same, which saves a new layout. */
void dv_label_print(GtkLabel *label, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For a label of one line that fills its row: a text that is too long for that is set smaller, before it is
 * cut. */
void dv_headline_print(GtkLabel *label, const char *text);

/* Shows the label with this text, or hides it if there is none. */
void dv_label_show(GtkLabel *label, const char *text);

/* Keeps a model active for as long as its page is on screen. */
void dv_widget_activate_model(GtkWidget *page, DvViewModel *model);
/* Binds a bar to a model's progress, and shows one button while it is busy and the other while it is not. */
void dv_widgets_bind_job(DvViewModel *model, GtkProgressBar *bar, GtkWidget *stop, GtkWidget *start);

/* A drop-down's list of translated names, which end with NULL. */
GListModel *dv_list_translate(const char *const *names);
/* Lists `first`, which ends with NULL, and then `count` of `names`. */
void dv_drop_down_set_names(GtkDropDown *drop_down, const char *const *first, const char *const *names,
                            int count);
/* Lists the suite's models or classes, whichever a setting counts, after its label for none if it has one. */
void dv_drop_down_list_names(GtkDropDown *drop_down, const DvSetting *setting, const DvSuite *suite);
/* Shows each GtkStringObject in about that many letters, or with -1 in whatever room there is. */
GtkListItemFactory *dv_list_make_name_factory(int letters);
/* For names from the user's files, where a long one must not widen the button. */
void dv_drop_down_shorten(GtkDropDown *drop_down);
/* An item whose label is plain text, and whose action takes a string. */
void dv_menu_append(GMenu *menu, const char *label, const char *action, const char *target);
void dv_menu_append_variant(GMenu *menu, const char *label, const char *action, GVariant *target);

/* Calls `typed` (view) after Enter or when the focus leaves, if the text is not what was last printed. */
void dv_entry_watch(GtkEntry *entry, GCallback typed, gpointer view);
void dv_entry_print(GtkEntry *entry, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A number with a point, which is shown with the locale's decimal sign. */
void dv_entry_print_number(GtkEntry *entry, const char *number);
/* The text, trimmed, with a decimal comma as a point. Free it. */
char *dv_entry_dup_number(GtkEntry *entry);
/* Whether a key belongs to an entry, a popover or an accelerator, and so is no page's single key. */
bool dv_key_is_taken(GtkWidget *focus, GdkModifierType modifiers);
/* Whether it is an arrow key, and if so which way it points on the screen. */
bool dv_key_get_arrow(guint key, int *dx, int *dy);

/* Where a suite's heatmap lies in a widget, which keeps the layout until its size or its type changes. */
const DvHeatLayout *dv_widget_get_heat_layout(GtkWidget *widget, const DvSuite *suite, double margin);
/* Moves the chosen neuron through a heatmap, if the key is an arrow. */
bool dv_heat_layout_choose_by_key(DvSetupModel *model, const DvHeatLayout *layout, guint key);
