/* The settings and pinned neurons that the next step obeys. */
#include "app/model/session-private.h"

/* Until a suite is open, choices are kept unchecked and shown over the table's defaults. */
static bool resolve(const DvSession *self, const DvChoices *choices, DvSettings *settings, GError **error)
{
    if (self->state.suite)
        return dv_settings_resolve(self->state.suite, choices, settings, error);

    DvChoices shown = *choices;
    for (int i = 0; i < DV_N_SETTINGS; i++)
        if (!choices->given[i])
            dv_choices_set(&shown, &dv_setting_table[i], dv_setting_table[i].defaults[DV_PRESET_GUIDED]);
    *settings = shown.values;
    return true;
}

void dv_session_adopt_params(DvSession *self, bool keep_choices)
{
    DvState *state = &self->state;
    g_autoptr(GError) error = NULL;
    dv_step_params_unpin(&state->params);
    if (keep_choices && resolve(self, &state->choices, &state->params.settings, &error))
        return;

    state->choices = (DvChoices){0};
    resolve(self, &state->choices, &state->params.settings, NULL); /* Opening has checked the suite's own */
    if (error)
        dv_session_notify(self, "%s", error->message);
}

void dv_session_follow_params(DvSession *self, const DvStepParams *params)
{
    DvState *state = &self->state;
    DvChoices choices = dv_settings_to_choices(state->suite, &params->settings);
    dv_choices_take_campaign(&choices, &state->choices);
    state->params = *params;
    state->choices = choices;
    resolve(self, &choices, &state->params.settings, NULL); /* Each half has fitted this suite */
}

static bool moves_focus(const DvSettings *a, const DvSettings *b)
{
    return a->objective != b->objective ||
           (b->objective != DV_OBJECTIVE_DEEPXPLORE &&
            (a->target != b->target || a->layer != b->layer || a->channel != b->channel ||
             a->element != b->element || a->top_k != b->top_k));
}

/* Views hear of a refused choice too, so that they go back to the value that holds. */
bool dv_session_set_choices(DvSession *self, const DvChoices *choices)
{
    g_autoptr(GError) error = NULL;
    const DvSettings before = self->state.params.settings;
    const DvSettings *now = &self->state.params.settings;
    if (resolve(self, choices, &self->state.params.settings, &error))
        self->state.choices = *choices;
    else
        dv_session_notify(self, "%s", error->message);
    if (self->state.suite && dv_settings_are_prepared(now, self->state.suite))
        dv_session_stop_profiling(self);

    /* The oracle decides whether a seed can be used at all, and so does the gap of the first step. */
    const bool judges_anew = self->state.suite && self->state.suite->task.regress &&
                             self->state.position == 0 &&
                             (now->gap != before.gap || now->opposite_signs != before.opposite_signs);
    if (self->state.suite && (dv_settings_get_oracle(now) != dv_settings_get_oracle(&before) || judges_anew ||
                              (self->state.position == 0 && moves_focus(&before, now))))
        dv_session_begin(self, self->state.seed);

    dv_session_advance(self, DV_CHANGED_PARAMS);
    return !error;
}

/* To choose a preset is to want its values, so it overrides earlier choices wherever it has its own. */
static void yield_to_preset(DvChoices *choices, DvPreset from, DvPreset to)
{
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++)
        if (setting->defaults[from] != setting->defaults[to])
            dv_choices_unset(choices, setting);
}

/* Another model or layer need not have the element, channel or layer that was chosen in the last. */
static void let_go_of_focus(const DvSession *self, DvChoices *choices, const DvSetting *changed)
{
    static const char *const names[] = {"element", "channel", "layer"};
    const int count = changed == dv_setting_find("layer")                                               ? 2
                      : changed == dv_setting_find("target") || changed == dv_setting_find("objective") ? 3
                                                                                                        : 0;
    DvSettings settings;
    for (int i = 0; i < count && !resolve(self, choices, &settings, NULL); i++)
        dv_choices_unset(choices, dv_setting_find(names[i]));
}

