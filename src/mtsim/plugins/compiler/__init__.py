"""From a CompiledStrategy to machine code, and the types that its code sees."""
