"""Each kind of result in words and tables, as the command line and a notebook show it."""
