"""`python -m tmm_absa`, which is how `accelerate launch -m` runs the `tmm` command."""

from tmm_absa.cli import main

main()
