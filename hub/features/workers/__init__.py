"""Running the web and ui tools on another machine, paired like a node."""
