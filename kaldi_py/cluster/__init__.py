"""Work on lattice files as an array job, through a launcher such as Kaldi's slurm.pl."""
