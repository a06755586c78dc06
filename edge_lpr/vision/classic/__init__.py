"""The reader of Marzuki et al. (2019): Sobel edges, morphology, components and a small CNN."""
