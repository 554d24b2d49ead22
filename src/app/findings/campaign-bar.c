#include "app/findings/campaign-bar.h"

#include "app/setting-row.h"

struct _DvCampaignBar {
    GtkBox parent;
    GtkWidget *start, *pause, *resume, *cancel;
    GtkPopover *popover;
    GtkBox *rows;
    GtkProgressBar *progress;
    GtkLabel *status;

    DvSetupModel *setup;
    const DvCampaignStatus *campaign;
    const DvReview *review;
};

static void on_shown(DvCampaignBar *self)
{
    if (gtk_widget_get_first_child(GTK_WIDGET(self->rows)))
        return;
    for (const char *const *name = DV_NAMES("strategy", "constraint"); *name; name++)
        gtk_box_append(self->rows, dv_setting_row_new(self->setup, NULL, dv_setting_find(*name)));
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++)
        if (setting->place == DV_SHOWN_CAMPAIGN)
            gtk_box_append(self->rows, dv_setting_row_new(self->setup, NULL, setting));
    gtk_box_append(self->rows, dv_setting_row_new(self->setup, NULL, dv_setting_find("coverage-goal")));
    gtk_box_append(self->rows, dv_setting_row_new(self->setup, NULL, dv_setting_find("baseline")));
}

static void on_start(DvCampaignBar *self)
{
    gtk_popover_popdown(self->popover);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.start-campaign", NULL);
}

static char *describe_run(const DvReview *review)
{
    const DvDescription *run = dv_review_get_run(review);
    if (!run || !review->folder)
        return g_strdup("");
    if (!run->complete)
        return g_strdup(dv_ending_describe(DV_ENDED_NOT));
    GString *text = g_string_new(NULL);
    g_string_printf(text, _("Seeds: %.0f. Found: %.0f. Not found: %.0f. Already disagreed: %.0f."),
                    (double)run->totals.seeds, (double)run->totals.found, (double)run->totals.not_found,
                    (double)run->totals.already_disagreed);
    if (run->totals.not_finite > 0)
        g_string_append_printf(g_string_append_c(text, ' '),
                               _("Of those not found, gave NaN or infinity: %.0f."),
                               (double)run->totals.not_finite);
    return g_string_free(text, FALSE);
}

static void on_changed(DvCampaignBar *self)
{
    const DvCampaignPhase phase = self->campaign->phase;
    DvHeadway headway = self->campaign->headway;
    const bool idle = phase == DV_CAMPAIGN_NONE;
    gtk_widget_set_visible(self->start, idle);
    gtk_widget_set_visible(self->pause, phase == DV_CAMPAIGN_RUNNING);
    gtk_widget_set_visible(self->resume,
                           phase == DV_CAMPAIGN_PAUSED || (idle && dv_review_can_resume(self->review)));
    gtk_widget_set_visible(self->cancel, !idle);
    gtk_widget_set_visible(GTK_WIDGET(self->progress), !idle);
    if (headway.done >= 0)
        gtk_progress_bar_set_fraction(self->progress, headway.done);
    else if (phase == DV_CAMPAIGN_RUNNING)
        gtk_progress_bar_pulse(self->progress);

    g_autofree char *text = idle ? describe_run(self->review)
                            : phase == DV_CAMPAIGN_RUNNING
                                ? dv_headway_describe(&headway)
                                : g_strdup_printf(_("Paused: %.0f tried, %.0f found"),
                                                  (double)headway.totals.seeds, (double)headway.totals.found);
    dv_label_print(self->status, "%s", text);
}

void dv_campaign_bar_bind(DvCampaignBar *self, DvReviewModel *review, DvCampaignModel *campaign,
                          DvSetupModel *setup)
{
    self->setup = setup;
    self->campaign = dv_campaign_model_get(campaign);
    self->review = dv_review_model_get(review);
    gtk_widget_set_sensitive(self->start, dv_setup_model_get(setup)->suite != NULL);
    dv_view_model_watch(DV_VIEW_MODEL(campaign), G_CALLBACK(on_changed), self);
    dv_view_model_watch(DV_VIEW_MODEL(review), G_CALLBACK(on_changed), self);
}

DV_DEFINE_VIEW(DvCampaignBar, dv_campaign_bar, GTK_TYPE_BOX, "campaign-bar", NULL,
               (start, pause, resume, cancel, popover, rows, progress, status), (on_shown, on_start), ())
