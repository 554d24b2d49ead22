#include "app/model/history-model.h"

#define MOST_STATES 200

typedef struct {
    DvChoices choices;
    DvStepParams params;
} State;

struct _DvHistoryModel {
    DvViewModel parent;
    DvSetupModel *setup;
    DvLivePreview *live;
    GArray *states; /* Oldest first. Empty until there is a suite */
    int place;      /* Of the one that holds */
    bool is_in_gesture;
    bool is_open; /* The gesture has made that state, and may still change it */
};

static State *get_state(DvHistoryModel *self, int place)
{
    return &g_array_index(self->states, State, place);
}

/* To choose the value that a setting has anyway is no step. */
static bool is_held(DvHistoryModel *self, int place)
{
    return place >= 0 &&
           dv_step_params_equal(&get_state(self, place)->params, &dv_setup_model_get(self->setup)->params);
}

static void update(DvHistoryModel *self)
{
    const DvSetup *setup = dv_setup_model_get(self->setup);
    const State now = {setup->choices, setup->params};
    if (!setup->suite)
        return;
    if (!is_held(self, self->place)) {
        self->place -= self->is_open;
        const bool differs = !is_held(self, self->place);
        self->is_open = differs && self->is_in_gesture && self->place >= 0;
        self->place += differs;
        g_array_set_size(self->states, self->place + 1);
    }
    *get_state(self, self->place) = now;
    if (self->states->len > MOST_STATES) {
        g_array_remove_index(self->states, 0);
        self->place--;
    }
}

void dv_history_model_mark_gesture(DvHistoryModel *self, bool begins)
{
    dv_view_model_flush(&self->parent);
    self->is_in_gesture = begins;
    self->is_open = false;
}

bool dv_history_model_can_move(DvHistoryModel *self, int direction)
{
    return self->place + direction >= 0 && self->place + direction < (int)self->states->len;
}

static void tell_change(DvHistoryModel *self, const DvSettings *before, int direction)
{
    const DvSetup *setup = dv_setup_model_get(self->setup);
    const DvSetting *first = NULL;
    int count = 0;
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++) {
        if (dv_setting_get(setting, before) != dv_setting_get(setting, &setup->params.settings) &&
            count++ == 0)
            first = setting;
    }
    g_autofree char *what = count == 0 ? g_strdup(_("the targeted neurons"))
                            : count == 1
                                ? g_strdup(_(first->label))
                                : g_strdup_printf(ngettext("%d setting", "%d settings", count), count);
    dv_view_model_notify(&self->parent,
                         direction < 0 ? _("Undid the change of %s") : _("Redid the change of %s"), what);
}

void dv_history_model_move(DvHistoryModel *self, int direction)
{
    dv_history_model_mark_gesture(self, false);
    if (!dv_history_model_can_move(self, direction))
        return;
    const DvSettings before = get_state(self, self->place)->params.settings;
    self->place += direction;
    dv_setup_model_restore(self->setup, &get_state(self, self->place)->choices,
                           &get_state(self, self->place)->params);
    dv_live_preview_follow(self->live);
    tell_change(self, &before, direction);
}

DvHistoryModel *dv_history_model_new(DvSetupModel *setup, DvLivePreview *live)
{
    DvHistoryModel *self = g_object_new(dv_history_model_get_type(), NULL);
    self->setup = setup;
    self->live = live;
    self->states = g_array_new(false, false, sizeof(State));
    self->place = -1;
    dv_view_model_hold(DV_VIEW_MODEL(live), self);
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(setup));
    return self;
}

static void clear(DvHistoryModel *self)
{
    g_array_unref(self->states);
}

DV_DEFINE_VIEW_MODEL(DvHistoryModel, dv_history_model, update, NULL, clear)
