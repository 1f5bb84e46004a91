"""The steps of the pipeline, one package or module each. `corpus/pipeline.py` lists them in order."""
