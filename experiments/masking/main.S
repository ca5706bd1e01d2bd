/* Refreshes a secret that is held as two shares, secret = share0 ^ share1.
 *
 * On paper this is secure at first order: every value in the window is uniformly random. But a
 * wire draws power when it changes. If it carries share0 and then share1, the bits that flip are
 * share0 ^ share1: the secret. */

#define share0 a1
#define share1 a2
#define fresh  a3

    .text
    .globl  main
    .type   main, @function
main:
    /* Sharing and joining handle the bare secret, so they stay outside the window. */
    la      t0, proact_in_secret
    lw      share0, 0(t0)
    PROACT_RANDOM share1
    xor     share0, share0, share1
    PROACT_RANDOM fresh
    la      t0, nothing
    lw      zero, 0(t0)                 /* the load bus would still hold the secret */

    TRIGGER_ON
    xor     share0, share0, fresh
#ifdef VERSION_REPAIRED
    nop                                 /* puts zeros on the ALU's operands and result */
#endif
    xor     share1, share1, fresh       /* without the nop, this line leaks */
    TRIGGER_OFF

    xor     share0, share0, share1
    la      t0, proact_out_result
    sw      share0, 0(t0)
    li      a0, 0
    ret
    .size   main, . - main

    .section .rodata
nothing:
    .word   0
