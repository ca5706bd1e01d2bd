from ibexlab.cli import main

main()
