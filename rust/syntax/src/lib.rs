//! Trees and the PCFG parser.
