/* The heap behind malloc. The linker drops it from a program that does not allocate. */
#include <errno.h>

#include "proact_private.h"

#ifndef __PICOLIBC__
#define sbrk _sbrk /* newlib's name for it */
#endif

extern char proact_heap[], proact_heap_end[];

REPLACEABLE void *sbrk(ptrdiff_t increment) {
    static char *top = proact_heap;
    if (increment > proact_heap_end - top || increment < proact_heap - top) {
        RUNTIME_WORD(HEAP_REFUSED) = (uint32_t)increment;
        errno = ENOMEM;
        return (void *)-1;
    }
    top += increment;
    return top - increment;
}
