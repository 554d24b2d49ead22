/* Exporting findings: a dialog that asks which and as what, and the actions behind it. */
#pragma once

#include "app/main-window.h"

void dv_export_actions_add(DvMainWindow *window);
