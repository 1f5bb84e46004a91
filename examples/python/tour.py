"""Processes one document, then a folder, and reads the dataset's tables: python examples/python/tour.py OUT"""

import sys
from collections import Counter
from pathlib import Path

import corpus

here = Path(__file__).parent

document = corpus.process(here.parent / "documents" / "harbour-report.txt")
print(document.language, [(entity.text, entity.label) for entity in document.entities[:3]])
print([(value.text, value.value, value.unit) for value in document.values[:3]])

stages = [f"{here / 'readability.py'}:Readability"]
dataset = corpus.run(here.parent / "documents", sys.argv[1], settings={"stages": stages})
for document in dataset:
    print(f"{Path(document.source).name}: {document['sentence_length']:.1f} words a sentence")

print(Counter(dataset.table("entities")["label"].to_pylist()).most_common(3))
for doc in corpus.open(sys.argv[1], language="en").to_spacy():
    print("Noun chunks:", [chunk.text for chunk in doc.noun_chunks][:3])
