#include "app/model/setup-model.h"

struct _DvSetupModel {
    DvViewModel parent;
    DvSetup setup;
};

/* Until a suite is open, choices are kept unchecked and shown over the table's defaults. */
static bool resolve(const DvSetup *setup, const DvChoices *choices, DvSettings *settings, GError **error)
{
    if (setup->suite)
        return dv_settings_resolve(setup->suite, choices, settings, error);

    DvChoices shown = *choices;
    for (int i = 0; i < DV_N_SETTINGS; i++)
        if (!choices->given[i])
            dv_choices_set(&shown, &dv_setting_table[i], dv_setting_table[i].defaults[DV_PRESET_GUIDED]);
    *settings = shown.values;
    return true;
}

DvChoices dv_choices_to_start_on(const DvSuite *suite)
{
    DvChoices choices = {0};
    bool has_twin = false;
    for (int k = 0; suite && k < suite->n_models; k++)
        has_twin |= suite->models[k].is_twin;
    if (suite && !has_twin && !cJSON_HasObjectItem(suite->settings, "preset"))
        dv_choices_set(&choices, dv_setting_find("preset"), DV_PRESET_CONFIDENT);
    if (suite && !has_twin && suite->n_classes > DV_FEW_CLASSES && !suite->task.tags &&
        !cJSON_HasObjectItem(suite->settings, "rival") && !cJSON_HasObjectItem(suite->settings, "strategy")) {
        dv_choices_set(&choices, dv_setting_find("rival"), DV_TOWARD_UNLIKE);
        dv_choices_set(&choices, dv_setting_find("only-to-class"), true);
    }
    if (suite && suite->first_settings)
        dv_choices_read_json(&choices, suite->first_settings, NULL);
    return choices;
}

DvSetupModel *dv_setup_model_new(DvDevice device)
{
    DvSetupModel *self = g_object_new(dv_setup_model_get_type(), NULL);
    self->setup = (DvSetup){.device = device, .chosen = DV_NO_NEURON_ID};
    dv_step_params_unpin(&self->setup.params);
    dv_setup_model_set_choices(self, &(DvChoices){0});
    return self;
}

const DvSetup *dv_setup_model_get(DvSetupModel *self)
{
    return &self->setup;
}

void dv_setup_model_set_suite(DvSetupModel *self, DvSuite *suite, DvSeeds *seeds)
{
    DvSetup *setup = &self->setup;
    const DvChoices wanted = setup->choices;
    setup->suite = dv_suite_ref(suite);
    setup->seeds = dv_seeds_ref(seeds);
    setup->chosen = suite->models[0].layers->n_neurons > 0 ? (DvNeuronId){0, 0} : DV_NO_NEURON_ID;
    DvChoices choices = dv_choices_to_start_on(suite);
    dv_setup_model_set_choices(self, &choices);
    dv_choices_lay_over(&choices, &wanted);
    dv_setup_model_set_choices(self, &choices);
}

void dv_setup_model_set_seeds(DvSetupModel *self, DvSeeds *seeds)
{
    dv_seeds_unref(self->setup.seeds);
    self->setup.seeds = dv_seeds_ref(seeds);
    dv_view_model_changed(&self->parent);
}

void dv_setup_model_set_device(DvSetupModel *self, DvDevice device)
{
    self->setup.device = device;
    dv_view_model_changed(&self->parent);
}

void dv_setup_model_set_painting(DvSetupModel *self, bool painting)
{
    self->setup.painting = painting;
    dv_view_model_changed(&self->parent);
}

void dv_setup_model_choose(DvSetupModel *self, DvNeuronId neuron)
{
    self->setup.chosen = neuron;
    dv_view_model_changed(&self->parent);
}

void dv_setup_model_pin(DvSetupModel *self, int model, int neuron)
{
    DvChoices choices = self->setup.choices;
    dv_choices_switch_strategy(&choices, DV_STRATEGY_ASCENT);
    if (neuron != DV_NO_NEURON && self->setup.params.settings.strategy != DV_STRATEGY_ASCENT)
        dv_setup_model_set_choices(self, &choices);
    self->setup.params.pins[model] = neuron;
    dv_view_model_changed(&self->parent);
}

/* Views hear of a refused choice too, so that they go back to the value that holds. */
bool dv_setup_model_set_choices(DvSetupModel *self, const DvChoices *choices)
{
    g_autoptr(GError) error = NULL;
    if (resolve(&self->setup, choices, &self->setup.params.settings, &error))
        self->setup.choices = *choices;
    dv_view_model_changed(&self->parent);
    return dv_view_model_check(&self->parent, error);
}

/* What a setting would be if it had not been chosen, or `otherwise` if the rest would then not fit. */
static double find_default(const DvSetup *setup, DvChoices choices, const DvSetting *setting,
                           double otherwise)
{
    DvSettings settings;
    dv_choices_unset(&choices, setting);
    return resolve(setup, &choices, &settings, NULL) ? dv_setting_get(setting, &settings) : otherwise;
}

