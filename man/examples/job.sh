#!/bin/sh
#SBATCH --job-name=align
#SBATCH -c 4 --mem=12G
#SBATCH --time=2:00:00
#SBATCH --output=align-%j.out

echo "aligning on $(hostname)"
