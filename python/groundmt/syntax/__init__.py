"""Trees, a PCFG parser and pre-ordering."""
