#include "app/teach/slow-view.h"

#include "draw/algorithm.h"
#include "draw/anatomy-plot.h"
#include "draw/narration-phases.h"
#include "draw/predictions.h"

struct _DvSlowView {
    GtkBox parent;
    GtkBox *phases;
    GtkWidget *algorithm, *objective, *anatomy, *verdicts;
};

static void draw_algorithm(DvSlowlyLens *lens, const DvCanvas *canvas, DvBox box)
{
    const DvSlowStep *step = dv_slowly_lens_get(lens);
    if (!step->anatomy)
        return;
    dv_algorithm_draw(canvas, box, step->anatomy, step->phase);
    dv_canvas_summarise(canvas, dv_algorithm_describe(step->anatomy, step->phase));
}

static void draw_objective(DvSlowlyLens *lens, const DvCanvas *canvas, DvBox box)
{
    const DvSlowStep *step = dv_slowly_lens_get(lens);
    if (!step->anatomy)
        return;
    dv_objective_draw(canvas, box, step->anatomy, step->phase);
    dv_canvas_summarise(canvas, dv_objective_describe(step->anatomy));
}

static void draw_anatomy(DvSlowlyLens *lens, const DvCanvas *canvas, DvBox box)
{
    const DvSlowStep *step = dv_slowly_lens_get(lens);
    if (!step->anatomy) {
        const char *why = dv_timeline_can_step(step->timeline)
                              ? _("Taking the step apart…")
                              : _("There is no step to take from this seed.");
        dv_canvas_text(canvas, box.width / 2, box.height / 2,
                       (DvTextStyle){.align = 0.5, .size = 1.2, .room = box.width}, why);
        return;
    }
    dv_anatomy_draw(canvas, box, step->anatomy, step->phase);
    g_auto(DvNarration) told = dv_narrate_phase(step->anatomy, step->phase);
    dv_canvas_summarise(canvas, g_steal_pointer(&told.detail));
}

static void draw_verdicts(DvSlowlyLens *lens, const DvCanvas *canvas, DvBox box)
{
    const DvSlowStep *step = dv_slowly_lens_get(lens);
    const DvAnatomy *anatomy = step->anatomy;
    const DvFrame *frame = !anatomy                          ? dv_timeline_get_shown(step->timeline)
                           : step->phase == DV_PHASE_VERDICT ? anatomy->to
                                                             : anatomy->from;
    dv_predictions_draw(canvas, box, frame, anatomy ? anatomy->moved->target : DV_UNSET);
    dv_canvas_summarise(canvas, dv_predictions_describe(frame));
}

void dv_slow_view_bind(DvSlowView *self, DvSlowlyLens *lens)
{
    for (DvPhase phase = 0; phase < DV_N_PHASES; phase++) {
        g_autofree char *text = g_strdup_printf("%d  %s", phase + 1, _(dv_phase_labels[phase]));
        GtkWidget *button =
            g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", text, "focus-on-click", FALSE, "action-name",
                         "win.phase", "action-target", g_variant_new_string(dv_phase_names[phase]), NULL);
        gtk_label_set_ellipsize(GTK_LABEL(gtk_button_get_child(GTK_BUTTON(button))), PANGO_ELLIPSIZE_END);
        gtk_box_append(self->phases, button);
    }
    dv_widget_draw_model(self->algorithm, G_CALLBACK(draw_algorithm), lens, DV_VIEW_MODEL(lens));
    dv_widget_draw_model(self->objective, G_CALLBACK(draw_objective), lens, DV_VIEW_MODEL(lens));
    dv_widget_draw_model(self->anatomy, G_CALLBACK(draw_anatomy), lens, DV_VIEW_MODEL(lens));
    dv_widget_draw_model(self->verdicts, G_CALLBACK(draw_verdicts), lens, DV_VIEW_MODEL(lens));
}

DV_DEFINE_VIEW(DvSlowView, dv_slow_view, GTK_TYPE_BOX, "slow-view", NULL,
               (phases, algorithm, objective, anatomy, verdicts), (), ())
