/* The main window's actions that open the assistant and drive it. */
#pragma once

#include "app/main-window.h"

void dv_assistant_actions_add(DvMainWindow *window);
/* Opens the assistant if need be, and gives it a file. */
void dv_assistant_take(DvMainWindow *window, const char *path);
bool dv_assistant_is_open(DvMainWindow *window);
