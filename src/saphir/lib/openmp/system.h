/* Everything that the OpenMP run time asks of the operating system. Linux's version describes it. */

#include <stddef.h>
#include <stdint.h>

#if defined _WIN32
#include "system/windows.h"
#elif defined __APPLE__
#include "system/macos.h"
#else
#include "system/linux.h"
#endif
