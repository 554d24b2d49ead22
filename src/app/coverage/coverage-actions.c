/* The window's actions for the Coverage page. */
#include "app/actions.h"

/* At the default λ2 a pursued neuron would hardly move. Under the soft count, 1 already gives it half of each
 * step. */
static double get_least_lambda2(const DvSettings *settings)
{
    return settings->neuron_term == DV_NEURON_TERM_ONE ? 3 : 1;
}

/* Turns to Explore, with the chosen neuron as its target. */
static void on_pursue(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const DvWorkspaceParts *parts = dv_shell_get_parts(window);
    const DvSetup *setup = dv_shell_get_setup(window);
    if (setup->chosen.model < 0)
        return;
    dv_shell_turn(window, "explore");
    DvChoices choices = setup->choices;
    if (!dv_settings_use_oracle(&setup->params.settings))
        dv_choices_set(&choices, dv_setting_find("objective"), DV_OBJECTIVE_DEEPXPLORE);
    dv_choices_set(&choices, dv_setting_find("lambda2"),
                   MAX(setup->params.settings.lambda2, get_least_lambda2(&setup->params.settings)));
    dv_setup_model_set_choices(parts->setup, &choices);
    dv_setup_model_pin(parts->setup, setup->chosen.model, setup->chosen.neuron);
    dv_timeline_model_begin(parts->timeline, dv_timeline_model_get(parts->timeline)->seed);
    dv_shell_notify(window, _("Explore now pushes that neuron, with λ2 = %g. Press Play."),
                    setup->params.settings.lambda2);
}

static DvOptionsModel *find_options(GtkWindow *window)
{
    return dv_survey_model_get_options(dv_shell_get_parts(window)->survey);
}

void dv_coverage_actions_add(GtkWindow *window)
{
    static const DvModelAction calls[] = {
        {"start-survey", DV_PART(survey), .call = G_CALLBACK(dv_survey_model_start)},
        {"stop-survey", DV_PART(survey), .call = G_CALLBACK(dv_view_model_stop)},
        {"next-uncovered", DV_PART(survey), .call = G_CALLBACK(dv_survey_model_choose_uncovered)},
    };
    static const GActionEntry entries[] = {{.name = "pursue-neuron", .activate = on_pursue}};
    dv_shell_add_model_actions(window, calls, G_N_ELEMENTS(calls));
    dv_shell_add_actions(window, entries);
    dv_shell_add_option_actions(window, "survey", find_options);
}
