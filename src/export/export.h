/* Writes a selection of a run's findings in a form for others to use. Only figures of findings need the
 * suite. */
#pragma once

#include "export/output.h"
#include "export/request.h"

/* Leaves the whole of it or nothing. */
bool dv_export(const DvExport *export, GError **error);
