/* Precompiled for every file of the window. Each file still includes what it uses. */
#include <adwaita.h>
#include <math.h>
