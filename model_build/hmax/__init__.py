"""HMAX and DPHMAX (Akbarpour et al., 2018): training in float, export in int8."""
