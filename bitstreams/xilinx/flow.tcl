# The steps that both PYNQ-Z2 designs share. `ibexlab bitstream` puts this file into one folder with
# a board's build.tcl, the sources, and design.tcl, which lists them.

cd [file dirname [file normalize [info script]]]
source design.tcl

proc create_chip_project {} {
    global design

    # A build that fails must not leave the last one's files looking like its own.
    file delete ibexlab.bit ibexlab.hwh results.json timing.rpt utilization.rpt
    create_project -force -part $design(part) ibexlab project
    # A block design finds a module of ours only if Vivado keeps track of the hierarchy.
    set_property source_mgmt_mode All [current_project]

    # Types are given, since some of Ibex's headers end in .sv.
    foreach file $design(headers) {
        set_property file_type {Verilog Header} [add_files -norecurse $file]
    }
    foreach file $design(modules) {
        set type [expr {[file extension $file] eq ".v" ? "Verilog" : "SystemVerilog"}]
        set_property file_type $type [add_files -norecurse $file]
    }
    add_files -fileset constrs_1 -norecurse $design(constraints)
    set_property include_dirs [list [file normalize $design(include_dir)]] [get_filesets sources_1]
    set_property verilog_define $design(defines) [get_filesets sources_1]
    update_compile_order -fileset sources_1
}

# Leaves ibexlab.bit, the reports and results.json; but only the reports if timing is not met.
proc implement {top} {
    set_property top $top [get_filesets sources_1]
    update_compile_order -fileset sources_1
    launch_runs impl_1 -to_step write_bitstream -jobs 2
    wait_on_run impl_1
    if {[get_property PROGRESS [get_runs impl_1]] ne "100%"} {
        error "Synthesis or implementation failed: see runme.log under project/ibexlab.runs."
    }

    # Vivado writes a bitstream whether or not it meets timing.
    open_run impl_1
    report_utilization -file utilization.rpt
    report_timing_summary -file timing.rpt
    require_chip_clock
    set setup [require_slack setup]
    set hold [require_slack hold]
    require_all_constraints_met timing.rpt

    file copy project/ibexlab.runs/impl_1/$top.bit ibexlab.bit
    set results [open results.json w]
    puts $results [format {{"vivado": "%s", "setup_slack_ns": %.3f, "hold_slack_ns": %.3f}} \
        [version -short] $setup $hold]
    close $results
}

# Slack says nothing unless it was taken at the rate at which the chip will run.
proc require_chip_clock {} {
    global design

    foreach clock [get_clocks] {
        if {abs([get_property PERIOD $clock] - 1000.0 / $design(clock_mhz)) < 0.01} {
            return
        }
    }
    error "Timing was not checked: no clock is constrained to $design(clock_mhz) MHz."
}

proc require_slack {check} {
    set path [get_timing_paths -$check -max_paths 1]
    set slack [expr {[llength $path] ? [get_property SLACK $path] : ""}]
    if {![string is double -strict $slack] || $slack == Inf} {
        error "Timing was not checked: no path has a $check slack."
    }
    if {$slack < 0} {
        error "Timing is not met: the $check slack is $slack ns. See timing.rpt."
    }
    return $slack
}

# The summary also covers pulse widths, which belong to no path.
proc require_all_constraints_met {report} {
    set file [open $report]
    set summary [read $file]
    close $file
    if {[string first "All user specified timing constraints are met." $summary] < 0} {
        error "Timing is not met. See $report."
    }
    # It says so too if a part of the design has no constraint to meet.
    if {[regexp {checking no_clock \(([1-9]\d*)\)} $summary -> pins]} {
        error "Timing was not checked: $pins clock pins have no constrained clock. See $report."
    }
}
