"""Apart from the grammar of quantities, which a text query need not compile."""

import re

is_year = re.compile(r"(?:1[89]|20)\d\d").fullmatch
