"""Finds, downloads and caches the files that stages load.

records                 `Resource` and `Resources`, which describe those files
cache, conda            how a folder gets into the cache, and downloading from conda-forge
spacy_models, ocr_data  the spaCy pipeline of each language, and Tesseract's data
trained_models          the models that `corpus train` made
"""
