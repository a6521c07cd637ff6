"""`python -m optreport` is the `optreport` command."""

import sys

from optreport.cli import main

sys.exit(main())
