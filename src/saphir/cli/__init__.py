"""The commands `saphir` and `saphir-cc`."""

import sys

from saphir.cli.finder import SourceFinder

sys.meta_path.insert(0, SourceFinder())
