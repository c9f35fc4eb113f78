"""One module for each `tmm` command, with `add_arguments(parser)` and `run(args)`."""
