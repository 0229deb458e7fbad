"""The example study: synthetic learners of English, judged by simulated raters."""
