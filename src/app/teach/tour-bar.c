#include "app/teach/tour-bar.h"

struct _DvTourBar {
    AdwBin parent;
    GtkWidget *offer, *lesson, *show;
    GtkButton *next;
    GtkImage *sign;
    GtkLabel *title, *count, *say, *prompt;
    GMenu *lessons;

    const DvTour *tour;
    GtkWidget *page, *pointed;
    GPtrArray *listed; /* The lessons that the menu has */
};

const DvTour *dv_tour_bar_get_tour(DvTourBar *self)
{
    return self->tour;
}

static void scroll_to(GtkWidget *widget)
{
    GtkWidget *scrolled = gtk_widget_get_ancestor(widget, GTK_TYPE_SCROLLED_WINDOW);
    graphene_rect_t bounds;
    if (!scrolled || !gtk_widget_compute_bounds(widget, scrolled, &bounds))
        return;
    GtkAdjustment *adjustment = gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scrolled));
    const double top = gtk_adjustment_get_value(adjustment) + bounds.origin.y;
    gtk_adjustment_clamp_page(adjustment, top - 12, top + bounds.size.height + 12);
}

/* `name` may be NULL. */
static void point_at(DvTourBar *self, const char *name)
{
    GtkWidget *widget = name ? dv_widget_find(self->page, name) : NULL;
    if (widget == self->pointed)
        return;
    if (self->pointed)
        gtk_widget_remove_css_class(self->pointed, "pointed");
    g_set_weak_pointer(&self->pointed, widget);
    if (widget) {
        gtk_widget_add_css_class(widget, "pointed");
        scroll_to(widget);
    }
}

static void list_lessons(DvTourBar *self)
{
    g_clear_pointer(&self->listed, g_ptr_array_unref);
    self->listed = g_ptr_array_ref(self->tour->lessons);
    g_menu_remove_all(self->lessons);
    for (guint i = 0; i < self->listed->len; i++) {
        g_autofree char *label =
            g_strdup_printf("%u. %s", i + 1, _(((const DvLesson *)self->listed->pdata[i])->title));
        dv_menu_append_variant(self->lessons, label, "win.tour-go-to", g_variant_new_int32((int)i));
    }
}

static char *write_prompt(const DvTour *tour, const DvScene *scene)
{
    if (tour->status == DV_TOUR_NEEDS_SUITE)
        return g_strdup(_("This needs a suite and seeds of its own."));
    if (tour->status == DV_TOUR_SETTING_UP)
        return g_strdup(_("Setting the scene…"));
    return tour->status == DV_TOUR_ASKING && scene->ask ? dv_lesson_fill(scene->ask, tour->facts)
                                                        : g_strdup(tour->reply ? tour->reply : "");
}

static void on_changed(DvTourBar *self)
{
    const DvTour *tour = self->tour;
    const DvScene *scene = dv_tour_get_scene(tour);
    gtk_widget_set_visible(GTK_WIDGET(self), tour->status != DV_TOUR_OFF);
    if (tour->status !=
        DV_TOUR_OFF) { /* GTK 4.8 leaks the bar if a part with the focus is hidden right after it */
        gtk_widget_set_visible(self->offer, !scene);
        gtk_widget_set_visible(self->lesson, scene != NULL);
    }
    point_at(self, scene && (tour->status == DV_TOUR_ASKING || (tour->status == DV_TOUR_DONE && !scene->ask))
                       ? scene->point
                       : NULL);
    if (!scene)
        return;
    if (self->listed != tour->lessons)
        list_lessons(self);

    const DvLesson *lesson = tour->lessons->pdata[tour->lesson];
    const bool done = tour->status == DV_TOUR_DONE;
    g_autofree char *say = dv_lesson_fill(scene->say, tour->facts);
    g_autofree char *prompt = write_prompt(tour, scene);
    dv_label_print(self->title, "%s", _(lesson->title));
    if (lesson->plays)
        dv_label_print(self->count, _("Scene %d of %u"), tour->lesson + 1, tour->lessons->len);
    else
        dv_label_print(self->count, _("Lesson %d of %u, part %d of %u"), tour->lesson + 1, tour->lessons->len,
                       tour->scene + 1, lesson->scenes->len);
    dv_widget_set_class(GTK_WIDGET(self), "plays", lesson->plays);
    gtk_button_set_label(GTK_BUTTON(self->show), tour->status == DV_TOUR_NEEDS_SUITE ? _("Open Them")
                                                 : lesson->plays                     ? _("Play Again")
                                                                                     : _("Show Me"));
    dv_label_print(self->say, "%s", say);
    dv_label_print(self->prompt, "%s", prompt);
    gtk_image_set_from_icon_name(self->sign, !*prompt ? NULL
                                             : done   ? "object-select-symbolic"
                                                      : "go-next-symbolic");
    dv_widget_set_class(GTK_WIDGET(self->prompt), "ask", tour->status == DV_TOUR_ASKING);
    dv_widget_set_class(GTK_WIDGET(self->next), "suggested-action", done);
    gtk_button_set_label(self->next, dv_tour_is_at_end(tour) ? _("Finish") : _("Next"));
    gtk_widget_set_visible(self->show, scene->shown->len > 0 || tour->status == DV_TOUR_NEEDS_SUITE);
}

void dv_tour_bar_bind(DvTourBar *self, GtkWindow *window, GtkWidget *page)
{
    self->page = page;
    DvTourModel *model = dv_tour_model_new(window);
    self->tour = dv_tour_model_get(model);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

static void clear(DvTourBar *self)
{
    g_clear_weak_pointer(&self->pointed);
    g_clear_pointer(&self->listed, g_ptr_array_unref);
}

DV_DEFINE_VIEW(DvTourBar, dv_tour_bar, ADW_TYPE_BIN, "tour-bar", clear,
               (offer, lesson, show, next, sign, title, count, say, prompt, lessons), (), ())
