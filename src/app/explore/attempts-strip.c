#include "app/explore/attempts-strip.h"

#include "draw/comparison.h"
#include "draw/picture.h"
#include "draw/signal.h"

enum {
    THUMBNAIL_WIDTH = 32,
    THUMBNAIL_HEIGHT = 42,
    CAPTION_HEIGHT = 12,
    MOST_DIFFERENCES = 6, /* That a thumbnail lists */
};

typedef struct {
    DvAttemptsStrip *strip;
    int index;
    GtkWidget *button, *thumbnail, *badge;
    GPtrArray *drawn; /* The frames that the thumbnail shows, or NULL */
} Slot;

struct _DvAttemptsStrip {
    GtkBox parent;
    GtkWidget *pin;
    GtkBox *thumbnails;
    DvAttemptsModel *model;
    const DvTimeline *timeline;
    Slot slots[DV_MOST_ATTEMPTS];
};

static const DvPastAscent *get_attempt(const Slot *slot)
{
    return dv_attempts_model_get(slot->strip->model, slot->index);
}

/* Its last input, over a star if that is a finding, and the count of its steps. */
static void draw(const Slot *slot, const DvCanvas *canvas, DvBox box)
{
    const DvAscent *end = dv_frames_get_last(slot->drawn)->ascent;
    const DvFeatures *features = end->suite->features;
    const DvBox room = {box.x, box.y, box.width, box.height - CAPTION_HEIGHT};
    DvTextStyle style = {.align = 0.5, .size = 10 / canvas->em, .room = box.width};
    g_autofree char *seed = g_strdup_printf("#%d", end->seed_index);
    g_autofree char *steps = g_strdup_printf("%d", end->step);
    if (!features) {
        dv_picture_draw(canvas, dv_picture_fit(end->suite->input, room), end->suite->input,
                        end->input.pixels);
    } else if (features->signal[0] > 0) {
        dv_signal_draw(canvas, room, end->seed, end->input);
    } else {
        dv_canvas_fill_box(canvas, room, 4, dv_palette_ink(canvas->dark, 0.08));
        dv_canvas_label(canvas, room, style, seed);
    }

    const bool found = end->state == DV_ASCENT_FOUND;
    const double y = box.y + box.height - CAPTION_HEIGHT / 2.0 + 1;
    const double width = dv_canvas_text(canvas, box.x + box.width / 2 + (found ? 5 : 0), y, style, steps);
    if (found)
        dv_canvas_star(canvas, box.x + (box.width - width) / 2 - 1, y, 4.8,
                       dv_palette_model(canvas->dark, end->blamed));
}

static char *name_attempt(const DvPastAscent *attempt)
{
    const DvFrame *end = dv_frames_get_last(attempt->frames);
    return g_strdup_printf(_("Attempt %d, seed %d, step %d: %s"), attempt->number, end->ascent->seed_index,
                           end->ascent->step, dv_frame_name_outcome(end));
}

/* Its name, and how its settings differ from those on screen. */
static char *describe(const Slot *slot)
{
    const DvTimeline *timeline = slot->strip->timeline;
    g_autofree char *name = name_attempt(get_attempt(slot));
    g_autoptr(GArray) contrasts =
        dv_contrast_settings(dv_frames_get_last(get_attempt(slot)->frames), dv_timeline_get_shown(timeline),
                             dv_timeline_get_shown_params(timeline));
    GString *text = g_string_new(name);
    for (guint i = 0; i < MIN(contrasts->len, MOST_DIFFERENCES); i++) {
        const DvContrast *contrast = &g_array_index(contrasts, DvContrast, i);
        g_string_append_c(text, '\n');
        g_string_append_printf(text, _("%s: %s (now %s)"), contrast->label, contrast->then, contrast->now);
    }
    g_string_append(text, contrasts->len > MOST_DIFFERENCES ? "\n…" : "");
    return g_string_free(text, FALSE);
}

