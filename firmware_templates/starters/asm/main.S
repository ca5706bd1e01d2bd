/* Inverts a block of 16 bytes, and times it.
 *
 * PROACT_IN, PROACT_OUT, TRIGGER_ON and TRIGGER_OFF need no include. */

#define source a1
#define destination a2
#define word t0

    .text
    .globl  main
    .type   main, @function
main:
    li      source, PROACT_IN
    li      destination, PROACT_OUT

    TRIGGER_ON
.irp offset, 0, 4, 8, 12
    lw      word, \offset(source)
    not     word, word
    PROACT_NOTE("inverse", word)        /* no instruction: compared with reference.py's note */
    sw      word, \offset(destination)
.endr
    TRIGGER_OFF

    li      a0, 0                       /* anything else marks the run as failed */
    ret
    .size   main, . - main
