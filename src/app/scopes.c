#include "app/scopes.h"

static char *name_scope(DvScope scope, int count)
{
    return g_strdup_printf(
        scope == DV_SCOPE_EXPLORED ? ngettext("The %d found in Explore", "The %d found in Explore", count)
        : scope == DV_SCOPE_ALL    ? ngettext("The run's %d finding", "All the run's %d findings", count)
        : scope == DV_SCOPE_SHOWN  ? ngettext("The %d that is shown", "The %d that are shown", count)
                                   : ngettext("The %d that is selected", "The %d that are selected", count),
        count);
}

bool dv_scopes_list(GtkWindow *window, GtkDropDown *drop_down, DvScope scopes[DV_N_SCOPES])
{
    DvExportModel *exports = dv_shell_get_parts(window)->exports;
    const DvReview *review = dv_review_model_get(dv_shell_get_parts(window)->review);
    const bool reviewing = dv_shell_is_on(window, "findings");
    const guint picked = dv_export_model_count(exports, DV_SCOPE_PICKED);
    const bool narrowed = dv_review_count(review) < dv_export_model_count(exports, DV_SCOPE_ALL);
    const struct {
        DvScope scope;
        bool offered;
    } offers[] = {
        {DV_SCOPE_PICKED, reviewing && picked > 1},         {DV_SCOPE_SHOWN, reviewing && narrowed},
        {DV_SCOPE_EXPLORED, !reviewing || !review->folder}, {DV_SCOPE_ALL, review->folder != NULL},
        {DV_SCOPE_PICKED, reviewing && picked == 1},
    };
    g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
    int count = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(offers); i++) {
        const int findings = (int)dv_export_model_count(exports, offers[i].scope);
        if (offers[i].offered && findings > 0) {
            scopes[count++] = offers[i].scope;
            gtk_string_list_take(names, name_scope(offers[i].scope, findings));
        }
    }
    gtk_drop_down_set_model(drop_down, G_LIST_MODEL(names));
    if (count == 0)
        dv_shell_notify(
            window, _("There is nothing to export yet. Play until the models disagree, or run a campaign."));
    return count > 0;
}
