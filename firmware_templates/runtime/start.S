/* Start-up, and the two ways in which a run ends.
 *
 * There is no data to copy or clear: the chip restores all of data memory before each run. */

    .equ    RUNTIME, PROACT_TARGET_RUNTIME
    .equ    PORTS, PROACT_TARGET_PORTS

    .section .vectors, "ax"
    .option norelax

/* Every exception comes here. The stack may be what went wrong, so this does not use it. */
proact_trap:
    li      t0, RUNTIME
    sw      sp, PROACT_RUNTIME_FAULT_SP(t0)
    sw      ra, PROACT_RUNTIME_FAULT_RA(t0)
    csrr    t1, mepc
    sw      t1, PROACT_RUNTIME_FAULT_PC(t0)
    csrr    t1, mtval
    sw      t1, PROACT_RUNTIME_FAULT_VALUE(t0)
    csrr    t1, mcause
    sw      t1, %lo(PORTS + PROACT_PORT_TRAP)(x0)

    .globl  _exit
_exit:
    sw      a0, %lo(PORTS + PROACT_PORT_EXIT)(x0)

    .org    PROACT_TARGET_ENTRY - PROACT_TARGET_CODE
    .globl  _start
_start:
    la      t0, proact_stack_top        /* through t0, so that sp never holds half an address */
    mv      sp, t0
    lui     tp, %hi(proact_thread_pointer)
    addi    tp, tp, %lo(proact_thread_pointer)

    /* The register file has no reset. */
.irp n, 1, 3, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    li      x\n, 0
.endr
#ifndef __riscv_32e
.irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    li      x\n, 0
.endr
#endif

    /* Nor have the memories' read registers, whose old values would show in a power trace. */
    lw      x0, %lo(PORTS + PROACT_PORT_EXIT)(x0)
    lui     s0, %hi(PROACT_TARGET_CODE)
    lw      x0, 0(s0)
    lui     s0, %hi(PROACT_TARGET_DATA)
    lw      x0, 0(s0)

    la      s0, __preinit_array_start   /* the constructors follow it without a gap */
    la      s1, __init_array_end
1:  beq     s0, s1, 2f
    lw      a0, 0(s0)
    addi    s0, s0, 4
    jalr    a0
    j       1b

2:  li      s0, 0
    li      s1, 0
    li      a0, 0
    li      a1, 0
    call    main
    call    exit
