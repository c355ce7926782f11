"""The part of the Parquet format that a run's tables use, done with whole arrays.

Arrow hashes or run-length codes every value, which on the turn log costs more than playing the
games. Here a value is already a place in its column's dictionary, so NumPy makes a page in a few
passes and zstd does the rest. Numbered fields are those of the format's parquet.thrift.
"""
