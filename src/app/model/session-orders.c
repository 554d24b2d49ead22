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

void dv_session_adopt_orders(DvSession *self, bool keep_choices)
{
    DvState *state = &self->state;
    g_autoptr(GError) error = NULL;
    dv_orders_unpin(&state->orders);
    if (keep_choices && resolve(self, &state->choices, &state->orders.settings, &error))
        return;

    state->choices = (DvChoices){0};
    resolve(self, &state->choices, &state->orders.settings, NULL); /* Opening has checked the suite's own */
    if (error)
        dv_session_notify(self, "%s", error->message);
}

void dv_session_follow_orders(DvSession *self, const DvOrders *orders)
{
    DvState *state = &self->state;
    DvChoices choices = dv_settings_to_choices(state->suite, &orders->settings);
    dv_choices_take_campaign(&choices, &state->choices);
    state->orders = *orders;
    state->choices = choices;
    resolve(self, &choices, &state->orders.settings, NULL); /* Each half has fitted this suite */
}

/* Views hear of a refused choice too, so that they go back to the value that holds. */
bool dv_session_set_choices(DvSession *self, const DvChoices *choices)
{
    g_autoptr(GError) error = NULL;
    const DvSettings before = self->state.orders.settings;
    const DvSettings *now = &self->state.orders.settings;
    if (resolve(self, choices, &self->state.orders.settings, &error))
        self->state.choices = *choices;
    else
        dv_session_notify(self, "%s", error->message);
    /* The oracle decides whether a seed can be used at all, and so does the gap of the first step. */
    const bool judges_anew = self->state.suite && self->state.suite->task.regress &&
                             self->state.position == 0 &&
                             (now->gap != before.gap || now->opposite_signs != before.opposite_signs);
    if (self->state.suite && (now->oracle != before.oracle || judges_anew))
        dv_session_begin(self, self->state.seed);

    dv_session_advance(self, DV_CHANGED_ORDERS);
    return !error;
}

/* To choose a preset is to want its values, so it overrides earlier choices wherever it has its own. */
static void yield_to_preset(DvChoices *choices, DvPreset from, DvPreset to)
{
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++)
        if (setting->defaults[from] != setting->defaults[to])
            dv_choices_unset(choices, setting);
}

void dv_session_set_text(DvSession *self, const DvSetting *setting, const char *text)
{
    g_autoptr(GError) error = NULL;
    DvChoices choices = self->state.choices;
    double value = 0;
    if (dv_setting_parse(setting, _(setting->label), text, &value, &error)) {
        if (setting == dv_setting_find("preset"))
            yield_to_preset(&choices, self->state.orders.settings.preset, (DvPreset)value);
        dv_choices_set(&choices, setting, value);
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
           dv_setting_get(setting, &without) != dv_setting_get(setting, &self->state.orders.settings);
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
    dv_session_emit(self, DV_CHANGED_ORDERS);
}

void dv_session_pin(DvSession *self, int model, int neuron)
{
    self->state.orders.pins[model] = neuron;
    dv_session_advance(self, DV_CHANGED_ORDERS);
}
