/* Says what a download is and under what licence, shows its progress, and then opens the suite. */
#pragma once

#include "app/main-window.h"

/* The actions "download", "download-for", "start-download" and "cancel-download". */
void dv_download_actions_add(DvMainWindow *window);
