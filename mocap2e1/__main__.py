"""`python -m mocap2e1`."""

import sys

from mocap2e1.cli import main

if __name__ == "__main__":
    sys.exit(main())
