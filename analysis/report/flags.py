"""What each flag says about a rater."""

FLAGS = {
    "constant": "gives almost always the same answer",
    "random": "answers with little relation to the other raters",
    "reversed": "seems to use the scale the wrong way round",
}
