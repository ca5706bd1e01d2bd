# Read by each GDB that Ibex Lab starts.

set confirm off
set debuginfod enabled off
set remotetimeout 60
# A jump in time changes memory behind GDB's back.
set stack-cache off

define goto
  monitor goto $arg0 quietly
  maintenance flush register-cache
  frame 0
end
document goto
Go to the instruction that is under way in a cycle of the run: goto CYCLE
end

define writer
  monitor writer $arg0 quietly
  maintenance flush register-cache
  frame 0
end
document writer
Go back to the instruction that last wrote a register or a byte: writer a0, writer 0x8000010
end
