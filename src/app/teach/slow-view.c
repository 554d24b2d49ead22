#include "app/teach/slow-view.h"

#include "app/drawing.h"
#include "draw/algorithm.h"
#include "draw/anatomy-plot.h"
#include "draw/narration-phases.h"
#include "draw/predictions.h"

struct _DvSlowView {
    GtkBox parent;
    GtkBox *phases;
    DvDrawing *algorithm, *objective, *anatomy, *verdicts;
};

G_DEFINE_FINAL_TYPE(DvSlowView, dv_slow_view, GTK_TYPE_BOX)

static char *draw_algorithm(DvSession *session, const DvCanvas *canvas, DvBox box)
{
    const DvState *state = dv_session_get_state(session);
    if (!state->anatomy)
        return NULL;
    dv_algorithm_draw(canvas, box, state->anatomy, state->phase);
    return dv_algorithm_describe(state->anatomy, state->phase);
}

static char *draw_objective(DvSession *session, const DvCanvas *canvas, DvBox box)
{
    const DvState *state = dv_session_get_state(session);
    if (!state->anatomy)
        return NULL;
    dv_objective_draw(canvas, box, state->anatomy, state->phase);
    return dv_objective_describe(state->anatomy);
}

static char *draw_anatomy(DvSession *session, const DvCanvas *canvas, DvBox box)
{
    const DvState *state = dv_session_get_state(session);
    if (!state->anatomy) {
        const char *why = dv_session_can_step(session) ? _("Taking the step apart…")
                                                       : _("There is no step to take from this seed.");
        dv_canvas_text(canvas, box.width / 2, box.height / 2,
                       (DvTextStyle){.align = 0.5, .size = 1.2, .room = box.width}, why);
        return g_strdup(why);
    }
    dv_anatomy_draw(canvas, box, state->anatomy, state->phase);
    g_auto(DvNarration) told = dv_narrate_phase(state->anatomy, state->phase);
    return g_steal_pointer(&told.detail);
}

static char *draw_verdicts(DvSession *session, const DvCanvas *canvas, DvBox box)
{
    const DvState *state = dv_session_get_state(session);
    const DvAnatomy *anatomy = state->anatomy;
    const DvFrame *frame = !anatomy                           ? dv_state_get_shown(state)
                           : state->phase == DV_PHASE_VERDICT ? anatomy->to
                                                              : anatomy->from;
    dv_predictions_draw(canvas, box, frame, anatomy ? anatomy->moved->target : DV_UNSET);
    return dv_predictions_describe(frame);
}

void dv_slow_view_bind(DvSlowView *self, DvSession *session)
{
    const DvChanges changes = DV_CHANGED_LENS | DV_CHANGED_TIMELINE;
    dv_drawing_bind(self->algorithm, session, draw_algorithm, changes);
    dv_drawing_bind(self->objective, session, draw_objective, changes);
    dv_drawing_bind(self->anatomy, session, draw_anatomy, changes);
    dv_drawing_bind(self->verdicts, session, draw_verdicts, changes);
}

static void dv_slow_view_class_init(DvSlowViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    g_type_ensure(DV_TYPE_DRAWING);
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("slow-view"));
    gtk_widget_class_bind_template_child(widget_class, DvSlowView, phases);
    gtk_widget_class_bind_template_child(widget_class, DvSlowView, algorithm);
    gtk_widget_class_bind_template_child(widget_class, DvSlowView, objective);
    gtk_widget_class_bind_template_child(widget_class, DvSlowView, anatomy);
    gtk_widget_class_bind_template_child(widget_class, DvSlowView, verdicts);
}

static void dv_slow_view_init(DvSlowView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    for (DvPhase phase = 0; phase < DV_N_PHASES; phase++) {
        g_autofree char *text = g_strdup_printf("%d  %s", phase + 1, _(dv_phase_labels[phase]));
        GtkWidget *button =
            g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", text, "focus-on-click", FALSE, "action-name",
                         "win.phase", "action-target", g_variant_new_string(dv_phase_names[phase]), NULL);
        gtk_label_set_ellipsize(GTK_LABEL(gtk_button_get_child(GTK_BUTTON(button))), PANGO_ELLIPSIZE_END);
        gtk_box_append(self->phases, button);
    }
}
