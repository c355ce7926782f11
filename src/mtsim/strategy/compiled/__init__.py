"""Compiling a CompiledStrategy, and the types that its code sees."""
