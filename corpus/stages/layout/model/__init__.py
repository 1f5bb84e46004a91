"""The learned model that gives each phrase its kind, and says where blocks start. `training/layout` trains it.

labels        the kinds of text that the model tells apart
features      helpers for the kernels that compute features
repeats       the keys by which phrases at the edges of pages are compared
statistics    what is known of the whole document: its body text, and what repeats from page to page
neighbours    the graph of a page, and the features of each phrase's relation to its neighbours
wording       features of a phrase's characters
appearance    features of its font and position
surroundings  features of what is drawn around it
network       the graph neural network; its weights are in weights.npz
mirror        mirrors a page of right-to-left text
prediction    puts these together
"""
