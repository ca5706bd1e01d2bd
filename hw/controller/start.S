/* Start-up of the controller. Its variables are not zeroed: the firmware sets what it uses. */
#include "proact_map.h"

    .equ EXTERNAL_INTERRUPT, 1 << 11

    .section .vectors, "ax"
    .option norelax
trap:                                   /* none is expected; starting over is the best answer */
    j       _start

    .org    0x80                        /* where Ibex begins */
    .globl  _start
_start:
    li      sp, PROACT_CONTROLLER_MEMORY + PROACT_CHIP_CONTROLLER_BYTES
    li      t0, EXTERNAL_INTERRUPT      /* ends a WFI; never taken, since mstatus.MIE stays 0 */
    csrw    mie, t0
    j       main
