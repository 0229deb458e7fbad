"""Studies, stimuli, raters and their answers."""
