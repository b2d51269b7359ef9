"""Pages and files for people to read, each a pure function of the gradebook."""
