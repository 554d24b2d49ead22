/* The window's actions for the Improve page. */
#pragma once

#include "app/main-window.h"

void dv_improve_actions_add(DvMainWindow *window);
