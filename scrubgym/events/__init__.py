"""Tables of events as numeric arrays, and the controls that other systems keep of them.

The reference solver is also handed in as a program, so this folder needs only NumPy and pandas.
"""
