/* Precompiled for every file outside the window. Each file still includes what it uses. */
#include <gio/gio.h>
#include <math.h>
