from rulelang.cli import main

main()
