"""Runs the weights of a spaCy pipeline on flat arrays, and gives the same annotation as `nlp.pipe`.

`engine.ArrayEngine` turns each component into a step that reads and fills a `batch.TokenBatch`. spaCy still supplies
the tokeniser and the lemma rules, which are called once for each new word.

engine            builds the steps from a pipeline and runs them
batch             the token arrays that the steps share
lexicon           cached tokenisation and word ids
embedding         word embeddings
encoder           Tok2Vec: the embeddings, followed by a convolution
maxout            maxout, layer norm and padding for the layers of the convolution
winograd          a layer of the convolution in float32
int8              a layer of the convolution in int8
int8_intrinsics   the CPU instructions for int8 products
int8_selftest     checks that int8 is correct and faster on this CPU
taggers           the tagger and the morphologiser
transitions       the network that scores moves, for `parser` and `entities`
parser            the dependency parser
entities          the named entity recogniser
lemmas            the lemmatisers
ruler             the attribute ruler
chunks            noun chunks
matrix            matrix multiplication
simd              a SIMD vector type for Numba kernels
"""
