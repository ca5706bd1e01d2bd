#!/usr/bin/env tclsh
# Stands in for `vivado -mode batch`: runs a script, and appends each command to $VIVADO_CALLS.
#
# It shows that our Tcl runs and what it asks for, not that Vivado would accept that. A variable
# such as VIVADO_setup replaces the answer of that name below.

array set answers {
    setup 4.0   hold 0.05   PERIOD 20.000   PROGRESS 100%   devices {arm_dap_0 xc7z020_1}
    seconds 0
    summary "1. checking no_clock (0)\nAll user specified timing constraints are met."
}
foreach name [array names answers] {
    if {[info exists env(VIVADO_$name)]} {set answers($name) $env(VIVADO_$name)}
}

proc command {name {body {}}} {
    proc $name args "global answers; record $name {*}\$args\n$body"
}

proc record {args} {
    set calls [open $::env(VIVADO_CALLS) a]
    puts $calls [join [lmap word $args {regsub -all {\s+} [string trim $word] " "}] \t]
    close $calls
}

proc write {path content} {
    file mkdir [file dirname $path]
    set file [open $path w]
    puts $file $content
    close $file
}

foreach name {
    update_compile_order apply_bd_automation connect_bd_intf_net connect_bd_net assign_bd_address
    validate_bd_design save_bd_design open_run current_project
    open_hw_manager connect_hw_server open_hw_target current_hw_device program_hw_devices
    close_hw_target
} {
    command $name
}
foreach name {
    get_filesets get_runs get_files get_bd_pins get_bd_intf_pins get_bd_addr_spaces
    get_bd_addr_segs create_bd_cell create_bd_port
} {
    command $name {lindex $args end}
}

command create_project {lassign [lrange $args end-1 end] answers(project) answers(folder)}
command create_bd_design {set answers(design) [lindex $args 0]}
command set_property {if {[lindex $args 0] eq "top"} {set answers(top) [lindex $args 1]}}
command add_files {
    foreach file [lindex $args end] {
        if {![file isfile $file]} {error "File or Directory '$file' does not exist"}
    }
    lindex $args end
}
command generate_target {
    set generated $answers(folder)/$answers(project).gen/sources_1/bd/$answers(design)
    write $generated/hw_handoff/$answers(design).hwh handoff
    write $generated/ip/bridge/hw_handoff/bridge.hwh "not this one"
}
command make_wrapper {
    set wrapper $answers(folder)/$answers(design)_wrapper.v
    write $wrapper {}
    return $wrapper
}
command launch_runs {
    write $answers(folder)/$answers(project).runs/impl_1/$answers(top).bit $answers(top)
}
command wait_on_run {after [expr {1000 * $answers(seconds)}]}
command get_clocks {return clock}
command get_timing_paths {
    set check [string trimleft [lindex $args 0] -]
    if {$answers($check) ne "no path"} {return $check}
}
command get_hw_devices {return $answers(devices)}
command get_property {
    lassign $args name object
    switch $name {
        SLACK   {return $answers($object)}
        PART    {regsub {_\d+$} $object {}}
        default {return $answers($name)}
    }
}
command report_timing_summary {write [lindex $args end] $answers(summary)}
command report_utilization {
    write [lindex $args end] {
| Site Type       | Used | Fixed | Prohibited | Available | Util% |
| Slice LUTs      | 7000 |     0 |          0 |     53200 | 13.16 |
| Slice Registers | 3000 |     0 |          0 |    106400 |  2.82 |
| Block RAM Tile  | 60.5 |     0 |          0 |       140 | 43.21 |
| DSPs            |    2 |     0 |          0 |       220 |  0.91 |}
}
command version {return recorded}

set script [lindex $argv [lsearch -exact $argv -source]+1]
set start [lsearch -exact $argv -tclargs]
set argv [expr {$start < 0 ? {} : [lrange $argv $start+1 end]}]
set argc [llength $argv]
if {[catch {source $script} message]} {
    puts stderr $message
    exit 1
}
