# The device's correction runs the code of ../eq and ../ir on rows of its own.
