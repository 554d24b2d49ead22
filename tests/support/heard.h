/* The sentences of dv_warn(), for tests that call the engine itself. */
#pragma once

#include <glib.h>

/* Collects them, one to a line, until the test ends. Call it once in a test. */
GString *dv_test_listen(void);

/* Checks that there has been exactly one, which holds `part`, and forgets it. With NULL there must be none.
 */
void dv_test_assert_heard(GString *heard, const char *part);
