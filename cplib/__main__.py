"""`python -m cplib`."""

import sys

from cplib.cli import main

if __name__ == "__main__":
    sys.exit(main())
