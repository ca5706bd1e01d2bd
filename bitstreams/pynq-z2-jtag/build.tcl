# Builds ibexlab.bit for a PYNQ-Z2 without its ARM side: vivado -mode batch -source build.tcl

source [file join [file dirname [info script]] flow.tcl]

create_chip_project
implement $design(top)
