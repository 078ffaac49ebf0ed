from bitextile.cli import main

main()
