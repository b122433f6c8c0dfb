"""From the typed tree to IR, as plainly as possible: the optimizer does the rest.

Every local is a stack slot. The value of a structure or union is the address of its bytes.
Expressions and statements contain each other, so these modules import each other.
"""
