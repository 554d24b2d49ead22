/* Linked into each test's own program, since a shared library may not have a .preinit_array. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* GLib abandons its first table of quarks, by design, once a program has over 2,048. Its stack has no name
 * that leaks.supp could match, so blocks that libraries allocate as they load do not count as leaks. */
__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(void) = __lsan_disable;

__attribute__((constructor)) static void after_libraries(void)
{
    __lsan_enable();
}
#endif
