/* What assembly sees of the chip. The assembler reads this before every .S and .s file. */
    .include "proact_map.inc"
    .include "proact_fields.inc"        /* PROACT_IN and PROACT_OUT, or the named fields */
    .include "proact_marks.inc"         /* PROACT_NOTE and PROACT_PUBLIC */

/* These open and close a timed window, and touch no register. */
.macro TRIGGER_ON
    sw      x0, %lo(PROACT_TARGET_PORTS + PROACT_PORT_TRIGGER_ON)(x0)
.endm

.macro TRIGGER_OFF
    sw      x0, %lo(PROACT_TARGET_PORTS + PROACT_PORT_TRIGGER_OFF)(x0)
.endm

/* The next word from the run's seed. */
.macro PROACT_RANDOM destination
    lw      \destination, %lo(PROACT_TARGET_PORTS + PROACT_PORT_RANDOM)(x0)
.endm

/* Start each section on a word, so that a file's timing does not depend on its neighbours. */
.irp name, .rodata, .data, .bss, .text
    .section \name
    .option push
    .option norelax
    .balign 4
    .option pop
.endr
