"""The physical quantities that the learnt checks weigh, each under its name.

None depends on a recording's level. Those that span decades are given as a logarithm, or as an
`asinh` where they can be zero or negative.
"""
