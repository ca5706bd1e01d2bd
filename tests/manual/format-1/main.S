    .globl  main
main:
    la      a0, proact_in_word
    la      a1, proact_in_mask
    la      a2, proact_out_masked
    lw      t0, 0(a0)
    lw      t1, 0(a1)
    TRIGGER_ON
    xor     t0, t0, t1
    TRIGGER_OFF
    sw      t0, 0(a2)
    li      a0, 0
    ret
