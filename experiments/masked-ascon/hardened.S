/* The computation of plain.c, with the order and the registers chosen by hand.
 *
 * Values of one share may follow each other freely, since one share says nothing. So the linear
 * steps do all of share 0 and then all of share 1, and each share has registers of its own. What
 * still leaked was found with 'ibexlab analyze ttest --explain'. Each line that is marked "repair"
 * removes one of those causes, and computes nothing. */

#ifndef VERSION_PLAIN

#define state    a0
#define constant a1
#define fresh    a7

/* Half of each word before chi (p, q) and after it (u, v), and two temporaries for each share. */
#define p0 t0
#define p1 t1
#define p2 t2
#define p3 t3
#define p4 t4
#define u0 s0
#define u1 s1
#define u2 s2
#define u3 s3
#define u4 s4
#define m0 t5
#define n0 t6

#define q0 a2
#define q1 a3
#define q2 a4
#define q3 a5
#define q4 a6
#define v0 s5
#define v1 s6
#define v2 s7
#define v3 s8
#define v4 s9
#define m1 s10
#define n1 s11

#define SHARE_1 40 /* its offset in the state */
#define FRAME   48

.macro each_saved operation
    .set    .Lslot, 0
    .irp    register, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
    \operation \register, .Lslot(sp)
    .set    .Lslot, .Lslot + 4
    .endr
.endm

.macro each_word operation, at, x0, x1, x2, x3, x4
    \operation \x0, \at(state)
    \operation \x1, \at + 8(state)
    \operation \x2, \at + 16(state)
    \operation \x3, \at + 24(state)
    \operation \x4, \at + 32(state)
.endm

.macro before_chi at, x0, x1, x2, x3, x4
    each_word lw, \at, \x0, \x1, \x2, \x3, \x4
    xor     \x0, \x0, \x4
    xor     \x4, \x4, \x3
    xor     \x2, \x2, \x1
.endm

.macro after_chi at, x0, x1, x2, x3, x4
    xor     \x1, \x1, \x0
    xor     \x0, \x0, \x4
    xor     \x3, \x3, \x2
    each_word sw, \at, \x0, \x1, \x2, \x3, \x4
.endm

/* (u, v) = (px, qx) ^ (~(pa, qa) & (pb, qb)) */
.macro chi u, v, px, qx, pa, qa, pb, qb
    PROACT_RANDOM fresh
    xor     \u, \px, fresh
    not     n0, \pa
    and     m0, n0, \pb
    xor     \u, \u, m0
    nop                                 /* repair: qb would follow m0, made from pb, as operand b */
    and     n0, n0, \qb
    xor     \u, \u, n0
    li      n0, 0                       /* repair: parts u from v, and n0 from the next ~pa */
    xor     \v, \qx, fresh
    and     m1, \qa, \qb
    xor     \v, \v, m1
    nop                                 /* repair: pb would follow m1, made from qb, as operand b */
    and     n1, \qa, \pb
    xor     \v, \v, n1
#ifndef VERSION_UNFINISHED
    li      n1, 0                       /* repair: the next product has the other share of pb */
#endif
.endm

/* The S-box on the low (0) or high (4) halves. */
.macro substitute half
    before_chi \half, p0, p1, p2, p3, p4
    .if \half == 0
    xor     p2, p2, constant
    .endif
    before_chi (SHARE_1 + \half), q0, q1, q2, q3, q4
    chi     u0, v0, p0, q0, p1, q1, p2, q2
    chi     u1, v1, p1, q1, p2, q2, p3, q3
    chi     u2, v2, p2, q2, p3, q3, p4, q4
    chi     u3, v3, p3, q3, p4, q4, p0, q0
    chi     u4, v4, p4, q4, p0, q0, p1, q1
    not     u2, u2
    not     u3, u3                      /* which takes u2 from before its inversion */
    after_chi \half, u0, u1, u2, u3, u4
    after_chi (SHARE_1 + \half), v0, v1, v2, v3, v4
.endm

/* sum ^= the low half of (high, low) rotated right by `bits` */
.macro add_rotated sum, low, high, bits, spare
    .if \bits > 32
    add_rotated \sum, \high, \low, (\bits - 32), \spare
    .else
    srli    \spare, \low, \bits
    xor     \sum, \sum, \spare
    slli    \spare, \high, 32 - \bits
    xor     \sum, \sum, \spare
    .endif
.endm

.macro diffuse_word at, first, second, low, high, sum, spare
    lw      \low, \at(state)
    lw      \high, \at + 4(state)
    mv      \sum, \low
    add_rotated \sum, \low, \high, \first, \spare
    add_rotated \sum, \low, \high, \second, \spare
    sw      \sum, \at(state)
    mv      \sum, \high
    add_rotated \sum, \high, \low, \first, \spare
    add_rotated \sum, \high, \low, \second, \spare
    sw      \sum, \at + 4(state)
.endm

.macro diffuse at, registers:vararg
    diffuse_word \at, 19, 28, \registers
    diffuse_word (\at + 8), 61, 39, \registers
    diffuse_word (\at + 16), 1, 6, \registers
    diffuse_word (\at + 24), 10, 17, \registers
    diffuse_word (\at + 32), 7, 41, \registers
.endm

    .text
    .globl  masked_permute
    .type   masked_permute, @function
masked_permute:
    addi    sp, sp, -FRAME
    each_saved sw
    li      constant, 0xf0
.Lround:
    substitute 0
    substitute 4
    diffuse 0, p0, p1, p2, p3
    diffuse SHARE_1, q0, q1, q2, q3
    addi    constant, constant, -0x0f
    li      fresh, 0x4b
    bge     constant, fresh, .Lround
    each_saved lw
    addi    sp, sp, FRAME
    ret
    .size   masked_permute, . - masked_permute

#endif
