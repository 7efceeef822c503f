"""One module per table. Each has a docstring for its title, and measure(workspace).

One that has large inputs which do not depend on logcol caches them in prepare(workspace).
"""
