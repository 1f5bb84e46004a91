"""Runs the weights of a spaCy pipeline on flat arrays, and gives the same annotation as `nlp.pipe`.

`convert.convert_pipeline` turns each component into a step that reads and fills a `batch.TokenBatch`. The result holds
no spaCy object, so it can be stored, and then used without importing spaCy. The exceptions are the lemma rules of
languages other than English, and the noun chunks of languages other than English, Spanish and Italian.

convert           builds the steps from a pipeline
engine            runs the steps
batch             the token arrays that the steps share
tokeniser         spaCy's tokenisation algorithm
lexicon           cached tokenisation and word ids
sentences         sentence starts without a parser
features, hashing the word attributes that the embeddings read, and their hashes
embedding         word embeddings
encoder           Tok2Vec: the embeddings, followed by a convolution
maxout            maxout, layer norm and padding for the layers of the convolution
winograd          a layer of the convolution in float32
int8              a layer of the convolution in int8
int8_intrinsics   the CPU instructions for int8 products
int8_selftest     chooses an int8 instruction that is correct on this CPU
taggers           the tagger and the morphologiser
transitions       the network that scores moves, for `parser` and `entities`
parser            the dependency parser
entities          the named entity recogniser
lemmas            the steps that give lemmas; `lemmatisers` has their rules
ruler             the attribute ruler
chunks            noun chunks
matrix            matrix multiplication
tiles             the code of a matrix product, fitted to the CPU's registers
simd              a SIMD vector type for Numba kernels
"""
