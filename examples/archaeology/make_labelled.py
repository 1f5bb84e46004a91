"""Prints made-up sentences as IOB columns, with two kinds of entity that no list could hold: layers and types."""

import random

SUBJECTS = ("LAYER", "The fill of LAYER", "Below it , LAYER", "An amphora of type TYPE", "Two lamps and a Coin")
VERBS = ("held", "lay under", "was found in", "covered", "dates", "lay on the floor of", "was cut by")
OBJECTS = ("LAYER", "LAYER", "sherds of TYPE", "a jug of type TYPE", "some bone", "trench 4", "Black Gloss", "12 coins")
ENDINGS = (".", ".", ", under a later pit .", ", like those from Cosa .", "by the South Gate .", "in 1998 .")
TYPES = ("Dressel", "Keay", "Hayes", "Lamboglia")

chance = random.Random(0)
for _ in range(300):
    for word in " ".join(map(chance.choice, (SUBJECTS, VERBS, OBJECTS, ENDINGS) * chance.randint(1, 2))).split():
        name = {"LAYER": "SU", "TYPE": chance.choice(TYPES)}.get(word)
        number = chance.randint(1, 400 if word == "LAYER" else 60)
        print(f"{name}\tB-{word}\n{number}\tI-{word}" if name else f"{word}\tO")
    print()
