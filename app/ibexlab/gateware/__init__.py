"""From the RTL to something that runs."""
