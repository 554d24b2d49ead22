/* Objects that threads share by counting references, in GLib's atomic boxes. */
#pragma once

#include <glib.h>

/* Defines dv_`name`_ref() and dv_`name`_unref(). The last unref calls `clear` to free what the object holds.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a parameter's name cannot have them */
#define DV_DEFINE_SHARED(Type, name, clear)                                                                  \
    Type *dv_##name##_ref(Type *name)                                                                        \
    {                                                                                                        \
        return g_atomic_rc_box_acquire(name);                                                                \
    }                                                                                                        \
    void dv_##name##_unref(Type *name)                                                                       \
    {                                                                                                        \
        g_atomic_rc_box_release_full(name, (GDestroyNotify)(clear));                                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
