/* What compiled C++ calls of its own accord. A program's own versions take precedence. */
#include <stdlib.h>

#define REPLACEABLE __attribute__((weak))

/* Without exceptions, a full heap can only end the run. */
REPLACEABLE void *operator new(size_t size) {
    void *memory = malloc(size ? size : 1);
    if (!memory) {
        abort();
    }
    return memory;
}

REPLACEABLE void *operator new[](size_t size) {
    return operator new(size);
}

REPLACEABLE void operator delete(void *memory) noexcept {
    free(memory);
}

REPLACEABLE void operator delete[](void *memory) noexcept {
    operator delete(memory);
}

REPLACEABLE void operator delete(void *memory, size_t) noexcept {
    operator delete(memory);
}

REPLACEABLE void operator delete[](void *memory, size_t) noexcept {
    operator delete[](memory);
}

extern "C" REPLACEABLE void __cxa_pure_virtual() {
    abort();
}