/* To choose a preset is to want its values, so it overrides earlier choices wherever it has its own: in the
 * table, or under the present constraint and objective. */
static void yield_to_preset(const DvSetup *setup, DvChoices *choices, const DvSetting *preset)
{
    const DvChoices under_new = *choices;
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++) {
        if (setting == preset || !choices->given[setting - dv_setting_table])
            continue;
        const double before = find_default(setup, setup->choices, setting, 0);
        if (setting->defaults[setup->params.settings.preset] != setting->defaults[under_new.values.preset] ||
            find_default(setup, under_new, setting, before) != before)
            dv_choices_unset(choices, setting);
    }
}

/* Another model or layer need not have the element, channel or layer that was chosen in the last. */
static void let_go_of_target(const DvSetup *setup, DvChoices *choices, const DvSetting *changed)
{
    static const char *const names[] = {"element", "channel", "layer"};
    const int count = changed == dv_setting_find("layer")                                               ? 2
                      : changed == dv_setting_find("target") || changed == dv_setting_find("objective") ? 3
                                                                                                        : 0;
    DvSettings settings;
    for (int i = 0; i < count && !resolve(setup, choices, &settings, NULL); i++)
        dv_choices_unset(choices, dv_setting_find(names[i]));
}

/* Of a strategy and a setting that only an ascent can have, the later choice wins. */
static void settle_strategy(DvChoices *choices, const DvSetting *changed)
{
    const bool needs_ascent = changed->pieces == dv_objective_pieces || changed->pieces == dv_baseline_pieces;
    if (changed->pieces == dv_strategy_pieces)
        dv_choices_switch_strategy(choices, choices->values.strategy);
    else if (needs_ascent && dv_setting_get(changed, &choices->values) != 0)
        dv_choices_switch_strategy(choices, DV_STRATEGY_ASCENT);
}

void dv_setup_model_set_text(DvSetupModel *self, const DvSetting *setting, const char *text)
{
    g_autoptr(GError) error = NULL;
    DvChoices choices = self->setup.choices;
    double value = 0;
    if (dv_setting_parse(setting, _(setting->label), text, &value, &error)) {
        dv_choices_set(&choices, setting, value);
        if (setting == dv_setting_find("preset"))
            yield_to_preset(&self->setup, &choices, setting);
        let_go_of_target(&self->setup, &choices, setting);
        settle_strategy(&choices, setting);
    }
    dv_view_model_check(&self->parent, error);
    dv_setup_model_set_choices(self, &choices);
}

void dv_setup_model_set(DvSetupModel *self, const DvSetting *setting, double value)
{
    g_autofree char *text = dv_setting_format(setting, value);
    dv_setup_model_set_text(self, setting, text);
}

void dv_setup_model_reset(DvSetupModel *self, const DvSetting *setting)
{
    DvChoices choices = self->setup.choices;
    dv_choices_unset(&choices, setting);
    dv_setup_model_set_choices(self, &choices);
}

void dv_setup_model_restore(DvSetupModel *self, const DvChoices *choices, const DvStepParams *params)
{
    self->setup.params = *params;
    dv_setup_model_set_choices(self, choices);
}

void dv_setup_model_take_params(DvSetupModel *self, const DvStepParams *params)
{
    DvChoices choices = dv_settings_to_choices(self->setup.suite, &params->settings);
    dv_choices_take_campaign(&choices, &self->setup.choices);
    dv_setup_model_restore(self, &choices, params);
}

bool dv_setup_is_changed(const DvSetup *setup, const DvSetting *setting)
{
    const double value = dv_setting_get(setting, &setup->params.settings);
    return setup->choices.given[setting - dv_setting_table] &&
           find_default(setup, setup->choices, setting, value) != value;
}

bool dv_setup_fits(const DvSetup *setup, const DvDescription *run)
{
    if (!setup->suite || !dv_description_check_models(run, setup->suite, NULL))
        return false;
    const char *seeds = run->seeds.path ? run->seeds.path : setup->suite->seeds.path;
    return !seeds || g_str_equal(seeds, dv_seeds_get_source(setup->seeds)->path) ||
           !g_file_test(seeds, G_FILE_TEST_EXISTS);
}

const char *dv_setup_get_device_flag(const DvSetup *setup)
{
    return setup->device == DV_DEVICE_AUTO  ? ""
           : setup->device == DV_DEVICE_CPU ? " --device cpu"
                                            : " --device cuda";
}

static void clear(DvSetupModel *self)
{
    g_clear_pointer(&self->setup.seeds, dv_seeds_unref);
    g_clear_pointer(&self->setup.suite, dv_suite_unref);
}

DV_DEFINE_VIEW_MODEL(DvSetupModel, dv_setup_model, NULL, NULL, clear)
