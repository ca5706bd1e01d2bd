// A function in a section of its own, so that the linker drops it if it is not used.

.macro function name
    .section .text.\name, "ax", @progbits
    .globl \name
    .type \name, @function
    .balign 4
\name:
.endm

.macro end_function name
    .size \name, . - \name
.endm
