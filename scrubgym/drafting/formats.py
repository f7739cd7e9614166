"""The formats that a user can name for an ambiguous column.

They are in a module of their own so that the command line can import them without NumPy.
"""

from typing import Literal

DateOrder = Literal["day-first", "month-first"]
DecimalMark = Literal["point", "comma"]
