from woodshed.cli.app import main

main()
