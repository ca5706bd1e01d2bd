/* Marks, as in proact_marks.h. An operand is a register or a constant. The first may also be
 * offset(register): for a note the word there, and for PROACT_PUBLIC that address. */
.macro PROACT_NOTE name:req, value:vararg
    proact_mark 4, "\name", "\value"
    .popsection
.endm

.macro PROACT_PUBLIC pointer:req, bytes:vararg
    proact_mark 0, "", "\pointer"
    proact_classify "\bytes"
    proact_operand "\bytes"
    .popsection
.endm

.macro proact_mark width, name, operand
    proact_classify "\operand"
98760:
.ifdef PROACT_SHADOW
  .if .Lproact_in_memory
    lb      x0, \operand
  .else
    nop
  .endif
.endif
98761:
    .pushsection .debug_ibexlab_marks, "?", @progbits
    .4byte  98760b, 98761b, \width
    .asciz  "\name"
    proact_operand "\operand"
.endm

.macro proact_operand operand
.if .Lproact_in_register || .Lproact_in_memory
    .asciz  "\operand"
.else
    .asciz  "="
    .4byte  \operand
.endif
.endm

.macro proact_classify operand
.ifb \operand
    .error  "a mark needs two operands, as in: PROACT_NOTE \"name\", a0"
.endif
    .set    .Lproact_in_register, 0
.irp name, zero, ra, sp, gp, tp, fp, a0, a1, a2, a3, a4, a5, a6, a7, t0, t1, t2, t3, t4, t5, t6
    proact_compare "\operand", \name
.endr
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
    proact_compare "\operand", s\n
    proact_compare "\operand", x\n
    proact_compare "\operand", x1\n
    proact_compare "\operand", x2\n
.endr
.irp name, s10, s11, x30, x31
    proact_compare "\operand", \name
.endr
    /* It is in memory if what follows its last opening parenthesis begins like a register. */
    .set    .Lproact_in_memory, 0
    .set    .Lproact_opened, 0
.irpc character, "\operand"
  .if .Lproact_opened
    .set    .Lproact_in_memory, 0
    .irpc initial, afgrstxz
      .ifc "\character", "\initial"
        .set .Lproact_in_memory, 1
      .endif
    .endr
  .endif
    .set    .Lproact_opened, 0
  .ifc "\character", "("
    .set    .Lproact_opened, 1
  .endif
.endr
.endm

.macro proact_compare operand, register
.ifc "\operand", "\register"
    .set    .Lproact_in_register, 1
.endif
.endm
