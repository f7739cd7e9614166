from scrubgym.cli import main

main()
