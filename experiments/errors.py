"""The error that is meant for users' eyes."""


class InputError(Exception):
    """Something the user gave cannot be used. The message names the place, cause and remedy.

    Commands print it without a traceback, the API answers 400, and a job stops retrying.
    """
