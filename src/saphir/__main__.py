"""`python -m saphir` is the `saphir` command."""

import sys

from saphir.cli.main import main

sys.exit(main())
