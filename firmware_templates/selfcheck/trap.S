/* Executes a word that is no instruction. */
    .text
    .globl  main
main:
    .word   0xffffffff
