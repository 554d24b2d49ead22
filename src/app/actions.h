/* The window's actions that work on its session. Keys, menus, tests and D-Bus all reach them. */
#pragma once

#include "app/model/session.h"

/* Adds the commands, and one action with state for each setting. The session must outlive the map's use. */
void dv_actions_add(GActionMap *map, DvSession *session);
void dv_actions_add_tuning(GActionMap *map, DvSession *session);
void dv_actions_add_findings(GActionMap *map, DvSession *session);
void dv_actions_add_coverage(GActionMap *map, DvSession *session);
void dv_actions_add_teaching(GActionMap *map, DvSession *session);
const char *dv_actions_name_setting(const DvSetting *setting);
/* Without calling the action's handler. */
void dv_actions_set_state(GActionMap *map, const char *name, GVariant *state);
