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

static char *draw_algorithm(DvViewModel *lens, const DvCanvas *canvas, DvBox box)
{
    const DvSlowStep *step = dv_slowly_lens_get(DV_SLOWLY_LENS(lens));
    if (!step->anatomy)
        return NULL;
    dv_algorithm_draw(canvas, box, step->anatomy, step->phase);
    return dv_algorithm_describe(step->anatomy, step->phase);
}

static char *draw_objective(DvViewModel *lens, const DvCanvas *canvas, DvBox box)
{
    const DvSlowStep *step = dv_slowly_lens_get(DV_SLOWLY_LENS(lens));
    if (!step->anatomy)
        return NULL;
    dv_objective_draw(canvas, box, step->anatomy, step->phase);
    return dv_objective_describe(step->anatomy);
}

static char *draw_anatomy(DvViewModel *lens, const DvCanvas *canvas, DvBox box)
{
    const DvSlowStep *step = dv_slowly_lens_get(DV_SLOWLY_LENS(lens));
    if (!step->anatomy) {
        const char *why = dv_timeline_can_step(step->timeline)
                              ? _("Taking the step apart…")
                              : _("There is no step to take from this seed.");
        dv_canvas_text(canvas, box.width / 2, box.height / 2,
                       (DvTextStyle){.align = 0.5, .size = 1.2, .room = box.width}, why);
        return g_strdup(why);
    }
    dv_anatomy_draw(canvas, box, step->anatomy, step->phase);
    g_auto(DvNarration) told = dv_narrate_phase(step->anatomy, step->phase);
    return g_steal_pointer(&told.detail);
}

static char *draw_verdicts(DvViewModel *lens, const DvCanvas *canvas, DvBox box)
{
    const DvSlowStep *step = dv_slowly_lens_get(DV_SLOWLY_LENS(lens));
    const DvAnatomy *anatomy = step->anatomy;
    const DvFrame *frame = !anatomy                          ? dv_timeline_get_shown(step->timeline)
                           : step->phase == DV_PHASE_VERDICT ? anatomy->to
                                                             : anatomy->from;
    dv_predictions_draw(canvas, box, frame, anatomy ? anatomy->moved->target : DV_UNSET);
    return dv_predictions_describe(frame);
}

void dv_slow_view_bind(DvSlowView *self, DvSlowlyLens *lens)
{
    dv_drawing_bind(self->algorithm, DV_VIEW_MODEL(lens), draw_algorithm);
    dv_drawing_bind(self->objective, DV_VIEW_MODEL(lens), draw_objective);
    dv_drawing_bind(self->anatomy, DV_VIEW_MODEL(lens), draw_anatomy);
    dv_drawing_bind(self->verdicts, DV_VIEW_MODEL(lens), draw_verdicts);
}

static void dv_slow_view_class_init(DvSlowViewClass *class)
{
    g_type_ensure(DV_TYPE_DRAWING);
    DV_BIND_TEMPLATE(class, "slow-view", DvSlowView, phases, algorithm, objective, anatomy, verdicts);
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
