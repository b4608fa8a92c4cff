"""A phone as a node, with no app: the page that a pairing link opens, and its relay."""
