#include "app/findings/campaign-bar.h"

#include "app/model/campaigner.h"
#include "app/model/review.h"
#include "app/setting-row.h"

struct _DvCampaignBar {
    GtkBox parent;
    GtkWidget *start, *pause, *resume, *cancel;
    GtkPopover *popover;
    GtkBox *rows;
    GtkProgressBar *progress;
    GtkLabel *status;

    DvSession *session;
};

G_DEFINE_FINAL_TYPE(DvCampaignBar, dv_campaign_bar, GTK_TYPE_BOX)

static void on_shown(DvCampaignBar *self)
{
    if (gtk_widget_get_first_child(GTK_WIDGET(self->rows)))
        return;
    gtk_box_append(self->rows, dv_setting_row_new(self->session, dv_setting_find("constraint")));
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++)
        if (setting->place == DV_SHOWN_CAMPAIGN)
            gtk_box_append(self->rows, dv_setting_row_new(self->session, setting));
    gtk_box_append(self->rows, dv_setting_row_new(self->session, dv_setting_find("coverage-goal")));
    gtk_box_append(self->rows, dv_setting_row_new(self->session, dv_setting_find("baseline")));
}

static void on_start(DvCampaignBar *self)
{
    gtk_popover_popdown(self->popover);
    dv_campaigner_start(dv_session_get_state(self->session)->campaigner, NULL);
}

static char *describe_run(const DvReview *review)
{
    const DvDescription *run = dv_review_get_run(review);
    if (!run || !review->folder)
        return g_strdup("");
    if (!run->complete)
        return g_strdup(dv_ending_describe(DV_ENDED_NOT));
    return g_strdup_printf(_("Seeds: %.0f. Found: %.0f. Not found: %.0f. Already disagreed: %.0f."),
                           (double)run->totals.seeds, (double)run->totals.found,
                           (double)run->totals.not_found, (double)run->totals.already_disagreed);
}

static void on_changed(DvCampaignBar *self, DvChanges changes)
{
    const DvState *state = dv_session_get_state(self->session);
    const DvCampaignPhase phase = state->campaigner->phase;
    DvHeadway headway = state->campaigner->headway;
    if (!(changes & (DV_CHANGED_CAMPAIGN | DV_CHANGED_REVIEW | DV_CHANGED_SUITE)))
        return;
    const bool idle = phase == DV_CAMPAIGN_NONE;
    gtk_widget_set_visible(self->start, idle);
    gtk_widget_set_sensitive(self->start, state->suite != NULL);
    gtk_widget_set_visible(self->pause, phase == DV_CAMPAIGN_RUNNING);
    gtk_widget_set_visible(self->resume,
                           phase == DV_CAMPAIGN_PAUSED || (idle && dv_review_can_resume(state->review)));
    gtk_widget_set_visible(self->cancel, !idle);
    gtk_widget_set_visible(GTK_WIDGET(self->progress), !idle);
    if (headway.done >= 0)
        gtk_progress_bar_set_fraction(self->progress, headway.done);
    else if (phase == DV_CAMPAIGN_RUNNING)
        gtk_progress_bar_pulse(self->progress);

    g_autofree char *text = idle ? describe_run(state->review)
                            : phase == DV_CAMPAIGN_RUNNING
                                ? dv_headway_describe(&headway)
                                : g_strdup_printf(_("Paused: %.0f tried, %.0f found"),
                                                  (double)headway.totals.seeds, (double)headway.totals.found);
    dv_label_print(self->status, "%s", text);
}

void dv_campaign_bar_bind(DvCampaignBar *self, DvSession *session)
{
    self->session = g_object_ref(session);
    dv_session_watch(session, G_CALLBACK(on_changed), self);
}

static void dv_campaign_bar_finalize(GObject *object)
{
    g_clear_object(&DV_CAMPAIGN_BAR(object)->session);
    G_OBJECT_CLASS(dv_campaign_bar_parent_class)->finalize(object);
}

static void dv_campaign_bar_class_init(DvCampaignBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = dv_campaign_bar_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("campaign-bar"));
    gtk_widget_class_bind_template_child(widget_class, DvCampaignBar, start);
    gtk_widget_class_bind_template_child(widget_class, DvCampaignBar, pause);
    gtk_widget_class_bind_template_child(widget_class, DvCampaignBar, resume);
    gtk_widget_class_bind_template_child(widget_class, DvCampaignBar, cancel);
    gtk_widget_class_bind_template_child(widget_class, DvCampaignBar, popover);
    gtk_widget_class_bind_template_child(widget_class, DvCampaignBar, rows);
    gtk_widget_class_bind_template_child(widget_class, DvCampaignBar, progress);
    gtk_widget_class_bind_template_child(widget_class, DvCampaignBar, status);
    gtk_widget_class_bind_template_callback(widget_class, on_shown);
    gtk_widget_class_bind_template_callback(widget_class, on_start);
}

static void dv_campaign_bar_init(DvCampaignBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
