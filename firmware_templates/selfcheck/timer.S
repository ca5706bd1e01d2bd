/* One window for each of Ibex's known instruction timings. */

.macro timed instruction:vararg
    TRIGGER_ON
    \instruction
1:  TRIGGER_OFF
.endm

.macro hundred_additions
.rept 100
    addi    t0, t0, 1
.endr
.endm

    .option norvc                       /* every instruction on a word, so no jump costs more */
    .text
    .globl  main
main:
    li      a1, PROACT_IN
    li      a2, 7

    timed
    timed   hundred_additions
    timed   lw t0, 0(a1)
    timed   lw t0, 1(a1)
    timed   mul t0, a1, a2
    timed   mulh t0, a1, a2
    timed   div t0, a1, a2
    timed   beq zero, zero, 1f
    timed   j 1f

    li      a0, 0
    ret