static gboolean on_tooltip(const Slot *slot, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    g_autofree char *text = get_attempt(slot) ? describe(slot) : NULL;
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

static void make_menu(GtkMenuButton *button, gpointer data)
{
    const Slot *slot = data;
    const DvPastAscent *attempt = get_attempt(slot);
    if (!attempt)
        return;
    g_autoptr(GMenu) menu = g_menu_new();
    g_autoptr(GMenu) items = g_menu_new();
    g_autofree char *title = describe(slot);
    dv_menu_append_variant(items, _("Bring Back"), "win.bring-back", g_variant_new_int32(attempt->number));
    if (attempt->frames == slot->strip->timeline->pinned)
        g_menu_append(items, _("Unpin"), "win.unpin");
    else
        dv_menu_append_variant(items, _("Pin"), "win.pin-attempt", g_variant_new_int32(attempt->number));
    g_menu_append_section(menu, title, G_MENU_MODEL(items));
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

static void make_slot(DvAttemptsStrip *self, int index)
{
    Slot *slot = &self->slots[index];
    *slot = (Slot){self, index,
                   .thumbnail = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", THUMBNAIL_WIDTH,
                                             "content-height", THUMBNAIL_HEIGHT, "accessible-role",
                                             GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL),
                   .badge = g_object_new(GTK_TYPE_IMAGE, "icon-name", "view-pin-symbolic", "pixel-size", 10,
                                         "halign", GTK_ALIGN_END, "valign", GTK_ALIGN_START, NULL)};
    GtkWidget *overlay = g_object_new(GTK_TYPE_OVERLAY, "child", slot->thumbnail, NULL);
    gtk_overlay_add_overlay(GTK_OVERLAY(overlay), slot->badge);
    slot->button = g_object_new(GTK_TYPE_MENU_BUTTON, "child", overlay, "has-frame", FALSE, "direction",
                                GTK_ARROW_UP, "focus-on-click", FALSE, "has-tooltip", TRUE, NULL);
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(slot->button), make_menu, slot, NULL);
    g_signal_connect_swapped(slot->button, "query-tooltip", G_CALLBACK(on_tooltip), slot);
    dv_widget_set_drawing(slot->thumbnail, G_CALLBACK(draw), slot);
    gtk_box_append(self->thumbnails, slot->button);
}

static void show_attempt(Slot *slot, const DvPastAscent *attempt)
{
    const DvTimeline *timeline = slot->strip->timeline;
    const bool is_pinned = attempt->frames == timeline->pinned;
    if (slot->drawn == attempt->frames && is_pinned == gtk_widget_get_visible(slot->badge))
        return;
    g_clear_pointer(&slot->drawn, g_ptr_array_unref);
    slot->drawn = g_ptr_array_ref(attempt->frames);
    g_autofree char *name = name_attempt(attempt);
    g_autofree char *whole = g_strjoin(". ", name, is_pinned ? _("Pinned") : NULL, NULL);
    dv_widget_set_name_for_readers(slot->button, whole);
    dv_widget_set_name_for_readers(gtk_widget_get_first_child(slot->button), whole);
    gtk_widget_set_visible(slot->badge, is_pinned);
    gtk_widget_queue_draw(slot->thumbnail);
}

/* The button takes the pin away from an ascent that has it. */
static void show_pin(DvAttemptsStrip *self)
{
    const DvTimeline *timeline = self->timeline;
    const bool is_pinned = timeline->pinned && dv_frames_are_alike(timeline->frames, timeline->pinned);
    const char *action = is_pinned ? "win.unpin" : "win.pin";
    if (g_strcmp0(action, gtk_actionable_get_action_name(GTK_ACTIONABLE(self->pin))) == 0)
        return;
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self->pin), action);
    gtk_widget_set_tooltip_text(self->pin,
                                is_pinned ? _("Unpin (U)") : _("Pin This Ascent, to Compare With (K)"));
    dv_widget_set_name_for_readers(self->pin, is_pinned ? _("Unpin") : _("Pin"));
    dv_widget_set_class(self->pin, "pinning", is_pinned);
}

static void on_changed(DvAttemptsStrip *self)
{
    show_pin(self);
    for (int i = 0; i < DV_MOST_ATTEMPTS; i++) {
        Slot *slot = &self->slots[i];
        const DvPastAscent *attempt = dv_attempts_model_get(self->model, i);
        if (attempt && !slot->button)
            make_slot(self, i);
        if (slot->button)
            gtk_widget_set_visible(slot->button, attempt && !self->timeline->playback->presenting);
        if (!attempt) {
            g_clear_pointer(&slot->drawn, g_ptr_array_unref);
            continue;
        }
        show_attempt(slot, attempt);
        dv_widget_set_class(slot->button, "chosen",
                            dv_frames_are_alike(self->timeline->frames, attempt->frames));
    }
}

void dv_attempts_strip_bind(DvAttemptsStrip *self, DvAttemptsModel *model, const DvTimeline *timeline)
{
    self->model = model;
    self->timeline = timeline;
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

static void clear(DvAttemptsStrip *self)
{
    for (int i = 0; i < DV_MOST_ATTEMPTS; i++)
        g_clear_pointer(&self->slots[i].drawn, g_ptr_array_unref);
}

DV_DEFINE_VIEW(DvAttemptsStrip, dv_attempts_strip, GTK_TYPE_BOX, "attempts-strip", clear, (pin, thumbnails),
               (), ())
