"""What the unit keeps on disk, all in one data folder."""