void dv_session_set_text(DvSession *self, const DvSetting *setting, const char *text)
{
    g_autoptr(GError) error = NULL;
    DvChoices choices = self->state.choices;
    double value = 0;
    if (dv_setting_parse(setting, _(setting->label), text, &value, &error)) {
        if (setting == dv_setting_find("preset"))
            yield_to_preset(&choices, self->state.params.settings.preset, (DvPreset)value);
        dv_choices_set(&choices, setting, value);
        let_go_of_focus(self, &choices, setting);
    } else {
        dv_session_notify(self, "%s", error->message);
    }
    dv_session_set_choices(self, &choices);
}

void dv_session_set(DvSession *self, const DvSetting *setting, double value)
{
    g_autofree char *text = dv_setting_format(setting, value);
    dv_session_set_text(self, setting, text);
}

void dv_session_reset(DvSession *self, const DvSetting *setting)
{
    DvChoices choices = self->state.choices;
    dv_choices_unset(&choices, setting);
    dv_session_set_choices(self, &choices);
}

bool dv_session_is_changed(DvSession *self, const DvSetting *setting)
{
    if (!self->state.choices.given[setting - dv_setting_table])
        return false;
    DvChoices choices = self->state.choices;
    DvSettings without;
    dv_choices_unset(&choices, setting);
    return resolve(self, &choices, &without, NULL) &&
           dv_setting_get(setting, &without) != dv_setting_get(setting, &self->state.params.settings);
}

void dv_session_set_rect(DvSession *self, DvRect rect)
{
    DvChoices choices = self->state.choices;
    dv_choices_set(&choices, dv_setting_find("rect-x"), rect.x);
    dv_choices_set(&choices, dv_setting_find("rect-y"), rect.y);
    dv_choices_set(&choices, dv_setting_find("rect-width"), rect.width);
    dv_choices_set(&choices, dv_setting_find("rect-height"), rect.height);
    dv_session_set_choices(self, &choices);
}

void dv_session_set_painting(DvSession *self, bool painting)
{
    self->state.painting = painting;
    dv_session_emit(self, DV_CHANGED_PARAMS);
}

void dv_session_pin(DvSession *self, int model, int neuron)
{
    self->state.params.pins[model] = neuron;
    dv_session_advance(self, DV_CHANGED_PARAMS);
}

void dv_session_maximise(DvSession *self, int element)
{
    const DvState *state = &self->state;
    if (!state->suite || state->chosen.model < 0)
        return;
    const DvLayer *layer =
        dv_layers_locate(state->suite->models[state->chosen.model].layers, state->chosen.neuron);
    DvChoices choices = state->choices;
    dv_choices_set(&choices, dv_setting_find("objective"), DV_OBJECTIVE_ONE);
    dv_choices_set(&choices, dv_setting_find("target"), state->chosen.model);
    dv_choices_set(&choices, dv_setting_find("layer"), g_quark_from_string(layer->name));
    dv_choices_set(&choices, dv_setting_find("channel"), state->chosen.neuron - layer->first_neuron);
    dv_choices_set(&choices, dv_setting_find("element"), element);
    if (!dv_session_set_choices(self, &choices))
        return;
    dv_session_begin(self, state->seed);
    dv_session_play(self);
}

void dv_session_set_option(DvSession *self, DvOptions *options, int index, const char *text)
{
    const DvSetting *option = &options->table[index];
    g_autoptr(GError) error = NULL;
    DvOptions changed = *options;
    if (dv_setting_parse(option, _(option->label), text, &changed.values[index], &error) &&
        (!self->state.suite || dv_options_check_fit(&changed, self->state.suite, &error)))
        *options = changed;
    else
        dv_session_notify(self, "%s", error->message);
    dv_session_emit(self, DV_CHANGED_OPTIONS);
}
