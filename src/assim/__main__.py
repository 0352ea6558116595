from assim.cli.main import main

main()
