/* Says what a download is and under what licence, shows its progress, and then opens the suite. */
#pragma once

#include "app/model/download-model.h"
#include "app/shell.h"

/* The actions "download", "download-for", "start-download" and "cancel-download". `fetched` gets the window.
 */
void dv_download_actions_add(GtkWindow *window, DvFetchedFunc fetched);
DvDownloadModel *dv_download_get_model(GtkWindow *window);
