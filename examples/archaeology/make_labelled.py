"""Prints made-up sentences as IOB columns, with two kinds of entity that no list could hold: layers and types."""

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

chance = random.Random(0)
for _ in range(300):
    for word in " ".join(map(chance.choice, (SUBJECTS, VERBS, OBJECTS, ENDINGS) * chance.randint(1, 2))).split():
        word = chance.choice(NAMES) if word == "NAME" else word
        name = {"LAYER": "SU", "TYPE": chance.choice(TYPES)}.get(word)
        number = chance.randint(1, 400 if word == "LAYER" else 60)
        print(f"{name}\tB-{word}\n{number}\tI-{word}" if name else f"{word}\tO")
    print()
