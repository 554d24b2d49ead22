/* Opening and saving, as actions of the window. Whatever would drop Explore's unsaved findings asks first. */
#pragma once

#include "app/main-window.h"

void dv_documents_add(DvMainWindow *window);
/* A suite, a run's folder or an exploration. `seeds` may be NULL, and is for a suite. */
void dv_documents_open(DvMainWindow *self, const char *path, const char *seeds);
