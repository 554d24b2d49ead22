/* A window that explains the finding under review. */
#pragma once

#include "app/shell.h"

void dv_why_dialog_show(GtkWindow *window);
