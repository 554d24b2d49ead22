/* Small things that the window's widgets share. */
#pragma once

#include <adwaita.h>

#include "app/model/setup-model.h"

#define DV_APPLICATION_ID "org.diverge.Diverge"
#define DV_UI(name) "/org/diverge/Diverge/ui/" name ".ui"

/* For a class_init(): sets the template, and binds the fields that are its children. */
#define DV_BIND_TEMPLATE(class, name, Type, ...)                                                             \
    gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(class), DV_UI(name));                       \
    DV_FOR_EACH(DV_BIND_CHILD, class, Type, __VA_ARGS__)
#define DV_BIND_CALLBACKS(class, ...) DV_FOR_EACH(DV_BIND_CALLBACK, class, , __VA_ARGS__)

#define DV_BIND_CHILD(class, Type, field)                                                                    \
    gtk_widget_class_bind_template_child(GTK_WIDGET_CLASS(class), Type, field);
#define DV_BIND_CALLBACK(class, Type, func)                                                                  \
    gtk_widget_class_bind_template_callback(GTK_WIDGET_CLASS(class), func);
/* Applies a macro to each of up to 32 names. Each scan of the result expands one more. */
#define DV_FOR_EACH(...) DV_SCAN(DV_SCAN(DV_SCAN(DV_SCAN(DV_APPLY(__VA_ARGS__)))))
#define DV_SCAN(...) DV_SAME(DV_SAME(DV_SAME(DV_SAME(DV_SAME(DV_SAME(DV_SAME(__VA_ARGS__)))))))
#define DV_SAME(...) __VA_ARGS__
#define DV_APPLY(macro, a, b, first, ...)                                                                    \
    macro(a, b, first) __VA_OPT__(DV_APPLY_LATER DV_NO_ARGUMENTS(macro, a, b, __VA_ARGS__))
#define DV_APPLY_LATER() DV_APPLY
#define DV_NO_ARGUMENTS ()

/* A widget holds its summary under this key. */
#define DV_SUMMARY_KEY "dv-summary"

/* A canvas in the widget's style. */
DvCanvas dv_widget_begin_canvas(GtkWidget *widget, cairo_t *cr);
double dv_widget_get_em(GtkWidget *widget);
DvBox dv_widget_get_box(GtkWidget *widget);
/* The size of the first monitor. */
GdkRectangle dv_widget_get_screen(GtkWidget *widget);

void dv_widget_set_class(GtkWidget *widget, const char *css_class, bool on);
void dv_widget_set_name_for_readers(GtkWidget *widget, const char *name);
/* What a drawn widget shows, for screen readers. Takes `summary`. */
void dv_widget_summarise(GtkWidget *widget, char *summary);
/* The same, for one whose own texts say it all. */
void dv_widget_summarise_canvas(GtkWidget *widget, const DvCanvas *canvas);

/* The first widget with this name or of this type's name, or NULL. */
GtkWidget *dv_widget_find(GtkWidget *within, const char *name);

/* For the dispose() of a widget that is no container. */
void dv_widget_unparent_children(GtkWidget *widget);

/* Gives a child this place, or its least size if that is larger. */
void dv_widget_place(GtkWidget *child, int x, int y, int width, int height);
int dv_widget_measure_least(GtkWidget *widget, GtkOrientation orientation);

/* Does nothing if the text is the same, which saves a new layout. */
void dv_label_print(GtkLabel *label, const char *format, ...) G_GNUC_PRINTF(2, 3);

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
/* Where a heatmap's cells lie in a widget. It is made anew when the size or the type has changed.
 */
typedef struct {
    DvHeatLayout *layout;
    DvBox box;
    double em;
} DvHeatCache;

const DvHeatLayout *dv_heat_cache_get(DvHeatCache *cache, const DvSuite *suite, GtkWidget *widget,
                                      double margin);
void dv_heat_cache_clear(DvHeatCache *cache);

/* Moves the chosen neuron through a heatmap, if the key is an arrow. */
bool dv_heat_layout_choose_by_key(DvSetupModel *model, const DvHeatLayout *layout, guint key);
