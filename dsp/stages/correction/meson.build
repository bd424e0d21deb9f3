# The device's correction runs the code of ../eq on rows of its own.
