"""Running a model's code where it can touch nothing else."""
