"""Seeded filler text, different for each key."""

import random

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_OWL_WORDS = "owl owls owlets talons voles pellets roost night hunt feathers prey nest barn tawny".split()  # noqa: SIM905


def prose(key, words=60):
    chance = random.Random(str(key))
    made = ["".join(chance.choices(_SYLLABLES, k=3)) for _ in range(words)]
    return " ".join(f"{' '.join(made[at : at + 10]).capitalize()}." for at in range(0, words, 10))


def about_owls(key):
    return f"{' '.join(random.Random(str(key)).choices(_OWL_WORDS, k=40))}. {prose(key, 20)}"
