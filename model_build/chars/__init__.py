"""The character CNN of Marzuki et al. (2019): its data, SDLM training, export and study."""
