#include "app/findings/why-dialog.h"

#include "app/explore/why-view.h"
#include "draw/why-words.h"

G_DECLARE_FINAL_TYPE(DvWhyDialog, dv_why_dialog, DV, WHY_DIALOG, AdwWindow)

struct _DvWhyDialog {
    AdwWindow parent;
    GtkLabel *headline, *detail;
    DvWhyView *view;
    DvWhyModel *model;
};

static void on_changed(DvWhyDialog *self)
{
    const DvWhy *why = self->model ? dv_why_model_get(self->model)->why : NULL;
    g_auto(DvNarration) narration = why ? dv_why_narrate(why) : (DvNarration){0};
    dv_label_print(self->headline, "%s", why ? narration.headline : "");
    dv_label_print(self->detail, "%s", why ? narration.detail : "");
}

static void clear(DvWhyDialog *self)
{
    g_clear_pointer(&self->model, dv_why_model_let_go);
}

void dv_why_dialog_show(GtkWindow *window)
{
    const DvWorkspaceParts *parts = dv_shell_get_parts(window);
    const DvReview *review = dv_review_model_get(parts->review);
    const DvFinding *finding = dv_review_get_current(review);
    if (!finding) {
        dv_shell_notify(window, _("Choose a finding first."));
        return;
    }
    g_autofree char *title = g_strdup_printf(_("Why: Finding %s"), finding->id);
    DvWhyDialog *self =
        g_object_new(dv_why_dialog_get_type(), "transient-for", window, "title", title, "default-width",
                     MIN(gtk_widget_get_width(GTK_WIDGET(window)) - 40, 1240), "default-height",
                     MIN(gtk_widget_get_height(GTK_WIDGET(window)) - 20, 820), NULL);
    self->model = parts->why;
    dv_why_model_ask_finding(self->model, review->selection->catalog, finding);
    dv_why_view_bind(self->view, self->model, false);
    dv_view_model_watch(DV_VIEW_MODEL(self->model), G_CALLBACK(on_changed), self);
    gtk_window_present(GTK_WINDOW(self));
}

DV_DEFINE_VIEW(DvWhyDialog, dv_why_dialog, ADW_TYPE_WINDOW, "why-dialog", clear, (headline, detail, view), (),
               (dv_why_view))
