"""Prints invented sentences in IOB format, with two kinds of entity that no gazetteer could list: layers and types."""

import random

SUBJECTS = ("LAYER", "The fill of LAYER", "Below it , LAYER", "An amphora of type TYPE", "Two lamps and a NAME")
VERBS = ("held", "lay under", "was found in", "covered", "dates", "lay on the floor of", "was cut by")
OBJECTS = (
    "LAYER",
    "LAYER",
    "sherds of TYPE",
    "a jug of type TYPE",
    "some bone",
    "trench 4",
    "sherds of NAME NAME",
    "12 coins",
)
ENDINGS = (".", ".", ", under a later pit .", ", like those from NAME .", "at NAME NAME .", "in 1998 .")
TYPES = ("Dressel", "Keay", "Hayes", "Lamboglia")
NAMES = ("Cosa", "Villa", "Nova", "Red", "Slip", "Porta", "Marina", "Santa", "Cerro", "Ware", "Alba", "Lucus", "Hill")

rng = random.Random(0)
for _ in range(300):
    for word in " ".join(map(rng.choice, (SUBJECTS, VERBS, OBJECTS, ENDINGS) * rng.randint(1, 2))).split():
        word = rng.choice(NAMES) if word == "NAME" else word
        name = {"LAYER": "SU", "TYPE": rng.choice(TYPES)}.get(word)
        number = rng.randint(1, 400 if word == "LAYER" else 60)
        print(f"{name}\tB-{word}\n{number}\tI-{word}" if name else f"{word}\tO")
    print()
