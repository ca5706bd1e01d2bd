"""From an experiment to a program: ELF, listing, VMEM images and line table."""
