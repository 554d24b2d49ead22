/* Objects that threads share by counting references, in GLib's atomic boxes. */
#pragma once

#include <glib.h>

/* Defines `prefix`_ref() and `prefix`_unref(). The last unref calls `clear`, which frees what the object
 * holds. */
#define DV_DEFINE_SHARED(Type, prefix, clear)                                                                \
    Type *prefix##_ref(Type *object)                                                                         \
    {                                                                                                        \
        return g_atomic_rc_box_acquire(object);                                                              \
    }                                                                                                        \
    void prefix##_unref(Type *object)                                                                        \
    {                                                                                                        \
        g_atomic_rc_box_release_full(object, (GDestroyNotify)(clear));                                       \
    }
