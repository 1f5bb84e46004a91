"""References: where the list is, its entries, those in footnotes, their fields, and the citations of them."""
